import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from assignment.counts.budget import predicted_counts
from assignment.counts.coefficients import FEATURES, PAPER_COEFFICIENTS
from assignment.counts.features import SubsectionText, count_mentions, measure
from assignment.counts.regression import Sample, fit, predict, predict_unseen, whole_counts
from retrieval.books.queries import sections_with_text
from retrieval.books.subjects import subject_of
from tests.factories.books import book_from_json


def sample(seed, subject, paragraphs=()):
    rng = np.random.default_rng(seed)
    features = rng.gamma(2, 5, (80, len(FEATURES)))
    return Sample(subject, features, rng.poisson(features[:, 2] / 8).astype(float), frozenset(paragraphs))


def book_of(title, lengths, figures):
    """Sections of three subsections with these numbers of words, and `figures(words)` pictures in each."""
    subsections = [
        {
            "id": str(n),
            "title": "Cells",
            "paragraphs": [f"{title} {n} " + "plain words " * (words // 2)],
            "images": [f"{n}-{f}.jpg" for f in range(figures(words))],
        }
        for n, words in enumerate(lengths)
    ]
    sections = [
        {"id": f"s{n}", "title": "Life", "subsections": subsections[n : n + 3]} for n in range(0, len(lengths), 3)
    ]
    return book_from_json({"title": title, "sections": sections})


def test_features_match_a_count_by_hand():
    section = [
        SubsectionText(["Cells have a cell wall.", "A cell grows."], ["cell"]),
        SubsectionText(["Walls stand."], ["wall", "Cells"]),
    ]
    assert measure(section, count_mentions(section)).tolist() == [
        pytest.approx([2, 4, 8, 2, 100, 80, 80, 200 / 3, 0]),
        pytest.approx([1, 1, 2, 1, 50, 20, 20, 100 / 3, 100]),
    ]


@pytest.mark.parametrize(
    ("descriptions", "subject"),
    [(("", "Business Statistics"), "math"), (("Social Sciences", "Physics"), "social"), (("", "Cooking"), "")],
)
def test_subjects_map_to_the_papers_four(descriptions, subject):
    assert subject_of(*descriptions) == subject


def test_the_coefficient_table_matches_statsmodels():
    samples = [sample(0, "business"), sample(1, "science")]
    design = np.c_[np.ones(160), np.vstack([s.features for s in samples]), np.repeat([0, 1], 80)]
    theirs = sm.OLS(np.concatenate([s.pictures for s in samples]), design).fit()
    rows = [row for row in fit(samples) if row["term"] != "subject_business"]
    for column, expected in ("coefficient", theirs.params), ("error", theirs.bse), ("p", theirs.pvalues):
        assert [row[column] for row in rows] == pytest.approx(expected)


def test_an_unseen_book_is_predicted_without_any_edition_of_it():
    book = sample(0, "math", range(10))
    edition = sample(1, "math", range(5, 20))
    other = sample(2, "science", [99])
    assert predict_unseen(book, [book, edition, other]) == pytest.approx(predict_unseen(book, [other]))
    assert predict_unseen(book, [book, edition]) is None


def test_an_unknown_subject_gets_the_mean_of_the_known():
    features = np.full((1, len(FEATURES)), 100.0)
    known = [predict(PAPER_COEFFICIENTS, features, name) for name in ("business", "math", "science", "social")]
    assert predict(PAPER_COEFFICIENTS, features, "") == pytest.approx(np.mean(known))


@given(st.lists(st.floats(0, 9), min_size=1, max_size=8).map(np.array))
def test_rounding_keeps_a_sections_total_and_each_count_near(expected):
    counts = whole_counts(expected)
    assert sum(counts) == max(round(expected.sum()), 1)
    assert (np.abs(counts - expected) <= 1).all()


def test_a_book_without_figures_gets_more_pictures_where_it_has_more_text(db):
    book = book_of("Cooking", [20, 2000, 600], lambda words: 0)
    short, long, middle = predicted_counts(book, list(sections_with_text(book))).values()
    assert short == 0 < middle < long < 10


def test_a_fit_on_this_sites_books_becomes_the_budget_only_when_chosen(api, researcher_client, editor_client, run_jobs):
    api.post("/api/counts/fit/")
    assert "thirty subsections" in run_jobs(may_fail=True)[0].error
    rng = np.random.default_rng(0)
    books = [
        book_of(title, rng.integers(4, 90, 30).tolist(), lambda words: words // 30) for title in ("Physics", "Biology")
    ]

    def budget():
        return sum(predicted_counts(books[0], list(sections_with_text(books[0]))).values())

    default = budget()
    researcher_client.post("/counts/fit/")
    run_jobs()
    fitted = api.get("/api/counts/").json()["latest_fit"]
    assert fitted["all"]["fitted"] > fitted["all"]["unseen"] > 0.8
    assert f"{fitted['all']['unseen']:.2f}" in editor_client.get("/counts/").text
    assert editor_client.post(f"/counts/use/{fitted['id']}/").status_code == 403
    assert budget() == default
    api.post("/api/counts/use/", {"in_use": fitted["id"]})
    assert budget() == pytest.approx(books[0].collection.entries.count(), abs=3)
    researcher_client.post("/counts/use/")
    assert budget() == default
