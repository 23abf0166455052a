"""An input never gets a wider mode in the image than it has, and two clones give the same modes or stop."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from layergen.features import FEATURES
from layergen.image.checks import inspect_image
from layergen.image.inspection import Outputs
from layergen.layer import render
from layergen.manifest.load import read_manifest
from layergen.manifest.resolution import resolve
from layergen.manifest.target import Selection
from tests.support import bitbake, models
from tests.support.cli import OVERLAY, manifest, write
from tests.support.images import Node, ext, needs_disk_tools
from tests.support.software import run_tasks
from tests.test_private_inputs import KEY, commit_all, git

RECIPES = Path("meta-user/recipes-layergen")
# Each way to install the directory app/opt/a, with its package.
WAYS = {
    "files": ("files: {/opt/a: app/opt/a}", "demo-files"),
    "app": ("apps: {a: {source: app, files: {/opt/a: opt/a}}}", "a"),
    "app-archive": ("apps: {a: {source: app.tar, files: {/opt/a: opt/a}}}", "a"),
    "tree": ("apps: {a: {source: app, build: none}}", "a"),
    "tree-archive": ("apps: {a: {source: app.tar, build: none}}", "a"),
}
DIRECTORY_WAYS = [way for way in WAYS if "archive" not in way]


@pytest.fixture
def strict_umask():
    previous = os.umask(0o077)
    yield
    os.umask(previous)


def generate(layergen, body):
    subprocess.run(["tar", "-cf", "app.tar", "app"], check=True)
    manifest(body, board="qemuarm64")
    return layergen("generate")


def installed(package, below="opt/a"):
    """The modes that the recipe's own commands give, from a checkout with the usual modes."""
    files, source = RECIPES / package / "files", Path("S").absolute()
    if (files / f"{package}.tar").exists():
        source.mkdir()
        subprocess.run(["tar", "-xf", files / f"{package}.tar", "-C", source], check=True)
    else:
        shutil.copytree(files / f"{package}-1.0", source)
        subprocess.run(["chmod", "-R", "a+rX", source], check=True)
    places = {"S": str(source), "B": str(source), "D": str(Path("D").absolute())}
    data = bitbake.recipe(RECIPES / package / f"{package}_1.0.bb", **places)
    previous = os.umask(0o022)
    try:
        run_tasks(data, "do_unpack", "do_install", cwd=source).expect(0)
    finally:
        os.umask(previous)
    root = Path("D", below)
    return {str(path.relative_to(root)): path.stat().st_mode & 0o7777 for path in [root, *root.rglob("*")]}


def restricted_tree():
    wanted = {"open": 0o644, "token": 0o600, "shared": 0o640, "keys/id": 0o644, "run": 0o700}
    for name, mode in wanted.items():
        write(f"app/opt/a/{name}", {"run": "#!/bin/sh\n", "keys/id": KEY}.get(name, "text")).chmod(mode)
    os.chmod("app/opt/a/keys", 0o700)
    os.mkdir("app/opt/a/state", 0o750)
    return wanted | {".": 0o755, "keys": 0o700, "keys/id": 0o600, "state": 0o750}


@pytest.mark.parametrize("way", WAYS)
def test_restricted_modes_are_kept_and_a_key_is_private(layergen, way):
    wanted = restricted_tree()
    generated = generate(layergen, WAYS[way][0]).expect(0)
    assert installed(WAYS[way][1]) == wanted
    assert "layergen.yaml:5: note: /opt/a/" in generated.text


def test_a_private_manifest_does_not_widen_its_inputs(layergen):
    write("app/opt/a/token", "text").chmod(0o600)
    manifest(WAYS["files"][0], board="qemuarm64").chmod(0o600)
    layergen("generate").expect(0)
    assert installed("demo-files")["token"] == 0o600


@pytest.mark.parametrize("source", ["app", "app.tar"])
def test_a_model_keeps_its_modes(layergen, source):
    write("app/net.tflite", models.lite("RELU").read_bytes()).chmod(0o640)
    write("app/labels.txt", "cat\n")
    os.chmod("app", 0o750)
    generate(layergen, f"models: {{net: {{source: {source}}}}}").expect(0)
    assert installed("model-net", "usr/share/models/net") == {".": 0o750, "net.tflite": 0o640, "labels.txt": 0o644}


@pytest.mark.parametrize("way", DIRECTORY_WAYS)
def test_a_mode_that_git_would_lose_needs_an_answer(layergen, way):
    git("init", "-q")
    write("app/opt/a/token", "text").chmod(0o600)
    generate(layergen, WAYS[way][0]).expect(2, "layergen.yaml:5: error: ", "0600", "another clone", "set 'mode'")


@pytest.mark.parametrize("way", DIRECTORY_WAYS)
def test_under_a_strict_umask_only_git_can_tell_the_mode(layergen, way, strict_umask):
    write("app/opt/a/conf", "text")
    generate(layergen, WAYS[way][0]).expect(2, "your umask", "set 'mode'")
    git("init", "-q")
    commit_all()
    generate(layergen, WAYS[way][0]).expect(0)
    assert installed(WAYS[way][1]) == {".": 0o755, "conf": 0o644}


def test_the_mode_of_an_apps_entry_answers_for_its_directories_too(layergen, strict_umask):
    write("app/opt/a/sub/conf", "text")
    generate(layergen, "apps: {a: {source: app, files: {/opt/a: {source: opt/a, mode: '0640'}}}}").expect(0)
    assert installed("a") == {".": 0o750, "sub": 0o750, "sub/conf": 0o640}


@pytest.mark.parametrize(
    ("path", "cause"), [("usr/bin", "the whole system uses /usr/bin"), ("usr/include/a", "world-readable")]
)
def test_a_mode_that_cannot_be_kept_is_an_error(layergen, path, cause):
    write(f"app/{path}/file", "text").parent.chmod(0o700)
    generate(layergen, WAYS["tree"][0]).expect(2, cause)


@needs_disk_tools
@pytest.mark.parametrize("way", ["files", "tree"])
def test_the_inspection_finds_a_widened_file_and_directory(way):
    write("app/opt/a/token", "text").chmod(0o600)
    os.chmod("app/opt/a", 0o700)
    target = resolve(read_manifest(manifest(WAYS[way][0], board="qemuarm64")), Selection(), features=FEATURES)
    packages = write("image.manifest", f"{WAYS[way][1]} arm 1.0\npackagegroup-demo arm 1.0\n")
    files = {"/etc/passwd": "root:x:0:0::/root:/bin/sh\n", "/usr/bin": None, "/opt/a/token": Node("text", 0o644)}
    outputs = Outputs(image=ext("root.img", files, size="2M"), package_list=packages)
    _, findings = inspect_image(target, render(target), outputs, ())
    assert {finding.message for finding in findings if finding.rule == "file-mode"} == {
        "/opt/a/token has mode 0644, not 0600",
        "/opt/a has mode 0755, not 0700",
    }


@pytest.mark.parametrize(("body", "name"), [(OVERLAY, "design.bit"), ("services: {a: {unit: a.service}}", "a.service")])
def test_a_restricted_overlay_file_or_unit_is_refused(layergen, body, name):
    write("a.service", "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n")
    manifest(body)
    Path(name).chmod(0o640)
    layergen("generate").expect(2, f"{name} has mode 0640", "[file-mode]")
    Path(name).chmod(0o644)
    layergen("generate").expect(0)
