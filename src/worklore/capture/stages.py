"""What becomes of stored turns: first the rules, then the model, each with its own cursor."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from worklore import access
from worklore.capture import (
    agreed_plans,
    guesses,
    hearing,
    placing,
    requests,
    rewinds,
    statements,
    suggestions,
    task_news,
)
from worklore.capture.model_stage import read_backlog
from worklore.capture.report import Report
from worklore.capture.statements import StatementsInForce
from worklore.capture.writing import write
from worklore.common import clock
from worklore.common.change import Add, Change, ChangeTask
from worklore.common.parts import Author
from worklore.model import Model
from worklore.store import Store, purged
from worklore.talks.archive import Archive, Consumer
from worklore.talks.record import Conversation, Recorded
from worklore.talks.statements import Heard
from worklore.tasks.register import Register


class ExtractionOptions(NamedTuple):
    """As `run.capture` describes them."""

    settled: bool
    backlog: bool
    again: bool
    calls_model: bool


def extract(store: Store, talks: Archive, wanted: dict[str, bool], report: Report, options: ExtractionOptions) -> None:
    """`wanted` says of each conversation whether a model may read it."""
    report.count(rewinds.follow_rewinds(store, talks))
    if options.backlog:
        wanted = dict.fromkeys([*talks.backlog(), *talks.unseen_by(Consumer.STATEMENTS)], True) | wanted
    model = Model.for_job(store, "capture")
    known = [talk for talk in map(talks.conversation, wanted) if talk]
    for_model = []
    by_rules = _ByRules(store, talks, options.settled)
    for talk in known:
        is_shared = access.is_shared(store, talk.project)
        uses_model = model is not None and wanted[talk.id] and is_shared and not talk.parent
        had_new = by_rules.read(talk, uses_model=uses_model)
        if uses_model:
            for_model.append(talk)
        if model and options.calls_model and had_new and not is_shared:
            model.avoided("private project")
    by_rules.write(report)
    report.notes += guesses.offer_to_close(store)
    if options.again:
        for talk in for_model:
            talks.move(Consumer.MODEL, talk.id, 0)
    if model and options.calls_model:
        read_backlog(store, talks, for_model, model, report)
    elif not model and report.turns and all(talk.host == "meeting" for talk in known):
        report.notes.append("No model is set, so only lists and plain commitments were taken. All is searchable.")
    elif not model and report.turns:
        report.notes.append(
            "No model is set, so only requests to save and plain statements were taken. All is searchable."
        )
    if by_rules.candidates:
        report.notes.append(suggestions.hint(by_rules.candidates))
    report.waiting = sum(talks.backlog().values())


class _ByRules:
    """Reads many conversations and writes once. A cursor moves only after what it covers is saved."""

    def __init__(self, store: Store, talks: Archive, settled: bool) -> None:
        self._store = store
        self._talks = talks
        self._settled = settled
        self._changes: dict[bool, list[Change]] = {False: [], True: []}  # by whether they are a meeting's
        self._heard: list[Heard] = []
        self._reached: list[tuple[Consumer, str, int]] = []
        self.candidates = 0  # new ones

    def read(self, talk: Conversation, *, uses_model: bool) -> bool:
        """Without a model, the rules also take over what was left for one. Returns whether there was anything new."""
        start = self._talks.cursor(Consumer.RULES if uses_model else Consumer.MODEL, talk.id)
        unheard = self._talks.cursor(Consumer.STATEMENTS, talk.id)
        parts = self._talks.after(talk.id, min(start, unheard))
        if not self._settled and _is_live(self._store, talk):
            parts = _before_last_prompt(parts)  # the agent may yet call memo_store for it
        if not parts:
            return False
        if talk.project in (None, *self._store.config.projects):
            for each in (each for each in parts if each.id > start):
                self._changes[talk.host == "meeting"] += _asked_for(self._store, talk, each, reports=not uses_model)
            if talk.host != "meeting" and not talk.parent:
                first = min(each.place for each in parts) - agreed_plans.LOOKS_BACK
                recent = self._talks.between(talk.id, first, max(each.place for each in parts))
                self._changes[False] += agreed_plans.changes_in(self._store, talk, recent, start)
            if not uses_model:
                self._heard += statements.heard_in(self._store, talk, parts)
        done = [Consumer.STATEMENTS, Consumer.RULES]
        if not uses_model:
            done.append(Consumer.MODEL)
        self._reached += ((consumer, talk.id, parts[-1].id) for consumer in done)
        return parts[-1].id > start

    def write(self, report: Report) -> None:
        for project in sorted({each.project for each in self._heard}):
            known = self._talks.statements.of_project(project)
            ids = {each.id for each in known}
            new = [each for each in self._heard if each.project == project and each.id not in ids]
            self._changes[False] += statements.changes_for(self._store, project, known, new)
            if new:
                self.candidates += len(set(new).intersection(StatementsInForce([*known, *new]).candidates()))
        for is_meeting, changes in self._changes.items():
            write(self._store, sorted(changes, key=lambda change: change.said or ""), report, meeting=is_meeting)
        self._talks.statements.add(self._heard)
        self._talks.advance(self._reached)


def _is_live(store: Store, talk: Conversation) -> bool:
    last = clock.parse(talk.last)
    return last is None or store.now() - last < timedelta(minutes=10)


def _before_last_prompt(parts: list[Recorded]) -> list[Recorded]:
    prompts = [at for at, each in enumerate(parts) if each.is_by(Author.PERSON)]
    return parts[: prompts[-1]] if prompts else parts


def _asked_for(store: Store, talk: Conversation, turn: Recorded, *, reports: bool) -> Iterator[Change]:
    """What the person asked to keep, which tasks they said are done, and with `reports` the news of labelled ones."""
    if not turn.is_by(Author.PERSON):
        return
    said = Change(by=statements.writer_for(talk.host), source=turn.ref, said=turn.time)
    for task, clause in task_news.reports(store, talk, turn):
        yield replace(ChangeTask(task.label, {"status": "done"}).signed_like(said), quote=clause)
    if turn.stored:
        return
    if reports:
        for label, status, sentence in task_news.by_label(turn.text):
            if len(tasks := Register.of(store).labelled(label)) == 1:
                about = talk.project or access.private_named_in(store, turn.text)
                is_quotable = access.agent_sees(store, about, inside=tasks[0].project)
                change = ChangeTask(label, {"status": status}).signed_like(said)
                yield replace(change, quote=sentence if is_quotable else None)
    asked = [(text, quote) for text, quote in requests.requested(turn.text) if purged.MASK not in text]
    project = placing.project_of(store, talk, turn.text) if asked else None
    if project is not None:
        for text, quote in asked:
            yield replace(Add(text, hearing.kind_of(text), project).signed_like(said), quote=quote, date=turn.day)
