import zipfile

import pytest

from enrich_site import sources
from enrich_site.errors import InputError
from enrich_site.sources import open_source


def zipped(tmp_path, members):
    with zipfile.ZipFile(tmp_path / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return tmp_path / "in.zip"


def test_a_zip_from_a_mac_or_windows_reads_like_a_clean_one(tmp_path):
    members = {"pics/cafe\u0301.png": "1", "__MACOSX/pics/._x": "", "pics/.DS_Store": "", "pics\\b.png": "2"}
    with open_source(zipped(tmp_path, members)) as source:
        assert source.names == ["pics/b.png", "pics/café.png"]
        assert source.read("Pics\\CAFÉ.png") == b"1"


def test_nothing_outside_a_folder_is_read(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "secret").write_text("x")
    (tmp_path / "in/link").symlink_to(tmp_path / "secret")
    with open_source(tmp_path / "in") as source:
        assert source.names == []
        for name in ("link", "../secret", "a/../../secret", str(tmp_path / "secret")):
            with pytest.raises(InputError, match="no such file"):
                source.read(name)


def test_a_path_that_leaves_the_archive_is_refused(tmp_path):
    with pytest.raises(InputError, match="leaves the archive"), open_source(zipped(tmp_path, {"../x": ""})):
        pass


def test_size_limits(tmp_path, monkeypatch):
    path = zipped(tmp_path, {"big": bytes(3 * 2**20)})
    with open_source(path) as source, pytest.raises(InputError, match="limit of 1 MiB"):
        source.read("big", 2**20)
    monkeypatch.setattr(sources, "ALWAYS_UNPACKED_BYTES", 2**20)
    with pytest.raises(InputError, match="would unpack"), open_source(path):
        pass
