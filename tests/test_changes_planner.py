"""The planner and the transaction, driven with plain files in place of a rendered layer."""

import json
import os
import stat
import subprocess
from pathlib import Path

import pytest

from layergen.changes import commit, private
from layergen.changes.content import diff, editable_bytes
from layergen.changes.edits import apply_fixes
from layergen.changes.plan import Change, Wanted
from layergen.changes.planner import make_plan
from layergen.changes.transaction import execute
from layergen.diagnostics import BadInput, CheckFailed, Edit, Location
from layergen.layer.layer import File
from layergen.project.destination import Destination
from layergen.project.walk import Link
from tests.support.cli import write, write_tree

ORIGIN = Location(Path("layergen.yaml"), 5)


def secret(text):
    return File(text, ORIGIN, is_private=True)


def shared(text):
    return File(text, ORIGIN, shared=True)


def planned(files, name="demo", force=False, directories=(), **keys):
    root = Path("layer").absolute()
    placed = {root / path: file if isinstance(file, File) else File(file, ORIGIN) for path, file in files.items()}
    wanted = Wanted(name, placed, (), root if files else None, [root / each for each in directories], **keys)
    return make_plan(Destination.of_layer(root), wanted, None, force=force)


def applied(files, **keys):
    plan = planned(files, **keys)
    execute(plan)
    return plan


def changes(plan):
    return sorted((change.verb, change.path.name) for change in plan.changes)


def said(findings):
    return [(finding.location.path.name, finding.message) for finding in findings]


def on_disk():
    paths = (path for path in Path("layer").rglob("*") if ".layergen" not in path.parts)
    return {str(path.relative_to("layer")): path.read_text() if path.is_file() else None for path in paths}


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize(("was_private", "is_private"), [(True, False), (False, True), (True, True), (False, False)])
def test_a_local_change_is_shown_only_if_the_file_never_was_private(was_private, is_private):
    applied({"a": File("one\n", ORIGIN, is_private=was_private)})
    write("layer/a", "edited\n")
    [conflict] = planned({"a": File("two\n", ORIGIN, is_private=is_private)}).conflicts
    assert ("+edited" in conflict.diff) == (not was_private and not is_private)


def test_a_file_that_stops_being_private_is_rewritten_without_showing_it():
    applied({"a": secret("one\n"), "b": "public\n"})
    plan = planned({"a": "one\n", "b": "changed\n"})
    shown = {change.path.name: list(plan.diff(change)) for change in plan.changes}
    assert shown["a"] == ["update a (content not shown)"] and "+changed" in shown["b"]


@pytest.mark.parametrize(
    ("names", "first", "text"),
    [("a", "a", "this file, so it is"), ("abc", "a", "this and 2 other files, so they are")],
)
def test_identical_files_without_a_record_stay_the_users(names, first, text):
    files = dict.fromkeys(names, "same\n")
    write_tree("layer", files)
    [(name, message)] = said(applied(files | {"new": ""}).findings)
    assert name == first and text in message and message.endswith("it" if len(names) == 1 else "them")
    assert planned(files | {"new": ""}).findings == []
    applied({})
    assert on_disk() == files


def test_every_obsolete_file_is_considered_whatever_became_of_the_others():
    applied({"1": "", "2": "", "3": "", "4": "", "5": shared("")})
    write_tree("layer", {"2": "edited", "5": "edited"})
    Path("layer/3").unlink()
    plan = planned({"1": ""})
    assert changes(plan) == [("delete", "4")]
    assert said(plan.conflicts) == [("2", "cannot delete this file: it has local changes")]


def test_another_commands_files_keep_their_place_in_the_record():
    applied({"d/theirs": secret("a"), "both": shared("b"), "ours": ""})
    plan = applied({"new": ""}, preserves=lambda key: key != "ours")
    assert set(on_disk()) == {".gitignore", "d", "d/theirs", "both", "new"}
    assert (list(plan.after.shared), plan.after.private, plan.after.folders) == (["both"], ["d/theirs"], ["d"])


def test_a_shared_file_follows_the_last_change_and_goes_with_the_last_manifest():
    applied({"conf": shared("a1")}, name="a")
    assert changes(applied({"conf": shared("b1")}, name="b")) == []
    assert changes(applied({"conf": shared("a2")}, name="a")) == [("update", "conf")]
    assert planned({"conf": shared("b1")}, name="b").is_empty
    applied({}, name="a")
    assert on_disk() == {"conf": "a2"}
    applied({}, name="b")
    assert on_disk() == {}


