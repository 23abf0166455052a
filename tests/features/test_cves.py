"""`cves` in each release's syntax, and its check against the resolved build."""

from pathlib import Path

import pytest

import layergen
from layergen.resolved import verify
from tests.support import bitbake
from tests.support.cli import manifest, write
from tests.support.effects import assert_marked, lint_marked, refusal
from tests.support.resolving import verified

ID = "CVE-2025-0001"


def configuration(entry, release, recipe="busybox"):
    layergen.generate(layergen.load(manifest(f"cves:\n  {ID}: {entry}", board="generic", release=release)))
    return bitbake.read(bitbake.new_data(OVERRIDES=f"pn-{recipe}"), "meta-user/conf/layergen/demo.inc")


@pytest.mark.parametrize(
    ("release", "variable"), [("honister", "CVE_CHECK_WHITELIST"), ("mickledore", "CVE_CHECK_IGNORE")]
)
def test_older_releases_list_what_is_dismissed(release, variable):
    entry = "{status: fixed, reason: a, recipes: busybox}"
    assert bitbake.words(configuration(entry, release), variable) == [ID]
    assert not configuration(entry, release, "nano").getVar(variable)
    assert not configuration("{status: accepted, reason: a}", release).getVar(variable)


@pytest.mark.parametrize(
    ("reason", "written"),
    [
        ("No TFTP", "No TFTP"),
        ("""it's "${@1/0} \\""", """it's "$ {@1/0} \\"""),
        ("cpe: another vendor: not ours", "CPE: another vendor: not ours"),
    ],
)
def test_the_reason_stays_text(reason, written):
    data = configuration(f"\n    status: not_affected\n    reason: |\n      {reason}", "nanbield")
    assert data.getVarFlag("CVE_STATUS", ID) == f"not-applicable-config: {written}"


def test_an_open_status_is_written_only_for_its_recipes():
    assert not configuration("{status: affected, reason: a}", "wrynose").getVarFlags("CVE_STATUS")
    data = configuration("{status: under-investigation, reason: a, recipes: busybox}", "wrynose")
    [group] = bitbake.words(data, "CVE_STATUS_GROUPS")
    assert (data.getVar(group), data.getVarFlag(group, "status")) == (ID, "vulnerable-investigating: a")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("CVE-1: {status: fixed, reason: a}", "CVE id"),
        (f"{ID}: {{status: fixed}}", "reason"),
        (f"{ID}: {{status: fixed, reason: ' '}}", "empty"),
        (f"{ID}: {{status: fixed, reason: a, justification: component_not_present}}", "only for"),
    ],
)
def test_refused_entries(body, said):
    [finding] = refusal(f"cves: {{{body}}}")
    assert said in finding.message


def test_a_variant_adds_entries_but_changes_none():
    lint_marked(
        f"cves: {{{ID}: {{status: fixed, reason: a}}}}\nvariants:\n"
        "  a: {cves: {CVE-2025-0002: {status: fixed, reason: a}}}\n"
        f"  b: {{cves: {{{ID}: {{status: affected}}}}}}  # error(changes the base)"
    )


GROUP = f'CVE_STATUS_GROUPS = "SITE"\nSITE = "{ID}"\n'
LATER_GROUP = f'CVE_STATUS_GROUPS:append:pn-base-files = " BSP"\nBSP = "{ID}"\n'


