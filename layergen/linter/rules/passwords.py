"""Options for passwords that the account commands no longer have."""

from __future__ import annotations

from collections.abc import Iterator

from layergen.bitbake.accounts import ACCOUNT_VARIABLES
from layergen.diagnostics import Finding, Rule
from layergen.formats.patterns import lazy_pattern
from layergen.linter.check import lint_check
from layergen.linter.context import Context
from layergen.linter.subjects import MetadataFile

_CLEAR_PASSWORD = lazy_pattern(r"""(?:^|\s)(-P|--clear-password)\s+['"]?(?!['"]?/)(\$?)""")

# Yocto's migration notes for 3.4.
CLEAR_PASSWORD = Rule(
    "clear-password",
    "useradd or usermod gets a clear-text password with -P, which this release does not support.",
    r"make a hash with 'openssl passwd -6', and pass it as -p 'HASH', with each $ written as \$",
    since="honister",
    explanation='-P now means --prefix, and do_rootfs fails with "usermod command did not succeed".',
)


@lint_check(CLEAR_PASSWORD, MetadataFile)
def clear_password(source: MetadataFile, context: Context) -> Iterator[Finding]:
    for setting in source.settings:
        if (
            setting.name.base in ACCOUNT_VARIABLES
            and setting.name.operation != "remove"
            and (found := _CLEAR_PASSWORD.search(setting.statement.value))
        ):
            message = f"{found[1]} no longer sets a clear-text password"
            # A variable may hold a real prefix.
            yield CLEAR_PASSWORD.at(setting.location, message, severity="warning" if found[2] else "error")
