"""What --fix changes for a newer series, and what it must leave alone."""

import re
from pathlib import Path

import pytest

import layergen
from tests.support import projects
from tests.support.cli import snapshot, write, write_tree

CLOSED = 'LICENSE = "CLOSED"\n'
GIT = 'SRC_URI = "git://example.com/a;branch=main"\nSRCREV = "1"\n'
LOCAL = 'SRC_URI = "file://a.conf"\nS = "${«WORKDIR|UNPACKDIR»}"\n'
BESIDE = 'SRC_URI = "https://example.com/a-1.0.tar.gz;sha256sum=1 file://a.conf"\n'
HEADER = BESIDE.replace("a.conf", "a.h")
INCLUDE = 'CFLAGS += "-I${WORKDIR}"\n'


def task(*lines):
    return "do_configure() {\n" + "".join(f"\t{line}\n" for line in lines) + "}\n"


# «old|new» marks each change from scarthgap to wrynose.
UPGRADES = {
    "default.bb": GIT + '«\nS = "${WORKDIR}/git"\n|»\n' + task("cd ${«WORKDIR}/git|UNPACKDIR}/${BP}»/src"),
    "crowded.bb": GIT + '«S="${WORKDIR}/git"\n|»inherit cmake\n',
    "kernel.bb": GIT + 'inherit kernel\nS = "${«WORKDIR}/git|UNPACKDIR}/${BP}»"\n',
    "below.bb": GIT
    + 'SRC_URI += "git://example.com/b;nobranch=1;destsuffix=«git|${BB_GIT_DEFAULT_DESTSUFFIX}»/b"\n'
    + 'S = "${«WORKDIR}/git|UNPACKDIR}/${BP}»/src"\n'
    + task("cat ${S}/../../«git|${BP}»/a"),
    "indirect.bb": BESIDE + 'TOP ?= "${«WORKDIR|UNPACKDIR»}/b-${PV}"\nS = "${TOP}/c"\ninherit cmake\n',
    "named.bb": GIT.replace("main", "main;destsuffix=git/a") + 'S = "${«WORKDIR|UNPACKDIR»}/git/a"\n',
    "built.bb": LOCAL
    + task("cd ${«WORKDIR|UNPACKDIR»}", "tool -x b", "cat ${«WORKDIR|UNPACKDIR»}/b ${WORKDIR}/temp/c"),
    "creates.bb": LOCAL + task("sed s/a/b/ ${«WORKDIR|UNPACKDIR»}/a.conf > ${WORKDIR}/made", "cat ${WORKDIR}/made"),
    "beside.bb": BESIDE
    + 'B = "${WORKDIR}/build"\nCONF = "${«WORKDIR|UNPACKDIR»}/a.conf"\n'
    + task(
        "sed -i 's,${WORKDIR},,' ${«WORKDIR|UNPACKDIR»}/*.conf",
        "for f in a.conf; do cat ${«WORKDIR|UNPACKDIR»}/$f; done",
        "mkdir ${WORKDIR}/stage  # ${WORKDIR}",
        "# cat ${WORKDIR}/a.conf",
    ),
    "styhead.bb": 'SRC_URI = "file://a.conf"\nS = "${«WORKDIR}/sources|UNPACKDIR}»"\n«UNPACKDIR = "${S}"\n|»',
    "unset.bb": 'SRC_URI = "file://a.conf"«|\n\nS = "${UNPACKDIR}"»\n' + task("cat ${«WORKDIR|UNPACKDIR»}/a.conf"),
    "old.bb": BESIDE.replace(" file://a.conf", "")
    + 'SRC_URI«_|:»append«_|:»my-board = " file://a.conf"\n'
    + task("cat ${«WORKDIR|UNPACKDIR»}/a.conf"),
    "rounds.bb": BESIDE + 'A«_append += "|:append = " »a"\n',
    "header.bb": HEADER
    + 'CFLAGS += "-I${«WORKDIR|UNPACKDIR»} -fdebug-prefix-map=${WORKDIR}=/src"\n'
    + 'CXXFLAGS += "-isystem ${«WORKDIR|UNPACKDIR»}/"\n',
    "download.bb": GIT
    + 'SRC_URI += "https://example.com/b?c;subdir=linux;downloadfilename=b.h;sha256sum=1"\n'
    + task("${CC} -iquote${«WORKDIR|UNPACKDIR»} a.c"),
    "headers.bb": BESIDE.replace("a.conf", "include") + 'CFLAGS += "-I${«WORKDIR|UNPACKDIR»}"\n',
    "library.bb": BESIDE.replace("a.conf", "liba.a") + 'LDFLAGS += "-L${«WORKDIR|UNPACKDIR»}"\n',
    "shared.inc": task("cat ${«WORKDIR|UNPACKDIR»}/a.conf ${WORKDIR}/other"),
    "../../classes/mine.bbclass": task("cat ${«WORKDIR|UNPACKDIR»}/a.conf"),
    "reader.bb": BESIDE + "require shared.inc\ninherit mine\n",
    "url.bb": 'SRC_URI = "git://github.com/a/b«|;branch=master;protocol=https»"\nSRCREV = "1"\n',
    "go.bb": GIT.replace("main", "main«|;destsuffix=${GO_SRCURI_DESTSUFFIX}»") + "inherit go\n",
    "names.bbappend": 'LICENSE:${PN} = "«GPLv2+|GPL-2.0-or-later» & MIT"\n'
    'DEPENDS += "virtual/«${TARGET_PREFIX}gcc|cross-cc» «bmap-tools|bmaptool»-native my-bmap-tools"\n'
    'A«=| = »"a=b"\nA:append «+= "|= " »c"\n'
    'YAML_COMPILER_FLAGS«_|:»append = " -a"\nCC«_|:»append«_|:»class-nativesdk = " -a"\ndirs755«_|:»prepend = "/a "\n',
    "../../conf/distro/a.conf": '«DISTRO_FEATURES_BACKFILL_CONSIDERED|DISTRO_FEATURES_OPTED_OUT» += "a"\n'
    'DISTRO_FEATURES = "«${DISTRO_FEATURES_DEFAULT} |»pam"\n«TCLIBCAPPEND = ""\n|»'
    '«VOLATILE_LOG_DIR = "no"|FILESYSTEM_PERMS_TABLES:remove = "files/fs-perms-volatile-log.txt"»\n'
    'SERIAL_CONSOLE« = "115200 |S = "115200;»ttyS0"\nZSTD_COMPRESSION_LEVEL = "«-|»3"\n'
    'IMAGE_FEATURES:remove = "«debug-tweaks|allow-empty-password empty-root-password allow-root-login'
    ' post-install-logging»"\n',
}


