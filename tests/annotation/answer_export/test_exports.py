import io
import json
import re
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from annotation.answer_export.files import export_lines, export_names
from annotation.campaigns.people import erase, exclude
from annotation.models.answers import Answer
from annotation.models.campaigns import ProlificStudy
from annotation.models.participants import Task
from tests.factories.campaigns import rows_of
from tests.factories.rater import (
    Visitor,
    at_work,
    make_participant,
    pair_campaign,
    rating_campaign,
    record_highlight,
    record_page,
)

AWKWARD = 'Größe, "细胞"\nsecond line'


def download(client, campaign, name, **query):
    return client.get(f"/campaigns/{campaign.slug}/export/{name}", query)


def records(campaign, **options):
    return [json.loads(line) for line in "".join(export_lines(campaign, "records.jsonl", **options)).split("\n")[:-1]]


@pytest.fixture
def highlights(researcher):
    campaign = pair_campaign(texts=["🧬 DNA is a helix. -5 is cold."], researcher=researcher, recruitment="prolific")
    ProlificStudy.objects.create(campaign=campaign, study_id="study", api_token="secret-token")
    rater = make_participant(campaign, external_id="person123", session_id="session456", code=campaign.completion_code)
    record_highlight(rater, campaign.items.get(), "helix", "-5")
    return campaign


@pytest.mark.postgres
def test_each_answer_names_its_system_position_rater_times_and_flags(researcher, researcher_client):
    campaign = rating_campaign(researcher=researcher, systems=["gold", "joint"])
    item, rater = campaign.items.get(), make_participant(campaign, flags=["speeding", "failed_attention"])
    record_page(rater, item, {"usefulness": "undecided"}, "joint")
    page = record_page(rater, item, {"usefulness": "yes"}, "gold", seconds=12.5)
    exclude(rater)

    first, second = rows_of(download(researcher_client, campaign, "answers.csv"))

    assert (first["system"], first["position"], first["score"]) == ("joint", "1", "")
    assert second == {
        "answer": str(page.answers.get().pk),
        "protocol": "paper",
        "basis": "own",
        "judgement": "",
        "item": "0",
        "book": "buildings",
        "subject": "history",
        "passage": "1.1",
        "system": "gold",
        "position": "2",
        "subsection": "1.1/1",
        "image": "photo-0.jpg",
        "image_sha256": item.item_pictures.get(system="gold").image_id,
        "image_position": "1",
        "question": "usefulness",
        "value": "yes",
        "score": "2.0",
        "rater": rater.pseudonym,
        "group": "",
        "excluded": "True",
        "rater_flags": "speeding|failed_attention",
        "seconds": "12.5",
        "counted": "False",
        "started_at": f"{page.started_at:%F %T}",
        "submitted_at": f"{page.submitted_at:%F %T}",
        **dict.fromkeys(["surplus", "repeated", "speeding", "whole_paragraph", "guess_shown"], "False"),
    }


def test_awkward_comments_stay_one_row_each_and_a_formula_stays_text(researcher, researcher_client):
    campaign = rating_campaign(researcher=researcher)
    for comment in (AWKWARD, "=1+1"):
        record_page(make_participant(campaign), campaign.items.get(), {"comment": comment}, "gold")

    data = b"".join(download(researcher_client, campaign, "answers.csv").streaming_content)

    table = pd.read_csv(io.BytesIO(data), parse_dates=["submitted_at"])
    assert data.startswith(b"\xef\xbb\xbfanswer,")  # Excel's sign of UTF-8
    assert list(table["value"]) == [AWKWARD, "'=1+1"]
    assert (table.columns[0], table["counted"].dtype.kind, table["submitted_at"].dtype.kind) == ("answer", "b", "M")
    assert [each["value"] for each in records(campaign) if each["type"] == "answer"] == [AWKWARD, "=1+1"]


def test_pages_of_a_lease_that_has_run_out_are_not_counted(researcher, researcher_client):
    campaign = rating_campaign(researcher=researcher)
    at_work(campaign).answer()
    Task.objects.update(expires_at=campaign.created_at)
    assert {row["counted"] for row in rows_of(download(researcher_client, campaign, "answers.csv"))} == {"False"}