@pytest.mark.parametrize("old", ["", shared("")])
def test_a_recipe_does_not_clash_with_the_version_that_it_replaces(old):
    write("layer/conf/layer.conf", 'BBFILES += "${LAYERDIR}/recipes-*/*/*.bb"\n')
    applied({"recipes-a/a/a_1.bb": old})
    plan = planned({"recipes-a/a/a_2.bb": ""})
    assert (plan.conflicts, changes(plan)) == ([], [("create", "a_2.bb"), ("delete", "a_1.bb")])


def test_a_shared_file_of_the_users_is_never_changed_or_deleted():
    write("layer/conf", "mine")
    for files in ({"conf": shared("1")}, {"conf": shared("2")}, {}):
        applied(files)
        assert on_disk() == {"conf": "mine"}


def test_each_displaced_file_returns_when_its_own_path_is_free():
    mine = {name: f"my {name}" for name in ("a", "b", "c", "d")}
    write_tree("layer", mine)
    applied(dict.fromkeys(mine, "ours"), force=True)
    next(Path("layer/.layergen").rglob("c.orig")).unlink()
    plan = applied({"a": "ours"})
    assert on_disk() == {"a": "ours", "b": "my b", "d": "my d"} and list(plan.after.displaced) == ["a"]
    [(name, message)] = said(plan.findings)
    assert name == "c" and "is missing" in message


def test_backups_are_numbered_from_one_and_never_share_a_path():
    write("layer/a", "first")
    applied({"a": "ours"}, force=True)
    write("layer/a", "second")
    applied({"a": "ours"}, force=True)
    backups = {path.parent.name: path.read_text() for path in Path("layer/.layergen").rglob("a.orig")}
    assert backups == {"1": "first", "2": "second"}


def test_only_directories_that_layergen_created_are_removed():
    Path("layer/mine").mkdir(parents=True)
    plan = applied({"mine/a": "", "ours/deep/a": ""}, directories=["empty"])
    assert plan.after.folders == ["empty", "ours", "ours/deep"]
    applied({})
    assert on_disk() == {"mine": None}


def test_a_file_and_a_directory_can_take_each_others_place():
    for files in ({"a": "file"}, {"a/b": "below"}, {"a": Link("elsewhere")}, {"a/c": ""}, {"a": "again"}):
        plan = applied(files)
        assert not plan.conflicts and not plan.backups and planned(files).is_empty
    assert on_disk() == {"a": "again"}


def test_a_directory_with_a_file_of_the_users_does_not_make_way():
    applied({"a/ours": ""})
    write("layer/a/mine", "")
    assert [name for name, _ in said(planned({"a": "file"}).conflicts)] == ["a"]


@pytest.mark.parametrize(
    ("source_mode", "keys", "mode"),
    [
        (0o644, {}, 0o644),
        (0o440, {}, 0o640),
        (0o755, {"executable": False}, 0o644),
        (0o750, {"executable": True}, 0o750),
        (0o755, {"executable": True, "is_private": True}, 0o700),
        (0o644, {"is_private": True}, 0o600),
    ],
)
def test_a_copy_has_no_more_permissions_than_its_source(source_mode, keys, mode):
    source = write("source", "").absolute()
    source.chmod(source_mode)
    assert Change(Path("a"), None, source, **keys).mode == mode


def test_the_private_directory_is_closed_and_goes_with_the_last_private_file():
    applied({"a": secret("one"), "b": ""})
    directory = Path("layer/.layergen/private")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (directory, directory / "demo.json")] == [0o700, 0o600]
    applied({"b": ""})
    assert not directory.exists() and json.loads(Path("layer/.layergen/demo.json").read_text())["complete"]


def test_ignore_patterns_outlive_their_files_until_the_path_becomes_public():
    def ignored():
        return [line for line in Path("layer/.gitignore").read_text().splitlines() if line.startswith("/")]

    write("layer/.gitignore", "mine")
    applied({"a b": secret(""), "d/.gitignore": secret(""), "e/.gitignore": secret(""), "e/open": ""})
    assert ignored() == ["/a?b", "/d", "/d/.gitignore", "/e/.gitignore"]
    applied({"d/open": ""})
    assert ignored() == ["/a?b", "/d/.gitignore", "/e/.gitignore"]
    applied({})
    assert on_disk() == {".gitignore": "mine\n"}


