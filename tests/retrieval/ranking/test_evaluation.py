import numpy as np
import pytest

from enrich_site.progress import Cancelled, Progress
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import save_image_vectors, text_vectors
from retrieval.models.books import Figure
from retrieval.models.evaluations import Evaluation
from retrieval.ranking.evaluation import evaluate_book
from retrieval.ranking.rank import rank_book
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.campaigns import rows_of, submit

pytestmark = pytest.mark.usefixtures("db", "tiny_models")
PAGE = "/books/cells/evaluations/"
API = "/api/books/cells/evaluations/"


def test_metrics_follow_from_the_ranking(api, run_jobs):
    make_entries(6)
    make_book(sections=6, subsections=1)
    gold = set(Figure.objects.values_list("subsection__key", "entry__name"))
    ranks = {
        method: np.array([row.rank for row in rank_book("cells", method, 12) if (row.subsection, row.image) in gold])
        for method in ("enrich", "phrases")
    }

    api.post(API, {"methods": list(ranks), "collections": ["photos"]}, "json")
    run_jobs()

    [evaluation] = api.get(API).json()["results"]
    assert (evaluation["sections"], evaluation["subsections"], evaluation["bank"]["pictures"]) == (6, 6, 12)
    assert [row["baseline"] for row in evaluation["rows"]] == [False, True]
    for row, own in zip(evaluation["rows"], ranks.values(), strict=True):
        assert row["gold_rank"][0] == pytest.approx(own.mean())
        assert row["mrr"][0] == pytest.approx(100 * (1 / own).mean())
        assert row["gain"][0] == pytest.approx(100 * ((own == 1).mean() - (ranks["phrases"] == 1).mean()))


def test_pictures_that_match_their_subsections_exactly_score_100(researcher_client, run_jobs, settings):
    make_book(sections=4, subsections=1)
    figures = list(Figure.objects.all())
    vectors = text_vectors(find_encoder(), [", ".join(figure.subsection.concepts) for figure in figures])
    save_image_vectors(find_encoder(), [figure.entry.image_id for figure in figures], vectors)
    choices = {"methods": "concatenated-concepts", "encoders": settings.ENCODER, "sample": 2}

    researcher_client.post("/books/cells/evaluations/", choices)
    run_jobs()

    assert "2 illustrated subsections" in researcher_client.get("/books/cells/evaluations/").text
    download = researcher_client.get(f"/books/cells/evaluations/{Evaluation.objects.get().pk}.csv")
    assert b"p_at_1,100.0,100.0,100.0," in download.getvalue()


def test_what_cannot_be_evaluated_is_refused_at_once(api, researcher_client, editor_client):
    make_book()
    make_book("bare", figures=0)

    assert "Nothing to compare with" in researcher_client.get("/books/bare/evaluations/").text
    assert "no figures" in api.post("/api/books/bare/evaluations/", {"methods": ["phrases"]}, "json").text
    assert "no encoder" in api.post(API, {"methods": ["phrases"], "encoders": ["/etc"]}, "json").text
    assert editor_client.get("/books/cells/evaluations/").status_code == editor_client.get(API).status_code == 403


def test_an_evaluation_shows_its_settings_and_the_form_keeps_them(researcher_client, run_jobs, settings):
    make_entries(3)
    make_book(sections=3, subsections=1)
    chosen = {"methods": ["concepts"], "sample": 2, "collections": ["photos"], "caption_set": ""}
    submit(researcher_client, PAGE, "Evaluate", **chosen)
    [first] = run_jobs()

    page = researcher_client.get(PAGE)
    submit(researcher_client, PAGE, "Evaluate")
    [again] = run_jobs()

    assert "No captions; pictures from photos and the book’s own." in page.text
    assert first.arguments == again.arguments == chosen | {"slug": "cells", "encoders": [settings.ENCODER]}
    download = researcher_client.get(f"{PAGE}{again.result['evaluation']}.csv")
    assert {row["settings"] for row in rows_of(download)} == {"no captions; pictures from photos and the book’s own"}


def test_an_evaluation_that_is_cancelled_at_the_last_moment_is_not_stored():
    class CancelledAtTheEnd(Progress):
        def commit(self):
            raise Cancelled

    make_book()
    with pytest.raises(Cancelled):
        evaluate_book("cells", ["concepts"], progress=CancelledAtTheEnd())
    assert not Evaluation.objects.exists()
