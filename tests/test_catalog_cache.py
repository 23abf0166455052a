"""The built-in catalog is kept between runs, and a kept copy is never a wrong one."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from layergen.catalog import Catalog, disk_cache
from layergen.catalog.data import BUILT_IN
from tests.support.cli import write


@pytest.fixture
def next_run(monkeypatch):
    """Return a function that reads catalog/a.yaml as a new process would. It also returns whether it read the file."""
    write("catalog/a.yaml", "one")
    Path("kept").mkdir()
    monkeypatch.setattr(disk_cache, "_directory", lambda: Path("kept"))

    def run():
        monkeypatch.setattr(disk_cache, "_STATE", disk_cache._state_of([Path("catalog")]))
        reads = []

        def read():
            reads.append(Path("catalog/a.yaml").read_text().strip())
            return reads[0]

        return disk_cache.cached_on_disk("a", read), bool(reads)

    return run


def test_the_second_run_does_not_read_the_source(next_run):
    assert [next_run(), next_run()] == [("one", True), ("one", False)]


def test_an_edit_of_the_same_size_is_seen(next_run):
    os.utime("catalog/a.yaml", (1, 1))
    next_run()
    write("catalog/a.yaml", "two")
    assert next_run() == ("two", True)


@pytest.mark.parametrize("changed", ["layergen.catalog.disk_cache.__version__", "pydantic.VERSION", "sys.version"])
def test_an_upgrade_reads_the_source_again(next_run, monkeypatch, changed):
    next_run()
    monkeypatch.setattr(changed, "99")
    assert next_run() == ("one", True)


@pytest.mark.parametrize("end", [0, 10, -1])
def test_a_partly_written_copy_is_replaced(next_run, end):
    next_run()
    [kept] = Path("kept").iterdir()
    kept.write_bytes(kept.read_bytes()[:end])
    assert [next_run(), next_run()] == [("one", True), ("one", False)]


def test_it_works_where_nothing_can_be_kept(next_run):
    Path("kept").rmdir()
    write("kept")
    assert [next_run(), next_run()] == [("one", True), ("one", True)]


def test_kept_entries_equal_those_that_are_read_afresh(monkeypatch):
    monkeypatch.setattr(disk_cache, "_directory", Path)
    catalog = Catalog()
    values = {"releases": catalog._release_entries(), "history": catalog._read_history()}
    for path in (BUILT_IN / "boards").glob("*.yaml"):
        values[path.stem] = catalog._read_board(path)
    for name, value in values.items():
        disk_cache.cached_on_disk(name, lambda value=value: value)
        assert disk_cache.cached_on_disk(name, pytest.fail) == value


def test_the_copies_are_outside_the_package_and_only_their_user_can_reach_them():
    Path("tmp").mkdir()
    environment = os.environ | {"TMPDIR": os.path.abspath("tmp")}
    subprocess.run(
        [sys.executable, "-m", "layergen", "boards", "kv260"], env=environment, capture_output=True, check=True
    )
    [kept] = Path("tmp").glob("*/layergen-*-board-kv260.pickle")
    assert stat.S_IMODE(kept.parent.stat().st_mode) == 0o700
