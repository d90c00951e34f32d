"""The judges' part of the results: its tables, their files, and what goes into the replication archive."""

from collections.abc import Iterator
from typing import Any

from django.template.loader import render_to_string

from annotation.judges import export
from annotation.judges.agreement import agreement_table
from annotation.judges.assisted import assisted_table, why_not_assisted
from annotation.judges.prompts import INSTRUCTIONS
from annotation.judges.status import status_of
from annotation.models.judges import Judge
from annotation.results.page_context import format_table
from annotation.results.study import Study
from annotation.results.tables import ResultTable
from enrich_site.downloads import Member
from enrich_site.errors import InputError

TABLES = {"model_agreement": agreement_table, "model_assisted": assisted_table}
FOLDER = "model_judges"


def get_table(study: Study, name: str) -> ResultTable:
    if name not in TABLES:
        raise InputError(f"Judges have no table “{name}”. Choose from: {', '.join(TABLES)}.")
    return TABLES[name](study, _judges(study))


def table_file(study: Study, name: str) -> bytes:
    return get_table(study, name).csv(study.signature).encode("utf-8-sig")


def part_context(study: Study) -> dict[str, Any]:
    """For `_results.html`."""
    judges = []
    for judge in _judges(study):
        judges.append({"judge": judge, "status": status_of(judge), "why_not": why_not_assisted(study, judge)})
    tables = [format_table(study, name, get_table(study, name)) for name in TABLES]
    query = f"?{study.query}" if study.query else ""
    return {"campaign": study.campaign, "judges": judges, "tables": tables, "query": query}


def archive_members(study: Study) -> Iterator[Member]:
    """In a folder of their own, apart from people's answers and results."""
    with_judges = [campaign for campaign in study.campaigns if campaign.judges.exists()]
    if not with_judges:
        return
    readme = render_to_string("annotation/judges/archive_readme.txt", {"instructions": INSTRUCTIONS})
    yield f"{FOLDER}/README.txt", [readme]
    for campaign in with_judges:
        yield f"{FOLDER}/{campaign.slug}/{export.FILE_NAME}", export.answer_lines(campaign)
    for name in TABLES:
        yield f"{FOLDER}/{name}.csv", [table_file(study, name)]


def _judges(study: Study) -> list[Judge]:
    return list(study.campaign.judges.order_by("pk"))
