from typing import TYPE_CHECKING, Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotation.results.selection import FILTERS, FOCUS
from annotation.results.views import drops_unknown_choices, open_study, study_context
from annotation.results.wording import question_label, system_label
from retrieval.models.images import Image

if TYPE_CHECKING:
    from annotation.results.study import Study

PICTURES_PER_END = 12


@require_safe
@drops_unknown_choices
def pictures_page(request: HttpRequest, slug: str) -> HttpResponse:
    """Each further page moves from the best and the worst towards the middle."""
    from annotation.results.files import get_table

    study = open_study(request, slug)
    table = get_table(study, "pictures")
    scored = [row for row in table.rows if row["n"]]
    half = (len(scored) + 1) // 2
    ends = {"Best rated": scored[:half], "Worst rated": scored[half:][::-1], "No score": table.rows[len(scored) :]}
    page = Paginator(max(ends.values(), key=len), PICTURES_PER_END).get_page(request.GET.get("page"))
    shown = slice(max(page.start_index() - 1, 0), page.end_index())
    cards = [(title, _cards(rows[shown])) for title, rows in ends.items() if rows[shown]]
    context = study_context(study) | _menus(study) | {"table": table, "page": page, "ends": cards}
    return render(request, "annotation/results/pictures.html", context)


def _cards(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    images = Image.objects.in_bulk([row["sha256"] for row in rows if row["sha256"]])
    return [row | {"image": images.get(row["sha256"]), "system": system_label(row["system"])} for row in rows]


def _menus(study: "Study") -> dict[str, Any]:
    """The page's menus, and the filters that its form carries along unchanged."""
    from annotation.results.pictures import asked_question, focus_options

    options, asked, types = focus_options(study), asked_question(study), study.filters.get("image_type", [])
    if len(types) < 2:
        options["image_type"] = study.image_types
    selected = study.focus | {"question": asked.key if asked else "", "image_type": "".join(types)}
    labels = {"question": question_label, "system": system_label}
    menus = [
        (name, (FOCUS | FILTERS)[name].title, [(v, labels.get(name, str)(v)) for v in values], selected.get(name))
        for name, values in options.items()
        if values
    ]
    kept = [(name, value) for name, values in study.filters.items() for value in values if name not in options]
    return {"menus": menus, "kept": kept}
