"""The one way in: every write to a workspace is made here, under the lock, as one transaction."""

from collections.abc import Sequence

from worklore.apply import gate
from worklore.apply.session import Session, transact
from worklore.change import Change, Outcome
from worklore.errors import Unavailable, WorkloreError
from worklore.store import Store


def apply(
    store: Store, changes: Sequence[Change], *, person: bool, each_alone: bool = False, meeting: bool = False
) -> list[Outcome]:
    """Apply changes in one commit. One that is refused stops them all, unless `each_alone` is set."""

    def attempt(session: Session, change: Change) -> Outcome:
        session.asked = session.meeting = meeting  # a meeting yields only proposals, so the inbox must take them all
        try:
            return gate.admit(session, change)
        except WorkloreError as error:
            if not each_alone or isinstance(error, Unavailable):
                raise
            return Outcome("refused", change.id or "", notes=(str(error),))

    return transact(store, lambda session: [attempt(session, change) for change in changes], person=person)
