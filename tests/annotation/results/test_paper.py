"""The paper's released ratings, against its Table 2 and against pandas."""

import io
import json

import pandas as pd
import pytest
from django.core.management import call_command
from django.utils.html import strip_tags
from scipy import stats

from annotation.results.importing import import_ratings
from annotation.results.plan_forms import StudyPlanForm
from tests.factories.stats import rows_of


@pytest.fixture
def paper(shared, researcher):
    return import_ratings(shared / "data/ratings", "paper", researcher).campaign


def compared(*arguments):
    call_command("compare", "paper", *arguments, stdout=(output := io.StringIO()))
    output.seek(0)
    return pd.read_csv(output).set_index(["question", "better", "worse"])


def raw_relevance(shared):
    scores = {"irrelevant": 1, "somewhat relevant": 2, "relevant": 3}
    return pd.DataFrame(
        {
            "rater": file.stem,
            "section": page["subsection"],
            "system": page["mode"].removeprefix("retrievals_"),
            "position": position,
            "score": scores.get(response["l_local_relevancy"]),
            "table": "table" in response["l_what_included"],
        }
        for file in (shared / "data/ratings").glob("*/*.jsonl")
        for position, page in enumerate(map(json.loads, file.read_text().splitlines()), 1)
        for response in page["responses"].values()
    )


def test_compare_gives_table_2_and_the_tests_by_section(paper, shared, researcher_client):
    ours = compared()
    table2 = pd.read_csv(shared / "data/ratings/table2.csv").set_index(["question", "better", "worse"])
    assert (len(table2), len(ours)) == (15, 30)
    pd.testing.assert_frame_equal(ours.loc[table2.index, table2.columns], table2, atol=1e-6, rtol=1e-5)
    leads = ours.groupby("question", sort=False).first()
    assert (leads.section_p / 2).round(3).tolist() == [0.055, 0.016, 0.058, 0.076, 0.002]
    assert leads.verdict.tolist() == [*["five sections are too few to tell"] * 4, "Gold is more useful than Joint"]
    assert ((ours.significant == "yes") == (ours.section_p_holm < 0.05)).all()
    assert ((ours.significant == "yes").sum(), ours.section_p.count()) == (6, 30)

    without_authors = compared("--group", "Educators").loc["local_relevance", "local", "joint"]
    assert round(without_authors.p_one_sided, 3) == 0.130
    page = "/campaigns/paper/results/"
    html = " ".join(strip_tags(researcher_client.get(page).text).split())
    assert "Gold &gt; p = 0.001 Local &gt; p = 0.075 Joint" in html
    assert "Gold beats Joint on local relevance, global relevance and usefulness." in html
    assert "In 24 of the 30 comparisons, five sections are too few to tell." in html
    html = " ".join(strip_tags(researcher_client.get(page, {"group": "educators"}).text).split())
    assert "Local &gt; p = 0.130 Joint" in html


def test_figures_and_filters_match_pandas(paper, shared, api):
    raw = raw_relevance(shared)
    pages = raw.groupby(["rater", "position", "section", "system"], as_index=False).score.mean()
    first = pages[~pages.duplicated(["rater", "system"])].dropna()

    second = first.score[first.position == 2]
    row = rows_of(paper, "position")[1]
    assert (row["pages"], row["low"], row["high"]) == pytest.approx(
        (len(second), *stats.ttest_1samp(second, 0).confidence_interval(0.9))
    )
    row = next(r for r in rows_of(paper, "distribution") if (r["system"], r["answer"]) == ("joint", "relevant"))
    assert row["share"] == pytest.approx((raw.score[raw.system == "joint"] == 3).mean())
    tables = raw[raw.table & (raw.system != "gold")].groupby(["rater", "position"]).score.mean()
    row = next(r for r in rows_of(paper, "types") if (r["image_type"], r["source"]) == ("table", "automatic"))
    assert row["mean"] == pytest.approx(tables.mean())

    for query, kept in [
        ({"leave_out": "repeated"}, first),
        ({"subject": "science"}, pages[pages.section.str.startswith("science/")]),
        ({"book": "us_history"}, pages[pages.section.str.contains("us_history")]),
    ]:
        row = rows_of(paper, **query)[0]
        scores = kept.score[kept.system == row["better"]].dropna()
        assert (row["mean_better"], row["n_better"]) == pytest.approx((scores.mean(), len(scores)))

    spread = api.get("/api/plan/", {"pilot": "paper"}).json()["spread"]
    assumed = [StudyPlanForm.base_fields[name].initial for name in ("section_spread", "rater_spread")]
    assert assumed == pytest.approx([spread["section"], spread["noise"]], abs=0.005)


def test_pooling_the_paper_with_a_second_import_of_it_changes_no_table(paper, shared, researcher, researcher_client):
    import_ratings(shared / "data/ratings/user_annotation", "again", researcher)
    again = researcher.campaigns.get(slug="again")
    for table in "comparison", "agreement", "distribution", "pictures":
        expected = pd.DataFrame(rows_of(paper, table))
        pd.testing.assert_frame_equal(pd.DataFrame(rows_of(paper, table, pool="again")), expected)
    assert [row["section_p"] for row in rows_of(again, pool="paper")] == [row["section_p"] for row in rows_of(paper)]
    assert f"{again.pages.count()} pages are" in researcher_client.get("/campaigns/paper/results/?pool=again").text


def test_the_planner_takes_the_spread_within_the_filters_by_every_route(
    paper, shared, researcher, researcher_client, api
):
    import_ratings(shared / "data/ratings/user_annotation", "educators", researcher)
    expected = api.get("/api/plan/?pilot=educators").json()["spread"]
    assert expected != pytest.approx(api.get("/api/plan/?pilot=paper").json()["spread"], abs=0.005)

    query = researcher_client.get("/campaigns/paper/results/?group=educators").context["plan_query"]
    assert researcher_client.get(f"/results/plan/?{query}").context["plan"]["spread"] == pytest.approx(expected)
    assert api.get("/api/plan/?pilot=paper&group=educators").json()["spread"] == pytest.approx(expected)
    call_command(
        "plan_study", pilot="paper", group=["educators"], stdout=io.StringIO(), stderr=(noted := io.StringIO())
    )
    assert f"section {expected['section']:.3f}" in noted.getvalue()
    assert api.get("/api/plan/?group=educators").status_code == 400
