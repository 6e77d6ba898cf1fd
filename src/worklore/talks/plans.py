"""Following a conversation's plan: what was proposed and accepted, and how far it has got."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from worklore.parts import Action, Author, Message, Plan, Status, Step, Todos, ToolCall, Verdict
from worklore.talks import manner, steps
from worklore.talks.record import Recorded
from worklore.talks.steps import Matcher, WrittenPlan
from worklore.text import one_line, plural

PATIENCE = 3  # messages of the person within which a proposal can be accepted
MOVED_ON = 5  # requests
GOAL = 400  # bytes
PASSED_OVER = 2  # steps that are taken for done when the agent turns to the one after them
_PLANNING = (
    r"(?i)\b(?:plan(?:s|ned)?|steps|approach|propos\w+|suggest|roadmap|outline|"
    r"i(?:'ll| will|'d| would)|we(?:'ll|'d| need))\b"
)
_NO_PLAN = r"(?i)\b(?:options?|alternatives|choices|approaches|one of|what (?:i did|changed|was done)|summary|i(?:'ve| have))\b"
_SURELY_A_PLAN = r"(?i)\b(?:plan|order)\b"
_ASKS_TO_START = r"(?i)\b(?:this plan|go ahead|proceed|(?:shall|should) i (?:start|begin))\b"
_ASKS_TO_CHOOSE = r"(?i)\bwhich (?:one|option|approach|of these|do you|would you)\b"
_IN_THE_PAST = r"(?:^\W*|[—–:] )(?!(?:Need|Seed|Feed|Speed|Embed|Proceed|Shared)\b)[A-Z]\w+ed\b"
_ORDERS = r"(?i)\b(?:plan|steps|the following|in (?:this )?order|to-?do|one by one|work through)\b"
_REPORTS_A_BUG = r"(?i)\b(?:repro\w*|i (?:did|tried|followed|took))\b"
_HANDS_IT_OVER = r"(?i)(?:please )?(?:implement|execute|follow) (?:the following|this) plan\b[^\n]{0,80}\n"
_DROPS_IT = (
    r"(?i)(?:^|[,;:] |\b(?:let'?s|please|just|we(?:'ll| will| can| should)?|and|so|ok|okay|actually) )"
    r"(?:forget(?: about)?|never ?mind|scrap|abandon|drop|cancel|ditch|discard|stop(?: following| working on)?) "
    r"(?:the|that|this|our|your) (?:(?:whole|entire|old|current|original) )?plan\b"
    r"|\bnot (?:doing|going ahead with|following) (?:the|that|this) plan\b|\bthe plan is (?:off|dead|cancell?ed)\b"
)
_ALL_DONE = (
    r"(?i)\b(?:all(?: of)?(?: the)?(?: \d+| \w+)? (?:steps|phases|tasks|items)|(?:the|whole|entire|full) plan)"
    r"(?: of the plan)? (?:(?:is|are|now|fully|has been|have been) )*(?:done|completed?|finished|implemented)\b"
    r"|\b(?:finished|completed|implemented) (?:all(?: \w+)? (?:steps|phases)|the (?:whole |entire |full )?plan)\b"
)
_WORK_IS_DONE = (
    r"(?i)\b(?:all done|(?:implementation|refactor\w*|migration|everything|it) is (?:now )?(?:done|complete|finished)|"
    r"here(?:'s| is) (?:a|the) summary|summary of (?:the |what |all )?(?:changes|was)|successfully implemented|pr created)\b"
)
_WHOLE_IS_DONE = r"(?i)\b(?:all done|(?:implementation|everything) is (?:now )?(?:done|complete|finished))\b"
_MORE_TO_DO = (
    r"(?i)\b(?:remain\w*|so far|still (?:to|need|open)|left to do|steps? (?:to go|left)|next (?:step|up|i)|"
    r"not (?:yet|done)|step \d+|phase \d+)\b"
)


class Course(NamedTuple):
    """A plan that the person has accepted, or the agent's to-do list, with its progress."""

    ref: str  # of the part that set it out
    goal: str
    steps: tuple[Step, ...]
    time: str = ""  # of its latest change
    is_agreed: bool = True  # as against a list that the agent keeps for itself
    side: tuple[Step, ...] = ()  # the agent's to-dos that are no steps of the plan

    @property
    def left(self) -> list[Step]:
        return [step for step in self.steps if step.status in (Status.TODO, Status.DOING)]

    @property
    def done(self) -> int:
        return sum(step.status is Status.DONE for step in self.steps)

    @property
    def progress(self) -> str:
        return f"{self.done} of {plural(self.done + len(self.left), 'step')} done"

    @property
    def is_finished(self) -> bool:
        return not self.left

    def marking(self, statuses: dict[int, Status], time: str) -> "Course":
        marked = tuple(step._replace(status=statuses.get(at, step.status)) for at, step in enumerate(self.steps))
        if marked == self.steps:
            return self
        return self._replace(steps=marked, time=time)


