"""What a plan keeps from git and from diffs, and what it commits. A table stands in for git's answers."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from layergen import rules
from layergen.changes import commit, git_files, private
from layergen.changes.lines import plan_lines
from layergen.changes.plan import Change, DestinationPlan, Move, Wanted
from layergen.changes.planner import make_plan
from layergen.changes.repairs import repairs
from layergen.changes.transaction import execute
from layergen.diagnostics import BadInput, CheckFailed, Edit, Location
from layergen.host import git
from layergen.layer.layer import File, Line
from layergen.project.destination import Destination
from layergen.project.record import UNDISCLOSED, Record
from tests.support.cli import write, write_tree

ORIGIN = Location(Path("layergen.yaml"), 5)


@pytest.fixture(autouse=True)
def repository(monkeypatch):
    """git's answers, by file name."""
    state = SimpleNamespace(ignored=set(), tracked=set(), attributes={})

    def ignored(paths, even_if_tracked=False, **_):
        return {path for path in paths if path.name in state.ignored - (set() if even_if_tracked else state.tracked)}

    def attributes(paths):
        return {path: state.attributes.get(path.name, []) for path in paths if path.name != "exported"}

    monkeypatch.setattr(git, "ignored", ignored)
    monkeypatch.setattr(git, "attributes", attributes)
    monkeypatch.setattr(git, "tracked", lambda paths: {path for path in paths if path.name in state.tracked})
    monkeypatch.setattr(git, "tracked_below", lambda top: [top / name for name in state.tracked])
    monkeypatch.setattr(git, "committed", lambda path: "")
    monkeypatch.setattr(git, "exclude_file", lambda top: top / ".git/info/exclude")
    return state


def at(path=""):
    return Path("layer", path).absolute()


def record(files="", hidden="", **keys):
    digests = {name: [f"digest of {name}"] for name in f"{files} {hidden}".split()}
    return Record(name="demo", files=digests, private=hidden.split()).model_copy(update=keys)


def plan_of(before=None, after=None, **keys):
    plan = DestinationPlan(Destination.of_layer(at()), before or record(), after or record(), True, True)
    for name, values in keys.items():
        setattr(plan, name, values)
    return plan


def block(*lines):
    return "\n".join(["# Begin layergen manifest 'demo'", *lines, "# End layergen manifest 'demo'\n"])


def git_changes(plan, wanted):
    git_files.plan_git_files(plan, wanted)
    return {change.path: change.new and change.new.decode() for change in plan.changes}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", block(".layergen-*.tmp", "/a")),
        ("mine", "mine\n" + block(".layergen-*.tmp", "/a")),
        ("mine\n", "mine\n" + block(".layergen-*.tmp", "/a")),
        (f"up\n{block('/z', '/b')}down\n", f"up\n{block('.layergen-*.tmp', '/a', '/z')}down\n"),
        (block(".layergen-*.tmp", "/a").replace("\n", "\r\n"), None),
    ],
)
def test_the_block_in_gitignore_is_appended_or_replaced_in_place(old, new):
    path, plan = write(at(".gitignore"), old), plan_of(after=record("b", "a ../outside"))
    assert git_changes(plan, Wanted("demo", layer=at())) == ({path: new} if new else {})
    for change in plan.changes:
        assert change.is_users and b"\n/a\n" in change.interim and (b"\n/b\n" in change.interim) == ("/b" in old)


@pytest.mark.parametrize(
    ("keys", "is_project", "cleaned"),
    [
        ({}, False, ["inner/.gitattributes", "inner/.gitignore", ".gitattributes", ".gitignore"]),
        ({}, True, ["inner/.gitattributes", "inner/.gitignore"]),
        ({"preserves": bool}, True, ["inner/.gitignore"]),
        ({"preserves": bool, "layer": "inner"}, False, ["inner/.gitattributes", "inner/.gitignore"]),
    ],
)
def test_blocks_are_removed_only_from_the_manifests_layer(keys, is_project, cleaned):
    for directory in ("", "inner", "other"):
        write_tree(at(directory), dict.fromkeys([".gitignore", ".gitattributes"], block("/a")))
    plan = plan_of(record("other/conf/layergen/other.inc inner/conf/layergen/demo.inc"))
    if is_project:
        plan.destination = Destination(at(), at(), {"local.conf": at("local.conf")})
    wanted = Wanted("demo", preserves=keys.get("preserves"), layer=at(keys["layer"]) if "layer" in keys else None)
    assert git_changes(plan, wanted) == dict.fromkeys(map(at, cleaned))


