"""`pypi`: a recipe each, for the core layer's class of that name."""

from __future__ import annotations

from layergen import notices
from layergen.catalog.history import replacement
from layergen.diagnostics import Finding
from layergen.manifest.target import Target
from layergen.project.base import RECIPES
from layergen.render.layer import File, Layer
from layergen.render.license import licensing
from layergen.render.python import class_of
from layergen.render.requirements import package_of
from layergen.render.template import fill


def render(target: Target, layer: Layer) -> None:
    for name, package in target.manifest.pypi.items():
        origin, recipe = target.at("pypi", name), package_of(name)
        bbclass = class_of(package.backend)
        if not (package.version and package.sha256):
            layer.reject(notices.MANIFEST_APP, origin, f"the package '{name}' is not pinned", "run 'layergen pin'")
        elif not package.license:
            layer.reject(notices.MANIFEST_APP, origin, f"the licence of '{name}' is not known", "give it 'license'")
        elif replacement(target.catalog.history.classes, bbclass, target.release) is not None:
            message = f"{target.release.series.name} has no class {bbclass} to build this"
            layer.reject(notices.MANIFEST_UNSUPPORTED, origin, message, "pin an older version")
        else:
            terms = licensing(package.license, f"{RECIPES}/{recipe}/files", target, layer, ".license")
            text = fill(f"{RECIPES}/pypi/pypi.bb", target, name=name, package=package, bbclass=bbclass, license=terms)
            layer.add(f"{RECIPES}/{recipe}/{recipe}_{package.version}.bb", File(text, origin))
            layer.installs[recipe] = origin
    if target.manifest.pypi:
        _check_tools(target, layer)


def _check_tools(target: Target, layer: Layer) -> None:
    from layergen.render.python_tools import Need, PythonTools

    tools = PythonTools(target)
    for name, package in target.manifest.pypi.items():
        if package.sha256 and package.requires is None:
            message = f"Not checked: whether this release can build {name} {package.version}"
            hint = "run 'layergen pin', which records what the package requires"
            layer.findings.append(Finding(target.at("pypi", name), "note", notices.PIN, message, hint))
        for requirement in package.requires or ():
            if message := tools.shortfall(Need(requirement, f"{name} {package.version}")):
                hint = f"reduce the entry to '{name}:' and run 'layergen pin', which finds a version that builds"
                layer.reject(notices.MANIFEST_APP, target.at("pypi", name), message, hint)
                break
