"""The CVE gate of `report`, the triage, OpenVEX, and the rescan of an SBOM."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import layergen as api
from layergen.image.result import BuiltImage
from layergen.inventory.report import read_report
from tests.support import projects
from tests.support.built_image import record_image
from tests.support.cli import manifest, write

ID = "CVE-2025-0001"
TOOL = shutil.which("sbom-cve-check", path=f"{os.environ['PATH']}:{Path(sys.executable).parent}")


def issue(status="Unpatched", score="7.5", id=ID, **more):
    return {"id": id, "status": status, "scorev3": score, "summary": "A flaw"} | more


def cve_report(path, **issues):
    recipes = [{"name": name, "version": "1.0+git", "issue": listed} for name, listed in issues.items()]
    return write(path, json.dumps({"package": recipes}))


def built(*issues, entry="", also=(), variables=(), keys="maintainer: Example Ltd"):
    """An image with busybox, which has these issues, and with the recipes in `also`, which were not scanned."""
    project = Path("build") if Path("build").exists() else projects.yocto(machine='MACHINE = "qemuarm64"')
    body = f"{keys}\ncves: {{{ID}: {{reason: Why, {entry}}}}}" if entry else keys
    target = api.load(manifest(body, board="qemuarm64"), project=project)
    for name in ("busybox", *also):
        write(f"pkgdata/runtime-reverse/{name}", f"PN: {name}\nPKGSIZE:{name}: 1\n")
    result = BuiltImage(
        image=write("image.wic", "image"),
        package_list=write("list", "".join(f"{name} arm 1\n" for name in ("busybox", *also))),
        variables=write("testdata.json", json.dumps({"CVE_CHECK_DIR": "tmp/cve"} | dict(variables))),
        pkgdata=[Path("pkgdata")],
        cves=cve_report("cves.json", busybox=[issue("Patched", id="CVE-2020-0001"), *issues]),
    )
    record_image(target, result)
    return target


def passes(target, fail_on="high", **options):
    return api.report(target, fail_on=fail_on, **options).gate.passed


@pytest.mark.parametrize(
    ("found", "passing"),
    [
        (issue(score="7.0"), ["critical"]),
        (issue(score="6.9"), ["critical", "high"]),
        (issue(score="0.0"), []),
        (issue("Unknown", "9.0"), []),
        (issue("Ignored", "9.0"), ["critical", "high", "low"]),
    ],
)
def test_the_threshold(found, passing):
    target = built(found)
    assert [level for level in ("critical", "high", "low") if passes(target, level)] == passing


def test_the_exit_status_and_the_saved_report(layergen):
    built(issue())
    layergen("report", "build", "--fail-on", "critical").expect(0, "gate passed")
    failed = layergen("report", "build", "--fail-on", "HIGH", "--format", "json").expect(1, "gate failed")
    assert [cve.id for cve in read_report(write("saved.json", failed.out)).gate.cves] == [ID]


def test_a_misspelled_severity_does_not_pass():
    with pytest.raises(api.BadInput):
        api.report(built(), fail_on="")


@pytest.mark.parametrize(
    "damage",
    [
        lambda: os.remove("cves.json"),
        lambda: cve_report("cves.json"),
        # What cve-check lists for a CVE_STATUS if the database is empty.
        lambda: cve_report("cves.json", busybox=[{"id": ID, "status": "Ignored"}]),
        lambda: shutil.rmtree("pkgdata"),
        lambda: os.remove("testdata.json"),
        lambda: write("testdata.json", '{"CVE_CHECK_SKIP_RECIPE": "busybox"}'),
        lambda: write("testdata.json", '{"SBOM_CVE_CHECK_EXTRA_ARGS": "--export-filter-without-cvss-score"}'),
        lambda: manifest("packages: [nano]", board="qemuarm64"),
    ],
)
def test_what_was_not_checked_fails(damage):
    assert passes(built())
    damage()
    gate = api.report(api.load(project="build"), fail_on="critical").gate
    assert gate.unchecked and not gate.passed


def test_a_recipe_that_was_not_scanned_needs_permission():
    target = built(also=["nano", "glibc-locale"])
    assert not passes(target, allow_unscanned=["sudo"])
    assert passes(target, allow_unscanned=["nano"])


def test_a_kernel_outside_the_rootfs_counts():
    target = built(variables={"PREFERRED_PROVIDER_virtual/kernel": "linux"})
    write("pkgdata/linux")
    assert api.report(target).unscanned == ["linux"]
    cve_report("build/tmp/cve/linux_cve.json", linux=[issue()])
    gate = api.report(target, fail_on="high").gate
    assert ([cve.recipe for cve in gate.cves], gate.unchecked) == (["linux"], [])


OURS = issue("Ignored", description="Why")


@pytest.mark.parametrize(
    ("entry", "found", "untriaged", "code", "warning"),
    [
        ("status: not-affected", [OURS], [issue()], 0, ""),
        ("status: not-affected", [OURS], None, 0, ""),
        ("status: not-affected", [OURS], [issue("Patched")], 0, "already patched in busybox"),
        ("status: not-affected", [OURS], [], 0, "matches nothing in the image"),
        ("status: not-affected", [issue("Ignored", description="Disputed")], [issue()], 0, "already ignored"),
        ("status: not-affected", [issue()], None, 1, "still open"),
        ("status: accepted", [issue()], None, 0, ""),
        ("status: accepted, recipes: nano", [issue()], None, 1, "matches nothing in nano"),
        ("status: under-investigation", [issue()], None, 1, ""),
        ("status: affected", [issue("Patched")], None, 1, "already patched"),
        ("status: affected", [], None, 1, "matches nothing"),
    ],
)
def test_the_triage(layergen, entry, found, untriaged, code, warning):
    built(*found, entry=entry)
    if untriaged is not None:
        cve_report("build/tmp/cve/untriaged/busybox.json", busybox=untriaged)
    result = layergen("report", "build", "--fail-on", "high").expect(code, "Why")
    warnings = [line for line in result.err.splitlines() if "warning" in line]
    assert len(warnings) == bool(warning) and warning in "".join(warnings)


@pytest.mark.parametrize(
    ("entry", "fields"),
    [
        (
            "not-affected, justification: component-not-present",
            {"status": "not_affected", "impact_statement": "Why", "justification": "component_not_present"},
        ),
        ("fixed", {"status": "fixed", "status_notes": "Why"}),
        ("accepted", {"status": "affected", "action_statement": "Why"}),
        ("affected", {"status": "affected", "action_statement": "Why"}),
        ("under-investigation", {"status": "under_investigation", "status_notes": "Why"}),
    ],
)
def test_openvex(entry, fields):
    document = api.openvex(api.report(built(issue(), entry=f"status: {entry}")))
    [statement] = document["statements"]
    [product] = statement.pop("products")
    assert statement == {"vulnerability": {"name": ID}} | fields
    assert product["hashes"] == {"sha-256": hashlib.sha256(b"image").hexdigest()}
    assert [each["@id"] for each in product["subcomponents"]] == ["pkg:generic/busybox@1.0%2Bgit"]
    assert document["author"] == "Example Ltd"


def test_openvex_is_refused_if_it_would_be_invalid_or_untrue(layergen):
    built()
    layergen("report", "build", "--format", "openvex").expect(2, "no triage")
    built(entry="status: fixed", keys="")
    layergen("report", "build", "--format", "openvex").expect(2, "maintainer")
    manifest(f"maintainer: A\ncves: {{{ID}: {{status: fixed, reason: New}}}}", board="qemuarm64")
    assert not layergen("report", "build", "--format", "openvex").expect(1, "out of date").out


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("image.manifest", "", "older releases write no SBOM"),
        ("image.spdx.json", '{"spdxVersion": "SPDX-2.2"}', "needs the archive"),
        ("image.spdx.json", "{", "not valid JSON"),
    ],
)
def test_an_sbom_that_cannot_be_scanned(layergen, name, text, said):
    layergen("report", "--sbom", write(name, text)).expect(2, said)


def test_without_the_tool(layergen, monkeypatch):
    monkeypatch.setenv("PATH", "none")
    monkeypatch.setattr(sys, "executable", "none/python")
    layergen("report", "--sbom", write("image.spdx.tar.zst")).expect(3, ".[rescan]")


def write_sbom_and_databases():
    """An SBOM with busybox 1.0, and databases in which that version has one CVE."""
    cpe = "cpe:2.3:a:busybox:busybox:1.0:*:*:*:*:*:*:*"
    reference = {"referenceType": "http://spdx.org/rdf/references/cpe23Type", "referenceLocator": cpe}
    package = {"name": "busybox", "versionInfo": "1.0"}
    recipe = package | {"SPDXID": "SPDXRef-Recipe-busybox", "externalRefs": [reference]}
    documents = {
        "recipe-busybox.spdx.json": {"documentNamespace": "recipe", "packages": [recipe]},
        "busybox.spdx.json": {"externalDocumentRefs": [{"spdxDocument": "recipe"}], "packages": [package]},
    }
    with tarfile.open("image.spdx.tar", "w") as archive:
        for name, document in documents.items():
            archive.add(write(name, json.dumps(document)))
    record = {
        "id": ID,
        "descriptions": [{"lang": "en", "value": "A flaw"}],
        "configurations": [{"nodes": [{"cpeMatch": [{"vulnerable": True, "criteria": cpe}]}]}],
    }
    write(f"databases/nvd-fkie/CVE-2025/CVE-2025-00xx/{ID}.json", json.dumps(record))
    for directory in ("databases/nvd-fkie", "databases/cvelist"):
        subprocess.run(["git", "init", "-q", directory], check=True)
        author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        subprocess.run(["git", "-C", directory, *author, "commit", "-qm", "a", "--allow-empty"], check=True)


@pytest.mark.skipif(not TOOL, reason="needs sbom-cve-check")
def test_a_rescan_uses_only_the_manifest_that_is_named(layergen):
    write_sbom_and_databases()
    manifest(f"cves: {{{ID}: {{status: not-affected, reason: Why}}}}", board="qemuarm64")
    command = ("report", "--sbom", "image.spdx.tar", "--databases", "databases", "--fail-on", "high")
    layergen(*command).expect(1, f"not rated ({ID})", "the CVEs of virtual/kernel")
    layergen(*command, "-m", "layergen.yaml", "--allow-unscanned", "virtual/kernel").expect(0, "Unpatched CVEs: none")
