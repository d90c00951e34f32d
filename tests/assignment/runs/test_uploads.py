import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from assignment.models.runs import Run
from assignment.runs.uploads import import_run
from enrich_site.errors import InputError
from tests.factories.bank import make_entries
from tests.factories.books import make_book

CLEAN = "subsection,position,image,score\n1.1/2,2,photo-0.jpg,0.25\n1.1/2,1,photo-1.jpg,0.5\n1.1/1,1,photo-2.jpg,\n"


@pytest.fixture
def book(db):
    make_entries(3)
    return make_book(figures=0)


def upload(book, text, label="Theirs", encoding="utf-8"):
    run, _ = import_run(book, label, SimpleUploadedFile("theirs.csv", text.encode(encoding)))
    return run


def test_rows_become_placements_in_reading_order(book):
    run = upload(book, CLEAN)
    assert list(run.placements.values_list("subsection__key", "position", "name", "score")) == [
        ("1.1/1", 1, "photo-2.jpg", None),
        ("1.1/2", 1, "photo-1.jpg", 0.5),
        ("1.1/2", 2, "photo-0.jpg", 0.25),
    ]
    assert [section.key for section in run.sections.all()] == ["1.1"]


def test_a_file_as_people_save_it_is_the_same_run(book):
    saved = (
        "Our system\r\n\r\nPicture;Subsection ID;Rank;Score\r\nC:\\pics\\Photo-1.JPG;1.1/2;0;0,5\r\n;;;\r\n"
        "./photo-0.jpg;1.1/2;1,0;0,25\r\nphoto-2.jpg;1.1/1;0;NA\r\n"
    )
    assert upload(book, saved, encoding="utf-16") == upload(book, CLEAN)


def test_a_row_without_a_picture_still_names_its_section(book):
    assert upload(book, CLEAN + "1.2/1,,,\n").sections.count() == 2


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("9/9,1,photo-0.jpg,", "no subsection “9/9”"),
        ("1.1/1,2,other.jpg,", "no picture was imported as “other.jpg”"),
        ("1.1/1,first,photo-0.jpg,", "position “first” is not a number"),
        ("1.1/1,2,photo-2.jpg,", "twice"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(book, row, message):
    with pytest.raises(InputError, match=f"theirs.csv, line 5: .*{message}"):
        upload(book, CLEAN + row)
    assert not Run.objects.exists()


def test_a_name_that_two_pictures_share_is_not_guessed(book):
    [other] = make_entries(1, collection="Others", first_seed=9)
    other.name = "photo-0.jpg"
    other.save()
    with pytest.raises(InputError, match="2 different pictures"):
        upload(book, CLEAN)
    assert upload(book, f"subsection,image\n1.1/1,{other.image_id}").placements.get().image == other.image


def test_an_upload_cannot_pose_as_a_built_in_system(book):
    with pytest.raises(InputError, match="built-in"):
        upload(book, CLEAN, label=" GOLD")


def test_a_downloaded_run_uploads_again(book, editor_client, api):
    run = upload(book, CLEAN)
    data = b"".join(editor_client.get(reverse("runs:csv", args=[run.pk])).streaming_content)
    by_page = {"label": "Theirs", "file": SimpleUploadedFile("run.csv", data)}
    assert editor_client.post(reverse("runs:upload", args=[book.slug]), by_page).url == run.get_absolute_url()
    by_api = {"label": "Theirs", "file": SimpleUploadedFile("run.csv", data)}
    assert api.post("/api/books/cells/runs/upload/", by_api, format="multipart").json()["id"] == run.pk


def test_the_hash_chooses_among_namesakes_and_must_agree_with_the_name(book):
    [other] = make_entries(1, collection="Others", first_seed=9)
    other.name = "photo-0.jpg"
    other.save()
    header = "subsection,image,sha256\n"

    assert upload(book, f"{header}1.1/1,photo-0.jpg,{other.image_id}").placements.get().image == other.image
    assert upload(book, f"{header}1.1/1,,{other.image_id}").placements.get().image == other.image
    with pytest.raises(InputError, match=r"line 2: “photo-1\.jpg” is not the picture in the sha256 column"):
        upload(book, f"{header}1.1/1,photo-1.jpg,{other.image_id}")


def test_a_score_with_a_thousands_separator_is_not_read_as_a_fraction(book):
    run = upload(book, 'subsection,image,score\n1.1/1,photo-0.jpg,"1,250"\n1.1/1,photo-1.jpg,980.5\n')
    assert list(run.placements.values_list("score", flat=True)) == [1250, 980.5]


def test_scores_under_another_header_are_not_dropped(book):
    with pytest.raises(InputError, match="clip_similarity"):
        upload(book, "subsection,image,clip_similarity\n1.1/1,photo-0.jpg,0.3\n")


def test_the_page_and_the_api_name_unused_columns_and_take_an_encoding(book, editor_client, api):
    def sent():
        data = "subsection,image,résumé\n1.1/1,photo-0.jpg,Ærø\n".encode("mac-roman")
        return {"label": "Theirs", "file": SimpleUploadedFile("run.csv", data), "encoding": "mac-roman"}

    page = editor_client.post(reverse("runs:upload", args=[book.slug]), sent(), follow=True)
    [note] = api.post("/api/books/cells/runs/upload/", sent(), format="multipart").json()["notes"]

    assert "not used: “résumé”" in page.text
    assert "not used: “résumé”" in note


def test_a_workbook_is_the_same_run(book):
    workbook = openpyxl.Workbook()
    workbook.active.append(["subsection", "position", "image", "score"])
    workbook.active.append(["1.1/2", 2, "photo-0.jpg", 0.25])
    workbook.active.append(["1.1/2", 1, "photo-1.jpg", 0.5])
    workbook.active.append(["1.1/1", 1, "photo-2.jpg", None])
    saved = io.BytesIO()
    workbook.save(saved)

    run, notes = import_run(book, "Theirs", SimpleUploadedFile("theirs.xlsx", saved.getvalue()))

    assert (run, notes) == (upload(book, CLEAN), [])