class Follower:
    """Is given a conversation's parts in order. It may start with a plan that was taken over from another."""

    def __init__(self, course: Course | None = None, *, is_own: bool = True) -> None:
        self.course = course
        self.finished: list[Course] = []  # those that a later plan has followed
        self._is_own = is_own  # otherwise this conversation merely happens to finish some of its steps
        self._matcher = Matcher(course.steps if course else ())
        self._request = ""
        self._proposal: Course | None = None
        self._waited = 0
        self._spoken_since = 0  # the agent's messages since its proposal
        self._requests_since = 0  # the person's requests since the plan last moved
        self._listed: tuple[Step, ...] = ()  # the host's to-do list as it is now
        self._todos_follow = ""  # the ref of the plan whose steps that list ticks off
        self._last_put: Course | None = None  # the plan last put to the person, whatever became of it
        self._has_worked = False
        self._has_acted = False  # it has changed a file or run a command
        self._goes_by_steps = bool(course and course.done)  # so that a report may be about one step only
        self._last_words: Recorded | None = None

    def follow(self, parts: Iterable[Recorded]) -> "Follower":
        for each in parts:
            match each.part:
                case Message(author=Author.PERSON) if self._is_own and not manner.is_from_a_program(each.text):
                    self._person_says(each)
                case Message(author=Author.AGENT):
                    self._agent_says(each)
                case Plan() as plan if self._is_own:
                    self._plan_is_put(each, plan)
                case Todos() as todos:
                    self._todos_change(each, todos)
                case ToolCall(action=action):
                    self._tool_is_used(action)
        self._answer_ends()
        return self

    def _tool_is_used(self, action: Action) -> None:
        self._last_words = None
        self._has_acted |= action in (Action.EDIT, Action.RUN)
        if action is Action.EDIT:
            self._has_worked = True
            self._proposal = None  # the agent did not wait for an answer, so it only said what it would do

    def _start(self, course: Course) -> None:
        if self.course and self.course.is_finished:
            self.finished.append(self.course)
        self.course = course
        self._matcher = Matcher(course.steps)
        self._proposal = None
        self._last_put = course
        self._has_worked = False
        self._has_acted = False
        self._goes_by_steps = False
        self._requests_since = 0

    def _course_of(self, each: Recorded, written: WrittenPlan) -> Course:
        goal = written.title or self._revised_goal(written) or self._request or written.steps[0].text
        return Course(each.ref, goal, written.steps, each.time)

    def _revised_goal(self, written: WrittenPlan) -> str:
        """The request before a revised plan is only the objection to the last one."""
        if self._last_put is None:
            return ""
        matcher = Matcher(self._last_put.steps)
        kept = sum(matcher.same_as(step.text) is not None for step in written.steps)
        if not (2 * kept > len(written.steps)):
            return ""
        return self._last_put.goal

    def _propose(self, course: Course) -> None:
        self._proposal = self._last_put = course
        self._waited = 0
        self._spoken_since = 0

    def _person_says(self, each: Recorded) -> None:
        self._answer_ends()
        text = each.text
        if order := re.match(_HANDS_IT_OVER, text):
            self._start(self._course_of(each, steps.of_plan(text[order.end() :])))
            return
        if any(re.search(_DROPS_IT, said) and not said.endswith("?") for said in steps.sentences(text[:500])):
            self.course = self._proposal = None
        elif self._proposal and manner.assents(text):
            self._start(self._proposal._replace(time=each.time))
        elif self._proposal:
            self._waited += 1
            is_clarifying = "?" in text and self._waited < PATIENCE
            if not is_clarifying:
                self._proposal = None
        if self.course:
            dropped = dict.fromkeys(steps.skipped(text[:1000], self.course.steps), Status.DROPPED)
            said = steps.reported(text[:1000], self.course.steps, Matcher(()), by_number=True)
            self.course = self.course.marking(said | dropped, each.time)
        written = steps.numbered(text)
        is_an_order = re.search(_ORDERS, written.lead_in) and not re.search(_REPORTS_A_BUG, written.lead_in)
        if len(written.steps) >= 3 and is_an_order and len(written.lead_in) < 600:
            self._request = one_line(written.lead_in, GOAL)
            self._start(self._course_of(each, written))
        elif manner.is_a_request(text) and not self._proposal:
            self._request = one_line(text[:2000], GOAL)
            self._other_work_is_asked()

    def _other_work_is_asked(self) -> None:
        """A plan of which no step was ever ticked off is behind us once the talk has moved on."""
        self._requests_since += 1
        course = self.course
        is_untracked = course is not None and not course.done and not self._is_counted(course)
        if is_untracked and self._requests_since >= MOVED_ON:
            self.course = None

    def _agent_says(self, each: Recorded) -> None:
        self._last_words = each
        self._spoken_since += 1
        if self._spoken_since > PATIENCE:
            self._proposal = None
        if self.course and not self.course.is_finished:
            self._note_progress(self.course, each)
        written = steps.numbered(each.text) if self._is_own else None
        if written and written.steps and self._is_a_new_plan(written):
            self._propose(self._course_of(each, written))

    def _note_progress(self, course: Course, each: Recorded) -> None:
        statuses = steps.reported(each.text, course.steps, self._matcher, by_number=self._is_own)
        self._goes_by_steps |= bool(steps.reported(each.text, course.steps, Matcher(()), by_number=self._is_own))
        begun = [at for at, status in statuses.items() if status is Status.DOING]
        if begun and not steps.is_out_of_turn(each.text):
            statuses = dict.fromkeys(self._passed(course, min(begun)), Status.DONE) | statuses
        still_open = {at: status for at, status in statuses.items() if course.steps[at] in course.left}
        self.course = course.marking(still_open, each.time)

    def _passed(self, course: Course, turned_to: int) -> list[int]:
        """The steps that the agent has behind it, although it has not said that they are done."""
        earlier = [at for at, step in enumerate(course.steps[:turned_to]) if step in course.left]
        if self._has_acted and earlier and earlier[0] >= turned_to - PASSED_OVER:
            return earlier
        return [at for at in earlier if course.steps[at].status is Status.DOING and at >= turned_to - PASSED_OVER]

    def _is_a_new_plan(self, written: WrittenPlan) -> bool:
        """Not a list of options or of work done, and not the present plan said again."""
        lead_in = written.lead_in[-300:].replace("’", "'")
        announcement = "".join(steps.sentences(lead_in)[-1:])
        is_asked_for = re.search(r"(?i)\b(?:plan|steps)\b", self._request)
        is_planning = re.search(_PLANNING, lead_in) or re.search(_ASKS_TO_START, written.closing) or is_asked_for
        is_another_list = re.search(_NO_PLAN, announcement) or re.search(
            _ASKS_TO_CHOOSE, f"{lead_in} {written.closing}"
        )
        if not is_planning or (is_another_list and not re.search(_SURELY_A_PLAN, lead_in)):
            return False
        in_the_past = sum(bool(re.search(_IN_THE_PAST, step.text[:120])) for step in written.steps)
        questions = sum(step.text.endswith("?") for step in written.steps)
        if 2 * (in_the_past + questions) >= len(written.steps):
            return False
        is_restated = all(self._matcher.same_as(step.text) is not None for step in written.steps)
        return not is_restated or bool(re.search(r"(?i)\b(?:new|revised|updated|shorter)\b", lead_in))

    def _answer_ends(self) -> None:
        """An answer's last message may say that all is done. A plan whose steps nobody counts ends with the work."""
        last = self._last_words
        course = self.course
        if not (last and course and self._is_own) or course.is_finished:
            return
        sentences = [
            each
            for each in steps.sentences(last.text)
            if not re.search(r"(?i)\b(?:once|when|if|not|until|after)\b", each)
        ]
        says_all_done = any(re.search(_ALL_DONE, sentence) for sentence in sentences)
        if self._goes_by_steps and len(course.left) > 1:
            report = _WHOLE_IS_DONE
        else:
            report = _WORK_IS_DONE
        reports_work = self._has_worked and any(re.search(report, sentence) for sentence in sentences)
        if says_all_done or (reports_work and not re.search(_MORE_TO_DO, last.text) and not self._is_counted(course)):
            left = {at: Status.DONE for at, step in enumerate(course.steps) if step in course.left}
            self.course = course.marking(left, last.time)

    def _is_counted(self, course: Course) -> bool:
        """Whether a to-do list says how far it is. What merely is not ticked off in a talk may well be done."""
        return not course.is_agreed or self._todos_follow == course.ref

    def _plan_is_put(self, each: Recorded, plan: Plan) -> None:
        if plan.verdict is Verdict.REJECTED:
            self._proposal = None
            self._last_put = self._course_of(each, steps.of_plan(plan.text))
        elif plan.verdict is Verdict.ACCEPTED:
            self._start(self._course_of(each, steps.of_plan(plan.text)))
        else:
            self._propose(self._course_of(each, steps.of_plan(plan.text)))

    def _todos_change(self, each: Recorded, todos: Todos) -> None:
        course = self.course
        if course and course.is_finished and self._is_own and not self._repeats(course, todos):
            self.finished.append(course)
            course = self.course = None
            self._listed = ()
        if course and (course.is_agreed or not self._is_own):
            self._follow_plan(course, _updated(self._listed, todos), each.time)
        elif self._is_own:
            listed = _updated(course.steps if course else (), todos)
            self._listed = listed
            self._keep_list(course, listed, each)

    def _repeats(self, course: Course, todos: Todos) -> bool:
        """Whether a change is about the steps of this course, and not the start of another."""
        return all(not step.text or self._matcher.same_as(step.text) is not None for step in todos.steps)

    def _keep_list(self, course: Course | None, listed: tuple[Step, ...], each: Recorded) -> None:
        if not listed:
            self.course = course if course and course.is_finished else None
            return
        goes_on = course is not None and any(self._matcher.same_as(step.text) is not None for step in listed)
        ref = course.ref if course and goes_on else each.ref
        goal = course.goal if course and goes_on else self._request or listed[0].text
        self.course = Course(ref, goal, listed, each.time, is_agreed=False)
        if not course or [step.text for step in course.steps] != [step.text for step in listed]:
            self._matcher = Matcher(listed)

    def _follow_plan(self, course: Course, listed: tuple[Step, ...], time: str) -> None:
        """To-dos tick off the steps that they name. A list as long as the plan is that plan in the agent's words."""
        self._listed = listed
        places = [self._matcher.same_as(step.text) for step in listed]
        statuses: dict[int, Status] = {}
        for at, step in zip(places, listed, strict=True):
            if at is not None and (self._is_own or step.status is Status.DONE):
                is_in_parts = statuses.get(at, step.status) is not step.status
                statuses[at] = Status.DOING if is_in_parts else step.status
        if not self._is_own:
            self.course = course.marking(statuses, time)
            return
        side = tuple(step for at, step in zip(places, listed, strict=True) if at is None)
        is_reworded = len(listed) >= len(course.left) and 2 * len(statuses) < len(course.left) and len(side) > 1
        if is_reworded and not course.done and _covers(listed, course):
            self.course = course._replace(steps=listed, time=time, side=(), is_agreed=False)
            self._matcher = Matcher(listed)
            return
        if 2 * len(statuses) >= len(course.left):
            self._todos_follow = course.ref
        self.course = course.marking(statuses, time)._replace(side=side)


def _covers(listed: tuple[Step, ...], course: Course) -> bool:
    """Whether a list touches on most steps of a plan, as against the chores of one of them."""
    words = {word for step in listed for word in steps.about(step.text)}
    return 2 * sum(bool(words & steps.about(step.text)) for step in course.left) > len(course.left)


def _updated(listed: tuple[Step, ...], todos: Todos) -> tuple[Step, ...]:
    """A host's list after a change that may name only some of its steps."""
    if todos.whole:
        return tuple(step._replace(text=one_line(step.text, steps.LONGEST_STEP)) for step in todos.steps)
    by_id = {step.id or step.text: step for step in listed}
    for step in todos.steps:
        known = by_id.get(step.id or step.text)
        if known or step.text:
            text = one_line(step.text, steps.LONGEST_STEP) or (known.text if known else "")
            by_id[step.id or step.text] = step._replace(text=text)
    return tuple(by_id.values())
