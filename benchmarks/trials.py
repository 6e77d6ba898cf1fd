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
from worklore.recall import quoting, recollections, same_work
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
    same_work_signals: list[float]  # of an episode at a request for work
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
            for _, weighed, line in _considered(viewer, question.text, Recipient(name)):
                is_answer = kind != "unrelated" and question.is_answered_by(line)
                trials.append(SpeakingTrial(name, kind, question.text, "", *weighed, is_answer))
    return trials


def _considered(viewer: Viewer, prompt: str, listener: Recipient) -> Iterator[tuple[Recollection, tuple, str]]:
    """Each with the fields of its trial from `relevance_signals` on, and with its line."""
    retrieved, found = recollections.considered(viewer, prompt, listener)
    now = viewer.store.now()
    for each in found:
        sameness = ()
        if each.episode and not (each.recipe or retrieved.intent.wants_an_answer):
            sameness = same_work.signals(
                retrieved, each.passages, each.episode, now, is_under_way=listener.is_under_way
            )
        signals = list(map(float, each.relevance_signals))
        weighed = (signals, bool(each.binding), each.is_close, bool(each.recipe), list(map(float, sameness)))
        yield each, weighed, reminder.line(each._replace(passages=quoting.best_passages(each, retrieved)), retrieved)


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
        os.environ["WORKLORE_NOW"] = conversation.steps[at].time.isoformat()
        for each, weighed, line in _considered(viewer, prompt, listener):
            key = digest(
                occasion, each.episode.ref if each.episode else each.passages[0].text, each.recipe != "", size=10
            )
            shown = (one_line(typed.own_words(prompt) or prompt, 500), line, before, what_followed(acts[at + 1 : end]))
            yield SpeakingTrial(name, "live", occasion, key, *weighed, False, *shown)


def what_followed(acts: list) -> str:
    calls = [act for act in acts if isinstance(act, ToolCall)]
    *on_the_way, last = [act.text for act in acts if isinstance(act, Reply)] or [""]

    def files(tool: str) -> str:
        return ", ".join(list(dict.fromkeys(Path(call.path).name for call in calls if call.name == tool))[:8])

    ran = [one_line(call.command, 60) + " (failed)" * call.failed for call in calls if call.command]
    parts = {
        "Read": files("Read"),
        "Ran": "; ".join(ran[:5]),
        "Changed": files("Edit"),
        "On the way": " / ".join(one_line(text, 130) for text in sorted(on_the_way, key=len, reverse=True)[:2]),
        "In the end": one_line(last, 450),
    }
    return " ".join(f"{label}: {text or '-'}." for label, text in parts.items())
