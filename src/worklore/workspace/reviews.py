"""Making reviews, and what only the owner may do about them."""

from worklore.notes.reviews import ReviewRow
from worklore.review import confirmation, outbox, running, sources
from worklore.workspace.caller import OwnersComponent


class Reviews(OwnersComponent):
    def check(self, projects: list[str] | None = None) -> list[ReviewRow]:
        return [found.row for found in sources.check(self._store, projects)]

    def confirm(self, project: str, note: str | None, by: str | None = None) -> list[str]:
        """Returns the gaps."""
        return confirmation.confirm(self._store, project, by or self._caller.signature, note)

    def run(self, slot: str | None = None) -> running.ReviewResult:
        return running.run(self._store, slot)

    def prepare(self, slot: str | None, by: str) -> tuple[str, str]:
        """Returns the record's file and the package."""
        return running.prepare(self._store, slot, by)

    def submit(self, answer: str) -> running.ReviewResult:
        return running.submit(self._store, answer)

    def cancel(self) -> str:
        """Returns the record's file."""
        return running.cancel(self._store, self._caller.signature)

    def send_report(self) -> int:
        """Returns the number of messages, which is 0 if today's has been sent."""
        return outbox.report(self._store, self._store.today())
