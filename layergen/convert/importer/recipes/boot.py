"""What the remaining recipes start at boot, and the files that only SysV init or its tools read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from layergen.bitbake.recipe import Recipe
from layergen.bitbake.sources import is_patch, local_name
from layergen.convert.importer.draft import Draft
from layergen.convert.importer.recipes.conversion import known_part
from layergen.convert.importer.recipes.init_scripts import DIRECTORY, Script, Start, add_service, script_of, starts_of
from layergen.convert.importer.recipes.installing import Installed
from layergen.convert.importer.recipes.original import Original
from layergen.diagnostics import Location
from layergen.formats.cron import calendar_expression
from layergen.formats.text import lines_of, text_of
from layergen.manifest.values import slug

_SERVICE = "write services: {NAME: {command: PROGRAM}} for each program, with 'type: oneshot' if it exits"
_OWN_SCRIPT = "write services: {NAME: {init_script: FILE}}"
# A pattern of paths, what happens to them under systemd, and what to do.
_UNREAD_FILES = (
    (r"/etc/inittab(?:\.d/.*)?", "systemd does not read it", _SERVICE),
    (
        r"/etc/rc\.local",
        "systemd does not run it",
        "write services: {rc-local: {command: /etc/rc.local, type: oneshot}}",
    ),
    (r"/etc/rc[2-5S]\.d/S.*", "systemd may not run it", _OWN_SCRIPT),
    (r"/etc/default/rcS", "systemd does not read it", "check whether you still need its settings"),
    (
        r"/etc/network/(?:interfaces.*|if-[-a-z]+\.d/.*)",
        "systemd-networkd does not read it",
        "write its settings under system.network",
    ),
    (r"/etc/inetd\.conf", "nothing starts inetd", _SERVICE),
    (r"/etc/default/volatiles/.*", "systemd does not read it", "list its directories under 'directories'"),
    (r"/etc/modules", "systemd does not read it", "list its modules under system.modules"),
    (r"/etc/mdev\.conf", "the image uses udev", "install a udev rule with 'files'"),
)
_CRON_FILE = re.compile(r"/etc/(?:crontab|cron[./].*)|/var/spool/cron/.*")

_PATH = re.compile(r"(?:\$\{D\}|\$D|\$\{IMAGE_ROOTFS\})/*(/[-\w./]+)")
# The recipes whose own files a bbappend replaces through FILESEXTRAPATHS, with the path of each file.
_STOCK_FILES = {
    "sysvinit-inittab": {"inittab": "/etc/inittab"},
    "init-ifupdown": {"interfaces": "/etc/network/interfaces"},
    "busybox": {"inetd.conf": "/etc/inetd.conf", "mdev.conf": "/etc/mdev.conf"},
    "sysvinit": {"rcS-default": "/etc/default/rcS"},
    "cronie": {"crontab": "/etc/crontab"},
}
_SYSV_RECIPES = ("initscripts", "sysvinit", "sysvinit-inittab", "busybox-inittab", "modutils-initscripts")
_TAKE_OVER = """\
# The manifest's `services` install and start the init scripts, because systemd would not start them.
INHIBIT_UPDATERCD_BBCLASS = "1"
INITSCRIPT_PACKAGES = ""
ALLOW_EMPTY:${{PN}} = "1"
RDEPENDS:${{PN}} += "{packages}"

do_install:append() {{
{commands}
    rmdir ${{D}}${{sysconfdir}}/init.d ${{D}}${{sysconfdir}}/rc?.d ${{D}}${{sysconfdir}} 2>/dev/null || true
}}
"""


def take_over_scripts(original: Original, names: set[str], draft: Draft) -> list[Script]:
    """Move the init scripts of a recipe that stays to `services`. `names` are those of the layer's recipes."""
    recipe, installed, scripts = original.recipe, known_part(original), []
    if _has_unit(original):
        _warn_about_removed_scripts(original, installed, draft)
        return []
    starts = starts_of(original, installed)
    if "update-rc.d" in recipe.inherits and not starts and original.init_system == "systemd":
        message = f"SysV init ran the script of {recipe.name} only at shutdown or in another runlevel; systemd does not"
        hint = "write a unit with the script in ExecStop=, and list it as services: {NAME: {unit: FILE}}"
        draft.warn(original.place, message, hint)
    for start in starts:
        is_alone = not recipe.is_append and sum(each.name == recipe.name for each in draft.pending_recipes()) == 1
        path, name = _unchanged_script(start, original, installed), slug(start.name)
        is_free = name not in draft.section("services") and (name in names or not draft.source.has_recipe(name))
        if path and is_alone and is_free and not original.values.has("PACKAGES") and draft.source.contains(path):
            scripts.append(add_service(start, name, path, draft, install=recipe.name in draft.enabled))
        elif not _is_started_by_generator(start, installed, draft):
            _warn_about_script(start, original, draft)
    if scripts:
        _add_bbappend(recipe, scripts, names, draft)
    return scripts