def test_a_copy_gets_a_line_only_for_attributes_that_it_would_lack(repository):
    repository.attributes = {"binary": ["-text", "-diff"], "same": ["-text", "-diff"], "half": ["-text"]}
    repository.attributes |= {"more": ["-text", "-diff", "x"], "listed": ["-text", "-diff"]}
    sources = dict.fromkeys(["same", "half", "more", "listed", "none", "../outside"], "binary")
    sources |= {"kept": "exported", "unknown": "exported", "stale": "plain"}
    files = {Path(at(), copy).resolve(): File(Path(source), ORIGIN) for copy, source in sources.items()}
    files |= {at("secret"): File(Path("binary"), ORIGIN, is_private=True), at("text"): File("", ORIGIN)}
    path = write(at(".gitattributes"), block("/kept old", "/listed old", "/stale old"))
    lines = ["/half -text -diff", "/kept old", "/listed -text -diff", "/none -text -diff"]
    assert git_changes(plan_of(), Wanted("demo", files, layer=at())) == {path: block(*lines)}


def test_the_local_excludes_keep_the_private_files_of_other_branches(repository):
    plan = plan_of(record(hidden="gone"), record("public", "new ../../outside"))
    assert git_files.local_excludes(plan) == []
    Path(".git").mkdir()
    [change] = git_files.local_excludes(plan)
    assert (change.old, change.new.decode(), change.is_users) == (None, block("/layer/new"), True)
    write(change.path, "mine\n" + block("/layer/branch", "/layer/gone", "/layer/public"))
    [change] = git_files.local_excludes(plan)
    assert change.new.decode() == "mine\n" + block("/layer/branch", "/layer/new")
    assert git_files.local_excludes(plan_of(after=record("public"))) == []
    assert git_files.local_excludes(plan_of(record(hidden="gone")))
    assert git_files.local_excludes(plan_of(after=record(hidden="new")))
    assert git_files.local_excludes(plan_of(after=record(hidden="gone"))) == []
    repository.ignored = {"demo.json"}
    assert git_files.local_excludes(plan) == []


def test_a_backup_is_private_if_any_file_in_it_is_or_was(repository):
    write_tree(at(), dict.fromkeys(["was/a", "is/a", "ignored/a", "ignored/key", "open/a"], ""))
    at("link").symlink_to("ignored")
    repository.ignored = {"key"}
    plan = plan_of(record(hidden="was/a"), record(hidden="is/a"))
    found = [name for name in ("was", "is", "ignored", "open") if private.needs_private_backup(plan, at(name))]
    assert found == ["was", "is", "ignored"] and private.files_at(at("link")) == [at("link")]
    plan.backups = [Move(at("a"), at(f".layergen/backup/{number}/a.orig")) for number in (1, 2, 4)]
    assert private.backup_path(plan, at("a"), is_private=False) == at(".layergen/backup/3/a.orig")


def test_backups_that_git_could_see_move_when_their_file_becomes_private(repository):
    names = ["open", "listed", "ignored", "mode", "peer", "restored", "hidden"]
    backups = {name: write(at(f".layergen/backup/1/d/{name}.orig")) for name in names}
    backups["tree"] = write(at(".layergen/backup/1/d/tree.orig/inner.orig")).parent
    for path in (backups["mode"], backups["tree"] / "inner.orig"):
        path.chmod(0o600)
    repository.ignored, repository.tracked = {"ignored", "hidden.orig"}, {"ignored"}
    displaced = {"d/listed": ".layergen/backup/1/d/listed.orig", "d/mode": ".layergen/backup/2/d/mode.orig"}
    displaced["d/tree"] = ".layergen/backup/0/d/tree.orig"
    after = record(hidden="d/listed d/peer d/restored d/hidden", displaced=dict(displaced))
    plan = plan_of(after=after, restores=[Move(backups["restored"], at("d/restored"))])
    peer = record(displaced={"d/peer": ".layergen/backup/1/d/peer.orig"})
    private.plan_private_files(plan, Wanted("demo"), [peer], force=False)
    moved = ["ignored", "listed", "mode", "tree"]
    assert plan.backups == [Move(backups[name], at(f".layergen/private/backup/1/d/{name}.orig")) for name in moved]
    assert after.displaced == displaced | {"d/listed": ".layergen/private/backup/1/d/listed.orig"}


