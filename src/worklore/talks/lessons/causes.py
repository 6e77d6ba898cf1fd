"""Why a command failed, as far as its error says, and which part of the line it was."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from worklore.common.parts import ToolCall
from worklore.common.text import digest
from worklore.talks import commands
from worklore.talks.commands import ShellCommand
from worklore.talks.lessons.lesson import Cause

NO_SUCH_COMMAND = (
    r"(?i)command not found|: not found$|not recognized as|no rule to make target|missing script|"
    r"(?:script|command|task|recipe) \S+ not found|(?:unknown|no such) (?:sub)?command|is not a \w+ command|"
    r"does not contain recipe|no task \S+ found|executable file not found"
)
NO_SUCH_PATH = (
    r"(?i)no such file or directory|did not match any file|unknown revision or path|cannot find (?:the )?path"
)
_NEVER_RAN = r"(?i)sibling tool call errored|cancelled: parallel tool call|doesn't want to proceed"
# The first that any line of an error matches.
_CAUSES = {
    Cause.DENIED: r"(?i)\bhook\b.*\b(?:denied|blocked)|(?:denied|blocked) by .*(?:hook|policy|rule)|PreToolUse\S* hook|"
    r"^permission (?:to use|for this action) .* denied",
    Cause.SANDBOX: r"(?i)operation not permitted|read-only file system|sandbox\w* (?:denied|blocked|restrict)",
    Cause.FOLDER: r"(?i)\bcd:.*(?:no such file|can't cd)",
    Cause.MACHINE: r"(?i)no matches found: |illegal option|invalid command code|externally.managed.environment|"
    r"bad substitution|read-only variable|system limit for|\\!=?\s",
    Cause.INVOCATION: r"(?i)(?:unknown|unrecognized|invalid|unexpected|no such) (?:shorthand |json )?"
    r"(?:flag|option|argument|switch|field:|(?:sub)?command)|flag provided but not defined|no rule to make target|"
    r"missing script|(?:script|task|recipe) \S+ not found|does not contain recipe|no task \S+ found|"
    r"is not a \w+ command|accepts (?:at most )?\d+ arg|must (?:specify|provide)|paths are ignored by|"
    r"^\S*sh:.*(?:parse error|unmatched [\"'`])|not allowed in a regex|regex parse error|is being deprecated|no longer supported",
    Cause.MISSING: r"(?i)command not found|: not found$|not recognized as|(?:not locate|not find) executable|"
    r"executable file not found|(?:cannot|can't|could not) (?:find|resolve) (?:module|package|dependency) ['\"]?[^.'\"]|"
    r"no module named|not installed|(?:variable|env\w*)\b.* (?:not set|required|missing)|"
    r"(?-i:[A-Z]+_[A-Z_]+)\W* (?:is |must be )?(?:not set|required|set\b)|missing (?-i:[A-Z]+_[A-Z_]+)|"
    r"connection refused|ECONNREFUSED|daemon running|not (?:trusted|logged in)",
    Cause.WORK: r"(?i)assert|\(fail\)|^\W*FAIL(?:ED)?\b|\d+ (?:tests? )?fail|expect(?:ed|\()|\.\w{1,5}[:(]\d+[:,]\d+|"
    r"error (?:TS|CS)\d|error\[E\d|^panic:|traceback|(?:syntax|type|reference)error|conflict|nothing to commit|"
    r"already exists|\bpending\b|timed out",
}
_BANNER = r"^[\w ]{1,30} v?\d+\.\d+\.\d+"
_ADVICE = r"(?i)consider |did you mean (?!this)"
_GUARDED = r"rm|kill|pkill|chmod|git (?:push|reset|clean|merge)|gh pr merge|\S+ publish"
_LEAD = r"(?i)^.*?\b(?:error|fatal): +(?=\S+ \S)|^(?:\(eval\)|\S*sh):(?:(?: line )?\d+:)? *"


class Diagnosis(NamedTuple):
    cause: Cause
    error: str  # the line that says so
    culprit: ShellCommand

    @property
    def key(self) -> str:
        """The same for a failure that comes again with another branch, file or number."""
        if self.cause is Cause.FOLDER:
            return self.cause.value
        if self.cause in (Cause.DENIED, Cause.SANDBOX, Cause.UNSAID):
            return digest(self.cause, self.culprit.name)
        if "\\!" in self.error:
            return "escaped"
        error = self.error
        if self.cause is not Cause.MISSING:
            for operand in self.culprit.operands:
                error = re.sub(rf"(?<!\w){re.escape(operand)}(?!\w)", " ", error)
        name = "" if error and self.cause in (Cause.MISSING, Cause.MACHINE) else self.culprit.name
        return digest(name, *commands.lasting_words(error))


@lru_cache(maxsize=500)  # each failure looks through those that follow it
def of(call: ToolCall) -> Diagnosis | None:
    """None if it did not run, or only looked for something that was not there."""
    ran = commands.invocations(call.command)
    if not (call.failed and ran) or re.search(_NEVER_RAN, call.error):
        return None
    cause, line = _cause(call.error)
    culprit = _culprit(ran, line)
    if cause is Cause.DENIED:
        denied = _denied(ran)
        return denied and Diagnosis(cause, "", denied)
    if cause is Cause.INVOCATION and not (culprit.acts or culprit.flags):
        return None  # the command that the error is about was cut off
    if cause is Cause.MISSING and _lacks_the_program(culprit, line):
        cause = Cause.MACHINE
    is_chance = cause in (Cause.OTHER, Cause.UNSAID, Cause.WORK) and not re.search(NO_SUCH_PATH, line)
    if is_chance and not culprit.acts:
        return None
    line = re.sub(r"(?<=') (?:imported )?from .*", "", line)  # who wanted a missing module
    return Diagnosis(cause, re.sub(_LEAD, "", line, count=1), culprit)


def _cause(error: str) -> tuple[Cause, str]:
    lines = [line for line in commands.plain_lines(error) if not re.match(r"\d+ \||[$>] ", line)]
    is_asserted = any(re.search(r"(?i)assert|expected:", line) for line in lines)
    for cause in (Cause.DENIED, Cause.WORK) if is_asserted else _CAUSES:  # a test may well quote any of the others
        for line, following in zip(lines, [*lines[1:], ""], strict=False):
            if re.search(_CAUSES[cause], line):
                goes_on = line.endswith(":") or re.match(_ADVICE, following)
                return cause, f"{line} {following}" if goes_on else line
    informative = commands.error_lines(error)
    marked = [line for line in informative if re.search(r"(?i)\b(?:error|fatal)\b", line)]
    if not informative or (not marked and re.search(_BANNER, informative[0])):
        return Cause.UNSAID, ""
    return Cause.OTHER, (marked or informative)[0]


def _culprit(ran: Sequence[ShellCommand], line: str) -> ShellCommand:
    """The one of which the error names most, and else the first that does anything."""
    named = set(re.findall(r"[\w./*@-]*[\w*]", line))

    def likelihood(each: ShellCommand) -> tuple[int, bool]:
        return sum(len(word) for word in each.words if word.strip("\"'") in named and word != "git"), each.acts

    return max(ran, key=likelihood)


def _denied(ran: Sequence[ShellCommand]) -> ShellCommand | None:
    """A denial is of the whole line. Of several commands, only one that is commonly guarded can be blamed."""
    acting = [each for each in ran if each.acts] or ran[:1]
    if len(acting) > 1:
        acting = [each for each in acting if re.fullmatch(_GUARDED, each.name)]
    return acting[0] if len({each.name for each in acting}) == 1 else None


def _lacks_the_program(culprit: ShellCommand, line: str) -> bool:
    program = re.escape(culprit.words[0])
    return bool(re.search(rf"(?:^|[ '])(?:{program}'?:? (?:command |is )?not |not found: {program}$)", line))
