"""`apps`: a recipe each. Sources unpack to ${BP}, which is S on every series."""

from __future__ import annotations

import re
from pathlib import Path

from layergen.bitbake.quoting import shell_word
from layergen.catalog.history import history, replacement
from layergen.diagnostics import Location, short
from layergen.manifest.software import App, Build, Source
from layergen.manifest.target import Target
from layergen.project.base import RECIPES
from layergen.render.files import destination
from layergen.render.layer import File, Layer
from layergen.render.license import licensing
from layergen.render.sources import ARCHIVE, app_files, is_executable, python_class, recognise
from layergen.render.template import fill

VERSION = "1.0"
_CLASSES = {
    "cmake": "cmake pkgconfig",
    "meson": "meson pkgconfig",
    "autotools": "autotools pkgconfig",
    "make": "pkgconfig",
    "module": "module",
}
_OPTIONS = {
    "cmake": "EXTRA_OECMAKE",
    "meson": "EXTRA_OEMESON",
    "autotools": "EXTRA_OECONF",
    "make": "EXTRA_OEMAKE",
    "module": "EXTRA_OEMAKE",
}


def render(target: Target, layer: Layer) -> None:
    for name, app in target.manifest.apps.items():
        if build := _build_system(name, app, target, layer):
            _render_recipe(name, app, build, target, layer)
        if app.install:
            layer.installs[name] = target.at("apps", name)


def _build_system(name: str, app: App, target: Target, layer: Layer) -> Build | None:
    def at(key: str) -> Location:
        return target.at("apps", name, key)

    folder = app.source.path if app.source.path and app.source.path.is_dir() else None
    build = app.build or (recognise(folder) if folder else None) or ("none" if app.files else None)
    if build is None:
        cause = (
            f"{short(folder)} holds no build file that is known" if folder else "it can be recognised only in a folder"
        )
        layer.reject(at("source"), f"the build system of '{name}' is not known: {cause}", "set 'build'")
    elif app.options and build not in _OPTIONS:
        layer.reject(at("options"), f"a {build} build takes no options")
    elif app.cuda and not target.facts.cuda:
        layer.reject(at("cuda"), f"{target.board.name} has no CUDA", "it is there on Jetson")
    elif build == "make" and folder and not app.files and not _installs(folder):
        layer.reject(
            at("source"),
            "the Makefile has no 'install' target",
            f"say what goes where: files: {{/usr/bin/{name}: {name}}}",
        )
    return build


def _installs(folder: Path) -> bool:
    texts = (path.read_bytes() for path in folder.glob("*[Mm]akefile") if path.is_file())
    return any(re.search(rb"^(?:(?:[^\n:#=]*\s)?install\b[^\n=]*:|-?include\s)", text, re.MULTILINE) for text in texts)


def _render_recipe(name: str, app: App, build: Build, target: Target, layer: Layer) -> None:
    def at(*keys: str) -> Location:
        return target.at("apps", name, *keys)

    files = f"{RECIPES}/{name}/files"
    main = _main_source(name, app.source, build, files, at("source"), layer)
    patches = {f"{number:04}-{name}.patch": path for number, path in enumerate(app.patches, 1)}
    for staged, path in patches.items():
        layer.add(f"{files}/{staged}", File(path, at("patches")))
    copies = []
    for given, built in app.files.items():
        installed = given + Path(built.source).name * given.endswith("/")
        layer.claim(installed, at("files", given))
        copies.append((shell_word(built.source), destination(installed), built.mode))
    classes = _CLASSES.get(build, "") if build != "python" else python_class(app.source.path, target.release)
    if build == "python" and replacement(history().classes, classes, target.release):
        layer.reject(
            at("source"), f"{target.release.series.name} has no class {classes} to build this", "add a setup.py"
        )
    # CMake and Meson take their variables as -DNAME=value.
    prefix = "-D" * (build in ("cmake", "meson"))
    is_archive = bool(app.source.url or (app.source.path and app.source.path.is_file()))
    text = fill(
        f"{RECIPES}/app/app.bb",
        target,
        name=name,
        app=app,
        build=build,
        classes=[*classes.split(), *["cuda"] * app.cuda],
        sources=[main, *(f"file://{staged}" for staged in patches)],
        license=licensing(app.license or target.manifest.license, files, target, layer, ".license"),
        options_variable=_OPTIONS.get(build),
        options=" ".join(shell_word(word if word.startswith("-") else prefix + word) for word in app.options),
        copies=copies,
        lifts_top_folder=is_archive and (build != "none" or bool(app.files)),
    )
    anchors = {
        word: at(key, word) for key, words in (("depends", app.depends), ("rdepends", app.rdepends)) for word in words
    }
    layer.add(f"{RECIPES}/{name}/{name}_{VERSION}.bb", File(text, at(), anchors))


def _main_source(name: str, source: Source, build: Build, files: str, origin: Location, layer: Layer) -> str:
    if source.git:
        if not re.fullmatch(r"[0-9a-f]{40}", source.rev or ""):
            layer.reject(origin, f"the source of '{name}' is not pinned to a commit", "run 'layergen pin'")
        return (
            f"{_git_url(source.git)};{f'branch={source.branch}' if source.branch else 'nobranch=1'};destsuffix=${{BP}}"
        )
    if source.path and source.path.is_dir():
        for path in app_files(source.path, origin, layer, prebuilt=build == "none"):
            inside = path.relative_to(source.path).as_posix()
            layer.add(f"{files}/{name}-{VERSION}/{inside}", File(path, origin, executable=is_executable(path)))
        return "file://${BP}"
    ending = ARCHIVE.search(source.url.partition("?")[0] if source.url else str(source.path))
    if ending is None:
        layer.reject(origin, "this is no folder, and no archive that BitBake unpacks", "for a single file use 'files'")
        return ""
    if source.path:
        layer.add(f"{files}/{name}{ending[0]}", File(source.path, origin))
        return f"file://{name}{ending[0]};subdir=${{BP}}"
    if not source.sha256:
        layer.reject(origin, f"the source of '{name}' is not pinned", "add its 'sha256'")
    # Many projects' archives are all called v1.0.tar.gz, and DL_DIR is one folder.
    return f"{source.url};downloadfilename={name}-{(source.sha256 or '')[:12]}{ending[0]};subdir=${{BP}}"


def _git_url(address: str) -> str:
    """BitBake wants git://, with the real protocol as a parameter."""
    protocol, found, rest = address.partition("://")
    if not found:
        protocol, rest = (
            ("file", address) if address.startswith("/") else ("ssh", re.sub(r":/?", "/", address, count=1))
        )
    return f"git://{rest};protocol={protocol}"
