"""Pages, downloads and the planner, through every way in."""

import csv
import io
import json
import re
import zipfile

import pytest
from django.core.management import call_command

from annotation.models.answers import Answer
from annotation.results import plots
from annotation.results.files import PLOTS, file_names, get_file, get_table
from tests.factories.rater import make_participant, pair_campaign, rating_campaign, record_highlight, record_page
from tests.factories.stats import clear_win, rate, study_of

pytestmark = pytest.mark.django_db
PAGES = ("", "pictures/", "parts/tests/", "parts/sentences/", "parts/figures/", "parts/agreement/", "parts/methods/")


def printed(*arguments):
    call_command(*arguments, stdout=(output := io.StringIO()), stderr=io.StringIO())
    return output.getvalue()


def no_answers(**fields):
    return rating_campaign(**fields)


def only_undecided(**fields):
    rate(campaign := rating_campaign(**fields), 0, gold=None, joint=None)
    return campaign


def one_constant_rater(**fields):
    campaign = rating_campaign(2, **fields)
    rate(campaign, 1, rate(campaign, 0, gold=3, joint=3), gold=3, joint=3)
    return campaign


def own_questions(**fields):
    questions = [
        {"key": "overall", "text": "Overall?", "kind": "scale", "scope": "page"},
        {"key": "mood", "text": "Mood?", "choices": ["calm", "busy"]},
        {"key": "comment", "text": "Comment?", "kind": "text"},
    ]
    campaign = rating_campaign(2, ("a", "b"), questions=questions, **fields)
    for n, item in enumerate([*campaign.items.all()] * 2):
        rater = make_participant(campaign)
        for system in "ab":
            record_page(
                rater, item, {"overall": str(1 + n), "mood": "calm", "comment": "Fine", "flag": "unfit"}, system
            )
    Answer.objects.filter(question="overall").update(item_picture=None)
    return campaign


def no_highlights(**fields):
    return pair_campaign(**fields)


def one_highlight(**fields):
    campaign = pair_campaign(**fields)
    record_highlight(make_participant(campaign), campaign.items.get(), "copper roof")
    return campaign