@pytest.mark.parametrize("force", [False, True])
def test_only_a_private_input_that_was_never_here_is_missed(force):
    before = record(hidden="deleted present missing wanted kept")
    before.files |= {name: [UNDISCLOSED] for name in before.private[1:]}
    write(at("present"))
    plan = plan_of(before, record("kept"))
    private.plan_private_files(plan, Wanted("demo", {at("wanted"): File("", ORIGIN)}), [], force=force)
    assert [each.location.path.name for each in plan.conflicts] == ([] if force else ["missing"])


def test_only_deleted_copies_of_a_secret_are_reported_and_hidden(repository):
    repository.tracked = {"updated", "users", "copy", "unrelated"}
    before = record(files="unrelated")
    before.files |= {name: ["secret"] for name in ("updated", "users", "copy", "untracked")}
    changes = [Change(at("updated"), b"", b"a"), Change(at("users"), b"", None, is_users=True)]
    changes += [Change(at(name), b"", None) for name in ("copy", "unrelated", "untracked")]
    after = record(hidden="new")
    after.files["new"] = ["secret", "earlier"]
    plan = plan_of(before, after, changes=changes)
    private.plan_private_files(plan, Wanted("demo"), [], force=False)
    assert [each.location.path.name for each in plan.findings] == ["copy"]
    assert [change.shows for change in plan.changes] == ["context"] * 2 + ["nothing"] * 3


def test_only_a_secret_that_is_about_to_be_written_must_be_untracked(repository):
    write("layer/z/.git")
    Path(".git").mkdir()
    repository.tracked = {"a", "b", "users", "public", "unchanged", "unlisted"}
    changes = [Change(at("public"), b"", b"a"), Change(at("users"), b"", b"a", is_users=True, is_private=True)]
    changes.append(Change(at("unlisted"), b"", b"a", is_private=True))
    plan = plan_of(after=record(hidden="a z/b users public unchanged"), changes=changes)
    private.require_untracked([plan])
    changes += [Change(at(name), b"", b"a", is_private=True) for name in ("a", "z/b")]
    with pytest.raises(CheckFailed, match="2 files") as raised:
        private.require_untracked([plan_of(), plan])
    assert raised.value.hint.endswith("rm --cached -- layer/a")


def test_each_repository_is_checked_before_a_commit(monkeypatch):
    plans, checked = [plan_of(), plan_of(), plan_of()], []
    for plan, name in zip(plans, "abc", strict=True):
        plan.destination = Destination.of_layer(Path(name))
    with pytest.raises(BadInput, match="--commit: c is not"):
        commit.prepare_commit(plans)
    write_tree(".", {"a/.git": "", "c/.git": ""})
    monkeypatch.setattr(git, "check_can_commit", checked.append)
    commit.prepare_commit(plans)
    assert sorted(top.name for top in checked) == ["a", "c"]


def test_a_commit_takes_layergens_files_whole_and_the_users_in_part(repository, monkeypatch):
    backups = {"moved": ".layergen/backup/moved.orig", "directory": ".layergen/backup/directory.orig"}
    write_tree(at(), {"directory/a": "", f"{backups['directory']}/a": "", ".layergen/backup/stays": "", "left": ""})
    write_tree(at(), {"blocks": block("/a"), "mixed": block("/a") + "mine\n"})
    repository.tracked = {"stays", "gone"}
    last = record("deleted left ../outside", shared={"unshared": ["a"]})
    monkeypatch.setattr(git, "committed", lambda path: last.model_dump_json())
    monkeypatch.setattr(git, "commit", lambda *arguments: arguments)
    plan = plan_of(
        after=record("ours", "secret", displaced=backups),
        changes=[Change(at("new"), None, b"", is_users=True), Change(at("edited"), b"", b"a", is_users=True)],
        restores=[Move(at(".layergen/private/key.orig"), at("key")), Move(at("back.orig"), at("back"))],
        edits=dict.fromkeys([at("new"), at("edited")]),
        git_files=dict.fromkeys(map(at, ["blocks", "mixed", "absent"])),
        peers_to_update={"peer": record()},
    )
    plan.changes.append(Change(at("obsolete"), b"", None))
    whole, partly, hidden, _ = commit.commit([plan], "Message")
    names = "ours secret moved moved.orig key key.orig back back.orig new obsolete blocks absent gone deleted unshared"
    assert {path.name for path in whole} == {*names.split(), "demo.json", "peer.json"}
    assert (list(partly), hidden) == ([at("edited"), at("mixed")], {at("secret"), at("key")})


