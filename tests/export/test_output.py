"""Exports never replace the user's files, and write everything or nothing."""

import errno
import itertools
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from risklab.export.output import MANIFEST_NAME, ExportConflictError, open_export

OLD_FILES = {"index.html": "old", "frames/a.js": "old a"}
NEW_FILES = {"index.html": "new Π\r\n", "frames/a.js": "new a", "assets/fonts/b": "new b"}


def write_export(output_directory, contents):
    with open_export(output_directory) as files:
        for path, content in contents.items():
            files.add_file(path, content)


def read_tree(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def assert_exported(directory, contents):
    assert {path: (directory / path).read_bytes().decode() for path in contents} == contents


def test_reexport_replaces_its_own_files_and_deletes_nothing(tmp_path):
    directory = tmp_path / "new" / "site"
    write_export(directory, OLD_FILES | {"extra.csv": "1"})
    (directory / "notes.txt").write_text("mine")
    write_export(directory, NEW_FILES)
    assert_exported(directory, NEW_FILES | {"notes.txt": "mine", "extra.csv": "1"})
    assert [path.name for path in directory.glob(".*")] == [MANIFEST_NAME]
    write_export(directory, {"extra.csv": "2"})
    assert_exported(directory, {"extra.csv": "2"})


def test_every_conflict_is_reported_before_anything_is_written(tmp_path):
    write_export(tmp_path, {"index.html": "old", "unedited": "old"})
    (tmp_path / "index.html").write_text("edited")
    (tmp_path / "assets").write_text("a file where a directory is needed")
    (tmp_path / "frames/a.js").mkdir(parents=True)
    (tmp_path / "mine.csv").write_text("mine")
    before = read_tree(tmp_path)
    with pytest.raises(ExportConflictError) as raised:
        write_export(tmp_path, NEW_FILES | {"mine.csv": "new", "unedited": "new"})
    assert raised.value.paths == ["assets", "frames/a.js", "index.html", "mine.csv"]
    assert read_tree(tmp_path) == before


def test_symbolic_links_are_conflicts(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").symlink_to(tmp_path / "missing")
    (tmp_path / "site/frames").symlink_to(tmp_path)
    with pytest.raises(ExportConflictError) as raised:
        write_export(tmp_path / "site", NEW_FILES)
    assert raised.value.paths == ["frames", "index.html"]


def test_identical_file_without_a_manifest_is_no_conflict(tmp_path):
    write_export(tmp_path, OLD_FILES)
    (tmp_path / MANIFEST_NAME).unlink()
    with pytest.raises(ExportConflictError):
        write_export(tmp_path, NEW_FILES)
    write_export(tmp_path, OLD_FILES)
    write_export(tmp_path, NEW_FILES)
    assert_exported(tmp_path, NEW_FILES)


@pytest.mark.parametrize("content", [b"", b"\xff", b"[]", b'{"sha256": 1}', b'{"sha256":{"a":1}}'])
def test_unreadable_manifest_is_a_conflict(tmp_path, content):
    (tmp_path / MANIFEST_NAME).write_bytes(content)
    with pytest.raises(ExportConflictError) as raised:
        write_export(tmp_path, NEW_FILES)
    assert raised.value.paths == [MANIFEST_NAME]


@pytest.mark.parametrize("path", ["", "/a", "../a", "a/../../b", "C:a", "a\\b", MANIFEST_NAME])
def test_path_outside_the_output_directory_is_rejected(tmp_path, path):
    with pytest.raises(ValueError, match="inside the output directory"):
        write_export(tmp_path / "site", {"index.html": "new", path: ""})
    assert read_tree(tmp_path) == {}


def test_empty_output_directory_is_rejected(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="output_directory"):
        write_export("", NEW_FILES)


def test_path_cannot_be_added_with_two_contents(tmp_path):
    with pytest.raises(ValueError, match="already added"), open_export(tmp_path) as files:
        files.add_file("a", "1")
        files.add_file("a", "2")


@pytest.mark.parametrize("is_reexport", [False, True])
@pytest.mark.parametrize("method_name", ["write_bytes", "replace"])
def test_failure_at_any_step_changes_nothing(tmp_path, monkeypatch, method_name, is_reexport):
    directory, method = tmp_path / "new" / "site", getattr(Path, method_name)
    if is_reexport:
        write_export(directory, OLD_FILES)
    before = read_tree(tmp_path)
    for failing_index in range(len(NEW_FILES) + 2):  # the manifest is written twice

        def fail_once(*args, calls=itertools.count(-failing_index)):  # noqa: B008
            if next(calls) == 0:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return method(*args)

        monkeypatch.setattr(Path, method_name, fail_once)
        with pytest.raises(OSError, match="No space") as raised:
            write_export(directory, NEW_FILES)
        assert raised.value.filename in {str(directory / p) for p in (*NEW_FILES, MANIFEST_NAME)}
        assert read_tree(tmp_path) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGKILL"])
def test_export_that_is_signalled_midway_can_be_rerun(tmp_path, signal_name):
    write_export(tmp_path, OLD_FILES)
    program = f"""
import signal, sys
from risklab.export.output import open_export

def send_signal(event, args):
    if event == "os.rename" and str(args[1]).endswith("a.js"):
        signal.raise_signal(signal.{signal_name})

sys.addaudithook(send_signal)
with open_export(sys.argv[1]) as files:
    for item in {NEW_FILES!r}.items():
        files.add_file(*item)
"""
    result = subprocess.run([sys.executable, "-c", program, tmp_path])
    assert result.returncode == -getattr(signal, signal_name)
    partial = OLD_FILES | {"index.html": NEW_FILES["index.html"]}
    assert_exported(tmp_path, NEW_FILES if signal_name == "SIGTERM" else partial)
    newest = dict.fromkeys(NEW_FILES, "newest")
    write_export(tmp_path, newest)
    assert_exported(tmp_path, newest)
