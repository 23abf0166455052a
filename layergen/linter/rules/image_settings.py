"""Image features and classes that the configuration names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layergen.bitbake.core_variables import CLASS_LISTS, CORE_FEATURES, FEATURE_LISTS
from layergen.bitbake.syntax import RECIPE_SUFFIXES
from layergen.diagnostics import closest
from layergen.linter.rule import Context, Hit, rule
from layergen.linter.subjects import MetadataFile
from layergen.project import Project
from layergen.project.names import Names

_OVERLAYFS = ("OVERLAYFS_ETC_MOUNT_POINT", "OVERLAYFS_ETC_DEVICE", "OVERLAYFS_ETC_FSTYPE")


def _features_of(names: Names) -> set[str]:
    groups = (name.removeprefix("FEATURE_PACKAGES_") for name in names.configured if "FEATURE_PACKAGES_" in name)
    return {*groups, *re.findall(r"[-\w.+]+", " ".join(names.configured.get("IMAGE_FEATURES[]", ())))}


@rule("unknown-feature", MetadataFile, fix="correct the name, or add the layer that has it")
def unknown_feature(source: MetadataFile, context: Context) -> Iterator[Hit]:
    """No layer has this image feature.

    BitBake skips the image, and then says that nothing provides it. Without the layers, only a near miss
    of one of the core layer's features is reported, as a warning.
    """
    names, core = context.names_for(source.path), CORE_FEATURES.split()
    is_image = source.path.suffix in RECIPE_SUFFIXES and names is not None
    for word, place in source.listed(FEATURE_LISTS) if source.is_read_first or is_image else ():
        if word in core or word.endswith("-pkgs") or (names and word in _features_of(names)):
            continue
        near = closest(word, [*core, *(_features_of(names) if names else ())])
        hint = f"did you mean {near[0]}?" if near else ""
        if names:
            yield Hit(place, f"no layer has the image feature '{word}'", hint)
        elif near:
            yield Hit(place, f"the core layer has no image feature '{word}'", hint, "warning")


@rule("overlayfs-etc", MetadataFile, fix="name the partition that holds the changes to /etc")
def overlayfs_etc(source: MetadataFile, context: Context) -> Iterator[Hit]:
    """The feature overlayfs-etc lacks its variables.

    The build stops at its very end, when the root file system is made. Without the layers this is a warning,
    since the machine may set them.
    """
    names = context.names_for(source.path)
    listed = source.listed(FEATURE_LISTS) if source.is_read_first else ()
    for place in (place for word, place in listed if word == "overlayfs-etc"):
        given = {setting.name.base for setting in source.settings}
        if context.project:
            given.update(filter(context.project.configuration().get, _OVERLAYFS))
        if names:
            # The class's own empty defaults are read as `*`.
            given.update(name for name in _OVERLAYFS if "".join(names.configured.get(name, ())).strip("*"))
        if missing := [name for name in _OVERLAYFS if name not in given]:
            yield Hit(place, f"overlayfs-etc needs {', '.join(missing)}", severity=None if names else "warning")


@rule("unknown-listed-class", MetadataFile, fix="correct the name, or add the layer that has it")
def unknown_listed_class(source: MetadataFile, context: Context) -> Iterator[Hit]:
    """INHERIT, IMAGE_CLASSES or USER_CLASSES names a class that the build does not have.

    The parse stops with "Could not inherit file".
    """
    names = context.names_for(source.path)
    # A recipe's INHERIT comes too late to be read.
    variables = ("IMAGE_CLASSES",) if source.path.suffix in (*RECIPE_SUFFIXES, ".bbclass") else CLASS_LISTS
    for word, place in source.listed(variables):
        if names and word not in names.classes:
            near = closest(word, names.classes)
            hint = f"did you mean {near[0]}?" if near else ""
            # Only the builds that choose a machine or a distro read its files.
            is_read = source.is_read_first or source.path.name == "layer.conf" or source.path.suffix in RECIPE_SUFFIXES
            is_read |= context.project is not None and source.path.stem in _chosen(context.project)
            yield Hit(place, f"no layer has the class {word}", hint, None if is_read else "warning", missing=word)


def _chosen(project: Project) -> tuple[str, str]:
    return project.machine.name if project.machine else "", project.configuration().get("DISTRO")
