"""What becomes of stored turns: first the rules, then the model, each marking how far it got."""

from collections.abc import Iterator
from datetime import timedelta

from worklore import clock, disk
from worklore.apply import apply
from worklore.capture import requests, rules
from worklore.capture.report import Report
from worklore.capture.rules import named_in
from worklore.change import GLOBAL, Change
from worklore.model import Model, ModelError
from worklore.notes import log, purged
from worklore.store import Store
from worklore.talks import archive
from worklore.talks.archive import Archive, Conversation, Said
from worklore.tasks.register import Register
from worklore.text import one_line


def extract(store: Store, talks: Archive, wanted: dict[str, bool], report: Report, settled: bool, again: bool) -> None:
    model = Model.for_job(store, "capture")
    known = [talk for talk in map(talks.conversation, wanted) if talk]
    for talk in known:
        if talk.project not in (None, *store.config.projects):
            talks.mark(talks.in_state(talk.id, archive.NEW, archive.WAITING), archive.RULED)
            continue
        private = bool(talk.project and store.project(talk.project).private)
        uses_model = model is not None and wanted[talk.id] and not private
        turns = talks.in_state(talk.id, archive.NEW, *([] if uses_model else [archive.WAITING]))
        if not settled and _is_live(store, talk):  # the agent may yet call memo_store for the last prompt
            turns = turns[: max((at for at, turn in enumerate(turns) if turn.role == "user"), default=len(turns))]
        _apply(
            store, talk, [c for turn in turns for c in _by_rules(store, talk, turn, cautious=not uses_model)], report
        )
        talks.mark(turns, archive.WAITING if uses_model else archive.RULED)
        if uses_model and again:
            talks.mark(talks.in_state(talk.id, archive.RULED), archive.WAITING)
        if model and private and turns:
            model.avoided("private project")
    if model:
        failed = disk.read_json(store.data / "extraction.json").get("failed")
        try:
            for talk in sorted(
                known, key=lambda talk: talk.id == failed
            ):  # one that always fails must not hold up the rest
                _by_model(store, talks, talk, model, report)
        except ModelError as error:
            disk.write_json(store.data / "extraction.json", {"failed": talk.id})
            report.errors.append(f"{error} The turns are stored, and wait for the next run.")
        report.model_calls += model.calls
        if not model.calls and not report.errors:
            model.avoided("nothing new")
    elif report.turns and all(talk.host == "meeting" for talk in known):
        report.notes.append("No model is set, so only listed action items were proposed. All is searchable.")
    elif report.turns:
        report.notes.append(
            "No model is set, so only requests to save and plain statements were taken. All is searchable."
        )
    report.waiting = sum(talks.backlog().values())


def _is_live(store: Store, talk: Conversation) -> bool:
    last = clock.parse(talk.last)
    return last is None or store.now() - last < timedelta(minutes=10)


def _apply(store: Store, talk: Conversation, changes: list[Change], report: Report) -> None:
    if changes:
        # The log knows what these turns gave even when our own positions were lost, so a closed entry does not return.
        records = list(log.read(store, f"talk:{talk.id}#"))
        done = {(r.meta.get("from"), one_line(text, 200)) for r in records for text in (r.text, r.quote)}
        fresh = [c for c in changes if (c.source, one_line(c.text or c.quote or "", 200)) not in done]
        report.count(
            apply(store, fresh, person=False, each_alone=True, meeting=talk.host == "meeting") if fresh else []
        )


def _writer(talk: Conversation) -> str:
    return "capture" if talk.host == "plain" else talk.host


def _by_rules(store: Store, talk: Conversation, turn: Said, cautious: bool) -> Iterator[Change]:
    """What the user asked to keep, and with `cautious` their plain statements too."""
    if turn.role != "user" or turn.stored:
        return
    for label, status, sentence in rules.task_reports(turn.text) if cautious else ():
        if len(Register.of(store).labelled(label)) == 1:
            yield Change("task", label, meta={"status": status}, by=_writer(talk), source=turn.ref, quote=sentence)
    asked = [((rules.kind_of(text) or (None,))[0], text, quote) for text, quote in requests.requested(turn.text)]
    stated = [
        found
        for found in rules.statements(turn.text)
        if not any(found[2] in quote or text in found[2] for _, text, quote in asked)
    ]
    named = [talk.project] if talk.project else named_in(turn.text, store.config.projects)
    project = named[0] if len(named) == 1 else GLOBAL
    if any(not store.project(name).capture or (store.project(name).private and not project) for name in named):
        return
    for kind, text, quote in (*asked, *(stated if cautious and project else ())):
        if purged.MASK not in text:
            yield Change("add", None, text, kind, project, {}, _writer(talk), turn.ref, quote, turn.time[:10])


def _by_model(store: Store, talks: Archive, talk: Conversation, model: Model, report: Report) -> None:
    if not (waiting := talks.in_state(talk.id, archive.WAITING)):
        return
    from worklore.capture import extraction

    earlier = talks.between(talk.id, waiting[0].number - 10, waiting[0].number - 1)
    withheld = _about_private(store, [*earlier, *waiting])
    talks.mark([turn for turn in waiting if turn.number in withheld], archive.RULED)
    earlier, waiting = ([turn for turn in turns if turn.number not in withheld] for turns in (earlier, waiting))
    batches = list(extraction.batches(waiting, store.config.limits.batch_messages, model.room(extraction.Answer)))
    for batch, following in zip(batches, [*batches[1:], None], strict=False):
        if any(len(turn.text.encode()) > 16 for turn in batch):
            _apply(store, talk, extraction.extract(store, model, talk, batch, earlier, _writer(talk)), report)
        talks.mark([turn for turn in batch if not following or turn.number < following[0].number], archive.EXTRACTED)
        earlier = [*earlier, *batch][-10:]
    talks.mark(waiting, archive.EXTRACTED)


def _about_private(store: Store, turns: list[Said]) -> set[int]:
    """In talk that is not a private project's own: the turns that name one, and the answers to them."""
    names = [name for name, project in store.config.projects.items() if project.private]
    numbers, hidden = set(), False
    for turn in turns:
        hidden = bool(named_in(turn.text, names)) or (hidden and turn.role == "assistant")
        numbers |= {turn.number} if hidden else set()
    return numbers
