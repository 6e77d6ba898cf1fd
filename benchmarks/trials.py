"""What `fit.py` learns from: the signals that worklore computes on a history, each with what was right.

A history's questions are asked after all of it. Its own prompts are replayed live: each against the conversations that
had ended by then.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from history import Question, parse_question
from sandbox import new_home, worklore
from transcripts import (
    Conversation,
    Reply,
    Request,
    ToolCall,
    Transcript,
    lay_out,
    new_project,
    read_history,
    read_records,
)

from worklore import Workspace, hosts
from worklore.agent import reminder
from worklore.capture import run
from worklore.capture.storing import Source
from worklore.common.text import digest, one_line
from worklore.index.documents import Scope
from worklore.recall import quoting, recollections
from worklore.recall.recollections import Recipient, Recollection
from worklore.recall.retrieve import Cue, retrieve
from worklore.recall.viewer import Viewer
from worklore.store import Store
from worklore.talks import typed

RANKED = 60  # passages of one question


class RankingTrial(NamedTuple):
    history: str
    signals: list[list[float]]  # of each passage
    is_answer: list[bool]


class SpeakingTrial(NamedTuple):
    history: str
    kind: str  # question, prompt or unrelated, as in the questions' file; or live
    occasion: str  # the same for all that one prompt brought up
    key: str  # of a live trial's label
    relevance_signals: list[float]
    is_binding: bool
    is_close: bool
    is_a_recipe: bool
    is_answer: bool
    prompt: str = ""
    line: str = ""
    before: str = ""  # the agent's last words, and what it did next, for whoever labels it
    after: str = ""


@contextmanager
def project_of(name: str, *, with_meaning: bool) -> Iterator[tuple[Path, Viewer]]:
    with new_home() as home:
        if not with_meaning:
            os.environ.update(HF_HOME=str(home), HF_HUB_OFFLINE="1")
        folder = new_project(home, name)
        worklore("start", folder)
        store = Store(Workspace.open().root)
        yield folder, Viewer(store, "claude", store.folders.locate(folder))


def questions_of(data: Path, name: str) -> list[Question]:
    return read_records(data / f"{name}.questions.jsonl", parse_question)


@contextmanager
def afterwards(data: Path, name: str, *, with_meaning: bool) -> Iterator[Viewer]:
    with project_of(name, with_meaning=with_meaning) as (folder, viewer):
        lay_out(read_history(data / f"{name}.jsonl"), folder)
        worklore("capture", "--past", "--project", name)
        if with_meaning:
            worklore("harvest")
        yield viewer


def of_ranking(data: Path, name: str, with_meaning: bool) -> list[RankingTrial]:
    trials = []
    with afterwards(data, name, with_meaning=with_meaning) as viewer:
        for question in (each for each in questions_of(data, name) if each.type != "unrelated"):
            cue = Cue(question.text, Scope([name]), is_prompt=question.type == "prompt")
            passages = retrieve(viewer, cue).passages[:RANKED]
            answers = [question.is_answered_by(each.text) for each in passages]
            trials.append(RankingTrial(name, [list(map(float, each.signals)) for each in passages], answers))
    return trials


def of_questions(data: Path, name: str, with_meaning: bool) -> list[SpeakingTrial]:
    trials = []
    with afterwards(data, name, with_meaning=with_meaning) as viewer:
        for question in questions_of(data, name):
            kind = question.type if question.type in ("prompt", "unrelated") else "question"
            for each, line in _considered(viewer, question.text, Recipient(name)):
                is_answer = kind != "unrelated" and question.is_answered_by(line)
                trials.append(SpeakingTrial(name, kind, question.text, "", *_as_weighed(each), is_answer))
    return trials


def _considered(viewer: Viewer, prompt: str, listener: Recipient) -> Iterator[tuple[Recollection, str]]:
    retrieved, found = recollections.considered(viewer, prompt, listener)
    for each in found:
        yield each, reminder.line(each._replace(passages=quoting.best_passages(each, retrieved)), retrieved)


def _as_weighed(found: Recollection) -> tuple[list[float], bool, bool, bool]:
    return list(map(float, found.relevance_signals)), bool(found.binding), found.is_close, bool(found.recipe)


def of_live_prompts(data: Path, name: str, with_meaning: bool) -> list[SpeakingTrial]:
    conversations = read_history(data / f"{name}.jsonl").conversations
    running = sorted(conversations, key=lambda each: each.steps[-1].time)
    trials = []
    with project_of(name, with_meaning=with_meaning) as (folder, viewer):
        for conversation in conversations:
            start = conversation.steps[0].time
            os.environ["WORKLORE_NOW"] = start.isoformat()
            ended = [each for each in running if each.steps[-1].time < start]
            running = running[len(ended) :]
            run.capture(viewer.store, [Source(_written(each, folder), name) for each in ended])
            trials += _prompts_of(name, conversation, viewer)
    return trials


def _written(conversation: Conversation, folder: Path) -> "hosts.base_reader.Transcript":
    transcript = Transcript(folder, conversation.name)
    for step in conversation.steps:
        transcript.add(step.act, step.time)
    return hosts.transcripts_in(transcript.path)[0]


def _prompts_of(name: str, conversation: Conversation, viewer: Viewer) -> Iterator[SpeakingTrial]:
    acts = [step.act for step in conversation.steps]
    places = [at for at, act in enumerate(acts) if isinstance(act, Request)]
    for at, end in zip(places, [*places[1:], len(acts)], strict=False):
        prompt = acts[at].text
        occasion = f"{conversation.name}#{at}"
        listener = Recipient(name, is_under_way=at != places[0])
        before = next((one_line(act.text)[-300:] for act in reversed(acts[:at]) if isinstance(act, Reply)), "")
        for each, line in _considered(viewer, prompt, listener):
            key = digest(
                occasion, each.episode.ref if each.episode else each.passages[0].text, each.recipe != "", size=10
            )
            shown = (one_line(typed.own_words(prompt) or prompt, 500), line, before, what_followed(acts[at + 1 : end]))
            yield SpeakingTrial(
                name,
                "live",
                occasion,
                key,
                *_as_weighed(each),
                False,
                *shown,
            )


def what_followed(acts: list) -> str:
    calls = [act for act in acts if isinstance(act, ToolCall)]
    changed = dict.fromkeys(Path(call.path).name for call in calls if call.name == "Edit" and call.path)
    failed = [one_line(call.command or "", 60) for call in calls if call.failed and call.command]
    last = next((act.text for act in reversed(acts) if isinstance(act, Reply)), "")
    return f"Changed: {', '.join(list(changed)[:6]) or '-'}. Failed: {'; '.join(failed[:3]) or '-'}. Said: {one_line(last, 400)}"
