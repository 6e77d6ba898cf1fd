"""What becomes of stored turns: first the rules, then the model, each with its own cursor."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from worklore import clock, state
from worklore.apply import apply
from worklore.capture import requests, rules
from worklore.capture.report import Report
from worklore.capture.rules import named_in
from worklore.change import GLOBAL, Change
from worklore.model import Model, ModelError
from worklore.notes import log, purged
from worklore.parts import Author
from worklore.store import Store
from worklore.talks.archive import Archive, Consumer
from worklore.talks.record import Conversation, Recorded
from worklore.tasks.register import Register
from worklore.text import one_line


class Manner(NamedTuple):
    """As `run.capture` describes them."""

    settled: bool
    again: bool
    calls_model: bool


class LastExtraction(NamedTuple):
    failed: str = ""  # the conversation on which the model last failed


def extract(store: Store, talks: Archive, wanted: dict[str, bool], report: Report, manner: Manner) -> None:
    """`wanted` says of each conversation whether a model may read it."""
    model = Model.for_job(store, "capture")
    known = [talk for talk in map(talks.conversation, wanted) if talk]
    for_model = []
    for talk in known:
        is_shared = store.is_shared(talk.project)
        uses_model = model is not None and wanted[talk.id] and is_shared and not talk.parent
        had_new = _by_rules(store, talks, talk, report, settled=manner.settled, uses_model=uses_model)
        if uses_model:
            for_model.append(talk)
        if uses_model and manner.again:
            talks.move(Consumer.MODEL, talk.id, 0)
        if model and manner.calls_model and had_new and not is_shared:
            model.avoided("private project")
    if model and manner.calls_model:
        _all_by_model(store, talks, for_model, model, report)
    elif not model and report.turns and all(talk.host == "meeting" for talk in known):
        report.notes.append("No model is set, so only listed action items were proposed. All is searchable.")
    elif not model and report.turns:
        report.notes.append(
            "No model is set, so only requests to save and plain statements were taken. All is searchable."
        )
    report.waiting = sum(talks.backlog().values())


def _by_rules(
    store: Store, talks: Archive, talk: Conversation, report: Report, *, settled: bool, uses_model: bool
) -> bool:
    """Without a model, the rules also take over what was owed to one. Returns whether there was anything new."""
    start = talks.cursor(Consumer.RULES if uses_model else Consumer.MODEL, talk.id)
    parts = talks.after(talk.id, start)
    if not settled and _is_live(store, talk):
        parts = _before_last_prompt(parts)  # the agent may yet call memo_store for it
    if not parts:
        return False
    if talk.project in (None, *store.config.projects):
        changes = [change for each in parts for change in _heard(store, talk, each, cautious=not uses_model)]
        _apply(store, talk, changes, report)
    talks.move(Consumer.RULES, talk.id, parts[-1].id)
    if not uses_model:
        talks.move(Consumer.MODEL, talk.id, parts[-1].id)
    return True


def _is_live(store: Store, talk: Conversation) -> bool:
    last = clock.parse(talk.last)
    return last is None or store.now() - last < timedelta(minutes=10)


def _before_last_prompt(parts: list[Recorded]) -> list[Recorded]:
    prompts = [at for at, each in enumerate(parts) if each.is_by(Author.PERSON)]
    return parts[: prompts[-1]] if prompts else parts


def _apply(store: Store, talk: Conversation, changes: list[Change], report: Report) -> None:
    if not changes:
        return
    # The log knows what these turns gave even when our own cursors were lost, so a closed entry does not return.
    records = list(log.read(store, f"talk:{talk.id}#"))
    done = {(r.meta.get("from"), one_line(text, 200)) for r in records for text in (r.text, r.quote)}
    fresh = [c for c in changes if (c.source, one_line(c.text or c.quote or "", 200)) not in done]
    if fresh:
        report.count(apply(store, fresh, person=False, each_alone=True, meeting=talk.host == "meeting"))


def _writer(talk: Conversation) -> str:
    return "capture" if talk.host == "plain" else talk.host


def _heard(store: Store, talk: Conversation, turn: Recorded, cautious: bool) -> Iterator[Change]:
    """What the user asked to keep, and with `cautious` their plain statements too."""
    if not turn.is_by(Author.PERSON) or turn.stored:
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
            yield Change("add", None, text, kind, project, {}, _writer(talk), turn.ref, quote, turn.day)


def _all_by_model(store: Store, talks: Archive, wanted: list[Conversation], model: Model, report: Report) -> None:
    path = store.data / "extraction.json"
    failed = state.load(path, LastExtraction).failed
    for talk in sorted(wanted, key=lambda talk: talk.id == failed):  # one that always fails must not hold up the rest
        try:
            _by_model(store, talks, talk, model, report)
        except ModelError as error:
            state.save(path, LastExtraction(failed=talk.id))
            report.errors.append(f"{error} The turns are stored, and wait for the next run.")
            break
    report.model_calls += model.calls
    if not model.calls and not report.errors:
        model.avoided("nothing new")


def _by_model(store: Store, talks: Archive, talk: Conversation, model: Model, report: Report) -> None:
    ruled = talks.cursor(Consumer.RULES, talk.id)
    owed = [each for each in talks.after(talk.id, talks.cursor(Consumer.MODEL, talk.id)) if each.id <= ruled]
    if waiting := [each for each in owed if each.number and not each.distilled]:
        from worklore.capture import extraction

        first = waiting[0].place
        earlier = [each for each in talks.between(talk.id, first - 10, first - 1) if each.number]
        withheld = _about_private(store, [*earlier, *waiting])
        earlier = [each for each in earlier if each.id not in withheld]
        waiting = [each for each in waiting if each.id not in withheld]
        batches = list(extraction.batches(waiting, store.config.limits.batch_messages, model.room(extraction.Answer)))
        for batch, following in zip(batches, [*batches[1:], None], strict=False):
            if any(len(turn.text.encode()) > 16 for turn in batch):
                _apply(store, talk, extraction.extract(store, model, talk, batch, earlier, _writer(talk)), report)
            done = [turn for turn in batch if not following or turn.id < following[0].id]
            talks.mark_distilled(done)
            if done:
                talks.move(Consumer.MODEL, talk.id, done[-1].id)
            earlier = [*earlier, *batch][-10:]
    talks.move(Consumer.MODEL, talk.id, ruled)


def _about_private(store: Store, turns: list[Recorded]) -> set[int]:
    """In talk that is not a private project's own: the turns that name one, and the answers to them."""
    names = [name for name, project in store.config.projects.items() if project.private]
    ids = set()
    hidden = False
    for turn in turns:
        answers_hidden_turn = hidden and turn.is_by(Author.AGENT)
        hidden = answers_hidden_turn or bool(named_in(turn.text, names))
        if hidden:
            ids.add(turn.id)
    return ids
