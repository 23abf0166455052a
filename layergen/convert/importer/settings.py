"""One statement of BitBake configuration, as the key of the manifest that means the same."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from layergen.bitbake.overrides import renamed, split_name, to_colons
from layergen.bitbake.syntax import Statement
from layergen.bitbake.variables import Setting, is_literal, split_words
from layergen.convert.importer.draft import Draft, fits
from layergen.lint.renaming import is_override
from layergen.lint.variables import CORE_NAMES
from layergen.manifest.model import Conf, Image, Packagegroup
from layergen.project.petalinux import PETALINUX_IMAGE
from layergen.render.conf import separator_of

_PREFERENCES = {"PREFERRED_PROVIDER_": "providers", "PREFERRED_VERSION_": "versions"}
_PACKAGES = ("IMAGE_INSTALL", "CORE_IMAGE_EXTRA_INSTALL")
_FEATURES = ("IMAGE_FEATURES", "EXTRA_IMAGE_FEATURES")
_KINDS = {("=", ""): "set", ("?=", ""): "default", ("=", "remove"): "remove"}


def with_colons(path: Path, statement: Statement, colons: bool) -> Setting:
    """A name such as SRCREV_uboot has no override, and stays."""
    meant = split_name(statement.name, colons=colons)
    if statement.kind == "assignment" and not colons and (meant.operation or all(map(is_override, meant.overrides))):
        first = renamed(statement.lines[0], statement, to_colons(statement.name))
        statement = replace(statement, name=to_colons(statement.name), lines=(first, *statement.lines[1:]))
    return Setting(path, statement, split_name(statement.name, colons=True))


def kind_of(setting: Setting) -> str:
    """Its key under `conf`."""
    statement, name = setting.statement, setting.name
    if statement.kind != "assignment" or statement.flag or statement.lines[0].startswith("export "):
        return "raw"
    if statement.operator == "=" and not name.operation and _is_for_recipes(name.base):
        return "raw"  # conf.set would beat each recipe's own value, such as the initramfs image's.
    if statement.operator == "+=" and separator_of(name.base) == " " and not name.overrides:
        return "raw" if name.operation == "prepend" else name.operation or "append"
    if statement.operator == "=" and name.operation == "append":
        return "append" if statement.value.expandtabs().startswith(separator_of(name.base)) else "raw"
    return _KINDS.get((statement.operator, name.operation), "raw")


def _is_for_recipes(variable: str) -> bool:
    return variable.startswith("IMAGE_") or (variable in CORE_NAMES and not variable.endswith("_FEATURES"))


def reaches_the_image(setting: Setting) -> bool:
    return set(setting.name.overrides) <= {f"pn-{PETALINUX_IMAGE}"}


def image_key(setting: Setting) -> str:
    """The key for a setting that only adds names to the image."""
    words = setting.statement.value.split()
    if kind_of(setting) != "append" or not reaches_the_image(setting):
        return ""
    if setting.name.base in _PACKAGES and fits(Packagegroup, packages=words):
        return "packages"
    return "image.features" if setting.name.base in _FEATURES and fits(Image, features=words) else ""


def add(setting: Setting, kind: str, draft: Draft) -> None:
    key, words = image_key(setting), setting.statement.value.split()
    if key == "packages":
        draft.enabled += words
    elif key:
        draft.extend(key, words)
    else:
        key = _add_to_conf(setting, kind, draft)
    draft.take(setting.statement.name, key)


def _add_to_conf(setting: Setting, kind: str, draft: Draft) -> str:
    name, value = ":".join([setting.name.base, *setting.name.overrides]), setting.statement.value
    for prefix, key in _PREFERENCES.items():
        if kind == "set" and name.startswith(prefix) and is_literal(value):
            kind, name = key, name.removeprefix(prefix)
    adds_up = kind in ("append", "remove") and separator_of(setting.name.base) == " "
    is_new = adds_up or name not in draft.keys.get("conf", {}).get(kind, {})
    if kind == "raw" or not is_new or not fits(Conf, **{kind: {name: value}}):
        draft.extend("conf.raw", setting.statement.lines)
        return "conf.raw"
    section = draft.section("conf", kind)
    value = " ".join(split_words(value)) if adds_up and len(setting.statement.lines) > 1 else value
    section[name] = f"{section.get(name, '')} {value.strip()}".strip() if adds_up else value
    return f"conf.{kind}"
