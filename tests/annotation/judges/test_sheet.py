import csv
import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.judges.sheet import import_answers
from annotation.judges.status import status_of
from annotation.models.judges import Judge, JudgeAnswer, JudgeReply
from enrich_site.errors import InputError
from enrich_site.progress import SILENT
from tests.factories.judges import ANSWERS, sampled_campaign

API = "/api/campaigns/pilot/judges/"


@pytest.fixture
def judge(researcher, api, run_jobs):
    sampled_campaign(researcher)
    assert api.post(API, {"name": "Mine", "further_sections": 1}).status_code == 201
    run_jobs()
    return Judge.objects.get()


@pytest.fixture
def download(judge, api):
    return zipfile.ZipFile(io.BytesIO(api.get(f"{API}{judge.pk}/questions.zip").getvalue()))


def questions_in(download):
    return list(csv.DictReader(io.StringIO(download.read("questions.csv").decode("utf-8-sig"))))


def filled(rows):
    lines = ["id;answer"]
    for row in rows:
        answer = ANSWERS.get(row["id"].rpartition(".")[2], "None")
        lines.append(f"{row['id']};{'|'.join(answer) if isinstance(answer, list) else answer}")
    return "\n".join(lines).encode()


def test_the_download_is_blind_and_whole(download):
    rows = questions_in(download)
    assert len(rows) == 2 * (3 * 4 + 2)
    for row in rows:
        assert {row["text"], *row["pictures"].split("|")} <= set(download.namelist())
    texts = [download.read(name).decode() for name in download.namelist() if not name.startswith("pictures/")]
    words = " ".join(texts + download.namelist()).casefold()
    assert "joint" not in words and "telling" not in words and "photo-" not in words


def test_answers_can_come_in_parts(judge, download, api, run_jobs):
    rows = questions_in(download)
    import_answers(judge, filled(rows[:20]), "a.csv", SILENT)
    assert status_of(judge).finished_sections == 1

    file = SimpleUploadedFile("b.csv", filled(rows[15:]))
    assert api.post(f"{API}{judge.pk}/answers/", {"file": file}, format="multipart").status_code == 202
    run_jobs()
    assert status_of(judge).is_finished
    assert JudgeAnswer.objects.count() == 48
    assert {answer.value for answer in JudgeAnswer.objects.filter(question="image_type")} == {"table|other"}


@pytest.mark.parametrize(
    ("last_row", "problem"),
    [
        ("{id};maybe", "line 3: “maybe” does not answer"),
        ("{id};relevant|irrelevant", "Give one of: irrelevant"),
        ("{id};irrelevant", "already has the answer “relevant”"),
        ("j0-s1-0.usefulness;yes", "line 3: .* is not the id"),
    ],
)
def test_a_wrong_row_stores_nothing(judge, download, last_row, problem):
    first = questions_in(download)[0]
    data = filled([first]) + b"\n" + last_row.format(id=first["id"]).encode()
    with pytest.raises(InputError, match=problem):
        import_answers(judge, data, "a.csv", SILENT)
    assert not JudgeReply.objects.exists()
