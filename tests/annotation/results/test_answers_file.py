"""A rating campaign's answers.csv imports again."""

import csv

import pandas as pd
import pytest

from annotation.answer_export.files import file_lines
from annotation.rating.records import exclude
from annotation.results.files import get_table
from annotation.results.importing import import_ratings
from enrich_site.errors import InputError
from tests.factories.rater import at_work, rating_campaign
from tests.factories.short_tasks import rate_short, short_campaign
from tests.factories.stats import released_page, study_of, write_ratings

pytestmark = pytest.mark.django_db
KEPT = [
    "rater",
    "book",
    "system",
    "position",
    "subsection",
    "image",
    "question",
    "value",
    "score",
    "seconds",
    "protocol",
    "basis",
    "judgement",
]


def export(campaign, folder):
    path = folder / f"{campaign.slug}.csv"
    path.write_text("".join(file_lines(campaign, "answers.csv")), "utf-8", newline="")
    return path


def contents(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return sorted([row[name] for name in KEPT] for row in csv.DictReader(file) if row["counted"] == "True")


@pytest.fixture
def short():
    campaign = short_campaign()
    rate_short(campaign, gold="3.earlier")
    rate_short(campaign, relevant="ab", useful="d", local="2.same")
    exclude(rate_short(campaign).participant)
    return campaign


def test_shared_and_implied_answers_come_back_as_such(short, tmp_path):
    path = export(short, tmp_path)
    report = import_ratings(path, "again")

    assert "It leaves out 42 answers that did not count." in str(report)
    assert contents(export(report.campaign, tmp_path)) == contents(path)
    for name in ("agreement", "raters"):
        expected = [pytest.approx(row) for row in get_table(study_of(short), name).rows]
        assert get_table(study_of(report.campaign), name).rows == expected
    assert import_ratings(export(report.campaign, tmp_path), "again").pages == 0


def test_the_papers_protocol_keeps_its_order_also_without_the_new_columns(tmp_path):
    campaign = rating_campaign()
    for pick in (0, 1):
        visitor = at_work(campaign)
        for _ in range(4):
            visitor.send(visitor.answers(pick) | {"0.flag": "unfit"})
    path = export(campaign, tmp_path)
    frame = pd.read_csv(path, dtype=str).drop(columns=["protocol", "basis", "judgement"])
    frame[::-1].to_csv(tmp_path / "old.csv", index=False)

    report = import_ratings(tmp_path / "old.csv", "again")
    assert "not “flag”" in str(report)
    assert contents(export(report.campaign, tmp_path)) == [row for row in contents(path) if "flag" not in row]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: frame.drop(columns="basis"), "line 2: the basis must be"),
        (lambda frame: frame.drop(columns="protocol"), "only the short protocol has"),
        (lambda frame: frame.drop(columns="judgement"), "judgement must be a whole number"),
        (lambda frame: frame.assign(value="splendid"), "'splendid' is no answer"),
        (lambda frame: pd.concat([frame, frame]), "twice"),
    ],
)
def test_a_damaged_file_is_refused(short, tmp_path, change, cause):
    change(pd.read_csv(export(short, tmp_path), dtype={"passage": str})).to_csv(tmp_path / "bad.csv", index=False)
    with pytest.raises(InputError, match=cause):
        import_ratings(tmp_path / "bad.csv", "again")


def test_one_campaign_takes_one_protocol(short, tmp_path):
    import_ratings(write_ratings(tmp_path / "s1.jsonl", released_page()), "old")
    with pytest.raises(InputError, match="one protocol"):
        import_ratings(export(short, tmp_path), "old")


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.drop(columns=["started_at", "submitted_at"]),
        lambda frame: frame.assign(rater="renamed-" + frame.rater),
    ],
)
def test_an_export_is_not_pooled_with_its_original(short, tmp_path, change):
    change(pd.read_csv(export(short, tmp_path), dtype=str)).to_csv(tmp_path / "copy.csv", index=False)
    copy = import_ratings(tmp_path / "copy.csv", "again").campaign
    for first, second in ((short, copy), (copy, short)):
        with pytest.raises(InputError, match=f"“again” holds answers that were exported from “{short.name}”"):
            study_of(first, pool=second.slug)


def test_other_peoples_imported_answers_on_the_same_section_add_no_section(short, tmp_path):
    frame = pd.read_csv(export(short, tmp_path), dtype=str).drop(columns=["started_at", "submitted_at"])
    frame.assign(rater="other-" + frame.rater).to_csv(tmp_path / "others.csv", index=False)
    others = import_ratings(tmp_path / "others.csv", "others").campaign
    size = study_of(short, pool=others.slug).size
    assert (size["sections"], size["raters"]) == (1, 4)
