"""Who may use the server. Only a token's hash is kept, on this machine and outside the workspace."""

import hashlib
import secrets
from typing import NamedTuple

from worklore.common import state
from worklore.store import Store

READER = "reader"
CONTRIBUTOR = "contributor"
APPROVER = "approver"
OWNER = "owner"
ROLES = (READER, CONTRIBUTOR, APPROVER, OWNER)
FILE = "tokens.json"
GONE = "(a removed project)"  # no project can have this name


class Account(NamedTuple):
    name: str
    role: str
    created: str = ""
    projects: tuple[str, ...] = ()  # none means all that are not private. The file has their ids, not their names
    expires: str = ""  # the last day on which it works

    def has_expired(self, today: str) -> bool:
        return bool(self.expires) and self.expires < today

    def may(self, role: str) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


def new_token() -> str:
    return "wlt_" + secrets.token_hex(24)


def hashed(token: str) -> str:
    return hashlib.sha256(token.strip().encode("utf-8", "replace")).hexdigest()


def known(store: Store) -> dict[str, Account]:
    """By hash, as they are stored."""
    return state.load(store.data / FILE, dict[str, Account], precious=True)


def with_current_names(store: Store, account: Account) -> Account:
    names = (_name_of(store, id, account.created) for id in account.projects)
    return account._replace(projects=tuple(dict.fromkeys(names)))


def _name_of(store: Store, id: str, created: str) -> str:
    for project in store.config.projects.values():
        is_a_later_namesake = id in (project.name, *project.former_names) and "" < created < project.added
        if not is_a_later_namesake and id in store.config.ids_of(project):
            return project.name
    return GONE


def with_token(store: Store, key: str) -> Account | None:
    """The file is read for each request, so that revoking takes effect at once."""
    path = store.data / FILE
    stored = state.load(path, dict[str, object], precious=True).get(key)
    try:
        return with_current_names(store, state.decode(stored, Account)) if stored else None
    except ValueError as error:
        raise state.Damaged(path, error) from None
