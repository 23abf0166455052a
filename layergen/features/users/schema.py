"""The manifest's `system.users` and `system.groups`."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from layergen.formats.section import Many, Section, about, invalid
from layergen.manifest.values import AccountName, InputFile, Words

_HOW_TO_HASH = "create a hash with 'openssl passwd -6', and set it as password_hash"
# The formats are described in crypt(5).
_PASSWORD_HASH = r"""
      \$6\$ (?:rounds=\d+\$)? [./\w]{1,16} \$ [./\w]{86}  # SHA-512
    | \$5\$ (?:rounds=\d+\$)? [./\w]{1,16} \$ [./\w]{43}  # SHA-256
    | \$y\$ [./\w]+ \$ [./\w]* \$ [./\w]{43}              # yescrypt
    | \$2[aby]\$ \d\d \$ [./\w]{53}                       # bcrypt
    """


def _password_hash(given: Any) -> Any:
    """The message must not quote the value, which may be the password itself."""
    if given is not None and not (
        isinstance(given, str) and re.fullmatch(_PASSWORD_HASH, given, flags=re.ASCII | re.VERBOSE)
    ):
        raise invalid("this is not a complete SHA-512, SHA-256, yescrypt or bcrypt hash", _HOW_TO_HASH)
    return given


_Id = Annotated[int, Field(ge=1, le=65533)]


class Group(Section):
    gid: _Id | None = about("A fixed group id. Default: computed from the name.")


class User(Section):
    password_hash: Annotated[str | None, BeforeValidator(_password_hash)] = about(
        "The password hash, as printed by 'openssl passwd -6'."
    )
    expire_password: bool = about("Makes the user choose a new password at the first login.", False)
    ssh_keys: Many[InputFile] = about("Public key files. Together they are the user's authorized_keys.", ())
    groups: Annotated[tuple[AccountName, ...], Words] = about("Supplementary groups.", ())
    sudo: bool | Literal["without-password"] = about("Lets the user run any command as root.", False)
    locked: bool = about("Disables password login. A locked account cannot have ssh keys either.", False)
    uid: _Id | None = about("A fixed user id. Default: computed from the name.")
    gid: _Id | None = about("A fixed id for the user's primary group. Default: the user id.")
    remove: bool = about("Deletes an account that the vendor's image has.", False)

    @property
    def loses_sudo(self) -> bool:
        """Whether a sudo rule that another layer gives the account must be deleted."""
        return self.remove or ("sudo" in self.model_fields_set and not self.sudo)

    @model_validator(mode="before")
    @classmethod
    def _reject_clear_text(cls, given: Any) -> Any:
        if isinstance(given, dict) and "password" in given:
            raise invalid("a password in clear text is not allowed", _HOW_TO_HASH)
        return given

    @model_validator(mode="after")
    def _check_combination(self) -> "User":
        if self.remove and self.model_fields_set != {"remove"}:
            raise invalid("'remove' cannot be combined with other keys")
        if self.locked and (self.password_hash or self.ssh_keys):
            raise invalid("a locked account cannot have a password or ssh keys")
        if self.expire_password and not self.password_hash:
            raise invalid("'expire_password' needs a first password", _HOW_TO_HASH)
        if self.expire_password and self.ssh_keys:
            raise invalid("sshd would ask for a new password at a login with a key too", "remove one of the two keys")
        return self
