"""The keyring and the signing key: what is refused before a build, and how the key reaches RAUC."""

import json
import os
import re
import shutil
import ssl
import subprocess
from datetime import datetime, timedelta, timezone
from pathlib import Path
from types import SimpleNamespace

import pytest

import layergen
from layergen.api.reporter import SILENT
from layergen.builder import builder_for
from layergen.builder.signing import Signing
from layergen.builder.signing_key import find_key
from layergen.diagnostics import BadInput
from layergen.features.updates import keyring_checks, signing
from layergen.formats.bundle import read_bundle
from layergen.formats.certificates import read_certificates
from layergen.formats.signing_chain import judge
from layergen.host.executor import Executor
from layergen.layer import render
from layergen.layer.bundles import CERTIFICATE, HANDOVER, KEY, PASSPHRASE, PIN
from tests.support import bitbake, projects
from tests.support.cli import manifest, snapshot, write
from tests.support.signing import CA, SIGNER, checked_key, issue, make_bundle, run
from tests.support.tools import needs

pytestmark = needs("openssl")
PAGE = Path(__file__).parents[2] / "docs/updates.md"


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    directory = tmp_path_factory.mktemp("pki")
    for name, extensions, issuer, days in (
        ("ca", CA, None, 10000),
        ("year", CA, None, 365),
        ("month", CA, None, 30),
        ("web-ca", (*CA, "extendedKeyUsage=serverAuth"), "ca", 10000),
        ("middle", CA, "ca", 10000),
        ("signer", SIGNER, "middle", 30),
        ("plain", (), "ca", 100),
        ("cipher", ("keyUsage=keyAgreement", SIGNER[1]), "ca", 100),
        ("web", SIGNER, "web-ca", 100),
        ("stranger", SIGNER, None, 100),
    ):
        issue(directory / name, extensions, issuer and directory / issuer, days)
    return directory


@pytest.fixture(autouse=True)
def keys(pki):
    shutil.copytree(pki, ".", dirs_exist_ok=True)


def loaded(keyring="[]", more="", project=None):
    body = f"updates: {{version: 1.4.0, keyring: {keyring}}}\n{more}"
    return layergen.load(manifest(body, board="qemuarm64", release="scarthgap"), project=project)


def keyring_findings(target):
    updates = target.manifest.updates
    findings = [*signing.validate(updates, target), *keyring_checks.lint(updates, target)]
    return [f"{finding.severity}: {finding.message}" for finding in findings]


def joined(*names):
    return write("joined.pem", "".join(Path(name).read_text() for name in names))


def test_a_keyring_gives_the_same_layer_however_it_was_saved():
    clean = Path("ca.pem").read_text()
    windows = f"\ufeff{clean}".replace("\n", "\r\n")
    target = loaded(write("saved"))
    for saved in (
        windows,
        windows.encode("utf-16-le"),
        f"Subject: CN=ca\n{clean}\n{clean}",
        ssl.PEM_cert_to_DER_cert(clean),
    ):
        write("saved", saved)
        assert signing.keyring_files(target.manifest.updates, target)["ca.cert.pem"].content == clean


def test_a_keyring_with_anything_else_is_an_error_and_stays_out_of_the_layer():
    clean, key = Path("ca.pem").read_text(), Path("ca.key").read_text()
    run("openssl", "pkey", "-in", "ca.key", "-outform", "DER", "-out", "saved")
    target = loaded("saved")
    for saved, reason in (
        (Path("saved").read_bytes(), "no certificate"),
        (clean + key, "holds a private key"),
        (key.replace("PRIVATE KEY", "CERTIFICATE"), "holds a damaged certificate"),
        (clean[:200], "holds a damaged certificate"),
        (clean.replace("CERTIFICATE", "CERTIFICATE REQUEST"), "type CERTIFICATE REQUEST"),
        ("", "holds no certificate"),
    ):
        write("saved", saved)
        [finding] = keyring_findings(target)
        assert finding.startswith("error: saved ") and reason in finding
        assert "BEGIN" not in signing.keyring_files(target.manifest.updates, target)["ca.cert.pem"].content


@pytest.mark.parametrize(
    ("keyring", "expected"),
    [
        ("[month.pem, ca.pem]", ""),
        ("month.pem", "error: a device will refuse every bundle that is signed after"),
        ("year.pem", "warning: a device will refuse every bundle that is signed after"),
        ("middle.pem", "error: 'CN=middle' is not a root CA, and the keyring lacks its issuer 'CN=ca'"),
        ("[ca.pem, web-ca.pem]", "error: 'CN=web-ca' is limited to TLS Web Server Authentication"),
    ],
)
def test_the_keyring_must_let_a_device_accept_bundles_for_years(keyring, expected):
    assert [each[: len(expected)] for each in keyring_findings(loaded(keyring))] == [expected] * bool(expected)


