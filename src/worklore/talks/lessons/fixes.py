"""What was done about a failure: the changed command that passed, or all that was done before the same one did."""

import re
from collections.abc import Sequence

from worklore.common.parts import Action, Author, ToolCall
from worklore.common.text import one_line
from worklore.index.passages import cut
from worklore.language import phrasing
from worklore.talks import commands, objections
from worklore.talks.commands import ShellCommand
from worklore.talks.lessons import causes
from worklore.talks.lessons.causes import Diagnosis
from worklore.talks.lessons.lesson import Cause, Fix
from worklore.talks.record import Recorded

REACH = 120  # parts after a failure within which the same command's success is taken for its fix
TRIES = 4  # commands after a failure within which a changed one is taken for another try
FIRST_WORDS = 6  # parts after a failure within which the agent says what it makes of it
LONGEST = 200  # bytes of a command
_ASKS = r"(?<!\S)(?:--help|help|status(?:es)?|list(?:-\w+)?|view|show|info|checks|logs?)(?!\S)"
# To most programs -f names a file or a field.
_FORCES = (
    r" --(?:force|force-with-lease|no-verify|admin)(?![\w-])|\b(?:git|npm|docker rmi?)(?: \S+)*? -[a-z]?f[a-z]?(?!\S)|"
    r"\bgit commit(?: \S+)*? -a?nm?(?!\S)|\bgit branch -D|\b(?:HUSKY=0|LEFTHOOK=0|SKIP=\S+)(?: \S+)*? git "
)
_PREPARES = r"(?:\w+:)?(?:install|build|compile|generate|sync|setup|migrate|trust|tidy)(?::\w+)?"


def after(parts: Sequence[Recorded], at: int) -> Fix | None:
    failure = parts[at].part
    if not (isinstance(failure, ToolCall) and (found := causes.of(failure))):
        return None
    own = {str(each) for each in commands.invocations(failure.command)}
    steps: list[str] = []
    files: list[str] = []
    changed = None
    tries = 0
    for each in parts[at + 1 : at + REACH]:
        call = each.part
        if not isinstance(call, ToolCall) or call.refused:
            continue
        if call.failed:
            again = causes.of(call)
            if again and again.culprit.words == found.culprit.words and again.key == found.key:
                steps, changed = [], None  # so none of that helped
            continue
        if call.action is Action.EDIT:
            files += call.paths
        ran = commands.invocations(call.command)
        for tried in ran:
            if tried.words != found.culprit.words and _only_asks(tried, found.culprit):
                continue
            if tried.name == found.culprit.name and _forces(tried) and not _forces(found.culprit):
                return changed  # a way round a guard is no fix, and neither is what passes because of it
            is_near = tries < TRIES and not files
            if tried.words == found.culprit.words:
                fix = Fix(each.ref, _setting(found, tried), _each_once(steps), _each_once(files), tried.decides)
                fix = _narrowed(found, fix)
                if changed and (changed.is_sure or not is_near) and not _was_a_first_step(found, changed):
                    return changed
                if tried.decides or fix.instead or steps or files:
                    return fix
            elif is_near and _is_a_variant(found, tried):
                first = _each_once(steps) if found.cause is not Cause.INVOCATION else ()
                return changed or Fix(each.ref, _setting(found, tried) or _short(tried), first, (), tried.decides)
            elif tried.acts and str(tried) not in own:
                if is_near and not (steps or changed):
                    changed = _substitute(found, tried, each.ref)
                steps.append(_short(tried))
        tries += any(tried.acts and not _only_asks(tried, found.culprit) for tried in ran)
    return changed


def _only_asks(tried: ShellCommand, failed: ShellCommand) -> bool:
    """For help, or how things stand. That is no fix, unless it is what failed."""
    return "--help" in tried.flags or (tried.name != failed.name and bool(re.search(_ASKS, tried.name)))


def _forces(command: ShellCommand) -> bool:
    unquoted = (word for word in (*command.prefix, *command.words) if " " not in word)
    return bool(re.search(_FORCES, " ".join(unquoted)))


