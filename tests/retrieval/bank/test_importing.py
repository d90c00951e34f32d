import zipfile

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from enrich_site.errors import InputError
from retrieval.bank.editing import edit_entry
from retrieval.bank.importing import Options, import_images
from retrieval.bank.store import NewPicture
from retrieval.encoders.checkpoints import vector_length
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import image_vectors
from retrieval.models.images import Collection, Entry, Image
from tests.factories.bank import make_entries, photo, store

pytestmark = pytest.mark.django_db


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos/media").mkdir(parents=True)
    for name, data in {"a.jpg": photo(1), "copy of a.jpg": photo(1), "Café.JPG": photo(2), "bad.jpg": b"?"}.items():
        (tmp_path / "photos/media" / name).write_bytes(data)
    return tmp_path / "photos"


def table(folder, text, encoding="utf-8"):
    (path := folder / "list.csv").write_bytes(text.encode(encoding))
    return path


def entries(*fields):
    return list(Entry.objects.order_by("pk").values_list("name", *fields))


@pytest.mark.postgres
def test_the_command_counts_and_importing_twice_adds_nothing(folder, capsys):
    for counts in ("2 added, 1 known already", "0 added, 3 known already"):
        call_command("import_images", folder, "--licence=cc0")
        skipped = "Skipped media/bad.jpg: not a picture in a known format"
        assert capsys.readouterr().out == f"{counts}, 1 skipped\n{skipped}\n"
        assert entries("licence_code") == [(f"media/{name}", "cc0") for name in ("Café.JPG", "a.jpg", "copy of a.jpg")]
    assert (Image.objects.count(), Collection.objects.get().name) == (2, "photos")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('file,caption,licence\nmedia/a.jpg,"Größe, in µm",CC BY\n', "utf-8"),
        ("Our pictures\r\n\r\nFile Name;License;Caption\r\nmedia/a.jpg;CC BY;Größe, in µm\r\n;;\r\n", "cp1252"),
        ("IMAGE\tDescription\tLicence\rmedia/a.jpg\tGröße, in µm\tCC BY", "utf-16"),
    ],
)
def test_a_csv_as_people_save_it(folder, text, encoding):
    import_images(table(folder, text, encoding), Options(encoding="cp1252"))
    assert entries("caption", "licence_code") == [("media/a.jpg", "Größe, in µm", "cc-by")]


def test_a_csv_reads_only_inside_its_folder(folder):
    (outside := folder.parent / "outside.jpg").write_bytes(photo(7))
    (folder / "link.jpg").symlink_to(outside)
    good = ["MEDIA\\café.jpg", str(folder / "media/a.jpg")]
    bad = ["../outside.jpg", str(outside), "link.jpg", "https://pictures.invalid/a.jpg", "gone.jpg"]
    _, report = import_images(table(folder, "\n".join(["file", *good, *bad])), Options())
    assert (entries(), [name for name, _ in report.skipped]) == ([(name,) for name in good], bad)


def test_a_name_that_is_not_unicode_does_not_stop_the_import():
    assert store(NewPicture("caf\udce9.jpg", photo()))[0].name == "caf?.jpg"


def test_a_zip_from_a_mac_is_described_by_its_csv(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "Trip.zip", "w") as archive:
        archive.writestr("Trip/Cafe\u0301.jpg", photo(1))
        archive.writestr("Trip/more/b.jpg", photo(2))
        archive.writestr("Trip/c.jpg", photo(3))
        archive.writestr("Trip/credits.csv", "file,author\nCafé.jpg,Ana\nb.jpg,Bo")
        archive.writestr("Trip/costs.csv", "day,euros\n1,20")
        archive.writestr("Trip/.DS_Store", "x")
        archive.writestr("__MACOSX/Trip/._c.jpg", "x")
    _, report = import_images(path, Options(author="Anyone"))
    assert entries("author") == [("Café.jpg", "Ana"), ("b.jpg", "Bo"), ("Trip/c.jpg", "Anyone")]
    assert report.notes == ["Skipped Trip/costs.csv: no header row has the column 'file'"]


@pytest.mark.postgres
def test_importing_again_updates_details_but_not_a_persons_edits(folder):
    import_images(table(folder, "file,caption,author\nmedia/a.jpg,Old,Ana\nmedia/Café.JPG,Old,Ana"), Options())
    edit_entry(Entry.objects.get(name="media/a.jpg"), caption="Mine")
    import_images(table(folder, "file,caption\nmedia/a.jpg,New\nmedia/Café.JPG,New"), Options())
    assert entries("caption", "author") == [("media/a.jpg", "Mine", "Ana"), ("media/Café.JPG", "New", "Ana")]


def test_a_default_credit_never_replaces_a_stated_one(folder):
    import_images(table(folder, "file,licence\nmedia/a.jpg,CC BY-NC"), Options("Photos"))
    import_images(table(folder, "file\nmedia/a.jpg"), Options("Photos", licence="CC0"))
    assert entries("licence_code") == [("media/a.jpg", "cc-by-nc")]


def test_vectors_stay_with_their_rows_past_skipped_and_repeated_pictures(folder, settings, tiny_models):
    path = table(folder, "file\nmedia/bad.jpg\nmedia/a.jpg\nmedia/copy of a.jpg\nmedia/Café.JPG")
    axes = np.eye(vector_length(settings.ENCODER))
    np.save(folder / "v.npy", axes[[0, 1, 1, 2]] * 3)
    _, report = import_images(path, Options(vectors=folder / "v.npy"))
    assert np.array_equal(image_vectors(find_encoder(), report.hashes[1:]), axes[[1, 1, 2]])


@pytest.mark.parametrize(
    ("vectors", "cause"),
    [(np.ones((2, 5)), "one vector for each CSV row"), (np.ones((1, 5)), "makes rows of"), ([{}], "not an array")],
)
def test_unfitting_vectors_are_refused_before_anything_is_stored(folder, tiny_models, vectors, cause):
    np.save(folder / "v.npy", vectors)
    with pytest.raises(CommandError, match=rf"v\.npy: .*{cause}"):
        call_command("import_images", table(folder, "file\nmedia/a.jpg"), "--vectors", folder / "v.npy")
    assert not Collection.objects.exists()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("gone", None, "no such file"),
        ("a.zip", "x", "not a zip"),
        ("a.csv", "x\n1", "'file'"),
        ("a.csv", "file", "no pic"),
    ],
)
def test_bad_input_names_file_and_cause(tmp_path, name, text, cause):
    if text:
        (tmp_path / name).write_text(text)
    with pytest.raises(CommandError, match=f"{name}: .*{cause}"):
        call_command("import_images", tmp_path / name)


def test_queries_do_not_grow_with_the_batch():
    make_entries(1)
    counts = []
    for first, count in (1, 2), (3, 40):
        with CaptureQueriesContext(connection) as queries:
            make_entries(count, first_seed=first)
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.parametrize("given", ["notes.md", ""])
def test_an_import_without_any_picture_fails_and_leaves_nothing(db, tmp_path, given):
    (tmp_path / "notes.md").write_text("# Notes")
    with pytest.raises(InputError, match=r"No picture could be imported\. Skipped notes\.md: not a picture"):
        import_images(tmp_path / given, Options())
    assert not Collection.objects.exists()