def lines_plan(file, *texts, name="demo"):
    wanted = Wanted(name, lines=[Line(file, text, ORIGIN) for text in texts])
    return make_plan(Destination(at(), at(), {file: at(file)}), wanted, plan_lines)


@pytest.mark.parametrize(
    ("file", "mode", "is_hidden", "shows"),
    [
        ("config", 0o600, True, "changed lines"),
        ("config", 0o644, False, "context"),
        ("local.conf", 0o600, False, "changed lines"),
        ("local.conf", 0o644, False, "context"),
    ],
)
def test_only_a_private_menu_file_hides_the_values_that_are_replaced(file, mode, is_hidden, shows):
    write(at(file), 'CONFIG_A="secret"\nCONFIG_B=n\n').chmod(mode)
    plan = lines_plan(file, 'CONFIG_A="ours"', "CONFIG_B=y")
    [change] = plan.changes
    assert (change.is_private, change.shows, change.is_users) == (is_hidden, shows, True)
    assert [claim.is_private for claim in plan.after.edits[file].lines.values()] == [is_hidden, False]
    if file == "config":
        assert (plan.findings[0].location.line, "secret" in plan.findings[0].message) == (1, not is_hidden)


@pytest.mark.parametrize(("file", "findings"), [("config", 1), ("local.conf", 0)])
def test_a_missing_file_is_reported_only_if_it_is_a_menu_that_gets_lines(file, findings, repository):
    repository.ignored = {file}
    plan = lines_plan(file, "CONFIG_A=y")
    assert len(plan.findings) == findings and plan.changes[0].shows == "context"
    execute(plan)
    at(file).unlink()
    plan = lines_plan(file)
    assert (plan.findings, plan.after.edits) == ([], {})


def test_two_manifests_must_agree_on_a_symbol():
    write(at("config"))
    execute(lines_plan("config", "CONFIG_A=y", "CONFIG_B=y", name="peer"))
    [conflict] = lines_plan("config", "CONFIG_A=y", "CONFIG_B=m", "CONFIG_C=y").conflicts
    assert "'peer' sets CONFIG_B=y, but layergen.yaml:5 sets CONFIG_B=m" in conflict.message


def test_fixes_change_each_of_the_users_files_once():
    names = ["layer/real", "layer/clone/a", "elsewhere", "layer/recipes-layergen/a", "layer/secret", "second/a"]
    write_tree(".", dict.fromkeys(names, "old\n") | {"layer/done": "new\n", "layer/empty": ""})
    write_tree(".", {"layer/.git": "", "layer/clone/.git": ""})
    at("secret").chmod(0o600)
    at("a-link").symlink_to("real")
    fix = (Edit.in_line(1, 0, 3, "new"),)
    paths = map(Path, ["layer/a-link", *names, "layer/done", "layer/empty"])
    findings = [rules.CONFLICT.at(Location(path, 1), "", edits=fix) for path in paths]
    findings.append(rules.CONFLICT.at(Location(Path("unfixable"), 1), ""))
    changes, foreign = repairs(findings, [Path("layer"), Path("second")])
    assert [(str(each.path), each.is_private) for each in changes] == [
        ("layer/real", False),
        ("layer/secret", True),
        ("second/a", False),
    ]
    assert all(each.new == b"new\n" and each.is_users for each in changes)
    assert foreign == [Path("layer/clone/a"), Path("elsewhere")]
