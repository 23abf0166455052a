"""`report`, on the files that BitBake writes."""

import itertools
import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

import layergen as api
from layergen.image.result import BuiltImage
from layergen.inventory.gather import is_copyleft
from layergen.inventory.page import tiles
from tests.support import bitbake, projects
from tests.support.built_image import record_image
from tests.support.cli import manifest, write

ODD = "</table><script>alert('&')</script>"
# Version, size, licence and dependencies.
PACKAGES = {
    "busybox": ("1.36", 800_000, "GPL-2.0-only", "glibc (>= 2.39)"),
    "glibc": ("2.39", 3_000_000, "LGPL-2.1-or-later", ""),
    "packagegroup-demo": ("1.0", 0, "MIT", "nano"),
    "nano": ("7.2", 200_000, "GPL-3.0-only", "glibc ncurses"),
    "ncurses": ("6.4", 100_000, ODD, "glibc"),
}
CVES = [("CVE-1", "Unpatched", "5.0", "0.0"), ("CVE-2", "Unpatched", "5.0", "9.8"), ("CVE-3", "Patched", "9", "9")]


def built(packages=PACKAGES, cves=CVES, suffix=".json", body="packages: [nano]"):
    project = Path("build") if Path("build").exists() else projects.yocto(machine='MACHINE = "qemuarm64"')
    target = api.load(manifest(body, board="qemuarm64"), project=project)
    listed = {name: "libc6" if name == "glibc" else name for name in packages}
    for name, (_, size, terms, needs) in packages.items():
        text = f"PN: {name}\nLICENSE: Other\nLICENSE:{name}: {terms}\nPKG:{name}: {listed[name]}\n"
        for path in (f"runtime/{name}", f"runtime-reverse/{listed[name]}"):
            write(f"pkgdata/{path}", f"{text}RDEPENDS:{name}: {needs}\nPKGSIZE:{name}: {size}\n")
    issues = [
        dict(zip(("id", "status", "scorev2", "scorev3", "summary"), (*cve, ODD), strict=True)) for cve in cves or ()
    ]
    block = "PACKAGE NAME: busybox\nCVE: {id}\nCVE STATUS: {status}\n"
    block += "CVSS v2 BASE SCORE: {scorev2}\nCVSS v3 BASE SCORE: {scorev3}\n\n"
    texts = {
        ".json": json.dumps({"package": [{"name": "busybox", "issue": issues}]}),
        ".cve": "".join(map(block.format_map, issues)),
    }
    result = BuiltImage(
        image=write("image.wic"),
        package_list=write("list", "".join(f"{listed[name]} arm {facts[0]}\n" for name, facts in packages.items())),
        variables=write("testdata.json", '{"FEATURE_PACKAGES_splash": "nano"}'),
        pkgdata=[Path("pkgdata")],
        cves=write(f"cves{suffix}", texts[suffix]) if cves else None,
    )
    record_image(target, result)
    return target


@pytest.mark.parametrize("suffix", [".json", ".cve"])
def test_packages_origins_licences_and_cves(suffix):
    report = api.report(built(suffix=suffix))
    assert [(each.name, each.size, each.source) for each in report.packages] == [
        ("libc6", 3_000_000, "the base image"),
        ("busybox", 800_000, "the base image"),
        ("nano", 200_000, "layergen.yaml:5"),
        ("ncurses", 100_000, "layergen.yaml:5, through nano"),
        ("packagegroup-demo", 0, "layergen.yaml:2"),
    ]
    assert report.copyleft == {"GPL-2.0-only": ["busybox"], "GPL-3.0-only": ["nano"], "LGPL-2.1-or-later": ["libc6"]}
    assert [(each.id, each.severity) for each in report.cves] == [("CVE-2", "critical"), ("CVE-1", "medium")]


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("MIT & GPL-2.0-only", True),
        ("MIT | GPLv2", False),
        ("(MIT | GPLv2) & Zlib", False),
        ("LGPLv3 | (MPL-2.0 & MIT)", True),
        ("", False),
    ],
)
def test_a_licence_with_a_choice(terms, expected):
    assert is_copyleft(terms) is expected


