"""A recipe's LICENSE and LIC_FILES_CHKSUM."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layergen.bitbake.recipe import Recipe
from layergen.bitbake.variables import Setting, is_literal
from layergen.catalog.licenses import common_license, licenses
from layergen.catalog.migration import spdx_names
from layergen.diagnostics import Edit, Finding, Location, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.linter.check import lint_check
from layergen.linter.context import Context
from layergen.linter.edits import replace_word
from layergen.linter.subjects import is_self_contained

_LICENSE_NAME = lazy_pattern(r"[-\w.+]+")

# OE-Core: files/common-licenses, and license-checksum and obsolete-license in insane.bbclass.
LICENSE = Rule(
    "license",
    "The license or its checksum is missing or wrong.",
    'add LIC_FILES_CHKSUM, or set LICENSE = "CLOSED"',
    explanation="""
    A wrong checksum fails late in the build, in do_populate_lic. The GPL license files were renamed in
    hardknott. The old license names are warnings from kirkstone, and errors from styhead.
    """,
)


@lint_check(LICENSE, Recipe)
def license(recipe: Recipe, context: Context) -> Iterator[Finding]:
    settings = [setting for setting in recipe.assignments("LICENSE") if setting.statement.name == "LICENSE"]
    if is_self_contained(recipe, "cargo", "deploy", "ptest", "setuptools3"):
        yield from _missing_settings(recipe, settings, context)
    yield from _wrong_checksums(recipe, context)
    for finding in _obsolete_names(recipe.assignments("LICENSE")) if context.release.series.spdx_licenses else ():
        yield from context.graded(finding, "obsolete-license", recipe)


def _missing_settings(recipe: Recipe, settings: list[Setting], context: Context) -> Iterator[Finding]:
    if not settings:
        hint = 'add one, such as LICENSE = "CLOSED"'
        yield LICENSE.at(Location(recipe.path), "the recipe does not set LICENSE", hint)
    elif recipe.words("SRC_URI") and not recipe.assignments("LIC_FILES_CHKSUM"):
        value = settings[-1].statement.value
        if is_literal(value) and value != "CLOSED":
            finding = LICENSE.at(settings[-1].location, "the recipe has sources, but no LIC_FILES_CHKSUM")
            yield from context.graded(finding, "license-checksum", recipe)


def _wrong_checksums(recipe: Recipe, context: Context) -> Iterator[Finding]:
    common = (common_license(name, context.release.series) for name in licenses())
    checksums = {each.text: each.md5 for each in common}
    old_files = {entry["old_text"] for entry in licenses().values() if "old_text" in entry}
    for setting in recipe.assignments("LIC_FILES_CHKSUM"):
        for file, md5 in re.findall(r"\$\{COMMON_LICENSE_DIR\}/([-\w.]+);md5=(\w*)(?=\s|$)", setting.statement.value):
            if file in checksums and md5 != checksums[file]:
                yield LICENSE.at(setting.location, f"the checksum of {file} is wrong", f"write md5={checksums[file]}")
            elif file in old_files and file not in checksums:
                new = f"{file}-only"
                edits = replace_word(setting.statement, file, new) if md5 == checksums[new] else ()
                message = f"OE-Core no longer has the license file {file}"
                yield LICENSE.at(setting.location, message, f"write {new}", edits=edits)


def _obsolete_names(settings: list[Setting]) -> Iterator[Finding]:
    for setting in settings:
        for number, line in setting.statement.code_lines():
            # The name of the variable may have a package such as openssl.
            start = line.index("=") if number == setting.statement.line and "=" in line else 0
            for word in _LICENSE_NAME.finditer(line, start):
                if new := spdx_names().get(word[0]):
                    is_condition = "${@" in setting.statement.value and word[0].islower()
                    message, edit = f"the license name {word[0]} is obsolete", Edit.in_line(number, *word.span(), new)
                    place = Location(setting.path, number, column=word.start() + 1)
                    if not is_condition:
                        yield LICENSE.at(place, message, f"write {new}", edits=(edit,))