@pytest.mark.parametrize(
    ("keyring", "expected"),
    [
        ("[month.pem, ca.pem]", "warning: 'CN=month' expired on"),
        ("[ca.pem, plain.pem]", "warning: 'CN=plain' expired on"),
        ("month.pem", "error: a device will refuse every bundle"),
    ],
)
def test_an_expired_certificate_is_only_a_warning_while_a_root_ca_lasts(monkeypatch, keyring, expected):
    later = SimpleNamespace(now=lambda zone: datetime.now(zone) + timedelta(days=101))
    monkeypatch.setattr(keyring_checks, "datetime", later)
    [finding] = keyring_findings(loaded(keyring))
    assert finding.startswith(expected)


def test_without_openssl_the_keyring_is_reported_as_not_checked(monkeypatch):
    target = loaded("month.pem")
    monkeypatch.setenv("PATH", "")
    [finding] = keyring_findings(target)
    assert "not checked" in finding


@pytest.mark.parametrize(
    ("names", "days", "refusal"),
    [
        ("signer middle", 0, ""),
        ("signer", 0, "'CN=signer' was issued by 'CN=middle', to which the keyring has no chain"),
        ("signer middle", 31, "'CN=signer' expired on"),
        ("signer middle", -1, "is not valid before"),
        ("stranger", 0, "'CN=stranger' is not in the keyring"),
        ("plain", 0, "'CN=plain' is not a certificate for code signing"),
        ("cipher", 0, "excludes digital signatures"),
        ("web web-ca", 0, "'CN=web-ca' is limited to"),
    ],
)
def test_a_signer_is_judged_as_rauc_judges_it(names, days, refusal):
    first, *others = names.split()
    signer, *chain = read_certificates(joined(*(f"{name}.pem" for name in names.split())))
    verdict = judge(signer, chain, read_certificates(Path("ca.pem")), datetime.now(timezone.utc) + timedelta(days))
    assert refusal in verdict.refusal and bool(refusal) == bool(verdict.refusal)
    if shutil.which("rauc") and not days:
        options = [f"--intermediate={name}.pem" for name in others]
        bundle = make_bundle("b.raucb", "ca.pem", f"{first}.key", f"{first}.pem", *options)
        assert rauc_accepts(bundle, Path("ca.pem").read_text()) == (not refusal)


def rauc_accepts(bundle, keyring):
    write("device/ca.cert.pem", keyring)
    settings = "path=ca.cert.pem\ncheck-purpose=codesign\nuse-bundle-signing-time=true"
    conf = write("device/system.conf", f"[system]\ncompatible=demo-m\nbootloader=noop\n[keyring]\n{settings}\n")
    return not subprocess.run(["rauc", f"--conf={conf}", "info", bundle], capture_output=True).returncode


def test_a_key_that_cannot_sign_stops_the_build_and_is_never_quoted():
    target = loaded("ca.pem", project=projects.yocto(machine='MACHINE = "qemuarm64"'))
    run("openssl", "pkey", "-in", "signer.key", "-aes128", "-passout", "pass:hunter22", "-out", "locked.key")
    run("openssl", "pkey", "-in", "signer.key", "-outform", "DER", "-out", "der.key")
    for variables, reason in (
        ({KEY: ""}, f"without {KEY}"),
        ({KEY: "-----BEGIN PRIVATE KEY-----\nhunter2" * 20}, "neither a file nor"),
        ({KEY: "PKCS11:pin-value=hunter2"}, "neither a file nor"),
        ({KEY: "pkcs11:token=t"}, "has been given no PIN"),
        ({KEY: "der.key"}, "not a private key in OpenSSL's PEM format"),
        ({KEY: "plain.key"}, "belongs to no certificate in signer.pem"),
        ({KEY: "locked.key", PASSPHRASE: "hunter2"}, "cannot decrypt"),
        ({CERTIFICATE: "signer.key"}, "holds a private key"),
        ({CERTIFICATE: "missing.pem"}, "does not name a file"),
        ({}, "a device would refuse the bundle"),
    ):
        with pytest.raises(BadInput, match=reason) as error:
            checked_key(target, {KEY: "signer.key", CERTIFICATE: "signer.pem"} | variables)
        assert "hunter2" not in error.value.message + error.value.hint

    variables = {KEY: "locked.key", PASSPHRASE: "hunter22", CERTIFICATE: str(joined("middle.pem", "signer.pem"))}
    [finding], command = checked_key(target, variables)
    assert (finding.severity, finding.message[:22]) == ("warning", "'CN=signer' expires on")
    handover = Path("build", HANDOVER)
    with command.during():
        given = json.loads(handover.read_text())
        assert (given[KEY], given[PASSPHRASE]) == (os.path.abspath("locked.key"), "hunter22")
        assert [each.subject for each in read_certificates(Path(given[CERTIFICATE]))] == ["CN=signer", "CN=middle"]
        assert handover.parent.stat().st_mode & 0o777 == 0o700
    assert not handover.parent.exists()

    findings, _ = checked_key(
        target, variables | {KEY: "/in/a/container", CERTIFICATE: str(joined("signer.pem", "middle.pem"))}, ["env"]
    )
    assert "was not checked: its file is not on this machine" in findings[0].message