@pytest.mark.parametrize(
    ("release", "recipes", "distro", "mark"),
    [
        ("kirkstone", "[]", "", ""),
        ("kirkstone", "[]", f'CVE_CHECK_IGNORE:remove = "{ID}"\n', "error(CVE_CHECK_IGNORE lacks it)"),
        ("scarthgap", "[]", "", ""),
        ("scarthgap", "[]", f'CVE_STATUS[{ID}] = "unpatched"\n', "error(distro.conf:1 overrides)"),
        ("scarthgap", "[]", GROUP, "error(the group SITE)"),
        ("scarthgap", "base-files", GROUP, ""),
        ("scarthgap", "base-files", LATER_GROUP, "error(the group BSP)"),
        ("scarthgap", "base-files", LATER_GROUP.replace(ID, "CVE-2025-0002"), ""),
        ("scarthgap", "base-files", 'LAYERGEN_CVE_2025_0001[status] = "unpatched"\n', "error(distro.conf:1 overrides)"),
        ("scarthgap", "base-files", 'CVE_STATUS_GROUPS:remove = "LAYERGEN_CVE_2025_0001"\n', "error(lacks)"),
        ("scarthgap", "base-files", f'CVE_STATUS[{ID}] = "fixed-version"\n', "warning(already has a status)"),
        ("scarthgap", "nano", "", "warning(not built)"),
    ],
)
def test_the_resolved_build_has_the_triage(release, recipes, distro, mark):
    body = f"image: {{base: vendor-image}}\ncves:\n  {ID}: {{status: fixed, reason: a, recipes: {recipes}}}  # {mark}"
    manifest(body, board="generic", release=release)
    verification = verified({"classes/cve-check.bbclass": ""}, distro=f'{distro}INHERIT += "cve-check"\n')
    assert_marked(verification.findings)
    assert "1 triaged CVE" in verification.checked


@pytest.mark.parametrize("release", ["kirkstone", "scarthgap"])
def test_an_open_status_needs_no_line_in_the_resolved_build(release):
    body = f"image: {{base: vendor-image}}\ncves: {{{ID}: {{status: affected, reason: a}}}}"
    manifest(body, board="generic", release=release)
    verification = verified({"classes/cve-check.bbclass": ""}, distro='INHERIT += "cve-check"\n')
    assert verification.findings == [] and "1 triaged CVE" in verification.checked


def test_a_status_that_bitbake_never_reads_has_no_effect():
    body = (
        f"image: {{base: vendor-image}}\ncves: {{{ID}: {{status: fixed, reason: a}}}}  # error(does not read the line)"
    )
    manifest(body, board="generic", release="scarthgap")
    built = verified({"classes/cve-check.bbclass": ""}, distro='INHERIT += "cve-check"\n')
    del built.rootfs.flag_history["CVE_STATUS", ID]
    assert_marked(verify(built.target, built.layer, built.resolution).findings)


def test_without_a_cve_check_the_triage_is_not_checked():
    manifest(f"image: {{base: vendor-image}}\ncves: {{{ID}: {{status: fixed, reason: a}}}}", board="generic")
    assert any("set image.cve" in text for text in verified().unchecked)


SCANNER = """
python do_cve_check() {
    with open(d.getVar("CVE_CHECK_LOG_JSON"), "w") as log:
        log.write(" ".join([*(d.getVarFlags("CVE_STATUS") or ()), *(d.getVar("CVE_CHECK_IGNORE") or "").split()]))
}
"""


@pytest.mark.parametrize(
    ("release", "own"), [("kirkstone", 'CVE_CHECK_IGNORE = "OWN"'), ("scarthgap", 'CVE_STATUS[OWN] = "disputed"')]
)
def test_the_second_scan_lacks_only_the_manifests_entries(release, own):
    body = f"image: {{cve: true}}\ncves: {{{ID}: {{status: fixed, reason: a}}}}"
    layergen.generate(layergen.load(manifest(body, board="generic", release=release)))
    data = bitbake.new_data(PN="a", T="temp", CVE_CHECK_DIR="cve", CVE_CHECK_RECIPE_FILE=str(write("report", ID)))
    bitbake.read(data, "meta-user/conf/layergen/demo.inc", write("a.bbclass", f"{own}\n{SCANNER}"))
    bitbake.read(data, "meta-user/classes/layergen-demo-cves.bbclass")
    bitbake.bb.build.exec_func(data.getVarFlag("do_cve_check", "postfuncs").strip(), data)
    assert Path("cve/untriaged/a.json").read_text() == "OWN"
