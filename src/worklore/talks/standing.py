"""Where one conversation stands: what was asked, what came of it, and what was left hanging."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from worklore.index.documents import passage_key
from worklore.index.passages import cut
from worklore.parts import Action, Answered, Author, ToolCall
from worklore.talks import commands, manner, steps
from worklore.talks.plans import Course
from worklore.talks.record import Conversation, Recorded
from worklore.text import one_line

REQUEST = 400  # bytes
OUTCOME = 400
EXCHANGES = 4
FILES = 60
FIRST_LIMITS = 3  # of what was ruled out, since the first are mostly about the whole work
LAST_LIMITS = 5
_RULES_OUT = (
    r"(?i)(?:^|[,:;(—-] ?|\b(?:but|and|please|pls|just|also|we|you|so) )"
    r"(?:do ?n[o']?t|never|avoid|no |not |without|skip|leave\b.* (?:alone|as is|out|untouched))"
    r"|\b(?:must not|mustn'?t|should ?n[o']?t|let'?s not|stay away|off limits|out of scope)\b"
    r"|\b(?:no need (?:to|for)|i do ?n[o']?t (?:want|like))\b"
    r"|\b(?:instead of|rather than|must (?:stay|remain|keep))\b"
)
_LEFT_OPEN = (
    r"(?i)\b(?:still (?:need|to|open|fail|miss|pend|has|have|some)\w*|remaining|remains? to|not yet|left to do|follow-up|"
    r"you(?:'ll| will) need to|next steps?:|todo:|could not|couldn't|wasn't able|unable to)\b"
)


class Exchange(NamedTuple):
    ref: str  # of the agent's last message in it, or else of the request
    day: str
    asked: str
    outcome: str
    keys: tuple[str, ...] = ()  # of the passages that `outcome` quotes


class Failure(NamedTuple):
    ref: str
    command: str
    error: str


class Standing(NamedTuple):
    ref: str
    host: str
    last: str
    folder: str = ""
    branch: str = ""
    asked: str = ""  # at its start
    exchanges: tuple[Exchange, ...] = ()  # the last few, oldest first
    is_cut_short: bool = False  # the agent had not finished its answer
    left_open: str = ""  # in the agent's last words
    question: str = ""  # that the person has not answered
    failure: Failure | None = None  # the last command that failed, unless it has worked since
    files: tuple[str, ...] = ()  # that were changed, latest first
    ruled_out: tuple[str, ...] = ()
    course: Course | None = None
    finished: tuple[Course, ...] = ()  # earlier plans

    @property
    def day(self) -> str:
        return self.last[:10]

    @property
    def open_course(self) -> Course | None:
        if self.course and not self.course.is_finished:
            return self.course
        return None

    @property
    def goal(self) -> str:
        if not self.open_course:
            return self.asked
        return self.open_course.goal

    def in_short(self) -> str:
        """For the pulse and the review."""
        text = f'"{one_line(self.goal, 90)}"'
        if course := self.open_course:
            return f"{text}, {course.progress}"
        if not self.question:
            return text
        return f"{text}, with a question for you"


def of(talk: Conversation, parts: Sequence[Recorded]) -> Standing:
    """Without its plan, which may reach over several conversations."""
    parts = [each for each in parts if not (each.is_by(Author.PERSON) and manner.is_from_a_program(each.text))]
    requests = [each.text for each in parts if _is_request(each)]
    telling = [text for text in requests if manner.is_a_request(text)]
    last = parts[-1] if parts else None
    closing = last.text if last and last.is_by(Author.AGENT) else ""
    return Standing(
        talk.ref,
        talk.host,
        last.time if last else talk.last or "",
        talk.folder,
        talk.branch,
        asked=one_line(next(iter([*telling, *requests]), "")[:2000], REQUEST),
        exchanges=tuple(_exchange(run) for run in _runs(parts)[-EXCHANGES:]),
        is_cut_short=not closing or manner.is_narration(closing[-300:]),
        left_open=_left_open(closing),
        question=_question(parts, closing),
        failure=_failure(parts),
        files=_files(parts),
        ruled_out=_first_and_last(list(dict.fromkeys(_ruled_out(parts)))),
    )


def _is_request(each: Recorded) -> bool:
    return each.is_by(Author.PERSON) or each.is_by(Author.GUEST)


def _runs(parts: Sequence[Recorded]) -> list[list[Recorded]]:
    """The messages of each exchange. A mere "yes" or "continue" starts no new one."""
    runs: list[list[Recorded]] = []
    for each in parts:
        if _is_request(each) and (not runs or not manner.only_urges(each.text)):
            runs.append([each])
        elif each.is_by(Author.AGENT) and runs:
            runs[-1].append(each)
    return runs


def _exchange(run: list[Recorded]) -> Exchange:
    request, *answers = run
    asked = one_line(request.text[:2000], REQUEST)
    for answer in reversed(answers[-5:]):
        passages = [each.text for each in cut(manner.without_filler(answer.text[:4000])) if not each.is_code]
        if telling := [text for text in passages if not manner.is_narration(text)]:
            quoted = telling[:2] if len(" ".join(telling[:2])) <= OUTCOME else telling[:1]
            return Exchange(answer.ref, answer.day, asked, " ".join(quoted), tuple(map(passage_key, quoted)))
    return Exchange(request.ref, request.day, asked, "")


def _left_open(closing: str) -> str:
    found = [each for each in steps.sentences(closing) if re.search(_LEFT_OPEN, each) and not each.endswith(("?", ":"))]
    return one_line(" ".join(found[:2]), 300)


def _question(parts: Sequence[Recorded], closing: str) -> str:
    """Asked through a tool since the person last spoke, or at the very end."""
    open_questions: dict[str, bool] = {}
    for each in parts:
        if isinstance(each.part, Answered):
            open_questions[each.part.question] = not each.part.choice
        elif _is_request(each):
            open_questions.clear()
    asked = [question for question, is_open in open_questions.items() if is_open]
    asked = asked or [each for each in steps.sentences(closing[-1500:])[-8:] if each.endswith("?")]
    return one_line(" ".join(asked[-3:]), 400)


def _failure(parts: Sequence[Recorded]) -> Failure | None:
    has_worked = set()
    for each in reversed(parts):
        call = each.part
        if not isinstance(call, ToolCall) or not call.command or call.refused or commands.only_looks(call.command):
            continue
        if not call.failed:
            has_worked.add(commands.core(call.command))
        elif commands.core(call.command) not in has_worked:
            return Failure(each.ref, one_line(call.command, 200), one_line(commands.gist(call.error), 300))
        else:
            return None
    return None


def _files(parts: Sequence[Recorded]) -> tuple[str, ...]:
    calls = (each.part for each in reversed(parts) if isinstance(each.part, ToolCall))
    edits = (call for call in calls if call.action is Action.EDIT and not (call.failed or call.refused))
    return tuple(dict.fromkeys(path for call in edits for path in call.paths))[:FILES]


def _first_and_last(limits: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*limits[:FIRST_LIMITS], *limits[-LAST_LIMITS:]]))


def _ruled_out(parts: Sequence[Recorded]) -> Iterator[str]:
    for each in parts:
        match each.part:
            case ToolCall(refused=True, command=command) if command:
                yield f"(refused to run) {one_line(command, 120)}"
            case Answered(question=question, choice=choice) if choice:
                yield one_line(f"(chose) {question} → {choice}", 240)
            case _ if each.is_by(Author.PERSON):
                for sentence in steps.sentences(each.text[:3000]):
                    is_a_limit = re.search(_RULES_OUT, sentence) and not sentence.endswith("?")
                    if is_a_limit and len(sentence.split()) >= 3 and not manner.is_a_log(sentence):
                        yield one_line(sentence, 240)