def prepares(step: str) -> bool:
    """Whether it installs, builds or sets up."""
    ran = commands.invocations(step)[:1]
    return any(re.fullmatch(_PREPARES, word) for each in ran for word in each.words[:6])


def _narrowed(found: Diagnosis, fix: Fix) -> Fix:
    """If something was missing, then of all that was done it is an install or a build that helped."""
    preparing = tuple(filter(prepares, fix.steps))
    if preparing and found.cause is Cause.MISSING and not fix.instead:
        return fix._replace(steps=preparing, files=())
    return fix


def _short(tried: ShellCommand) -> str:
    return one_line(str(tried), LONGEST)


def _each_once(texts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))


def _setting(found: Diagnosis, tried: ShellCommand) -> str:
    """The command with the folder or the variables that the failed one lacked, if there are any."""
    if tried.folder and tried.folder != found.culprit.folder:
        return f"cd {tried.folder} && {_short(tried)}"
    if tried.prefix != found.culprit.prefix or (found.cause is Cause.FOLDER and not tried.folder):
        return _short(tried)
    return ""


def _is_a_variant(found: Diagnosis, tried: ShellCommand) -> bool:
    """The same program on the same things. That another test passes, or fewer, is no fix."""
    failed = found.culprit
    if found.cause in (Cause.WORK, Cause.UNSAID):
        return len(tried.words) > len(failed.words) and tried.words[-len(failed.words) :] == failed.words
    if tried.name != failed.name or found.cause is Cause.DENIED:  # a way round a guard is not passed on
        return False
    keeps_all = all(operand in str(tried) for operand in failed.operands)
    if found.cause is Cause.INVOCATION:
        blamed = {flag for flag in failed.flags if flag in found.error}
        return blamed.isdisjoint(tried.flags) and (keeps_all or bool(blamed))
    if found.cause is Cause.MISSING:
        is_elsewhere = tried.folder not in ("", failed.folder) and tried.flags == failed.flags
        return is_elsewhere or (keeps_all and tried.words[0] != failed.words[0])
    return keeps_all and (tried.flags != failed.flags or tried.words[0] != failed.words[0])


def _substitute(found: Diagnosis, tried: ShellCommand, ref: str) -> Fix | None:
    """Another program, run next. It is surely one if it is given the same things."""
    if found.cause in (Cause.WORK, Cause.UNSAID, Cause.FOLDER) or tried.name == found.culprit.name:
        return None
    given = {word for word in found.culprit.words[1:] if not word.startswith("-")}
    if found.cause is Cause.OTHER:
        given = set(found.culprit.words[1:])
    if found.cause is Cause.DENIED and len(tried.words) > len(found.culprit.words) + 1:
        return None  # it does something else, to get round the guard
    if given and given <= set(tried.words):
        return Fix(ref, _short(tried), is_sure=tried.decides)
    if re.search(causes.NO_SUCH_COMMAND, found.error) and found.cause is not Cause.MISSING:
        return Fix(ref, _short(tried), is_sure=False)
    return None


def _was_a_first_step(found: Diagnosis, changed: Fix) -> bool:
    """Whether what looked like a substitute was a first step, given that the old command passed after it."""
    return not changed.is_sure and found.cause is not Cause.DENIED


def explanation(parts: Sequence[Recorded], at: int) -> str:
    """The first thing that the agent said after a failure which explains, unless it was objected to or taken back."""
    following = parts[at + 1 : at + REACH]
    spoken = [each for each in following[:FIRST_WORDS] if each.is_by(Author.AGENT)]
    overtaken = objections.of([each for each in following if each.number]) if spoken else ()
    messages = (phrasing.without_filler(each.text[:3000]) for each in spoken if each.id not in overtaken)
    passages = (each.text for text in messages for each in cut(text) if not each.is_code)
    return one_line(next(filter(phrasing.explains, passages), ""), 380)
