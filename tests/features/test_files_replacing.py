"""A `files` entry for a path that another package owns."""

import json
import os
import struct
import subprocess
from pathlib import Path

import pytest

import layergen
from layergen.boot.contents import content_script
from layergen.image.inspection import Outputs
from layergen.image.result import FileContent
from layergen.inspector.build import Build
from layergen.project import open_project
from tests.support import bitbake, projects
from tests.support.bitbake import bb
from tests.support.cli import manifest, write, write_tree
from tests.support.effects import generated, inspect_marked, lint_marked
from tests.support.images import Link, Node, elf

ENTRIES = """
files:
  /etc/hosts: ours
  /etc/secret.conf: ours
  /etc/shared.conf: {source: ours, mode: 0644}
  /etc/keys: {link: /data/keys}
  /etc/it's ${new}: ours
  /usr/bin/vi: ours
"""
STOCK = {"etc/hosts": "stock", "etc/secret.conf": "stock", "etc/shared.conf": "stock", "elsewhere/a": ""}


def sh(script, **variables):
    subprocess.run(["sh", "-ec", script], env={"PATH": os.environ["PATH"], **variables}, check=True)


def test_the_files_take_their_place_after_all_packages_and_before_other_intercepts():
    write("ours", "ours")
    layergen.generate(layergen.load(manifest(ENTRIES, board="qemuarm64")))
    [recipe] = Path("meta-user").glob("*/*/demo-files_1.0.bb")
    root, intercepts = Path("rootfs").absolute(), write_tree(Path("intercepts").absolute(), {"postinst_intercept": ""})
    write(intercepts / "update_index", "#!/bin/sh\ncat $D/etc/hosts > index\n")
    data = bitbake.recipe(recipe, S=str(recipe.parent / "files/demo-files-1.0"), PKGD=str(root))
    bb.data.expandKeys(data)
    sh(data.getVar("do_install"), D=str(root))
    sh(data.getVar(data.getVar("PACKAGE_PREPROCESS_FUNCS").strip()))
    assert all(path.name.endswith(".layergen-new") for path in root.glob("etc/*"))
    sh(data.getVar("pkg_postinst:demo-files"), D=str(root), INTERCEPT_DIR=str(intercepts))

    # These packages are installed later.
    write_tree(root, STOCK)
    (root / "etc/keys").mkdir()
    (root / "usr/bin/vi").symlink_to(root / "elsewhere")
    for name in ("secret.conf", "shared.conf"):
        (root / "etc" / name).chmod(0o600)
    sh(f"sh {intercepts}/update_index; {intercepts}/demo-files", D=str(root))

    files = {path.name: path for path in root.rglob("*") if path.is_file() and path.name != "a"}
    modes = {name: path.lstat().st_mode & 0o777 for name, path in files.items()}
    assert modes == dict.fromkeys(["hosts", "shared.conf", "it's ${new}", "vi"], 0o644) | {"secret.conf": 0o600}
    assert {path.read_text() for path in (*files.values(), Path("index"))} == {"ours"}
    assert os.readlink(root / "etc/keys") == "/data/keys"


def test_which_files_get_a_temporary_name():
    body = """
    files:
      /etc/yes: text
      /opt/no: text
      /usr/local/share/ca-certificates/no.crt: text
      /opt/yes: {source: text, replace: true}
      /etc/no: {source: text, replace: false}
      /usr/lib/libno.so.1: library
      /usr/bin/yes: {link: busybox}
    """
    # DT_SONAME in place of DT_NEEDED.
    library = elf(needed=["libno.so.1"]).replace(struct.pack("<QQ", 1, 1), struct.pack("<QQ", 14, 1))
    recipe = generated(body, {"text": "", "library": library})["demo-files_1.0.bb"]
    renamed = [line.split()[1].removeprefix("${PKGD}") for line in recipe.splitlines() if "mv ${PKGD}" in line]
    assert renamed == ["/etc/yes", "/opt/yes", "/usr/bin/yes"]
    assert recipe.partition("RPROVIDES")[2].split('"')[1].split() == ["\\", "/usr/bin/yes", "\\"]


def test_a_temporary_name_must_fit_the_file_system():
    longest = "é" * 121  # With the suffix, it has 255 bytes.
    recipe = generated(f"files: {{/etc/{longest}: a, /etc/{longest}x: b}}", {"a": "", "b": ""})["demo-files_1.0.bb"]
    assert [line.split()[1] for line in recipe.splitlines() if "mv ${PKGD}" in line] == [f"${{PKGD}}'/etc/{longest}'"]


