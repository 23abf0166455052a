"""petalinuxbsp.conf and layer.conf, and appends to the image that only add to it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from layergen.bitbake.overrides import renamed, split_name, to_colons
from layergen.bitbake.quoting import one_line
from layergen.bitbake.syntax import Statement, parse_file
from layergen.bitbake.variables import Setting, find_include, is_literal
from layergen.catalog.petalinux import is_one_of, stock
from layergen.convert.importer.draft import Draft, fits
from layergen.convert.importer.origin import BSP_CONF, read_conf
from layergen.diagnostics import Location
from layergen.lint.renaming import is_override
from layergen.lint.variables import CORE_NAMES
from layergen.manifest.model import Conf, Image, LayerSettings, Packagegroup
from layergen.project.base import FRAGMENTS
from layergen.project.layer import recipe_name
from layergen.project.petalinux import PETALINUX_IMAGE
from layergen.render.conf import separator_of

_OF_ANY_LAYER = re.compile(r"BBPATH|BBFILES(_DYNAMIC)?|BBFILE_\S+|LAYER(DEPENDS|SERIES_COMPAT|VERSION)_\S+")
_PREFERENCES = {"PREFERRED_PROVIDER_": "providers", "PREFERRED_VERSION_": "versions"}
_PACKAGES = ("IMAGE_INSTALL", "CORE_IMAGE_EXTRA_INSTALL")
_FEATURES = ("IMAGE_FEATURES", "EXTRA_IMAGE_FEATURES")


def read(draft: Draft) -> None:
    layer = draft.origin.layer
    _read_layer(draft)
    settings = [
        setting
        for path in (layer.conf, layer.root / BSP_CONF)
        if path in draft.open_files
        for setting in _settings(path, draft)
        if not (setting.path == layer.conf and _OF_ANY_LAYER.fullmatch(setting.name.base))
    ]
    for setting in settings:
        same = [other for other in settings if other.name.base == setting.name.base]
        # The manifest's keys have an order of their own, in which nothing replaces what came before it.
        is_ordered = any(_kind(other) in ("set", "raw") and not other.name.overrides for other in same[1:])
        if reason := _reason_to_leave(setting, draft):
            draft.leave(_one_line(setting.statement), reason)
        elif "${LAYERDIR}" in setting.statement.value:
            message = f"{setting.statement.name} refers to the layer's folder, and is left out"
            draft.warn(setting.location, message, "add it to the layer.conf that layergen writes")
        else:
            key = _add_to_image(setting, draft) or _add_to_conf(setting, "raw" if is_ordered else _kind(setting), draft)
            draft.take(setting.statement.name, key)
    for path in [path for path in draft.open_files if path.suffix == ".bbappend"]:
        _read_image_append(path, draft)


def _read_layer(draft: Draft) -> None:
    layer = draft.origin.layer
    keys: dict[str, object] = {"depends": [name for name in layer.depends if name != "core"]}
    if not draft.origin.is_petalinuxs and layer.collections:
        priority = layer.variables.get(f"BBFILE_PRIORITY_{layer.collections[0]}")
        # 'generate' writes the layer beside the manifest, and must not find the original there.
        own_name = layer.root.name if draft.folder.resolve() != layer.root.parent.resolve() else ""
        keys = {"name": own_name, "priority": int(priority) if priority.isdecimal() else None} | keys
    for key, value in keys.items():
        if value and fits(LayerSettings, **{key: value}):
            draft.section("layer")[key] = value
    name = LayerSettings.model_validate(draft.keys.get("layer", {})).name
    for collection in layer.collections:
        if collection != name:
            reason = f"the new layer's collection is {name}; if other layers depend on the old one, set layer.name"
            draft.leave(f'BBFILE_COLLECTIONS += "{collection}"', reason)


def _settings(path: Path, draft: Draft) -> Iterator[Setting]:
    """With colons, and with the layer's own includes in their place."""
    layer, parsed = draft.origin.layer, read_conf(path)
    draft.take(path, "layer" if path == layer.conf else "conf")
    for fault in parsed.faults:
        draft.warn(
            Location(path, fault.line),
            f"BitBake cannot parse this: {fault.message}",
            "see that 'conf' has what was meant",
        )
    for statement in parsed.statements:
        is_include = statement.kind == "directive" and statement.name in ("include", "require")
        included = find_include(statement.value, path, [layer.root]) if is_include else None
        if included in draft.open_files:
            yield from _settings(included, draft)
        elif re.search("[\x00-\x08\x0e-\x1f\x7f\udc80-\udcff]", statement.value):
            draft.warn(
                Location(path, statement.line), "this is not plain text, and is left out", "retype it under 'conf'"
            )
        elif not (is_include and statement.value.startswith(FRAGMENTS)):
            yield _with_colons(path, statement, draft.origin.made_for.colons)


