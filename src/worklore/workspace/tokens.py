"""Making and ending the tokens with which others use the server."""

import re
from collections.abc import Sequence

from worklore.access.accounts import FILE, Account, hashed, known, new_token, with_current_names
from worklore.common import clock, disk, state
from worklore.common.errors import UsageError, WorkloreError
from worklore.language import days
from worklore.workspace.caller import OwnersComponent

_OUR_WRITERS = ("worklore", "tidy", "review", "sync", "notion", "meeting", "capture")


def _last_day(typed: str, today: str) -> str:
    if span := re.fullmatch(r"(\d{1,4}) ?(?:d|days?)?", typed.strip().lower()):
        return clock.later(today, int(span[1]))
    return days.typed(typed, today)


class Tokens(OwnersComponent):
    def listed(self) -> list[Account]:
        return [with_current_names(self._store, account) for account in known(self._store).values()]

    def add(self, name: str, role: str, projects: Sequence[str] = (), expires: str = "") -> tuple[str, Account]:
        """Returns the token too. `expires` is a day, or a span such as 30d."""
        expires = expires and _last_day(expires, self._store.today())
        for project in projects:
            if self._store.project(project).private:
                raise WorkloreError(f"{project} is private, so no token opens it.")
        if expires and expires < self._store.today():
            raise UsageError(f"{expires} has passed. Give the last day on which the token is to work.")
        if not re.fullmatch(r"\w[\w.@-]{0,39}", name):
            raise UsageError(f"{name!r} cannot be a name. Use up to 40 letters, digits, '.', '_', '@' and '-'.")
        with disk.locked(self._store.data / "tokens.lock"):
            accounts = known(self._store)
            if name.casefold() in (self._caller.writer.casefold(), *_OUR_WRITERS):
                raise WorkloreError(
                    f"The history already uses {name} for you or for worklore itself. Choose another name."
                )
            if any(account.name.casefold() == name.casefold() for account in accounts.values()):
                raise WorkloreError(
                    f"{name} has a token already. For a new one, first run `worklore token revoke {name}`."
                )
            token = new_token()
            ids = tuple(self._store.config.ids_of(self._store.project(project))[0] for project in projects)
            account = Account(name, role, self._store.today(), ids, expires)
            state.save(self._store.data / FILE, {**accounts, hashed(token): account})
        return token, with_current_names(self._store, account)

    def revoke(self, name: str) -> None:
        with disk.locked(self._store.data / "tokens.lock"):
            accounts = known(self._store)
            kept = {key: account for key, account in accounts.items() if account.name.casefold() != name.casefold()}
            if len(kept) == len(accounts):
                raise WorkloreError(f"{name} has no token. `worklore token list` shows who has.")
            state.save(self._store.data / FILE, kept)