def test_a_file_must_not_undo_a_key_or_weaken_ssh():
    body = """
    system: {hostname: cam, network: {eth0: dhcp}}
    image: {read_only: true}  # warning(data partition)
    files:
      /etc/hostname: text  # error(system.hostname)
      /etc/network/interfaces: text  # error(system.network)
      /etc/shadow: text  # error(system.users)
      /etc/default/dropbear: dropbear  # warning(add -w) warning(remove -B)
      /etc/ssh/sshd_config: sshd  # warning(PermitRootLogin) warning(sshd_config_readonly)
    """
    files = {"text": "", "dropbear": 'DROPBEAR_EXTRA_ARGS="-B"\n', "sshd": "PermitRootLogin yes\n"}
    lint_marked(body, files)
    files = {"dropbear": 'DROPBEAR_EXTRA_ARGS="-w -p 2222"\n', "sshd": "#PermitRootLogin yes\n"}
    lint_marked("files: {/etc/default/dropbear: dropbear, /etc/ssh/sshd_config: sshd, /etc/hostname: sshd}", files)


def test_the_image_must_have_the_users_content():
    body = """
    files:
      /etc/same: text
      /etc/stock: text  # error(is not text)
      /etc/extended: text  # warning(differs)
      /etc/default/dropbear: dropbear  # note(post-processing)
      /etc/fstab: text  # error(is not text)
      /etc/restricted: text
      /etc/explicit: {source: text, mode: 0644}  # error(0600)
      /etc/unowned: text  # error(0600)
      /etc/left: text  # error(not put in place)
      /usr/bin/vi: text  # error(not a regular file)
      /etc/private: {source: private, mode: 0600}
    """
    rootfs = {
        "/etc/same": "a b\n",
        "/etc/stock": "a\n",
        "/etc/extended": "a b\nc\n",
        "/etc/default/dropbear": 'DROPBEAR_EXTRA_ARGS=" -p 2222 -B"\n',
        "/etc/fstab": "a\n",
        "/etc/restricted": Node("a b\n", 0o600),
        "/etc/explicit": Node("a b\n", 0o600),
        "/etc/left": "a\n",
        "/etc/private": Node("key\n", 0o600),
    }
    write("pkgdata/runtime-reverse/stock", f"FILES_INFO: {json.dumps(dict.fromkeys(rootfs, 1))}\n")
    rootfs |= {"/etc/unowned": Node("", 0o600), "/etc/left.layergen-new": "a b\n"}
    rootfs |= {"/usr/bin/vi": Link("/etc/same"), "/usr/lib/opkg/alternatives/vi": "/usr/bin/vi\n/bin/busybox 50\n"}
    write("private", "key\n").chmod(0o600)
    files = {"text": "a b\n", "dropbear": 'DROPBEAR_EXTRA_ARGS="-w -p 2222"\n'}
    result, _ = inspect_marked(body, rootfs, files, also=["stock"], outputs={"pkgdata": [Path("pkgdata")]})
    has_digest = {Path(path).name: bool(content.sha256) for path, content in result.contents.items()}
    assert has_digest == dict.fromkeys(["same", "extended", "dropbear", "restricted", "explicit"], True) | {
        "private": False
    }


@pytest.mark.parametrize("ours", ["a-files", "z-files"])
def test_inspect_attributes_a_replaced_file_to_the_package_that_replaced_it(ours):
    for package, path in ((ours, "/etc/hosts.layergen-new"), ("netbase", "/etc/hosts")):
        write(f"pkgdata/runtime-reverse/{package}", f'PN: {package}\nFILES_INFO: {{"{path}": 1}}\n')
    outputs = Outputs(Path("image"), write("packages", f"{ours} arm 1\nnetbase arm 1\n"), [Path("pkgdata")])
    assert Build(open_project(projects.yocto()), outputs).owner_of("/etc/hosts", None).package == ours


EMPTY = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"


@pytest.mark.parametrize(
    ("name", "size", "digest", "status"),
    [("a", 0, EMPTY, 0), ("a", 0, "", 0), ("a", 1, "", 1), ("a", 0, "0" * 64, 1), ("gone", 0, EMPTY, 1)],
)
def test_the_running_system_must_have_the_images_content(name, size, digest, status):
    write("a")
    script = content_script({f"./{name}": FileContent(size=size, sha256=digest)})
    assert subprocess.run(["sh", "-c", script], capture_output=True, check=False).returncode == status


def test_a_system_file_that_was_saved_on_windows():
    body = """
files:
  /etc/default/rcS: crlf  # warning(CRLF)
  /etc/hosts: bom  # warning(starts with a byte-order mark)
  /etc/camera.ini: crlf
"""
    lint_marked(body, {"crlf": b"A=1\r\n", "bom": b"\xef\xbb\xbf127.0.0.1 localhost\n"})
