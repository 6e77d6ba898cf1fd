"""Counting failures across conversations: which have a standing cause, what worked, and whether they have ended."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from worklore.common.text import one_line
from worklore.language.small_words import STOP_WORDS
from worklore.language.stemming import stems
from worklore.talks import commands
from worklore.talks.lessons.lesson import Cause, Fix, Lesson, LessonEvidence, Occurrence, PastFailure

MOST_STEPS = 2  # of more, nobody can tell which one helped
PASSES = 4  # conversations in a row, to end a lesson whose command is expected to pass now and then
UNEXPLAINED = 3  # conversations, before a failure counts whose error says nothing
WIDTH = 60  # bytes of a command
ERROR = 80  # bytes
LONGEST_WORD = 24
_CLEAR = (Cause.INVOCATION, Cause.MISSING, Cause.MACHINE, Cause.SANDBOX, Cause.DENIED, Cause.FOLDER)

Case = tuple[str, PastFailure]  # with its conversation


def lessons(project: str, experiences: Sequence[LessonEvidence]) -> Iterator[Lesson]:
    for cases in _grouped(experiences):
        conversations = len({conversation for conversation, _ in cases})
        fixed = _best_fixed(cases)
        shown = fixed or cases[-1][1]
        worth = _worth(shown, conversations, is_fixed=bool(fixed))
        if shown.cause is Cause.UNSAID and not (fixed or _explanation(cases)):
            worth /= 3
        if not worth:
            continue
        fix = fixed.fix if fixed else None
        yield Lesson(
            cases[0][1].key,
            project,
            Cause.MISSING if shown.cause is Cause.MACHINE and fix and fix.steps else shown.cause,
            _worded(shown, fix, cases),
            shown.ref,
            tuple(Occurrence(each.ref, each.time, conversation) for conversation, each in cases),
            worth,
            _marks(shown, fix),
            tuple(dict.fromkeys(each.key for _, each in cases)),
            _ended(cases, fix, experiences),
            has_a_fix=bool(fix),
            subject="\n".join(sorted({each.name for _, each in cases})),
        )


def _grouped(experiences: Sequence[LessonEvidence]) -> Iterator[list[Case]]:
    """By their error. Those for which the same first step is missing are one lesson."""
    by_key = defaultdict(list)
    for experience in experiences:
        for each in experience.setbacks:
            if not _is_of_the_work(each):
                by_key[each.key].append((experience.conversation, each))
    merged: dict[str, list[Case]] = defaultdict(list)
    for key, cases in by_key.items():
        fixed = _best_fixed(cases)
        step = fixed.fix if fixed and fixed.cause is Cause.MISSING else None
        merged[_remedy(step) if step and not step.instead else key] += cases
    for cases in merged.values():
        yield sorted(cases, key=lambda case: case[1].time)


def _is_of_the_work(setback: PastFailure) -> bool:
    """An edit ended it, or a second try did with nothing changed and no error to go by."""
    fix = setback.fix
    if setback.cause is Cause.WORK:
        return True
    if not fix or fix.instead or setback.cause in (Cause.DENIED, Cause.SANDBOX, Cause.FOLDER):
        return False
    if fix.files:
        return not (fix.steps and setback.cause is Cause.MISSING)
    return not fix.steps and setback.cause is not Cause.OTHER


def _remedy(fix: Fix) -> str:
    """What two fixes have in common if they are the same. Empty if it is not plain what helped."""
    if fix.files or (not fix.instead and len(fix.steps) > MOST_STEPS):
        return ""
    ran = commands.invocations(fix.instead or "".join(fix.steps[-1:]))
    if not ran:
        return ""
    if fix.instead:
        return " ".join(("cd" if ran[-1].folder else "as", ran[-1].name, *sorted(ran[-1].flags)))
    return ran[-1].name


def _best_fixed(cases: Sequence[Case]) -> PastFailure | None:
    """With the fix that most conversations show. One that is not sure takes two."""
    fixed = [(conversation, each, _remedy(each.fix)) for conversation, each in cases if each.fix]
    votes: dict[str, dict[str, float]] = defaultdict(dict)
    for conversation, each, remedy in fixed:
        if remedy and each.fix:
            votes[remedy][conversation] = max(votes[remedy].get(conversation, 0), 1 if each.fix.is_sure else 0.5)

    def rank(case: tuple[str, PastFailure, str]) -> tuple[float, int, int, str]:
        _, each, remedy = case
        assert each.fix
        return sum(votes[remedy].values()), -len(each.fix.steps), -len(each.fix.instead.split()), each.time

    best = max(fixed, key=rank, default=None)
    return best[1] if best and rank(best)[0] >= 1 else None


def _worth(shown: PastFailure, conversations: int, *, is_fixed: bool) -> float:
    if shown.cause is Cause.UNSAID and conversations < UNEXPLAINED:
        return 0
    is_clear = shown.cause in _CLEAR
    if conversations > 1:
        return 1 if is_fixed or is_clear else 0.4
    if shown.cause in (Cause.INVOCATION, Cause.DENIED) and not is_fixed:
        return 0 if _is_a_slip(shown) else 0.5
    if is_clear and (is_fixed or shown.cause is not Cause.MISSING):
        return 0.7
    return 0.4 if is_fixed else 0


def _is_a_slip(shown: PastFailure) -> bool:
    """A look around that went wrong, or a quote that was left open. That costs one call, and seldom comes the same way."""
    return commands.only_looks(shown.command) or "--help" in shown.command or shown.error.startswith("unmatched")


def _ended(cases: Sequence[Case], fix: Fix | None, experiences: Sequence[LessonEvidence]) -> str:
    """One pass of the very command ends it. It takes several if a step was missing, or if it has come back before."""
    last = cases[-1][1]
    if last.cause is Cause.FOLDER:
        return ""
    step = _remedy(fix) if fix and not fix.instead else ""
    passes = sorted(_passes_like(cases, fix, step, experiences))
    times = [each.time for _, each in cases]
    runs = [len({talk for time, talk, _ in passes if start < time < end}) for start, end in pairwise(times)]
    since = {talk: time for time, talk, _ in passes if time > last.time}
    is_expected_to_pass = step or any(runs) or _passed_unchanged(cases)
    if not is_expected_to_pass:
        same = (time for time, _, is_same in passes if is_same and time > last.time)
        if day := next(same, "")[:10]:
            return day
    if last.cause is Cause.SANDBOX and any(runs):
        return ""  # it may have been run outside from the start
    needed = max(PASSES, 2 * max(runs, default=0))
    return sorted(since.values())[needed - 1][:10] if len(since) >= needed else ""


def _passed_unchanged(cases: Sequence[Case]) -> bool:
    """At a second try, with nothing done in between."""
    return any(each.fix and not (each.fix.instead or each.fix.steps or each.fix.files) for _, each in cases)


def _passes_like(
    cases: Sequence[Case], fix: Fix | None, step: str, experiences: Sequence[LessonEvidence]
) -> Iterator[tuple[str, str, bool]]:
    """The time and the conversation of each pass that owes nothing to the fix, and whether it is the very command."""
    failed = {each.name: each for _, each in cases}
    commands_failed = {_without_numbers(each.command) for _, each in cases}
    is_of_a_folder = bool(fix and fix.instead.startswith("cd "))
    for experience in experiences:
        if is_of_a_folder or any(each.name == step for each in experience.passes):
            continue
        if step and any(conversation == experience.conversation for conversation, _ in cases):
            continue
        for each in experience.passes:
            if each.name in failed:
                is_same = _without_numbers(each.command) in commands_failed
                if is_same or _is_alike(failed[each.name], each.command):
                    yield each.time, experience.conversation, is_same


def _without_numbers(command: str) -> str:
    return re.sub(r"\b\d+\b", "", command)


def _is_alike(failed: PastFailure, command: str) -> bool:
    """The same program with the same flags, and with all that the error blames."""
    for old, new in zip(commands.invocations(failed.command), commands.invocations(command), strict=False):
        blamed = (word for word in failed.error.split() if len(word) > 3 and word in " ".join(old.operands))
        is_run_alike = (old.prefix, old.words[0], old.flags) == (new.prefix, new.words[0], new.flags)
        is_of_its_flags = any(flag in failed.error.split() for flag in old.flags)
        return is_run_alike and (old.acts or is_of_its_flags) and all(word in command for word in blamed)
    return False


def _worded(shown: PastFailure, fix: Fix | None, cases: Sequence[Case]) -> str:
    command = _quoted(shown.command)
    error = one_line(shown.error, ERROR if fix else 2 * ERROR).rstrip(".,?")
    if shown.cause is Cause.FOLDER:
        text = f"The shell stays in the directory of an earlier cd, so paths from the project root fail: {command}."
        if fix and fix.instead.startswith("cd "):
            return f"{text} {_quoted(fix.instead.partition(' && ')[0])} first works."
        return text
    if shown.cause is Cause.DENIED:
        text = f"{_quoted(_in_common(cases)) if len(cases) > 1 and not fix else command} was denied by a hook or rule."
    elif shown.cause is Cause.SANDBOX:
        text = f"{_quoted(shown.name)} was not permitted, as happens inside a sandbox: {one_line(error, ERROR)}."
    elif fix and not fix.instead:
        others = " and others" if any(each.name != shown.name for _, each in cases) else ""
        steps = " and ".join(map(_quoted, fix.steps))
        return f"{command}{others} can fail{f': {error}' if error else ''}. It passes with {steps} first."
    elif shown.cause is Cause.UNSAID:
        said = _explanation(cases)
        text = f"{command} keeps failing." + (f' An agent said: "{one_line(said, 140)}"' if said else "")
    elif "\\!" in error:
        text = f"The shell turns ! into \\!, which breaks {_quoted(shown.name)}: {one_line(error, ERROR // 2)}."
    elif error.startswith("no matches found"):
        text = f"The shell is zsh, which aborts a command at an unmatched glob: {error}."
    else:
        text = f"{command} fails{' on this machine' if shown.cause is Cause.MACHINE else ''}: {error}."
    if not (fix and fix.instead):
        return f"{text} It has passed at a second try." if _passed_unchanged(cases) else text
    if _quoted(fix.instead) == command:
        return text  # what was changed is too far in to show
    first = f" after {' and '.join(map(_quoted, fix.steps))}" if 0 < len(fix.steps) <= MOST_STEPS else ""
    return f"{text} {_quoted(fix.instead)} works{first}."


def _in_common(cases: Sequence[Case]) -> str:
    """The words that all of the commands have."""
    return " ".join(
        word for word in cases[-1][1].command.split() if all(word in each.command.split() for _, each in cases)
    )


def _explanation(cases: Sequence[Case]) -> str:
    """What an agent made of it, if one in another conversation made much the same of it."""
    said = [(talk, each.said, stems(each.said) - STOP_WORDS) for talk, each in cases[-30:] if each.said]

    def agreeing(at: int) -> int:
        talk, _, own = said[at]
        return len({other for other, _, words in said if other != talk and len(own & words) >= len(own | words) / 3})

    best = max(range(len(said)), key=agreeing, default=None)
    return said[best][1] if best is not None and agreeing(best) else ""


def _quoted(command: str) -> str:
    """Of a long path the folder is enough, and of a long text that there is one."""

    def shortened(word: re.Match[str]) -> str:
        folder = word[0].rpartition("/")[0]
        return f"{folder}/…" if folder and len(word[0]) > LONGEST_WORD and word[0][0] not in "/~-" else word[0]

    command = re.sub(r'"(?:\\.|[^"])*"?', _without_a_long_text, command.replace("`", ""))
    words = (word for word, _ in groupby(re.sub(r"\S+", shortened, command).split()))
    return f"`{one_line(' '.join(words), WIDTH)}`".replace("……", "…")


def _without_a_long_text(quoted: re.Match[str]) -> str:
    text = quoted[0]
    is_whole = len(text) > 1 and text.endswith('"')
    return text if is_whole and (len(text) <= LONGEST_WORD or " " not in text) else '"…"'


def _marks(shown: PastFailure, fix: Fix | None) -> tuple[str, ...]:
    """An entry names the command or what its error blames, and the fix if there is one."""
    if shown.cause is Cause.FOLDER:
        return (r"\b(?:cd|cwd)\b|working director", r"\broot\b|absolute|subshell")
    name = _pattern(shown.name)
    if shown.cause is Cause.DENIED:
        return (name, "hook|denie|block")
    quoted = re.findall(r"""[`'"]([^`'" ]{3,})[`'"]|(\S+[/_]\S+|--\S+)""", shown.error)
    blamed = [re.escape(word) for found in quoted for word in found if word]
    for ran in commands.invocations(fix.instead or fix.steps[-1])[-1:] if fix else ():
        if ran.name != shown.name:
            return ("|".join([_pattern(shown.name.split()[-1]), *blamed]), _pattern(ran.name))
    return (name, "|".join(blamed)) if blamed else ()


def _pattern(name: str) -> str:
    return r"(?<![\w-])" + " (?:run )?".join(map(re.escape, name.split())) + r"s?(?![\w-])"
