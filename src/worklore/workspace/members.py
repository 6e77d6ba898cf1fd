"""Who may use the server, and the workspace as each of them has it."""

from pathlib import Path

from worklore import settings
from worklore.store import Store, accounts
from worklore.store.accounts import APPROVER, CONTRIBUTOR, OWNER, READER, ROLES, Account, hashed, new_token
from worklore.workspace.api import Workspace

__all__ = ["APPROVER", "CONTRIBUTOR", "OWNER", "READER", "ROLES", "Account", "hashed", "new_token"]


def known(root: Path) -> dict[str, Account]:
    """By the hash of their token."""
    return accounts.known(Store(root))


def workspace_of(root: Path, account: Account, via: str) -> Workspace:
    """Everyone but the owner writes through the gate as an agent does, and sees no private project."""
    if account.role == OWNER:
        return Workspace(root, via=via)
    return Workspace(root, account.name, via=via, guest=True, may_approve=account.may(APPROVER))


def approves_their_own(account: Account) -> bool:
    return account.role == OWNER or (account.may(APPROVER) and settings.server_option("self_approval"))
