"""A person's word on a gap in the evidence. It holds until the gap changes."""

from worklore import state
from worklore.apply.answers import approver
from worklore.apply.session import Session, transact
from worklore.change import Outcome
from worklore.errors import WorkloreError
from worklore.notes import log
from worklore.review import sources
from worklore.secrets import redact
from worklore.store import Store, blocks, marker
from worklore.text import clean


def confirm(store: Store, project: str, by: str, note: str | None) -> list[str]:
    """Returns the gaps."""
    (found,) = sources.check(store, [store.project(project).name])
    who = approver(by)
    if not found.gaps:
        raise WorkloreError(f"{project} has no gap to confirm. `worklore review check` shows each project's state.")

    def work(session: Session) -> list[Outcome]:
        words = sources.confirmations(store)
        words[project] = dict.fromkeys(found.point.gaps, f"{who} on {session.today}")
        session.transaction.write_state(sources.CONFIRMED, state.to_bytes(store.data / sources.CONFIRMED, words))
        said = redact(clean(f"{who} confirmed for {project}: {'; '.join(found.gaps)}. {note or ''}"))
        line = f"- {session.now:%H:%M} {blocks.inline(said, 2000)} {marker.render({'project': project})}"
        name = f"memory/{session.today}.md"
        session.transaction.write(
            name, log.extended(session.transaction.read(name), session.today, "## Confirmed gaps", [line])
        )
        session.message = f"Confirm a gap of {project}"
        return []

    transact(store, work)
    return found.gaps