def test_tracked_private_files_are_counted_and_not_written():
    git("init", "-q")
    applied(dict.fromkeys("abc", "public"))
    git("add", "-A")
    plan = planned({"a": "public", "b": secret("1"), "c": secret("2")})
    assert said(plan.findings) == [("b", "git tracks this private file and 1 other")]
    assert "rm --cached -- layer/b layer/c" in plan.findings[0].hint
    with pytest.raises(CheckFailed, match="git tracks 2 files"):
        private.require_untracked([plan])
    assert said(planned({"a": secret("1")}).findings) == [("a", "git tracks this private file")]


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("b", [("b", "git ignores this file")]),
        ("[abc]", [("a", "git ignores this file and 1 other")]),
        ("/layer/", [("layer", "git ignores this layer")]),
        ("c", []),
    ],
)
def test_ignored_files_that_a_clone_needs_are_counted(pattern, found):
    git("init", "-q")
    write(".gitignore", pattern)
    assert said(commit.ignored_files(applied({"a": "", "b": "", "c": secret("")}))) == found


def test_a_commit_has_deletions_of_earlier_runs_and_no_edit_of_a_shared_file():
    git("init", "-q")
    commit.commit([applied({"old": "", "kept": "", "conf": shared("ours")})], "First")
    applied({"kept": "", "conf": shared("ours"), "new": ""})
    write("layer/conf", "edited")
    commit.commit([applied({"kept": "", "conf": shared("ours"), "new": ""})], "Second")
    assert git("status", "--porcelain").splitlines() == [" M layer/conf"]


def test_files_of_a_killed_run_are_deleted_also_if_nothing_else_changes():
    applied({"a": ""})
    leftover = write("layer/.layergen/.layergen-0.tmp", "")
    assert applied({"a": ""}).is_empty and not os.path.lexists(leftover)


@pytest.mark.parametrize(("size", "is_binary"), [(1 << 20, False), ((1 << 20) + 1, True)])
def test_a_diff_stops_at_one_mebibyte(size, is_binary):
    lines = list(diff("a", None, b"x" * size))
    assert lines[0] == ("Binary files /dev/null and b/a differ" if is_binary else "--- /dev/null")


@pytest.mark.parametrize("data", [b"\xff\xfe\x41\x41", b"A\0"])
def test_a_conf_file_that_is_not_text_is_refused(data):
    with pytest.raises(BadInput, match="UTF-16"):
        editable_bytes(write("a.conf", data))


MOVE = [Edit(4, 1, 4, 1, "abc\n"), Edit(1, 1, 2, 1, "")]


@pytest.mark.parametrize(
    ("fixes", "result"),
    [
        ([[Edit.in_line(2, 1, 2, "E")], [Edit.in_line(2, 0, 1, "D")], [Edit.in_line(2, 2, 3, "F")]], "abc DEF ghi"),
        ([[Edit.in_line(2, 0, 2, "X")], [Edit.in_line(1, 0, 1, "A"), Edit.in_line(2, 1, 3, "Y")]], "abc Xf ghi"),
        ([[Edit.in_line(2, 1, 3, "Y")], [Edit.in_line(2, 0, 2, "X")]], "abc dY ghi"),
        ([[Edit.in_line(3, 0, 1, "G")], [Edit.in_line(3, 0, 1, "G"), Edit.in_line(1, 0, 1, "A")]], "Abc def Ghi"),
        ([MOVE, [Edit.in_line(1, 0, 1, "A")], [Edit.in_line(2, 0, 1, "D")]], "Def ghi Abc"),
        ([MOVE, MOVE], "def ghi abc"),
        ([MOVE, [Edit(1, 3, 2, 2, "-")]], "ab-ef ghi"),
        ([[Edit(2, 1, 2, 1, "def\n"), Edit(3, 1, 4, 1, "")], [Edit.in_line(3, 0, 1, "G")]], "abc def def"),
    ],
)
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_fix_is_applied_completely_or_not_at_all(fixes, result, mark):
    assert apply_fixes(mark + b"abc\ndef\nghi\n", fixes) == mark + result.replace(" ", "\n").encode() + b"\n"