@pytest.mark.parametrize(
    "build", [no_answers, only_undecided, one_constant_rater, own_questions, no_highlights, one_highlight]
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_thin_data_gives_neither_nan_nor_an_error(build, researcher, researcher_client, api):
    campaign = build(researcher=researcher)
    study = study_of(campaign)
    root = f"/campaigns/{campaign.slug}/results/"
    pages = PAGES if campaign.kind == "rating" else ("", "parts/agreement/", "parts/methods/")
    texts = [name for name in file_names(study) if not name.endswith(("svg", "pdf"))]
    summary = api.get(f"/api{root}")
    for response in [
        summary,
        *(researcher_client.get(root + page) for page in pages),
        *(researcher_client.get(f"{root}files/{name}") for name in texts),
        *(api.get(f"/api{root}tables/{name}/") for name in summary.json()["tables"]),
    ]:
        assert response.status_code == 200
        assert not re.search(r"\b(nan|NaN|inf|None)\b", response.text)
    for name in set(PLOTS) & set(summary.json()["tables"]):
        assert plots.draw(study, name, get_table(study, name)).get_supxlabel() == study.signature


def test_page_api_and_command_give_the_same_signed_file(researcher, researcher_client, api):
    campaign = clear_win(researcher=researcher)
    url = f"/campaigns/{campaign.slug}/results/files/comparison.csv?image_type=table"
    text = researcher_client.get(url).content.decode("utf-8-sig")
    assert text == api.get(f"/api{url}").content.decode("utf-8-sig")
    assert text == printed("compare", campaign.slug, "--image-type", "table")
    assert text == printed("export_results", campaign.slug, "comparison.csv", "--image-type", "table")
    [row] = csv.DictReader(io.StringIO(text))
    assert (row["significant"], row["winner"]) == ("yes", "gold")
    assert "|filters:image_type=table|" in row["signature"]


def test_names_stay_text_in_pages_latex_spreadsheets_and_plots(researcher, researcher_client):
    names = ("=1+1", r"<b>\input{x}$_&")
    campaign = rating_campaign(1, names, researcher=researcher)
    rate(campaign, 0, **dict(zip(names, (3, 1), strict=True)))
    study = study_of(campaign)
    for page in PAGES:
        assert "<b>" not in researcher_client.get(f"/campaigns/{campaign.slug}/results/{page}").text
    for name in "ordering.tex", "comparison.tex":
        assert rb"\textless{}b\textgreater{}\textbackslash{}input\{x\}\$\_\&" in get_file(study, name)
    assert b",'=1+1," in get_file(study, "comparison.csv")
    assert b"<b>" not in get_file(study, "distribution.svg")


def test_a_plot_for_a_phone_is_narrower_and_leaves_the_download_alone(researcher, researcher_client):
    address = f"/campaigns/{clear_win(2, researcher=researcher).slug}/results/files/distribution.svg"
    widths = []
    for query in "?narrow=1", "":
        widths.append(float(re.search(r'width="([\d.]+)pt"', researcher_client.get(address + query).text)[1]))
    assert widths[0] < 300 < widths[1]


def test_a_plot_is_drawn_once_until_the_data_changes(monkeypatch):
    campaign = clear_win(2)
    drawn = []
    draw = plots.draw
    monkeypatch.setattr(plots, "draw", lambda *arguments: drawn.append(1) or draw(*arguments))
    first, again = (get_file(study_of(campaign), "position.svg") for _ in range(2))
    rate(campaign, 0, gold=1, joint=3)
    assert first == again != get_file(study_of(campaign), "position.svg")
    assert len(drawn) == 2


def test_the_archive_holds_answers_guidelines_and_what_raters_saw_but_no_identity(tmp_path):
    campaign = clear_win(2, slug="study")
    rater = rate(campaign, 0, make_participant(campaign, external_id="PROLIFIC-SECRET"), gold=2)
    printed("export_results", "study", "replication.zip", "--output", tmp_path / "all.zip")
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert files["campaigns/study/guidelines.md"].decode() == campaign.guidelines
    assert len(files["campaigns/study/answers.csv"].splitlines()) == 1 + campaign.answers.count()
    shown = files["campaigns/study/shown/item-0.html"].decode()
    assert "green copper roof" in shown
    assert [path in files for path in re.findall(r'src="\.\./\.\./\.\./([^"]+)', shown)] == [True, True]
    assert files["results/types.pdf"].startswith(b"%PDF")
    assert study_of(campaign).signature.encode() in files["results/types.svg"]
    assert b"five raters rated the pictures that two systems (Gold and Joint) chose" in files["results/methods.txt"]
    for secret in "PROLIFIC-SECRET", rater.token, campaign.token, campaign.completion_code:
        assert not any(secret.encode() in content for content in files.values())


def test_results_and_pilots_are_private(researcher, outsider, outsider_client, editor_client):
    private = clear_win(2, researcher=researcher)
    own = clear_win(2, researcher=outsider)
    for page in *PAGES, "files/comparison.csv", "files/replication.zip":
        url = f"/campaigns/{private.slug}/results/{page}"
        assert (outsider_client.get(url).status_code, editor_client.get(url).status_code) == (404, 403)
    pooled = outsider_client.get(f"/campaigns/{own.slug}/results/", {"pool": private.slug}, follow=True)
    assert pooled.context["study"].campaigns == [own]
    assert (
        outsider_client.get(f"/campaigns/{own.slug}/results/files/methods.txt?pool={private.slug}").status_code == 400
    )
    assert outsider_client.get("/api/plan/", {"pilot": private.slug}).status_code == 400


def test_the_planner_prices_a_design_alike_everywhere(api, researcher_client):
    given = {"sections": 30, "raters_per_item": 4, "items_per_rater": 3, "reward": 6, "fee": 50}
    plan = api.get("/api/plan/", given).json()
    assert (plan["chosen"]["raters"], plan["chosen"]["cost"]) == (40, 360)
    assert all(0.8 <= option["power"] < 0.85 for option in plan["options"])
    arguments = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
    rows = list(csv.DictReader(io.StringIO(printed("plan_study", *arguments))))
    assert [int(row["sections"]) for row in rows] == [*(option["sections"] for option in plan["options"]), 30]
    assert "That costs 360.00 GBP" in researcher_client.get("/results/plan/", given).text
    refused = api.get("/api/plan/", {"difference": "-1"})
    assert (refused.status_code, "Difference to detect" in json.dumps(refused.json())) == (400, True)