def test_under_wrap_the_container_must_see_the_key():
    target = loaded("ca.pem", project=projects.yocto(machine='MACHINE = "qemuarm64"'))
    layer, chain = render(target), joined("signer.pem", "middle.pem").absolute()
    for key, status in ((os.path.abspath("signer.key"), 0), ("/not mounted/key", 1)):
        builder = builder_for(target, layer, {KEY: key, CERTIFICATE: str(chain)}, ["env"])
        check, look = Signing(target, layer, builder).check_key()
        list(check.run({}))
        done = subprocess.run(builder.argv(look, look.given()), capture_output=True, text=True)
        assert (done.returncode, f"cannot read {key}" in done.stdout) == (status, bool(status))


def test_the_key_cannot_be_among_the_manifests_files(monkeypatch):
    write("tree/key", Path("signer.key").read_text())
    layer = render(loaded("ca.pem", "files: {/opt/tree: tree}"))
    assert list(signing.check_key_stays_out(layer)) == []
    monkeypatch.setenv(KEY, os.path.abspath("tree/key"))
    [finding] = signing.check_key_stays_out(layer)
    assert (finding.severity, finding.location.line) == ("error", 6)


def test_no_program_inherits_the_key_or_its_pin(monkeypatch):
    def inherited():
        return Executor(SILENT).capture(["env"]).stdout.decode()

    monkeypatch.setenv(PIN, "hunter2")
    assert "hunter2" in inherited()
    monkeypatch.setenv(KEY, "pkcs11:pin-value=hunter2")
    assert "hunter2" not in inherited()


def test_the_development_key_is_private_stable_and_refused_in_production():
    target = loaded(project=projects.yocto(machine='MACHINE = "qemuarm64"'))
    directory, environment = Path("data/layergen/keys/demo"), {"XDG_DATA_HOME": "data"}
    [note], _ = checked_key(target, environment)
    assert (note.severity, (directory / "development.key.pem").stat().st_mode & 0o777) == ("note", 0o600)
    before = snapshot(directory)
    [warning], command = checked_key(target, environment | {KEY: "signer.key"}, ["env"])
    assert (warning.severity, snapshot(directory)) == ("warning", before)
    with command.during():
        assert Path(json.loads(Path("build", HANDOVER).read_text())[KEY]).is_relative_to(Path("build").absolute())

    shutil.copy("build/layergen-signing/demo-development.cert.pem", "copied.pem")
    for keyring in ("[]", "[ca.pem, copied.pem]"):
        [finding] = keyring_findings(loaded(keyring, "image: {production: true}"))
        assert finding.startswith("error") and "development key" in finding

    (directory / "development.cert.pem").unlink()
    with pytest.raises(BadInput, match="has no development"):
        checked_key(target, environment)
    assert (directory / "development.key.pem").exists()


def test_a_dry_run_signs_each_image_of_each_variant_and_creates_no_key(layergen):
    more = "image: {base: [one-image, two-image]}\nvariants: {a: {}, b: {updates: {version: 2.0.0}}}"
    loaded(more=more)
    printed = layergen("build", "--dry-run").expect(0).out
    signed = re.findall(r"(?m)^bitbake .*\.conf (\S+bundle\S*)$", printed)
    assert signed == [f"mc:demo-{each}:demo-bundle{image}" for each in "ab" for image in ("", "-two-image")]
    assert re.search("(?m)^bitbake .* -g .* mc:demo-b:demo-bundle-two-image", printed)
    assert not os.path.exists(os.environ["XDG_DATA_HOME"])


