"""Who may use the server, and the workspace as each of them has it."""

from pathlib import Path

from worklore import settings
from worklore.store import Store, accounts
from worklore.store.accounts import APPROVER, CONTRIBUTOR, OWNER, READER, ROLES, Account, hashed, new_token
from worklore.workspace.api import Workspace

__all__ = ["APPROVER", "CONTRIBUTOR", "OWNER", "READER", "ROLES", "Account", "hashed", "new_token"]


def known(root: Path) -> dict[str, Account]:
    """Those whose token has not expired, by its hash."""
    store = Store(root)
    return {key: account for key, account in accounts.known(store).items() if not account.has_expired(store.today())}


def workspace_of(root: Path, account: Account, via: str) -> Workspace:
    """Everyone but the owner writes through the gate as an agent does, and sees no private project."""
    if account.role == OWNER:
        return Workspace(root, via=via)
    return Workspace(root, account.name, via=via, guest=True, may_approve=account.may(APPROVER), only=account.projects)


def for_agents(root: Path, account: Account) -> Workspace:
    """The owner's token makes no agent a person."""
    if account.role == OWNER:
        return Workspace(root, "agent", via="mcp")
    return workspace_of(root, account, "mcp")


def approves_their_own(account: Account) -> bool:
    return account.role == OWNER or (account.may(APPROVER) and settings.server_option("self_approval"))
