"""The job and the commands. A stand-in takes the models' place, and knows pictures by their width."""

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from enrich_site.jobs import queue, registry
from enrich_site.jobs.execution import work
from enrich_site.models import Job, User
from retrieval.bank import editing
from retrieval.bank.jobs import set_credits
from retrieval.bank.store import NewPicture
from retrieval.management.commands import import_images
from retrieval.models.images import Entry
from retrieval.models.picture_text import PictureText
from retrieval.picture_text import jobs, reader, reading
from retrieval.picture_text.store import Line
from retrieval.picture_text.unread import count_unread
from tests.factories.bank import photo, store

pytestmark = pytest.mark.django_db


class StandIn:
    def __init__(self):
        self.widths = []
        self.meanwhile = lambda: None

    def __call__(self, picture):
        self.meanwhile()
        self.widths.append(picture.width)
        return [Line(f"Width {picture.width}", 0.9, 0.1)]


@pytest.fixture(autouse=True)
def model(settings, monkeypatch):
    settings.READ_PICTURE_TEXT = True
    stand_in = StandIn()
    monkeypatch.setattr(reader, "load_engine", lambda: None)
    monkeypatch.setattr(reader, "read_lines", stand_in)
    monkeypatch.setattr("enrich_site.commands.upgrade_database", lambda: None)
    return stand_in


def add(*widths, caption="", collection="Photos"):
    pictures = [NewPicture(f"{width}.jpg", photo(width, (width, 50)), caption) for width in widths]
    return store(*pictures, collection=collection)


def texts():
    return sorted(PictureText.objects.values_list("text", flat=True))


@pytest.mark.postgres
def test_one_job_reads_every_import_once_and_uncaptioned_pictures_first(model, run_jobs, monkeypatch):
    monkeypatch.setattr(jobs, "PICTURES_PER_SLICE", 2)
    add(60, 61, 62, caption="A fern")
    add(70, 71, 72)
    assert Job.objects.count() == 1
    run_jobs()

    assert sorted(model.widths[:3]) == [70, 71, 72]
    assert sorted(model.widths[3:]) == [60, 61, 62]
    assert count_unread() == 0
    assert Job.objects.get().state == Job.State.DONE
    add(60, collection="Again")
    assert not jobs.is_reading()


def test_it_gives_way_to_another_job_after_one_picture(model, run_jobs):
    collection = add(60, 61, 62)[0].collection
    model.meanwhile = lambda: set_credits.enqueue("Credits", None, collection_id=collection.pk)
    work(Job.objects.all())
    work(Job.objects.all())

    assert len(model.widths) == 1
    assert set_credits.jobs().get().state == Job.State.DONE
    model.meanwhile = lambda: None
    run_jobs()
    assert sorted(model.widths) == [60, 61, 62]


def test_stopping_keeps_what_was_read_and_a_starting_worker_goes_on(model, run_jobs, monkeypatch):
    monkeypatch.setattr(jobs, "SECONDS_PER_SLICE", -1)
    add(60, 61, 62)
    model.meanwhile = jobs.stop_reading
    run_jobs()
    assert (count_unread(), jobs.is_reading()) == (2, False)

    model.meanwhile = lambda: None
    registry.chores()["picture_text.read"]()
    run_jobs()
    assert sorted(model.widths) == [60, 61, 62]


def test_a_missing_or_damaged_file_is_tried_once_and_again_on_demand(run_jobs, capsys):
    missing, damaged, _ = [entry.image for entry in add(60, 61, 62)]
    default_storage.delete(missing.original_path)
    with default_storage.open(damaged.original_path, "wb") as file:
        file.write(b"no picture")
    run_jobs()
    assert texts() == ["", "", "Width 62"]
    assert not jobs.is_reading()

    with open(default_storage.path(missing.original_path), "wb") as file:
        file.write(photo(60, (60, 50)))
    call_command("read_text")
    assert capsys.readouterr().out == "1 read, 1 of them with text; 1 could not be read\n"
    assert texts() == ["", "Width 60", "Width 62"]


def test_a_storage_that_is_away_marks_no_picture_as_unreadable(monkeypatch):
    def refuse(*arguments):
        raise ConnectionError("away")

    monkeypatch.setattr(reading, "open_pixels", refuse)
    with pytest.raises(ConnectionError):
        reading.lines_in(add(60)[0].image)


def test_the_jobs_list_shows_it_only_if_it_failed():
    owner = User.objects.create_superuser("owner")
    add(60)
    assert not queue.jobs_of(owner).exists()
    Job.objects.update(state=Job.State.FAILED)
    assert queue.jobs_of(owner).count() == 1


def test_the_setting_turns_reading_off(settings, model, run_jobs):
    add(60)
    settings.READ_PICTURE_TEXT = False
    run_jobs()
    add(61)
    assert (model.widths, jobs.is_reading()) == ([], False)


def test_the_text_goes_with_its_picture(run_jobs):
    add(60, 61)
    run_jobs()
    editing.remove_entries(Entry.objects.filter(name="60.jpg"))
    assert texts() == ["Width 61"]


@pytest.fixture
def folder(tmp_path):
    for width in (60, 61, 62):
        (tmp_path / f"{width}.jpg").write_bytes(photo(width, (width, 50)))
    (tmp_path / "list.csv").write_text("file,caption\n60.jpg,A fern\n")
    return tmp_path


def test_importing_reads_its_own_uncaptioned_pictures(folder, capsys):
    add(70)
    call_command("import_images", folder)
    output = capsys.readouterr()
    assert output.out == "3 added, 0 known already, 0 skipped\n"
    assert "2 read, 2 of them with text" in output.err
    assert texts() == ["Width 61", "Width 62"]


def test_importing_leaves_the_text_to_the_job_if_told_to_or_past_the_limit(folder, capsys, monkeypatch):
    call_command("import_images", folder, "--no-text")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(import_images, "MOST_READ_AT_ONCE", 1)
    call_command("import_images", folder)
    assert "enrich read_text" in capsys.readouterr().err
    assert (texts(), jobs.is_reading()) == ([], True)


def test_an_interrupted_command_keeps_what_it_read(model, monkeypatch):
    def interrupt_the_third():
        if len(model.widths) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(reading, "MOST_THREADS", 1)
    add(60, 61, 62)
    model.meanwhile = interrupt_the_third
    with pytest.raises(KeyboardInterrupt):
        call_command("read_text")
    assert texts() == sorted(f"Width {width}" for width in model.widths)
    assert count_unread() == 1


def test_the_command_reads_one_collection():
    add(60)
    add(61, collection="Maps")
    call_command("read_text", "--collection", "maps")
    assert texts() == ["Width 61"]
    with pytest.raises(CommandError, match="No collection has the slug “atlas”"):
        call_command("read_text", "--collection", "atlas")
