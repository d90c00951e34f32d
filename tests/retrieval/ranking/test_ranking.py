import csv
import io

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from scipy.special import softmax

from enrich_site.models import Job
from retrieval.encoders import registry
from retrieval.encoders.registry import find_encoder, logit_scale
from retrieval.encoders.store import image_vectors, text_vectors
from retrieval.ranking.bank import load_bank
from retrieval.ranking.methods import METHODS, RankingMethod
from retrieval.ranking.methods.paper import PaperScorer
from retrieval.ranking.queries import Query
from retrieval.ranking.rank import rank_book
from retrieval.ranking.scoring import rank_subsections, score_sections, subsection_queries, subsections_of
from tests.factories.bank import make_entries
from tests.factories.books import book_from_json, make_book

pytestmark = pytest.mark.usefixtures("db", "tiny_models")


@pytest.fixture
def book():
    make_entries(3, caption="A volcano seen from side {}")
    return make_book(paragraphs=4)


def rank_command(*arguments):
    call_command("rank", *arguments, stdout=(output := io.StringIO()))
    return list(csv.DictReader(io.StringIO(output.getvalue())))


def test_the_papers_queries(book):
    [first, *_] = subsections = subsections_of(list(book.sections.all()))
    concepts, joined, phrases = (
        subsection_queries(method, subsections, find_encoder())[0]
        for method in ("concepts", "concatenated-concepts", "phrases")
    )
    paragraphs = [paragraph.text for paragraph in first.paragraphs.all()]

    assert [query.text for query in concepts] == first.concepts
    assert [query.text for query in joined] == [", ".join(first.concepts)]
    assert phrases[0].text.startswith(paragraphs[0]) and phrases[-1].text.endswith(paragraphs[-1][-20:])
    assert all(paragraphs[one.paragraph][one.start : one.end] in one.text and one.end > one.start for one in phrases)


@pytest.mark.parametrize("method", ["concepts", "concatenated-concepts", "phrases"])
def test_a_score_is_the_sum_of_each_querys_softmax(book, method):
    sections = list(book.sections.all())
    bank = load_bank(book)
    encoder = find_encoder()
    for subsection, scores in rank_subsections(sections, bank, method):
        [queries] = subsection_queries(method, [subsection], encoder)
        cosines = text_vectors(encoder, [query.text for query in queries]) @ image_vectors(encoder, bank.images).T
        np.testing.assert_allclose(scores, softmax(logit_scale(encoder) * cosines, axis=1).sum(axis=0), atol=1e-3)


@pytest.mark.parametrize("method", ["phrases", "enrich"])
def test_shortlists_agree_with_the_ranking(book, method):
    sections = list(book.sections.all())
    bank = load_bank(book)
    rankings = [scores for _, scores in rank_subsections(sections, bank, method)]

    shortlists = score_sections(sections, bank, method)

    assert [one.images for one in shortlists] == [tuple(bank.images)] * 2
    np.testing.assert_allclose(np.vstack([one.relevance for one in shortlists]), rankings, atol=1e-3)
    last = shortlists[-1]
    np.testing.assert_allclose(last.sim.sum(axis=1), 1, atol=1e-3)
    assert {phrase.subsection for phrase in last.phrases} == {0, 1}
    assert "river delta" in {last.concepts[at] for at in last.phrases[0].concepts}


@pytest.mark.parametrize("method", METHODS)
def test_a_second_ranking_is_the_same_and_loads_no_model(book, method, monkeypatch):
    rows = rank_command("cells", "--method", method, "--top", "3")
    monkeypatch.setattr(registry, "_network", None)

    assert rank_command("cells", "--method", method, "--top", "3") == rows
    assert list(rows[0]) == ["subsection", "rank", "image", "score"]
    assert [(row["subsection"], row["rank"]) for row in rows[2:4]] == [("1.1/1", "3"), ("1.1/2", "1")]
    assert float(rows[0]["score"]) >= float(rows[1]["score"]) >= float(rows[2]["score"]) >= 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("caption", ["", "the"])