def test_consent_and_questionnaire_are_exported_with_version_and_time(researcher, researcher_client):
    questionnaire = [{"key": "teaches", "text": "Do you teach?", "choices": ["yes", "no"]}]
    campaign = rating_campaign(researcher=researcher, questionnaire=questionnaire)
    campaign.set_consent("First wording")
    campaign.set_consent("Second wording")
    visitor = Visitor(campaign.entry_path)
    visitor.send()
    visitor.send({"agree": ""})
    visitor.answer()

    [row] = rows_of(download(researcher_client, campaign, "participants.csv"))

    assert (row["consent_version"], row["questionnaire_teaches"]) == ("2", "yes")
    assert row["consented_at"] == f"{visitor.participant.consented_at:%F %T}"
    assert [each["text"] for each in records(campaign) if each["type"] == "consent"][1] == "Second wording"


def test_spans_and_matches_cut_the_exported_text(researcher_client, highlights):
    helix, cold = rows_of(download(researcher_client, highlights, "spans.csv"))
    matches = rows_of(download(researcher_client, highlights, "matches.csv"))

    assert (helix["start"], helix["end"], helix["marked_text"]) == ("11", "16", "helix")
    assert cold["paragraph_text"][int(cold["start"]) : int(cold["end"])] == "-5"
    assert [(row["marked_by"], row["matches"], row["complete"]) for row in matches] == [("1", "True", "False")] * 2


def test_ids_appear_only_when_asked_for_and_secrets_never(api, researcher_client, highlights):
    def everything(**query):
        replies = [download(researcher_client, highlights, name, **query) for name in export_names(highlights)]
        for name in export_names(highlights):
            replies.append(api.get(f"/api/campaigns/{highlights.slug}/export/{name}", query, HTTP_ACCEPT="text/csv"))
        return [b"".join(reply.streaming_content).decode() for reply in replies]

    rater = highlights.participants.get()
    plain, identifying = everything(), everything(platform_ids="true")

    assert not re.search("person123|session456", "".join(plain))
    assert sum("person123" in file and "session456" in file for file in identifying) == 8
    for secret in ("secret-token", highlights.token, rater.token, highlights.completion_code):
        assert secret not in "".join(plain + identifying)
    erase(rater)
    assert not re.search("person123|session456|marked,", "".join(everything(platform_ids="true")))


def test_records_link_up_and_hold_only_their_own_campaign(highlights):
    other = pair_campaign(texts=["Another study."])
    record_highlight(make_participant(other), other.items.get(), "study")

    found = records(highlights)

    ids = {(each["type"], each["id"]) for each in found}
    for each in found:
        parents = each.keys() & {"campaign", "passage", "item", "exhibit", "participant", "task", "page", "answer"}
        assert {(parent, each[parent]) for parent in parents} <= ids
    assert [each["text"] for each in found if each["type"] in ("passage", "span")] == [
        *("🧬 DNA is a helix. -5 is cold.", "helix", "-5")
    ]


def test_100000_answers_stream_whole_in_flat_memory(researcher, researcher_client):
    campaign = pair_campaign("screening", researcher=researcher)
    page = record_page(make_participant(campaign), campaign.items.get(), {"match": "yes"})
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {Answer._meta.db_table} (campaign_id, page_id, question, value, basis) "
            "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 100000) "
            "SELECT %s, %s, 'q' || i, 'yes', 'own' FROM n",
            [campaign.pk, page.pk],
        )

    researcher_client.get("/")  # A first request imports every view.
    tracemalloc.start()  # Only for the first tenth: whatever would be held whole is read by then.
    chunks = download(researcher_client, campaign, "answers.csv").streaming_content
    lines = sum(next(chunks).count(b"\n") for _ in range(20))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert lines + sum(chunk.count(b"\n") for chunk in chunks) == 100_001
    assert peak < 8 * 2**20


def test_the_command_prints_what_the_page_downloads(researcher_client, highlights):
    output = io.StringIO(newline="")
    call_command("export_annotations", highlights.name, stdout=output)

    downloaded = b"".join(download(researcher_client, highlights, "answers.csv").streaming_content)
    assert output.getvalue() == downloaded.decode("utf-8-sig")
    with pytest.raises(CommandError, match="no campaign “other”"):
        call_command("export_annotations", "other")


def test_the_data_dictionary_names_every_column(highlights):
    dictionary = (Path(__file__).parents[3] / "docs/data-dictionary.md").read_text()
    tables = [name for name in export_names(highlights) if name.endswith(".csv")]

    headers = [next(export_lines(highlights, name, platform_ids=True)).split("\r\n")[0] for name in tables]

    assert [column for column in ",".join(headers).split(",") if f"`{column}`" not in dictionary] == []