def _is_started_by_generator(start: Start, installed: Installed, draft: Draft) -> bool:
    """Up to scarthgap, oe-core builds systemd with systemd-sysv-generator, which follows the links of runlevel 5."""
    has_link = any(re.fullmatch(rf"/etc/rc5\.d/S\d\d{re.escape(start.name)}", path) for path in installed.files)
    is_linked = has_link or any(call[0] == start.name for call in installed.rc_calls)
    return start.is_late and is_linked and draft.source.release.within(None, "scarthgap")


def _has_unit(original: Original) -> bool:
    return "systemd" in original.recipe.inherits and original.values.has("SYSTEMD_SERVICE")


def _function_bodies(original: Original) -> str:
    return "\n".join(statement.code for _, statement in original.statements if statement.kind == "function")


def _unchanged_script(start: Start, original: Original, installed: Installed) -> Path | None:
    """Return the layer's file, unless a patch or a command may edit it."""
    path = script_of(start, installed)
    if path is None:
        return None
    for line in _function_bodies(original).splitlines():
        is_about_script = not {path.name, "init.d", "INITSCRIPT_NAME"}.isdisjoint(re.findall(r"[-\w.+]+", line))
        if is_about_script and not re.match(r"\s*(?:install|cp|ln|chmod|mkdir|update-rc\.d|if)\b", line):
            return None
    for url in original.values.words("SRC_URI"):
        patch = original.recipe.find_source(local_name(url.text) or "") if is_patch(url.text) else None
        if patch and patch.is_file() and path.name in text_of(patch):
            return None
    return path


def _warn_about_removed_scripts(original: Original, installed: Installed, draft: Draft) -> None:
    """Without the distro feature sysvinit, systemd.bbclass deletes /etc/init.d from a recipe that has units."""
    for path in installed.sources.files.values():
        if path.suffix == ".service" and f"{DIRECTORY}/" in text_of(path) and original.init_system == "systemd":
            message = f"this unit runs a script in {DIRECTORY}, which a build without SysV init deletes"
            draft.warn(Location(path), message, f"in {original.name}, install the script in /usr/bin instead")


def _warn_about_script(start: Start, original: Original, draft: Draft) -> None:
    name = slug(start.name)
    if name in draft.section("services"):
        message = f"{original.name} also installs {DIRECTORY}/{start.name}, which is now the service {name}"
        draft.warn(original.place, message, "if the image has both, remove the script from this recipe")
    elif original.init_system != "sysvinit":
        message = f"{original.name} has the init script {start.name}, which systemd does not start"
        hint = f"write services: {{{name}-start: {{command: {DIRECTORY}/{start.name} start, type: oneshot}}}}"
        draft.warn(original.place, message, hint)


def _add_bbappend(recipe: Recipe, scripts: list[Script], names: set[str], draft: Draft) -> None:
    packages, commands = [], []
    for script in scripts:
        packages.append(f"{script.service}-service" if script.service in names else script.service)
        name = script.start.name
        commands.append(
            f"    rm -f ${{D}}${{sysconfdir}}/init.d/{name} ${{D}}${{sysconfdir}}/rc?.d/[SK][0-9][0-9]{name}"
        )
    text = _TAKE_OVER.format(packages=" ".join(packages), commands="\n".join(commands))
    if not draft.source.release.colons:
        text = text.replace(":${PN}", "_${PN}").replace(":append", "_append")
    name = draft.add_input(f"recipes/recipes-services/{slug(recipe.name)}/{recipe.path.stem}.bbappend", text)
    draft.mark_imported(f"{name}, which leaves the init script of {recipe.name} to 'services'", "services")