def test_one_picture_and_hardly_any_text_are_enough(method, caption):
    make_entries(1, caption=caption)
    subsections = [
        {"id": "a", "title": "?", "paragraphs": ["…"]},
        {"id": "b", "title": "细胞", "paragraphs": ["细" * 200]},
    ]
    book_from_json({"title": "Bare", "sections": [{"id": "1", "title": "One", "subsections": subsections}]})

    rows = rank_book("bare", method)

    assert [(row.subsection, row.image) for row in rows] == [("a", "photo-0.jpg"), ("b", "photo-0.jpg")]
    assert np.isfinite([row.score for row in rows]).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sells"], "The books are: cells"),
        (["cells", "--method", "magic"], "The methods are: "),
        (["cells", "--top", "0"], "at least one"),
        (["cells", "--section", "9"], "no section “9”"),
        (["cells", "--collection", "none"], "no collection “none”"),
        (["cells", "--encoder", "no/such/folder"], "could not be downloaded"),
    ],
)
def test_bad_arguments_are_explained(book, arguments, message):
    with pytest.raises(CommandError, match=message):
        rank_command(*arguments)


def test_the_api_ranks_as_the_command_does(book, api, run_jobs):
    reply = api.post("/api/books/cells/rank/", {"top": 2, "sections": ["1.2"], "collections": ["photos"]}, "json")
    run_jobs()

    rows = api.get(reply["Location"]).json()["result"]["rows"]
    expected = rank_command("cells", "--top", "2", "--section", "1.2", "--collection", "photos", "--sha256")
    assert [{name: str(value) for name, value in row.items()} for row in rows] == expected
    assert "rows" not in Job.objects.get(pk=reply.json()["id"]).result
    assert api.post("/api/books/cells/rank/", {"encoder": "/etc"}, "json").status_code == 400


def test_a_finished_job_that_holds_its_own_ranking_still_gives_it(book, api):
    reply = api.post("/api/books/cells/rank/", {}, "json")
    row = {"subsection": "1.1/1", "rank": 1, "image": "photo-0.jpg", "score": 0.5, "sha256": "0" * 64}
    stored = {"message": "The ranking is ready; the API returns it with this job.", "rows": [row]}
    Job.objects.filter(pk=reply.json()["id"]).update(state=Job.State.DONE, result=stored)

    assert api.get(reply["Location"]).json()["result"] == stored


class HeadingScorer(PaperScorer):
    @classmethod
    def make_queries(cls, subsections, encoder):
        return [[Query(subsection.title)] for subsection in subsections]


def test_a_new_method_is_one_class_and_one_line(book, monkeypatch):
    monkeypatch.setitem(METHODS, "heading", RankingMethod("Heading", f"{__name__}.HeadingScorer"))
    sections = list(book.sections.all())
    bank = load_bank(book)
    headings = [subsection.title for subsection in subsections_of(sections)]
    cosines = text_vectors(find_encoder(), headings) @ image_vectors(find_encoder(), bank.images).T

    rows = rank_command("cells", "--method", "heading", "--top", "1")
    shortlists = score_sections(sections, bank, "heading")

    assert [row["image"] for row in rows] == [bank.names[best] for best in cosines.argmax(axis=1)]
    assert [len(shortlist.phrases) for shortlist in shortlists] == [2, 2]


def test_clustering_keeps_each_concept_with_its_own_scores():
    make_entries(3)
    concepts = [f"{kind} {part}" for kind in ("oak", "river", "cell", "star") for part in ("a", "bb", "top", "end")]
    subsection = {"id": "a", "title": "Many", "concepts": concepts, "paragraphs": ["Some text."]}
    book = book_from_json({"title": "Many", "sections": [{"id": "1", "title": "One", "subsections": [subsection]}]})

    sim_by_method = {}
    for method in ("concepts", "clustered-concepts"):
        [shortlist] = score_sections(list(book.sections.all()), load_bank(book), method)
        order = np.argsort([phrase.concepts[0] for phrase in shortlist.phrases])
        sim_by_method[method] = shortlist.sim[order]

    np.testing.assert_allclose(sim_by_method["clustered-concepts"], sim_by_method["concepts"], atol=1e-4)
