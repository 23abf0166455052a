"""Whether the accounts of the booted system are those of `system.users`."""

from __future__ import annotations

from collections.abc import Iterator

from layergen.boot.system_checks import Question, prints_word
from layergen.manifest.target import Target
from layergen.manifest.users import User
from layergen.render.storage import homes_of


def user_questions(target: Target) -> Iterator[Question]:
    for name, user in target.manifest.system.users.items():
        title = f"user {name} {'is gone' if user.remove else 'has its id and groups'}"
        yield title, target.at("system", "users", name), _user_script(name, user)
        if user.locked:
            script = f"grep -q '^{name}:[!*]' /etc/shadow /etc/passwd || {{ echo a password fits; exit 1; }}\n"
            yield f"user {name} is locked", target.at("system", "users", name, "locked"), script
    for user in homes_of(target):
        script = f"touch ~{user}/.layergen-test 2>&1 && rm ~{user}/.layergen-test\n"
        yield f"the home of {user} is writable", target.at("image", "read_only"), script


def _user_script(name: str, user: User) -> str:
    if user.remove:
        return f"! id {name} 2>/dev/null\n"
    script = f"id {name} 2>&1 || exit\n" + "".join(prints_word(f"id -Gn {name}", group) for group in user.groups)
    return script + (prints_word(f"id -u {name}", str(user.uid)) if user.uid else "")