def test_what_changed(layergen):
    built()
    write("old.json", layergen("report", "build", "--format", "json").expect(0).out)
    layergen("report", "build", "--against", "old.json").expect(0, "No package has changed", "1 critical, 1 medium")
    now = PACKAGES | {"nano": ("8.0", 210_240, "GPL-3.0-only", ""), "sudo": ("1", 1024, "ISC", "")}
    del now["ncurses"]
    changes = api.report(built(now, [CVES[0], ("CVE-4", "Unpatched", "0.0", "0.0")]), against="old.json").changes
    assert [(each.name, each.description, each.growth) for each in changes.packages] == [
        ("nano", "7.2 to 8.0", 10_240),
        ("ncurses", "removed", -100_000),
        ("sudo", "added", 1024),
    ]
    assert [(each.id, each.severity) for each in changes.new_cves + changes.gone_cves] == [
        ("CVE-4", "unknown"),
        ("CVE-2", "critical"),
    ]
    layergen("report", "build", "--against", "old.json").expect(0, "+10.0 KiB", "New CVEs")
    assert api.report(built(now, None), against="old.json").changes.gone_cves is None
    layergen("report", "build").expect(0, "Not checked: CVEs")
    layergen("report", "build", "--against", "layergen.yaml").expect(2, "is not a JSON report")


NO_RECORD = {"name": "busybox", "products": [{"product": "busybox", "cvesInRecord": "No"}], "issue": []}
PATCHED = {"id": "CVE-1", "status": "Patched", "summary": "", "scorev3": "0.0"}


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".cve", ""),
        (".json", '{"version": "1", "package": []}'),
        (".json", json.dumps({"package": [NO_RECORD]})),
        # sbom-cve-check with an empty database, and a recipe that has a patch for a CVE.
        (".json", json.dumps({"package": [{"name": "busybox", "issue": [PATCHED]}]})),
    ],
)
def test_without_a_database_cves_are_not_checked(layergen, suffix, text):
    built(suffix=suffix)
    write("old.json", layergen("report", "build", "--format", "json").expect(0).out)
    write(f"cves{suffix}", text)
    for style in ("text", "html"):
        shown = layergen("report", "build", "--against", "old.json", "--format", style).expect(0).out
        assert "CVE database was missing or empty" in shown
        assert "Unpatched CVEs" not in shown and "Resolved CVEs" not in shown
    report = json.loads(layergen("report", "build", "--against", "old.json", "--format", "json").out)
    assert (report["cves"], report["changes"]["gone_cves"]) == (None, None)


def test_a_clean_result_names_the_recipes_that_it_lacks(layergen):
    built(cves=CVES[2:])
    layergen("report", "build").expect(0, "Unpatched CVEs: none", "Not checked: the CVEs of glibc, nano, ncurses")


def test_the_page_keeps_text_as_text_and_needs_nothing_else(layergen):
    built()
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed(layergen("report", "build", "--format", "html").expect(0).out)
    assert "".join(texts).count(ODD) == 3
    assert not [tag for tag, attributes in tags if tag == "script" or {"src", "href"} & dict(attributes).keys()]
    assert [dict(attributes)["class"] for tag, attributes in tags if tag == "rect"] == ["", "", "ours", "ours"]


def test_the_size_map_is_to_scale_and_nothing_overlaps():
    drawn = list(tiles([each for each in api.report(built()).packages if each.size], 0, 0, 410, 100))
    assert [tile.width * tile.height for tile in drawn] == pytest.approx([30_000, 8000, 2000, 1000])
    for a, b in itertools.combinations(drawn, 2):
        assert a.x + a.width <= b.x + 1e-9 or a.y + a.height <= b.y + 1e-9


def test_before_a_build(layergen):
    manifest(board="qemuarm64")
    layergen("report", projects.yocto(machine='MACHINE = "qemuarm64"')).expect(2, "run 'layergen build'")


@pytest.mark.parametrize(
    ("release", "code", "said"), [("2022.2", 0, "changed"), ("2021.2", 2, "has no class create-spdx")]
)
def test_the_classes_are_switched_on(layergen, release, code, said):
    manifest("image: {sbom: true, cve: true}", release=release)
    layergen("generate").expect(code, said)
    if not code:
        data = bitbake.read(bitbake.new_data(), "meta-user/conf/layergen/demo.inc")
        assert bitbake.words(data, "INHERIT") == ["create-spdx", "cve-check"]


def test_a_features_packages_are_put_down_to_its_line():
    report = api.report(built(body="image:\n  features: [splash]"))
    assert {each.name: each.source for each in report.packages}["ncurses"] == "layergen.yaml:6, through nano"
