"""Every table, plot and text of the results, by name."""

from collections.abc import Callable

from annotation.models.campaigns import Campaign
from annotation.results import agreement, comparison, figures
from annotation.results.methods import methods_paragraph
from annotation.results.pictures import pictures_table
from annotation.results.study import Study
from annotation.results.tables import Table
from enrich_site.errors import InputError

TABLES: dict[str, Callable[[Study], Table]] = {
    "ordering": comparison.ordering_table,
    "comparison": comparison.comparison_table,
    "sections": comparison.sections_table,
    "budgets": comparison.budgets_table,
    "position": figures.position_table,
    "order": figures.order_table,
    "distribution": figures.distribution_table,
    "types": figures.type_table,
    "agreement": agreement.agreement_table,
    "raters": agreement.raters_table,
    "pictures": pictures_table,
}
WITHOUT_SYSTEMS = ("agreement", "raters")
PLOTS = ("sections", "position", "distribution", "types")
METHODS = "methods.txt"


def table_names(study: Study) -> list[str]:
    return list(TABLES if study.campaign.kind == Campaign.Kind.RATING else WITHOUT_SYSTEMS)


def file_names(study: Study) -> list[str]:
    tables = table_names(study)
    return [
        *(f"{name}.{kind}" for name in tables for kind in ("csv", "tex")),
        *(f"{name}.{kind}" for name in PLOTS if name in tables for kind in ("svg", "pdf")),
        METHODS,
    ]


def get_table(study: Study, name: str) -> Table:
    if name not in table_names(study):
        raise InputError(f"These results have no table “{name}”. Choose from: {', '.join(table_names(study))}.")
    if name == "pictures":  # One for every mark of every figure would crowd the cache.
        return pictures_table(study)
    return study.cached(name, lambda: TABLES[name](study))


def methods(study: Study) -> str:
    order = study.cached("order", lambda: figures.order_table(study))
    return methods_paragraph(study, get_table(study, "agreement"), order)


def get_file(study: Study, file_name: str) -> bytes:
    if file_name not in file_names(study):
        raise InputError(f"These results have no file “{file_name}”. Choose from: {', '.join(file_names(study))}.")
    if file_name == METHODS:
        return f"{methods(study)}\n".encode()
    name, kind = file_name.split(".")
    table = get_table(study, name)
    if kind == "csv":
        return table.csv(study.signature).encode("utf-8-sig")  # Excel needs the byte order mark.
    if kind == "tex":
        return table.latex(study.signature).encode()

    from annotation.results.plots import draw
    from enrich_site.plots import render

    return study.cached(file_name, lambda: render(draw(study, name, table), kind))
