import csv
import io
import re

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from scipy import stats

from annotation.campaigns.states import close
from retrieval.alignment import language
from retrieval.models.alignment import Analysis, GroundTruth
from tests.factories.align import citing_book, plant_vectors
from tests.factories.books import make_book
from tests.factories.rater import make_participant, pair_campaign, record_highlight

HOME = "/books/earth/alignment/"


@pytest.fixture
def book(db, tiny_models):
    return citing_book()


@pytest.fixture
def result_of(researcher_client, run_jobs):
    def start(path, **fields):
        assert researcher_client.post(path, fields).status_code == 302
        return researcher_client.get(run_jobs()[-1].result["url"], follow=True)

    return start


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def marked(response):
    return re.findall(r'<mark class="pair pair-(\d)">(.*?)</mark>.*?href="#picture-(\d)"', response.text)


def test_the_reading_view_pairs_by_colour_and_number(book, researcher_client):
    assert marked(researcher_client.get(f"{HOME}{book.sections.first().position}/")) == [
        ("0", "Glowing lava pours from the crater of Mount Etna.", "1"),
        ("1", "The figure shows a plume.", "2"),
        ("1", "A plume of ash grounded flights in Iceland.", "2"),
    ]
    assert researcher_client.get(f"{HOME}{book.sections.last().position}/").status_code == 404


def test_a_model_reads_an_article_when_asked(book, researcher_client, result_of):
    plant_vectors(book, {"etna.jpg": "Glowing lava pours from the crater of Mount Etna."})
    path = f"{HOME}{book.sections.first().position}/?by=clip"
    assert "has not read this text yet" in researcher_client.get(path).text
    page = result_of(path)
    assert page.redirect_chain[-1][0] == path
    assert page.text.count("Matches picture") == 1
    assert "A plume of ash above Iceland." in page.text.partition("Pictures without a sentence")[2]
    assert "Start reading" in result_of(HOME, action="guesses").text
    assert marked(researcher_client.get(path.replace("clip", "enrich")))


def test_the_evaluation_page_and_its_csv_agree(book, researcher_client, result_of):
    page = result_of(HOME, action="evaluation", methods=["enrich", "sbert"], caption_sets=["original"])
    assert all(words in page.text for words in ("Table 2", "Table 3", "Table 6", "Table 7", "AUC", "Text only"))
    rows = rows_of(researcher_client.get(f"{page.request['PATH_INFO']}csv/"))
    wanted = {"method": "sbert", "direction": "image to sentence", "measure": "top-1", "level": "article"}
    (row,) = (row for row in rows if row.items() >= (wanted | {"sentences": "all"}).items())
    assert (float(row["chance"]), row["queries"]) == (pytest.approx((1 / 5 + 1 / 5 + 1 / 3) / 3), "3")
    assert f"[{100 * float(row['low']):.1f}, {100 * float(row['high']):.1f}]" in page.text


def test_a_book_without_citations_says_so(db, researcher_client, api):
    make_book()
    assert "cites no figure in brackets" in researcher_client.get("/books/cells/alignment/").text
    assert "cites no figure in brackets" in api.post("/api/alignment/analyses/evaluate/", {"book": "cells"}).text


def test_a_highlighting_campaign_is_a_private_ground_truth(
    researcher, outsider_client, editor_client, tiny_models, result_of
):
    campaign = pair_campaign(texts=["A tower rises. It was costly."], researcher=researcher, raters_per_item=1)
    record_highlight(make_participant(campaign), campaign.items.get(), "tower")
    close(campaign)
    home = GroundTruth.objects.get().get_absolute_url()
    page = result_of(home, action="evaluation", methods=["clip"])
    assert "Paragraph" in page.text and "the one that it was shown with" in page.text
    analysis = page.request["PATH_INFO"]
    for path in (home, f"{home}1/", analysis, f"{analysis}csv/", f"/api{analysis}", f"/api{home}matches/"):
        assert (outsider_client.get(path).status_code, editor_client.get(path).status_code) == (404, 403)


@pytest.mark.postgres
def test_the_language_page_without_the_tagger_says_how_to_get_it(book, researcher_client, result_of, monkeypatch):
    monkeypatch.setattr(language, "TAGGER", "no_such_tagger")
    page = result_of(HOME, action="language", caption_sets=["original"])
    assert "spacy download" in page.text
    groups = Analysis.objects.get().result["groups"]
    assert [(group["name"], group["texts"], group["unique"], group["tokens"]) for group in groups] == [
        ("Matched sentences", 3, 3, pytest.approx(28 / 3)),
        ("Unmatched sentences", 5, 5, pytest.approx(23 / 5)),
        ("Captions: original", 3, 3, 7),
    ]
    assert researcher_client.get(f"{page.request['PATH_INFO']}map.svg")["Content-Type"] == "image/svg+xml"


@pytest.mark.skipif(not language.has_tagger(), reason="spaCy or en_core_web_sm is not installed")
def test_the_language_page_compares_tags(book, researcher_client, result_of):
    path = result_of(HOME, action="language", caption_sets=["original"]).request["PATH_INFO"]
    rows = rows_of(researcher_client.get(f"{path}csv/"))
    rates = {(row["item"], row["group"]): float(row["value"]) for row in rows if row["measure"] == "per_token"}
    assert rates["PUNCT", "Captions: original"] == pytest.approx((1 / 8 + 1 / 7 + 1 / 6) / 3)
    assert rates["GPE", "Matched sentences"] > 0 == rates["GPE", "Unmatched sentences"]
    assert researcher_client.get(f"{path}entities.pdf")["Content-Type"] == "application/pdf"


def test_group_tests_agree_with_scipy_and_name_the_larger_group_first():
    low, high = np.random.default_rng(0).normal([[0], [1]], size=(2, 30))
    found = language.compare_groups([low, high])
    assert found["p"] == pytest.approx(stats.mannwhitneyu(low, high, use_continuity=False).pvalue)
    assert found["pairs"] == [{"more": 1, "less": 0, "p": pytest.approx(stats.ttest_ind(low, high).pvalue, 1e-4)}]
    assert language.compare_groups([np.zeros(3), np.zeros(4)])["p"] == 1


def test_the_api_imports_aligns_and_evaluates(book, api, run_jobs):
    text = b"article,sentence,image\nEtna,Lava <b>pours</b>.,etna.jpg\nEtna,=1+1,\n"
    upload = {"file": SimpleUploadedFile("Mine.csv", text)}
    assert api.post("/api/alignment/truths/", upload, format="multipart").status_code == 202
    truth = run_jobs()[0].result["truth"]
    assert api.get(f"/api/alignment/truths/{truth}/matches/").json()["count"] == 2
    api.post("/api/alignment/analyses/align/", {"truth": truth})
    api.post("/api/alignment/analyses/evaluate/", {"book": "earth", "methods": ["clip"], "sample": 1})
    aligned, evaluated = (f"/api/alignment/analyses/{job.result['analysis']}/" for job in run_jobs())
    assert {row["sentence"] for row in rows_of(api.get(f"{aligned}csv/"))} == {"Lava <b>pours</b>.", "'=1+1"}
    assert api.get(evaluated).json()["result"]["articles"] == 1
    assert api.post("/api/alignment/analyses/align/", {}).status_code == 400
    assert api.delete(f"/api/alignment/truths/{truth}/").status_code == 204
    assert api.get("/api/alignment/analyses/").json()["count"] == 1
