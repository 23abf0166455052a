"""The schema of `services`."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from layergen.formats.section import Section, about, invalid
from layergen.manifest.arguments import words_as_typed
from layergen.manifest.values import (
    AccountName,
    Arguments,
    Environment,
    InputFile,
    Merge,
    Name,
    Packages,
    PlainPath,
    Seconds,
    Words,
    file_of,
    matching,
)

_SHELL_OPERATOR = r"(?:\d*|&)[<>]|(?:\|\|?|&&?|;)$"
# Matches words that end like `sh -c` or `/bin/bash -e -c`.
_SHELL_CALL = r"(?:^|[ /])(?:a|ba|da|k|z)?sh(?: -\w+)* -[a-z]*c[a-z]*$"
# A unit that is named after a path has escapes, as in mnt-my\x2ddata.mount (systemd-escape(1)).
_UNIT_NAME = r"(?:\w[-\w.@:]*|\w(?:[-\w.:]|\\x[0-9a-f]{2})*\.(?:automount|device|mount|swap))"
_RESTART_SYNONYMS = {"true": "always", "yes": "always", "false": "no", "never": "no"}
_TYPES_OF_OWN_UNITS = ("forking", "notify", "notify-reload", "dbus", "idle")
# The keys that bring their own way to start a service, and the keys that may accompany each.
_SCRIPT_KEYS = {"early", "wait", "stop"}
_OWN_FILES = {
    "unit": {"install", "rdepends"},
    "init_script": {"install", "rdepends", "after", "requires", *_SCRIPT_KEYS},
}


def _restart_policy(given: Any) -> Any:
    return _RESTART_SYNONYMS.get(str(given).lower(), given)


def _without_script(command: Sequence[str]) -> list[str]:
    words = []
    for index, word in enumerate(command):
        is_script = re.search(_SHELL_CALL, " ".join(command[:index]))
        if not is_script:
            words.append(word)
    return words


def _reject_shell_syntax(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """A quoted operator is an ordinary argument. So is `;` in a list, because `find -exec` needs it."""
    command = validate(given)
    words = words_as_typed(given) if isinstance(given, str) else [word for word in command if word != ";"]
    for word in _without_script(words):
        if re.match(_SHELL_OPERATOR, word):
            message = f"the command is not run by a shell, so '{word}' would be passed as an argument"
            hint = f"write sh -c '...'; to pass it as an argument, write the command on one line: PROGRAM '{word}'"
            raise invalid(message, hint)
    return command


def _schedule(text: str) -> str:
    from layergen.formats.calendar_event import read_calendar_event
    from layergen.formats.cron import calendar_expression, is_cron_schedule

    text = " ".join(text.split())
    hint = "write it like daily, 'Mon..Fri 02:30' or '*:0/15'; see systemd.time(7)"
    if is_cron_schedule(text):
        if text == "@reboot":
            hint = "replace 'schedule' with 'type: oneshot'"
        elif expression := calendar_expression(text):
            hint = f"write '{expression}'"
        raise invalid(f"{text!r} is cron's syntax, not a systemd calendar expression", hint)
    try:
        event = read_calendar_event(text)
    except ValueError as error:
        raise invalid(f"{text!r} is not a calendar expression: {error}", hint) from None
    if not any(event.dates_from(date.min)):
        raise invalid(f"no date matches {text!r}, so the service would never run")
    return text


def _generated_type(given: Any) -> Any:
    if given in _TYPES_OF_OWN_UNITS:
        hint = "remove 'type' if the program stays in the foreground; otherwise use 'unit' or 'init_script'"
        raise invalid(f"layergen does not generate a service of the type {given!r}", hint)
    return given


_Command = Annotated[Arguments, WrapValidator(_reject_shell_syntax), Merge.WHOLE]
_Restart = Annotated[
    Literal["no", "on-failure", "always"], BeforeValidator(_restart_policy, json_schema_input_type=str | bool)
]
_Units = Annotated[tuple[Annotated[str, matching(_UNIT_NAME, "a unit name")], ...], Words]


class Service(Section):
    command: _Command = about("The program and its arguments. It is run directly, not by a shell.", ())
    type: Annotated[Literal["simple", "oneshot"], BeforeValidator(_generated_type)] = about(
        "`simple` for a program that keeps running, or `oneshot` for a job that runs once at each boot.", "simple"
    )
    schedule: Annotated[str, AfterValidator(_schedule)] | None = about(
        "When to run the command as a job, instead of at boot: a systemd calendar expression such as `daily`."
    )
    user: AccountName = about("The user that the service runs as. It is created if the image lacks it.", "root")
    groups: Annotated[tuple[AccountName, ...], Words] = about("Supplementary groups for the service's user.", ())
    working_directory: PlainPath | None = about("The directory in which the program starts. Default: `/`.")
    state: bool = about("Gives the service the persistent directory /var/lib/NAME, named in STATE_DIRECTORY.", False)
    restart: _Restart | None = about(
        "When to restart the program after it exits. Default: `on-failure`, or `no` for a job."
    )
    watchdog: Seconds | None = about("Restart the program if it sends no WATCHDOG=1 for this long, such as 30s.")
    environment: Environment = about("Environment variables for the program.", {})
    after: _Units = about("Services, targets or other units that must start first.", ())
    requires: _Units = about("Like `after`, but the service does not start if one of these fails to.", ())
    overlay: Name | None = about("An FPGA overlay to load before the service starts.")
    unit: Annotated[Path, file_of(".service")] | None = about(
        "Your own systemd unit file. It cannot be combined with any key other than `install` and `rdepends`."
    )
    init_script: InputFile | None = about("Your own SysV init script. It is started under either init system.")
    early: bool = about("Starts the init script before the network is set up, as runlevel S does.", False)
    wait: bool = about("Whether systemd waits for the init script to return. Turn it off if the script does not.", True)
    stop: bool = about("Whether the init script is run with `stop` at shutdown.", True)
    rdepends: Packages = about("Packages that the service needs at run time (RDEPENDS).", ())
    install: bool = about("Whether to install the service in the image.", True)

    @model_validator(mode="after")
    def _has_command_or_unit(self) -> "Service":
        for key, allowed in _OWN_FILES.items():
            if getattr(self, key) and (others := self.model_fields_set - {key, *allowed}):
                where = "the unit file" if key == "unit" else "the script"
                raise invalid(f"'{min(others)}' has no effect together with '{key}'", f"set it in {where}")
        if not (self.command or self.unit or self.init_script):
            raise invalid("a service needs a 'command', a 'unit' or an 'init_script'")
        if not self.init_script and (others := self.model_fields_set & _SCRIPT_KEYS):
            raise invalid(f"'{min(others)}' is only for a service with an 'init_script'")
        if self.early and any(unit.startswith("network") for unit in (*self.after, *self.requires)):
            raise invalid("an early script starts before the network, so it cannot wait for it", "remove 'early'")
        if self.command and not re.fullmatch(r"/.*[^/]|\w[-\w.+]*", self.command[0]):
            raise invalid(f"{self.command[0]!r} is neither an absolute path nor the name of a program")
        return self

    @property
    def is_job(self) -> bool:
        """Whether the program is meant to exit."""
        return self.type == "oneshot" or self.schedule is not None

    @property
    def restart_policy(self) -> str:
        return self.restart or ("no" if self.is_job else "on-failure")

    @property
    def literal_words(self) -> list[str]:
        """The words of the command that no shell expands: all but the script after `sh -c`."""
        return _without_script(self.command)
