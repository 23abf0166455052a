"""The list of features, and the mechanisms that hold for every feature."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from layergen import features
from layergen.feature import Feature, FeatureEntry
from layergen.features import FEATURES
from layergen.formats.section import Lazy
from layergen.manifest.root import Manifest
from layergen.manifest.variant_schema import Variant
from layergen.results import Checked, NotChecked
from scripts.update_docs import MANIFEST_KEYS
from tests.support.cli import manifest
from tests.support.effects import rootfs_archive
from tests.support.rootfs import INIT, inspected, rendered

ENGINE_KEYS = "version name board release flow catalog description maintainer license include layer layers variants"


def test_every_package_is_listed_once():
    packages = [path.parent.name for path in Path(features.__file__).parent.glob("*/feature.py")]
    assert sorted(packages) == sorted(entry.name for entry in FEATURES)


def test_a_feature_renders_after_those_whose_facts_it_reads():
    earlier = set()
    for entry in FEATURES:
        assert set(entry.load().after) <= earlier, entry.name
        earlier.add(entry.name)


def test_every_key_has_one_owner_and_every_listed_key_exists():
    owned = [*ENGINE_KEYS.split(), *(key for entry in FEATURES for key in entry.keys)]
    paths = [key.path for key in MANIFEST_KEYS]
    for path in paths:
        owners = [key for key in owned if f"{path}.".startswith(f"{key}.")]
        is_group = any(key.startswith(f"{path}.") for key in owned)
        assert len(owners) == (0 if is_group else 1), path
    assert {key for entry in FEATURES for key in (*entry.keys, *entry.also_for)} <= set(paths)


def test_generate_imports_only_the_features_in_use():
    manifest("system: {ntp: [a.example.com]}", board="qemuarm64")
    code = "import layergen, sys; layergen.generate(layergen.load()); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    loaded = {
        name.split(".")[2] for name in modules if name.startswith("layergen.features.") and ".feature" in name[17:]
    }
    assert loaded == {"ntp", *(entry.name for entry in FEATURES if entry.always)}
    assert "layergen.features.ntp.checks" not in modules
    schemas = {name.split(".")[2] for name in modules if re.fullmatch(r"layergen\.features\.\w+\.schema", name)}
    assert schemas == {"bsp", "conf", "petalinux", "sd_image"}


@pytest.mark.parametrize(
    ("results", "is_listed"),
    [
        (lambda at: [], True),
        (lambda at: [Checked(at("system", "hostname"), "another key")], True),
        (lambda at: [Checked(at("system", "ntp", 0), "a server")], False),
        (lambda at: [NotChecked(at("system", "ntp"), "the servers", "a better reason")], False),
    ],
)
def test_a_key_without_a_check_in_the_image_is_listed(monkeypatch, results, is_listed):
    class Stub(Feature):
        def check_image(self, inspection):
            return results(inspection.target.at)

    target, layer = rendered("system: {ntp: [a.example.com]}")
    monkeypatch.setattr(FeatureEntry, "load", lambda entry: Stub())
    target = replace(target, all_features=[FeatureEntry("stub", ("system.ntp", "system.timezone"))])
    result, _ = inspected(target, layer, rootfs_archive(INIT["systemd"]))
    assert any(text.startswith("the effect of system.ntp (") for text in result.unchecked) == is_listed


def test_no_lazy_section_hides_a_validator():
    [lazy] = Lazy.__metadata__
    for name, field in (*Manifest.model_fields.items(), *Variant.model_fields.items()):
        assert lazy not in field.metadata or field.metadata == [lazy], name
