"""Ratings in the paper's released format, and studies of live campaigns."""

import json

from annotation.models.campaigns import Campaign
from annotation.results.files import get_table
from annotation.results.study import Study
from tests.factories.rater import make_participant, rating_campaign, record_page

RELEVANCE = {1: "irrelevant", 2: "somewhat relevant", 3: "relevant", None: "undecided"}


def released_page(mode="gold", section="science/cells/1-1", relevance=("relevant",), **fields):
    responses = {
        f"s_1_q_{n}": {"l_local_relevancy": value, "l_what_included": {"graph / plot": "ok"}, "l_global_useful": "yes"}
        for n, value in enumerate(relevance)
    }
    return {
        "mode": mode,
        "subsection": section,
        "texts": [f"{section}/intro.htm", f"{section}/walls.htm"],
        "imgs": [[], [f"{mode}/{n}.jpg" for n in range(len(relevance))]],
        "start_time": 1_700_000_000_000,
        "end_time": 1_700_000_090_000,
        "responses": responses,
    } | fields


def write_ratings(path, *pages):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(page) + "\n" for page in pages))
    return path


def rate(campaign, section, rater=None, answers=None, **scores):
    """One rater's pages on a section: local relevance for each system, as 1, 2, 3 or None."""
    rater = rater or make_participant(campaign)
    item = campaign.items.get(position=section)
    for system, score in scores.items():
        record_page(rater, item, {"local_relevance": RELEVANCE[score], **(answers or {})}, system)
    return rater


def clear_win(sections=6, **fields):
    """Gold beats Joint in every section, by one point or two. Every place is filled."""
    fields.setdefault("raters_per_item", 2)
    campaign = rating_campaign(sections, ("gold", "joint"), **fields)
    for section in range(sections):
        rate(campaign, section, answers={"image_type": "table"}, gold=3, joint=1 + section % 2)
        rate(campaign, section, answers={"image_type": "natural image|other"}, joint=1, gold=3)
    return campaign


def study_of(campaign, **query):
    campaign.refresh_from_db()
    return Study(campaign, {name: [value] for name, value in query.items()}, Campaign.objects.all())


def rows_of(campaign, table="comparison", **query):
    return get_table(study_of(campaign, **query), table).records()
