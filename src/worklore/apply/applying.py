"""The one way in: every write to a workspace is made here, under the lock, as one transaction."""

from collections.abc import Sequence

from worklore import settings
from worklore.apply import gate
from worklore.apply.screen import Screen
from worklore.apply.session import Session, transact
from worklore.change import Change, Outcome
from worklore.errors import Unavailable, WorkloreError
from worklore.store import Store


def apply(
    store: Store, changes: Sequence[Change], *, person: bool, each_alone: bool = False, meeting: bool = False
) -> list[Outcome]:
    """Apply changes in one commit. One that is refused stops them all, unless `each_alone` is set.

    A mirror has its changes delivered to the server, whose gate they then pass.
    """
    if settings.server_of(store.root):
        from worklore.team import deliveries

        deliveries.add_changes(store.root, [_without_secrets(store, change) for change in changes])
        return [Outcome("queued", change.id or "it goes to the server with the next prompt") for change in changes]

    def attempt(session: Session, change: Change) -> Outcome:
        session.asked = session.meeting = meeting  # a meeting yields only proposals, so the inbox must take them all
        try:
            return gate.admit(session, change)
        except WorkloreError as error:
            if not each_alone or isinstance(error, Unavailable):
                raise
            return Outcome("refused", change.id or "", notes=(str(error),))

    return transact(store, lambda session: [attempt(session, change) for change in changes], person=person)


def _without_secrets(store: Store, change: Change) -> Change:
    screen = Screen(store)
    meta = {key: screen(value) for key, value in change.meta.items()}
    return change._replace(
        text=change.text and screen(change.text), quote=change.quote and screen(change.quote), meta=meta
    )
