"""What the templates of the results pages are given."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.urls import reverse

from annotation.results import files
from annotation.results.budgets import budgets_differ
from annotation.results.citing import main_result, main_sentence
from annotation.results.figures import has_an_order, order_verdict
from annotation.results.findings import findings
from annotation.results.headline import headline
from annotation.results.pictures import asked_question, focus_options
from annotation.results.reliability import agreement_verdicts
from annotation.results.scales import explain_gap
from annotation.results.selection import FILTERS, FOCUS
from annotation.results.study import Study
from annotation.results.system_lines import system_lines
from annotation.results.tables import OrderingLine, ResultTable, Row, format_cell
from annotation.results.verdicts import primary_result
from annotation.results.wording import question_label, system_label
from retrieval.models.images import Image

ROWS_SHOWN = 300
PICTURES_PER_END = 12

Context = dict[str, Any]


@dataclass(frozen=True)
class QueryMenu:
    """A field of a form that changes the page's query."""

    name: str
    title: str
    options: list[tuple[str, str]]  # values and their labels
    selected: list[str]


def results_page(study: Study) -> Context:
    context = _common(study)
    context["filters"] = _filter_menus(study)
    context["item_count"] = study.size["sections" if files.compares_systems(study) else "items"]
    context["answer_count"] = int(study.ratings.answers["is_real"][study.kept].sum())
    context["mixes_protocols"] = len({campaign.protocol for campaign in study.campaigns}) > 1
    if not study.size["answers"]:
        return context
    if files.compares_systems(study):
        context.update(_comparison(study))
    else:
        agreement = files.get_table(study, "agreement")
        context["agreement_verdicts"] = agreement_verdicts(agreement, study.size["items"])
    return context


def _comparison(study: Study) -> Context:
    """The part of the page that says who beats whom."""
    table_names = ["ordering", "budgets"] if budgets_differ(study) else ["ordering"]
    main = main_result(study)
    return {
        "primary": primary_result(study),
        "headline": headline(study),
        "main": main,
        "main_topic": question_label(main.question.key) if main else "",
        "main_gap": explain_gap(main) if main else "",
        "sentence": main_sentence(study),
        "systems": system_lines(study),
        "findings": findings(study),
        "tables": {name: _shown_table(study, name) for name in table_names},
        "plan_query": _plan_query(study),
    }


def results_part(study: Study, part: str, table_names: tuple[str, ...]) -> Context:
    context = _common(study)
    context["tables"] = {name: _shown_table(study, name) for name in table_names}
    if part == "figures":
        context["has_an_order"] = has_an_order(study)
        context["order_verdict"] = order_verdict(files.get_table(study, "order"))
    if part == "sentences":
        context["findings"] = findings(study)
    if part == "methods":
        context["methods"] = files.methods(study)
    return context


def pictures_page(study: Study, page_number: str | None) -> Context:
    """Each further page moves from the best and the worst towards the middle."""
    table = files.get_table(study, "pictures")
    scored = [row for row in table.rows if row["n"]]
    half = (len(scored) + 1) // 2
    ends = {
        "Best rated": scored[:half],
        "Worst rated": list(reversed(scored[half:])),
        "No score": table.rows[len(scored) :],
    }
    page = Paginator(max(ends.values(), key=len), PICTURES_PER_END).get_page(page_number)
    shown = slice(max(page.start_index() - 1, 0), page.end_index())
    menus = _picture_menus(study)

    context = _common(study)
    context["table"] = table
    context["page"] = page
    context["ends"] = [(title, _picture_cards(rows[shown])) for title, rows in ends.items() if rows[shown]]
    context["menus"] = menus
    context["other_filters"] = _filters_without_menu(study, menus)
    return context


def _common(study: Study) -> Context:
    return {"study": study, "campaign": study.campaign, "query": f"?{study.query}" if study.query else ""}


def _filter_menus(study: Study) -> list[QueryMenu]:
    """The filters that can change something: those with two options, or one campaign to pool with."""
    menus = []
    for name, options in study.options.items():
        if len(options) > 1 or (name == "pool" and options):
            menus.append(QueryMenu(name, FILTERS[name].title, list(options.items()), study.filters.get(name, [])))
    return menus


def _plan_query(study: Study) -> str:
    """The planner's query for this selection as a pilot, starting from its own size."""
    visits = set(zip(study.pages["section"].tolist(), study.pages["rater"].tolist(), strict=True))
    query: dict[str, Any] = {
        "plan-pilot": study.campaign.slug,
        "plan-question": study.campaign.primary_comparison.get("question", ""),
        "plan-systems": study.size["systems"],
        "plan-sections": study.size["sections"],
        "plan-raters_per_item": round(len(visits) / study.size["sections"]),
        "plan-items_per_rater": round(len(visits) / study.size["raters"]),
    }
    query.update(study.filters)
    return urlencode(query, doseq=True)


def _shown_table(study: Study, name: str) -> Context:
    return format_table(study, name, files.get_table(study, name))


def format_table(study: Study, name: str, table: ResultTable) -> Context:
    """A table with its first rows formatted, for `_table.html` and `_rows.html`."""
    pictures_url = reverse("results:pictures", args=[study.campaign.slug])
    groups = []
    for heading, rows in table.grouped(table.rows[:ROWS_SHOWN]):
        groups.append({"heading": heading, "rows": [_shown_row(study, table, row, pictures_url) for row in rows]})
    return {"name": name, "table": table, "groups": groups, "cut": len(table.rows) > ROWS_SHOWN}


def _shown_row(study: Study, table: ResultTable, row: Row, pictures_url: str) -> Context:
    cells = []
    for column in table.columns:
        text = format_cell(column.template, row)
        url = ""
        if column.links and row.get("link"):
            query = study.filters | row["link"]
            url = f"{pictures_url}?{urlencode(query, doseq=True)}"
        is_ordering = isinstance(text, OrderingLine)
        cells.append({"text": text, "column": column, "url": url, "is_ordering": is_ordering})
    return {"significant": row.get("significant") == "yes", "cells": cells}


def _picture_cards(rows: list[Row]) -> list[Row]:
    images = Image.objects.in_bulk([row["sha256"] for row in rows if row["sha256"]])
    return [dict(row, image=images.get(row["sha256"]), system=system_label(row["system"])) for row in rows]


def _picture_menus(study: Study) -> list[QueryMenu]:
    question = asked_question(study)
    labellers = {"question": question_label, "system": system_label}
    selected = dict(study.focus, question=question.key if question else "")
    menus = []
    for name, values in focus_options(study).items():
        label = labellers.get(name, str)
        options = [(value, label(value)) for value in values]
        menus.append(QueryMenu(name, FOCUS[name].title, options, [selected.get(name, "")]))

    chosen_types = study.filters.get("image_type", [])
    if len(chosen_types) < 2:  # A menu cannot show that several are chosen.
        options = [(value, value) for value in study.image_types]
        menus.append(QueryMenu("image_type", FILTERS["image_type"].title, options, chosen_types))
    return [menu for menu in menus if menu.options]


def _filters_without_menu(study: Study, menus: list[QueryMenu]) -> dict[str, list[str]]:
    """The filters that the form of the pictures page carries along unchanged."""
    with_menu = {menu.name for menu in menus}
    return {name: values for name, values in study.filters.items() if name not in with_menu}