def warn_about_changes(original: Original, draft: Draft) -> None:
    """Name what a recipe or a bbappend does differently at the boot of the new image."""
    installed = known_part(original)
    paths = list(dict.fromkeys(_paths(original, installed)))
    has_cron = "cronie" in (original.name, *draft.enabled, *original.values.text("RDEPENDS", original.name).split())
    for path in paths:
        if _CRON_FILE.fullmatch(path) and not has_cron:
            _warn_about_cron(path, original, installed, draft)
    in_home = [path for path in paths if path.startswith("/home/root/")]
    if in_home and original.values.expand("${ROOT_HOME}") == "/root":
        more = f" and {len(in_home) - 1} more" if in_home[1:] else ""
        message = f"{original.name} installs {in_home[0]}{more}, but root's home directory is now /root"
        draft.warn(original.place, message, "install it there, or write conf: {set: {ROOT_HOME: /home/root}}")
    if original.init_system == "systemd":
        for message, hint in _changes_under_systemd(original, installed, paths, draft):
            draft.warn(original.place, message, hint)


def _changes_under_systemd(
    original: Original, installed: Installed, paths: list[str], draft: Draft
) -> Iterator[tuple[str, str]]:
    name, starts = original.name, starts_of(original, installed)
    for path in paths:
        is_started = path.startswith("/etc/rc") and any(path.endswith(start.name) for start in starts)
        for pattern, fault, hint in _UNREAD_FILES:
            if re.fullmatch(pattern, path) and not is_started:
                yield f"{name} installs or edits {path}, but {fault}", hint
    if "update-rc.d" in _function_bodies(original) and not starts:
        yield f"{name} runs update-rc.d, but systemd does not start init scripts", _OWN_SCRIPT
    if original.recipe.is_append and not starts and _changes_init_script(original, paths):
        message = f"this bbappend changes how SysV init starts {name}, but the image uses systemd"
        yield message, "check whether its systemd unit needs the same change, and install a drop-in with 'files'"
    # PetaLinux changed to systemd in the release that has the colon syntax.
    had_systemd = original.release.colons or "systemd" in str(draft.keys.get("conf")) or not draft.source.project
    if _has_unit(original) and not (starts or had_systemd):
        yield f"SysV init did not start the unit of {name}, but systemd does", "check that this is intended"


def _changes_init_script(original: Original, paths: list[str]) -> bool:
    is_named = any(re.fullmatch(pattern, path) for path in paths for pattern, _, _ in _UNREAD_FILES)
    has_script = any(path.startswith(f"{DIRECTORY}/") for path in paths) or original.recipe.find_source("init")
    return bool(
        has_script or original.values.has("INITSCRIPT_PARAMS") or (original.name in _SYSV_RECIPES and not is_named)
    )


def _paths(original: Original, installed: Installed) -> Iterator[str]:
    """Yield the paths that the recipe installs, and those that its shell code names."""
    yield from installed.files
    code = (
        _function_bodies(original)
        .replace("${sysconfdir}", "/etc")
        .replace("${localstatedir}", "/var")
        .replace("//", "/")
    )
    for path in _PATH.findall(code):
        if path.rstrip("/") not in installed.directories:
            yield path
    if original.recipe.is_append:
        for name, path in _STOCK_FILES.get(original.name, {}).items():
            if original.recipe.find_source(name):
                yield path


def _warn_about_cron(path: str, original: Original, installed: Installed, draft: Draft) -> None:
    file = installed.files.get(path)
    source = installed.sources.files.get(file.source) if file else None
    schedule, place = "daily", original.place
    for number, line in enumerate(lines_of(source) if source else (), 1):
        if source and (expression := calendar_expression(" ".join(line.split()[:5]))):
            schedule, place = expression, Location(source, number)
            break
    hint = f"add cronie to 'packages', or write services: {{NAME: {{command: PROGRAM, schedule: '{schedule}'}}}}"
    draft.warn(place, f"{original.name} installs {path}, but the new image has no cron", hint)
