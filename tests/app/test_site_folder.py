"""A site is written into a folder without harm to what else is there."""

import pytest

from semie.app.site import folder
from semie.app.site.folder import WRITTEN, write_site
from semie.errors import SemieError

FIRST = {"scripts/a.js": b"a", "replies/old.bin": b"old", "index.html": b"first"}
SECOND = {"scripts/a.js": b"A", "replies/new.bin": b"new", "index.html": b"second"}


def contents(root):
    files = (file for file in root.rglob("*") if file.is_file() and file.name != WRITTEN)
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def test_a_second_build_replaces_the_first_and_nothing_else(tmp_path):
    write_site(tmp_path, FIRST | {"replies/edited.bin": b"ours"})
    theirs = {"CNAME": b"example.org", "scripts/theirs.js": b"theirs", "replies/edited.bin": b"now theirs"}
    for name, data in theirs.items():
        (tmp_path / name).write_bytes(data)
    write_site(tmp_path, SECOND)
    assert contents(tmp_path) == SECOND | theirs


@pytest.mark.parametrize(("earlier", "name"), [({}, "index.html"), ({}, "scripts"), (FIRST, "index.html")])
def test_a_file_in_the_way_stops_the_build_before_anything_is_written(tmp_path, earlier, name):
    write_site(tmp_path, earlier)
    (tmp_path / name).write_bytes(b"my own")
    before = contents(tmp_path)
    with pytest.raises(SemieError, match=f"{name} is in the way"):
        write_site(tmp_path, SECOND)
    assert contents(tmp_path) == before


def test_a_build_that_was_broken_off_is_cleared_by_the_next(tmp_path, monkeypatch):
    def until_the_page(file, data):
        if file.name == "index.html":
            raise KeyboardInterrupt
        file.write_bytes(data)

    write_site(tmp_path, FIRST)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder, "write_whole", until_the_page)
        write_site(tmp_path, SECOND)
    write_site(tmp_path, FIRST)
    assert contents(tmp_path) == FIRST


def test_the_list_of_written_files_reaches_nothing_outside_the_folder(tmp_path):
    write_site(tmp_path / "site", FIRST)
    (tmp_path / "notes").write_bytes(FIRST["index.html"])
    record = tmp_path / "site" / WRITTEN
    record.write_text(record.read_text().replace("index.html", "../notes"))
    write_site(tmp_path / "site", FIRST)
    assert (tmp_path / "notes").exists()


@pytest.mark.parametrize(("flag", "cause"), [("--recordings", "is not a folder"), ("--results", "no results.jsonl")])
def test_a_wrong_input_is_named_and_nothing_is_written(tmp_path, semie_cli, flag, cause):
    status, _, error = semie_cli("site", tmp_path / "site", flag, tmp_path / "missing")
    assert status == 2 and f"{flag} {tmp_path}/missing" in error and cause in error
    assert not (tmp_path / "site").exists()
