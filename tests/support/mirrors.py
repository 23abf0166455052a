"""Small git repositories for `setup` to clone."""

import subprocess
from pathlib import Path

import yaml

from tests.support import projects
from tests.support.cli import write_tree
from tests.support.tools import script

HOST_PROGRAMS = "bzip2 chrpath cpio diffstat file g++ gawk lz4 make rpcgen wget xz zstd".split()


def layer(prefix, collection):
    return {f"{prefix}conf/layer.conf": projects.layer_conf(collection, "scarthgap")}


def template(directory, layers, local_conf='DISTRO ?= "poky"\n'):
    listed = "".join(f"  ##OEROOT##/{each} \\\n" for each in layers)
    return {
        f"{directory}/bblayers.conf.sample": f'BBPATH = "${{TOPDIR}}"\nBBLAYERS ?= " \\\n{listed}  "\n',
        f"{directory}/local.conf.sample": local_conf,
    }


CORE = {
    "meta/conf/layer.conf": projects.layer_conf("core", "scarthgap", 'LAYERSERIES_CORENAMES = "scarthgap"\n'),
    **layer("meta-poky/", "yocto"),
    **layer("meta-yocto-bsp/", "yoctobsp"),
    **template("meta-poky/conf", ["meta", "meta-poky", "meta-yocto-bsp"]),
    "meta/classes/packagegroup.bbclass": "",
    "oe-init-build-env": 'mkdir -p "$1"; cd "$1"\n',
}
EXTRA = {"conf/layer.conf": projects.layer_conf("extra", "honister scarthgap")}


def git(directory, *arguments):
    command = ["git", "-C", directory, "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(directory, files, branch="scarthgap", submodules=None):
    git(write_tree(Path(directory), files), "init", "-b", branch)
    git(directory, "checkout", "-B", branch)
    git(directory, "add", "-A")
    for path, repository in (submodules or {}).items():
        git(directory, "update-index", "--add", "--cacheinfo", "160000", git(repository, "rev-parse", "HEAD"), path)
    git(directory, "commit", "-m", "A change")
    return git(directory, "rev-parse", "HEAD")


def locks():
    locked = yaml.safe_load(Path("demo.kas.lock.yml").read_text())["overrides"]["repos"]
    return {name: entry["commit"] for name, entry in locked.items()}


def make_mirror(host):
    """Every https:// URL leads here, without its host."""
    for program in HOST_PROGRAMS:
        script(host.bin / program, "")
    mirror = Path("mirror").absolute()
    host.set("KAS_PREMIRRORS", f"https://[^/]*/ file://{mirror}/")
    return mirror
