from pathlib import Path

import pytest

from tests.support import software
from tests.support.cli import manifest, write

HEAD = "version: 1\nname: demo\nboard: kv260\napps:\n  a:\n    source:\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("git: >-\n  {url}", "git: >-\n  {url}\nrev: {tip}"),
        ("git: |-\n  {url}\n", "git: |-\n  {url}\nrev: {tip}\n"),
        ("git: {url}\nrev: >-\n  v1.0", "git: {url}\ntag: >-\n  v1.0\nrev: {tagged}"),
        ("git: {url}\ntag: v1.0\nrev: >-\n  {tip}", "git: {url}\ntag: v1.0\nrev: {tagged}"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_block_scalars(layergen, before, after, newline):
    tagged, tip = software.repository("repository")

    def text(source):
        lines = source.format(url=Path("repository").absolute(), tagged=tagged, tip=tip).split("\n")
        body = "".join(f"      {line}".rstrip() + "\n" for line in lines)
        return f"{HEAD}{body}    build: cmake\n".replace("\n", newline).encode()

    path = write("layergen.yaml", text(before))
    layergen("pin", "--update").expect(0)
    assert path.read_bytes() == text(after)


def test_a_moved_tag_is_followed_only_when_asked(layergen):
    tagged, stale = software.repository("repository")
    path = manifest(f"apps: {{a: {{source: {{git: {Path('repository').absolute()}, tag: v1.0, rev: {stale}}}}}}}")
    before = path.read_text()
    layergen("pin").expect(0, "nothing to pin")
    layergen("pin", "--update", "--dry-run").expect(0, "+++ b/layergen.yaml", tagged)
    assert path.read_text() == before
    layergen("pin", "--update").expect(0, f"v1.0 is {tagged}")
    assert path.read_text() == before.replace(stale, tagged)


def test_an_edit_that_would_change_something_else_is_not_written(layergen):
    old, tip = software.repository("repository")
    source = f"{{git: {Path('repository').absolute()}, branch: main, rev: *old}}"
    path = manifest(f"description: &old {old}\napps: {{a: {{source: {source}}}}}")
    before = path.read_bytes()
    layergen("pin", "--update").expect(2, f"write 'rev: {tip}' yourself")
    assert path.read_bytes() == before


def test_an_included_source_is_pinned_in_its_own_file(layergen):
    _, tip = software.repository("repository")
    source = f"{{source: {{git: {Path('repository').absolute()}, branch: main}}, build: cmake}}"
    shared, own = write("base.yaml", f"apps: {{a: {source}}}"), manifest(f"include: base.yaml\napps: {{b: {source}}}")
    layergen("pin").expect(0)
    assert shared.read_text().count(tip) == own.read_text().count(tip) == 1


def test_kas_premirrors_apply(layergen, monkeypatch):
    tagged, _ = software.repository("mirror/app")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("KAS_PREMIRRORS", f"x y\nhttps://git.example.com/ file://{Path('mirror').absolute()}/")
    source = "git: https://git.example.com/app, branch: main, tag: v1.0"
    path = manifest(f"apps: {{a: {{source: {{{source}}}}}}}\nlayers: {{b: {{{source}}}}}")
    layergen("pin").expect(0)
    assert path.read_text().count(f"{source}, rev: {tagged}") == 2