def test_petalinux_resolves_the_bundle_and_signs_it_before_packaging(layergen):
    manifest("updates: {version: 1.4.0}", board="kv260", release="2025.1")
    printed = layergen("build", "--dry-run", "--flow", "petalinux").expect(0).out.splitlines()
    *_, image, bundle, package = (line for line in printed if line.startswith("petalinux-"))
    assert "petalinux-build -c demo-bundle -x listtasks" in printed
    assert (image, bundle, package.split()[0]) == (
        "petalinux-build",
        "petalinux-build -c demo-bundle",
        "petalinux-package",
    )


def variables_for_rauc(target, environment):
    """Runs the recipe's own function with BitBake's library, and returns what it exports."""
    text = render(target).files[f"recipes-layergen/{target.name}-bundle/{target.name}-bundle_1.0.bb"].content
    data, original = bitbake.recipe(write("bundle_1.0.bb", text.replace("inherit bundle", ""))), bitbake.bb.data.init()
    for name, value in environment.items():
        original.setVar(name, value)
    for name, value in {"BB_ORIGENV": original, "TOPDIR": os.path.abspath("build"), "WORKDIR": os.getcwd()}.items():
        data.setVar(name, value)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "environ", {})
        exec(f"if True:\n{data.getVar('find_signing_key', False)}", {"d": data, "os": os, "bb": bitbake.bb})
        return os.environ


@pytest.mark.parametrize(
    ("uri", "rest"),
    [
        ("pkcs11:token=t;object=o?pin-value=a%20b", "pkcs11:token=t;object=o"),
        ("pkcs11:pin-value=a%20b;token=t", "pkcs11:token=t"),
        ("pkcs11:token=t?pin-source=file:pin", "pkcs11:token=t"),
        ("pkcs11:token=t?pin-value=a%20b&module-name=m", "pkcs11:token=t?module-name=m"),
    ],
)
def test_layergen_and_the_recipe_keep_the_pin_off_command_lines(uri, rest):
    chain = joined("signer.pem", "middle.pem").absolute()
    write("pin", "\ufeffa b\r\n")
    key = find_key({KEY: uri, CERTIFICATE: str(chain)})
    assert (key.name, key.variables) == (rest, {PIN: "a b"})
    exported = variables_for_rauc(loaded("ca.pem"), {KEY: uri, CERTIFICATE: str(chain)})
    assert (exported["SIGNING_KEY"], exported[PIN], exported["SIGNING_CHAIN"]) == (rest, "a b", "yes")
    assert Path("intermediates.pem").read_text() == Path("middle.pem").read_text()


@needs("rauc", "mksquashfs", "softhsm2-util", "pkcs11-tool")
def test_the_page_leads_from_the_development_key_to_a_rotated_ca(monkeypatch):
    """Runs its commands. In place of `layergen build`, the key is checked, and RAUC signs as the recipe has it do."""
    project, bundles, keyrings = projects.yocto(machine='MACHINE = "qemuarm64"'), [], []
    script = "set -e\nn=0\nlayergen() { env -0 > $n.env; cp layergen.yaml $n.yaml; n=$((n+1)); }\n"
    for language, block in re.findall(r"(?ms)^```(sh|yaml)\n(.*?)^```", PAGE.read_text()):
        script += block if language == "sh" else f"cat > layergen.yaml <<'END'\n{block}END\n"
    monkeypatch.setenv("HOME", os.getcwd())
    run("bash", "-c", script)

    for path in sorted(Path().glob("?.yaml")):
        environment = dict(each.split("=", 1) for each in path.with_suffix(".env").read_text().split("\0")[:-1])
        target = layergen.load(path, project=project)
        findings, command = checked_key(target, environment)
        assert keyring_findings(target) + [each for each in findings if each.severity != "note"] == []
        with command.during(), monkeypatch.context() as patch:
            exported = variables_for_rauc(target, {})
            for name, value in exported.items():
                patch.setenv(name, value)
            bundles.append(make_bundle(f"{path}.raucb", path, exported["SIGNING_KEY"], exported["SIGNING_CERT"]))
        files = target.manifest.updates.keyring or [Path("build/layergen-signing/cam-development.cert.pem")]
        keyrings.append("".join(each.read_text() for each in files))

    development, first, token, both, second = range(5)
    assert read_bundle(bundles[token]).signer.subject.endswith("Signer in a token")
    accepted = [(development, development), (first, token), (first, both), (both, second)]
    refused = [(development, first), (first, second), (second, both)]
    for device, bundle in accepted + refused:
        assert rauc_accepts(bundles[bundle], keyrings[device]) == ((device, bundle) in accepted)