def _with_colons(path: Path, statement: Statement, colons: bool) -> Setting:
    """A name such as SRCREV_uboot has no override, and stays."""
    meant = split_name(statement.name, colons=colons)
    if statement.kind == "assignment" and not colons and (meant.operation or all(map(is_override, meant.overrides))):
        first = renamed(statement.lines[0], statement, to_colons(statement.name))
        statement = replace(statement, name=to_colons(statement.name), lines=(first, *statement.lines[1:]))
    return Setting(path, statement, split_name(statement.name, colons=True))


def _one_line(statement: Statement) -> str:
    return one_line(f'{statement.name} {statement.operator} "{statement.value}"')


def _reason_to_leave(setting: Setting, draft: Draft) -> str:
    origin, statement = draft.origin, setting.statement
    if origin.board.facts(origin.made_for, "petalinux").conf.get(statement.name) == statement.value:
        return "follows from 'board'"
    if statement.name.startswith("LAYERRECOMMENDS_"):
        return "layergen writes layer.conf, with no recommendations"
    if not origin.is_petalinuxs:
        return ""
    if setting.name.base == "IMAGE_BOOT_FILES" and setting.name.overrides and not setting.name.operation:
        return "petalinux-package rewrites this at each run; for other files than the board's, set image.wic.bootfiles"
    is_stock = is_one_of(stock().settings, _one_line(statement))
    return (
        "of the kind that PetaLinux and its BSPs set for one release; if it is yours, put it under 'conf'"
        if is_stock
        else ""
    )


def _kind(setting: Setting) -> str:
    """The key of `conf` that means the same."""
    statement, operation = setting.statement, setting.name.operation
    if statement.kind != "assignment" or statement.flag or statement.lines[0].startswith("export "):
        return "raw"
    if statement.operator == "=" and not operation and _is_for_recipes(setting.name.base):
        return "raw"  # conf.set would beat each recipe's own value, such as the initramfs image's.
    if statement.operator == "+=":
        is_list = separator_of(setting.name.base) == " "
        return operation or "append" if is_list and operation != "prepend" and not setting.name.overrides else "raw"
    if statement.operator == "=" and operation == "append":
        return "append" if statement.value.expandtabs().startswith(separator_of(setting.name.base)) else "raw"
    return {("=", ""): "set", ("?=", ""): "default", ("=", "remove"): "remove"}.get(
        (statement.operator, operation), "raw"
    )


def _is_for_recipes(variable: str) -> bool:
    return variable.startswith("IMAGE_") or (variable in CORE_NAMES and not variable.endswith("_FEATURES"))


def _image_key(setting: Setting) -> str:
    """The key for a setting that only adds names to the image."""
    words = setting.statement.value.split()
    if _kind(setting) != "append" or set(setting.name.overrides) - {f"pn-{PETALINUX_IMAGE}"}:
        return ""
    if setting.name.base in _PACKAGES and fits(Packagegroup, packages=words):
        return "packages"
    return "image.features" if setting.name.base in _FEATURES and fits(Image, features=words) else ""


def _add_to_image(setting: Setting, draft: Draft) -> str:
    key = _image_key(setting)
    if key == "packages":
        draft.enabled += setting.statement.value.split()
    elif key:
        draft.extend(key, setting.statement.value.split())
    return key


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
    section[name] = f"{section.get(name, '')} {value.strip()}".strip() if adds_up else value
    return f"conf.{kind}"


def _read_image_append(path: Path, draft: Draft) -> None:
    project, name = draft.origin.project, recipe_name(path)
    # Up to 2019.1, an append to this image did what user-rootfsconfig does now.
    declares = name == "petalinux-image-full" and project and not project.shared_file("user-rootfsconfig").exists()
    if not declares and name != PETALINUX_IMAGE:
        return
    parsed = parse_file(path)
    settings = [_with_colons(path, statement, draft.origin.made_for.colons) for statement in parsed.statements]
    if parsed.faults or not all(map(_image_key, settings)):
        return
    if declares:
        draft.leave(path, "layergen declares the manifest's packages itself")
        return
    for setting in settings:
        _add_to_image(setting, draft)
    draft.take(path, "packages")
