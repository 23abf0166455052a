"""`variants`: a configuration each, never an image recipe.

A provider set in an image recipe is ignored, and an image that requires the vendor's loses every `:pn-`
line and append. So a variant builds the base image under its own name, in a TMPDIR of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from layergen.bitbake.overrides import split_name
from layergen.bitbake.quoting import quoted
from layergen.bitbake.syntax import Statement, parse
from layergen.manifest.target import Target
from layergen.project.base import FRAGMENTS
from layergen.render.conf import operation
from layergen.render.fragment import conf_file
from layergen.render.layer import ConfLine, File, Layer
from layergen.render.packagegroups import group_name
from layergen.render.template import fill, header


def multiconfig_path(variant: Target) -> str:
    return f"conf/multiconfig/{variant.full_name}.conf"


def switch_path(variant: Target) -> str:
    """The file that, named on BitBake's command line, turns the variant on."""
    return f"{FRAGMENTS}{variant.name}/{variant.variant}.conf"


def bitbake_arguments(variants: list[Target], layer_folder: str, one_by_one: bool) -> tuple[list[str], list[str]]:
    """The options that turn these variants on, and their images as BitBake's targets."""
    options = [word for v in variants for word in ("-r" if one_by_one else "-R", f"{layer_folder}/{switch_path(v)}")]
    return options, [v.image if one_by_one else f"mc:{v.full_name}:{v.image}" for v in variants]


def render(target: Target, layer: Layer) -> None:
    """`layer.variants` holds what each would be on its own. Only what differs from the base is added."""
    if not layer.variants:
        return
    if target.name[0].isdigit():
        layer.reject(target.at("name"), "the name of a multiconfig cannot start with a digit", "choose another name")
    # The BSP's own multiconfigs serve only the main configuration, so there a variant has to become that.
    one_by_one, selector = target.has_own_multiconfigs, f"LAYERGEN_VARIANT_{target.name}"
    for name, own in layer.variants.items():
        variant, origin = target.variants[name], target.at("variants", name)
        _take_files(variant, own, layer)
        places = [ConfLine(f'TMPDIR = "${{TOPDIR}}/tmp-{variant.full_name}"', origin)]
        places += (
            ConfLine(f"{key} = {quoted(value.replace('{name}', variant.full_name))}", origin)
            for key, value in variant.facts.variant_conf.items()
        )
        own.conf = {
            "Its own work folders. Downloads and sstate stay shared": places,
            **_difference(variant, own, target, layer),
        }
        layer.add(multiconfig_path(variant), replace(conf_file(own.conf, target), origin=origin))
        switch = f'{selector} = "{name}"' if one_by_one else f'BBMULTICONFIG += "{variant.full_name}"'
        layer.add(switch_path(variant), File(f"{header(target)}\n\n{switch}\n", origin))
    if one_by_one:
        text = f"include conf/multiconfig/{target.name}-${{{selector}}}.conf"
        layer.configure("The variant that 'bitbake -r' has chosen, if any", text, target.at("variants"))

    def command(*variants: Target) -> str:
        options, images = bitbake_arguments(list(variants), target.layer_name, one_by_one)
        return " ".join(["bitbake", *options, *images])

    page = fill("variants.md", target, command=command, one_by_one=one_by_one)
    layer.add(f"{target.name}-variants.md", File(page, target.at("variants")))


def _take_files(variant: Target, own: Layer, layer: Layer) -> None:
    layer.findings += own.findings
    layer.depends += own.depends
    for path, file in own.files.items():
        if path not in layer.files:
            layer.add(path, file)
        elif layer.files[path].content != file.content:
            message = f"the variant '{variant.variant}' would need another {path.rpartition('/')[2]} than the base"
            layer.reject(variant.at("board"), message, "give that board a manifest of its own")


def _statements(layer: Layer) -> Iterator[tuple[str, ConfLine, Statement | None]]:
    for comment, lines in layer.conf.items():
        for line in lines:
            parsed = parse(line.text).statements
            yield comment, line, parsed[0] if parsed and parsed[0].kind == "assignment" else None


def _difference(variant: Target, own: Layer, target: Target, base: Layer) -> dict[str, list[ConfLine]]:
    """The fragment is read first in every configuration, so the variant has only to differ from it."""
    delta, said = Layer(), [line.text for _, line, _ in _statements(base)]
    earlier = {statement.name: statement for _, _, statement in _statements(base) if statement}
    for comment, line, statement in _statements(own):
        before, text = earlier.get(statement.name) if statement else None, line.text
        if text in said:
            said.remove(text)
            continue
        if statement and before and (kind := split_name(statement.name, colons=True).operation) in ("append", "remove"):
            words = [word for word in statement.value.split() if word not in before.value.split()]
            text = operation(statement.name, kind, " ".join(words)) if words else ""
        elif statement and before and statement.operator == "?=":
            text = text.replace("?=", "=", 1)  # The first default would win.
        if text:
            delta.configure(comment, text, line.origin)
    origin, kept = target.at("variants", variant.variant), {s.name for _, _, s in _statements(own) if s}
    for name in (name for name in target.facts.conf if name in earlier and name not in kept):
        delta.configure("The base board's", f"unset {name}", origin)
    if group_name(target.name) in base.installs:
        text = operation(f"IMAGE_INSTALL:pn-{variant.image}", "remove", group_name(target.name))
        delta.configure("The variant's packagegroup holds all that the base's does", text, origin)
    return delta.conf