def layer(side, newline="\n"):
    files = {"conf/layer.conf": projects.layer_conf("demo", ("scarthgap", "wrynose")[side])}
    for name, text in UPGRADES.items():
        text = re.sub(r"«([^|]*)\|([^»]*)»", lambda change: change[side + 1], text)
        files[f"recipes-a/a/{name}"] = CLOSED * name.endswith(".bb") + text
    files |= {f"recipes-a/a/files/{name}": "" for name in ("a.conf", "a.h", "include/b.h", "liba.a")}
    files[("wic/a.wks", "files/wic/a.wks")[side]] = "part /\n"
    return {name: text.replace("\n", newline) for name, text in files.items()}


def contents(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in Path(root).rglob("*") if path.is_file()}


def problems(*paths, **options):
    return [each for each in layergen.lint(*paths, **options) if each.severity != "note"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_upgrade_changes_only_what_has_moved_and_only_once(newline):
    write_tree("old", layer(0, newline))
    write_tree("new", layer(1, newline))
    assert problems("old", release="wrynose", fix=True) == []
    assert contents("old") == contents("new")
    assert not Path("old/wic").exists()


def test_the_layers_own_series_gets_no_fix_of_a_newer_one():
    write_tree("old", layer(0))
    layergen.lint("old", fix=True)
    text = b"".join(contents("old").values()).decode()
    assert not re.search(r"\$\{BP\}|cross-cc|OPTED_OUT|root-login|wrynose|DESTSUFFIX|\{UNPACKDIR", text)
    assert Path("old/wic").exists()


def test_a_rejected_s_is_one_finding():
    (found,) = problems(write("a.bb", CLOSED + GIT + 'S="${WORKDIR}/git"\ninherit cmake\n'), release="wrynose")
    assert (found.rule, found.hint) == ("source-folder", "remove the line")


@pytest.mark.parametrize(
    ("release", "text", "severities"),
    [
        ("wrynose", BESIDE + task("cp ${UNPACKDIR}/a.conf ${WORKDIR}/a.conf", "cat ${WORKDIR}/a.conf"), []),
        ("wrynose", BESIDE + task("cp ${WORKDIR}/data/a ."), ["error"]),
        ("wrynose", BESIDE + "inherit other\n" + task("cp ${WORKDIR}/data/a ."), ["warning"]),
        ("wrynose", BESIDE + 'S = "${WORKDIR}/git"\n', ["error"]),
        ("wrynose", BESIDE + task("cd ${WORKDIR}", "cat a.conf"), ["warning"]),
        ("wrynose", BESIDE + task("cd ${WORKDIR}", "cat temp/log"), []),
        ("wrynose", BESIDE + INCLUDE, ["warning"]),
        ("wrynose", BESIDE + INCLUDE + task("tool > ${WORKDIR}/made.h"), []),
        ("wrynose", HEADER + INCLUDE + task("tool > ${WORKDIR}/made.h"), ["warning"]),
        ("wrynose", HEADER + INCLUDE + task("cd ${WORKDIR}", "tool > made.h"), ["warning"]),
        ("wrynose", HEADER + INCLUDE + task('tar -C "${WORKDIR}/" -xf ${S}/more.tar'), ["warning"]),
        ("wrynose", HEADER + INCLUDE + task("tool --output-dir=${WORKDIR}"), ["warning"]),
        ("wrynose", HEADER + INCLUDE + 'do_configure[dirs] = "${WORKDIR}"\n', ["warning"]),
        ("wrynose", HEADER + INCLUDE.replace("-I", "-I${UNPACKDIR} -I"), []),
        ("wrynose", HEADER + task("sed -i 's,-I${WORKDIR},,' a.pc", "find -L ${WORKDIR} -type l"), []),
        ("wrynose", GIT + 'B = "${WORKDIR}"\n', ["error"]),
        ("wrynose", 'PNBLACKLIST[b] = "a"\nSKIP_RECIPE[b] = "b"\n', ["error"]),
        ("wrynose", 'KERNEL_CLASSES += "kernel-fitimage kernel-fitimage-mine"\n', ["error"]),
        ("walnascar", 'KERNEL_CLASSES += "kernel-fitimage"\n', []),
        ("walnascar", GIT + 'S = "${WORKDIR}/git"\n' + task("cat ${WORKDIR}/git/a"), []),
    ],
)
def test_what_is_valid_or_uncertain_stays(release, text, severities):
    write_tree("a", {"a.bb": CLOSED + text, "files/a.conf": "", "files/a.h": ""})
    before = snapshot(Path("a"))
    assert [each.severity for each in problems("a", release=release, fix=True)] == severities
    assert snapshot(Path("a")) == before


def test_a_directory_that_a_path_leads_to_is_not_moved(layergen):
    conf = projects.layer_conf("a", "wrynose") + 'WKS_FILE = "${LAYERDIR}/wic/a.wks"\n'
    write_tree("a", {"conf/layer.conf": conf, "wic/a.wks": ""})
    result = layergen("lint", "a", "--release", "wrynose").expect(1, "correct the paths")
    assert "--fix" not in result.out + result.err
