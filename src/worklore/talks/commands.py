"""Shell commands and their errors: which two are the same, whatever their paths, ids and times.

A tool hook imports this, so it imports nothing that is slow.
"""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from worklore.common.text import word_set

MOST_LINES = 4
_LOOKING = word_set(
    """ls cat head tail grep rg find fd sed awk wc echo printf pwd which type test [ diff tree stat file du nl sort jq
    for sleep true env printenv date less"""
)
_GIT_LOOKING = ("status", "log", "diff", "show", "branch", "ls-files", "rev-parse", "remote", "blame", "grep")
_WRAPPERS = ("sudo", "time", "timeout", "env", "exec", "nohup", "do", "then", "else")
_OF_THE_SHELL = ("export", "set", "done", "fi")
_JOINTS = ("&&", "||", ";", "|", "&", "\n")
_TOKEN = r"""&&|\|\||(?:"(?:\\.|[^"\\])*"?|'[^']*'?|>&|&>|[^\s;&|"'])+|[;|&\n]"""
_HERE_DOCUMENT = r"""(?s)<<-? ?['"]?(\w+)['"]?[^\n]*\n.*?(?:\n\s*\1\b|\Z)"""
_RUNNERS = r"(?:(?:uv|poetry|pipenv|pdm) run|(?:bundle|pnpm) exec|npx|bunx|uvx|python[\d.]* -m) (?=\w)"
_INTERPRETERS = r"python[\d.]*|node|bun|deno|tsx|ruby|perl|php|(?:ba|z)?sh"
_TELLS = (
    r"(?i:error|fail|fatal|panic|exception|cannot|can't|could ?n[o']t|unable|denied|refused|rejected|not found|no such|"
    r"missing|invalid|conflict|timed out|forbidden|unknown|undefined|already|not (?:a|the|set|allowed|permitted)\b)|\bE[A-Z]{4,}\b"
)
# These follow any failure of their tool, so they do not tell one from another.
_SAYS_NOTHING = (
    r"(?i)exit(?:ed)? (?:with )?(?:code|status|\()|(?<![\w:.,-])\d+ (?-i:[Ff]ail|[Ee]rror|[Pp]roblem|[Tt]est)|"
    r"traceback|elifecycle|make(?:\[\d\])?: \*\*\*|"
    r"command (?:failed|finished with error)|run failed|complete log|unhandled error|^\W*failed:|expect\(|^\s*(?:at |\d+ \||hint:|\$ )|"
    r"failed to push some refs|could not compile|aborting due to|build failed\W*$|tool_use_error"
)
_LACKS = r"(?i)no such file|cannot find|not found|could not resolve|ENOENT"


class ShellCommand(NamedTuple):
    """One command of a line, without its redirections."""

    words: tuple[str, ...]
    prefix: tuple[str, ...] = ()  # variables and wrappers before the program
    folder: str = ""  # that the line has entered before it
    is_piped_to: bool = False
    decides: bool = True  # the line fails if it does: no pipe, `;` or `||` hides its status

    def __str__(self) -> str:
        return " ".join((*self.prefix, *self.words))

    @property
    def name(self) -> str:
        """The program with up to two subcommands, or the script that it interprets."""
        return _name_of(self.words)

    @property
    def flags(self) -> set[str]:
        return {word.partition("=")[0] for word in self.words if re.match(r"--?[A-Za-z]", word)}

    @property
    def operands(self) -> list[str]:
        named = self.name.split()
        return [word.strip("\"'") for word in self.words[1:] if not word.startswith("-") and word not in named]

    @property
    def acts(self) -> bool:
        return not (self.is_piped_to or _looks([self.words[0].rpartition("/")[2], *self.words[1:]]))


@lru_cache(maxsize=2000)
def _name_of(words: tuple[str, ...]) -> str:
    line = re.sub(f"^{_RUNNERS}", "", " ".join(words))
    program, *rest = re.sub(r"^git(?: -[Cc] \S+| --no-pager)+", "git", line).split()
    program = program.rpartition("/")[2]
    if re.fullmatch(_INTERPRETERS, program) and rest and "." in rest[0]:
        return rest[0].rpartition("/")[2]
    named = _named([program, *(word for word in rest if word != "run")])
    return " ".join(named[:2] if program == "git" else named)


@lru_cache(maxsize=2000)  # each failure looks through the commands that follow it
def invocations(command: str) -> Sequence[ShellCommand]:
    text = re.sub(_HERE_DOCUMENT, "", command[:4000].replace("\\\n", " "))
    tokens = re.findall(_TOKEN, re.sub(r"(?m)^\s*#.*$", "", text).strip().rstrip(";"))
    found: list[ShellCommand] = []
    words: list[str] = []
    folder = before = ""
    for token in (*tokens, "&&"):
        if token not in _JOINTS:
            words.append(token)
            continue
        if not words:
            continue
        words = _without_redirections(words)
        start = next((at for at, word in enumerate(words) if not _is_a_prefix(word)), len(words))
        program = "".join(words[start : start + 1])
        if program == "cd":
            folder = "".join(words[start + 1 : start + 2])
        elif program.strip("\"' \n") and program not in _OF_THE_SHELL:
            decides = token == "&&" and before != "||"
            found.append(ShellCommand(tuple(words[start:]), tuple(words[:start]), folder, before == "|", decides))
        if token not in ("&&", "|"):
            found = [each._replace(decides=False) for each in found]
        words = []
        before = token
    return found


def _is_a_prefix(word: str) -> bool:
    return word in _WRAPPERS or "=" in word or word.rstrip("s").isdecimal()


def _without_redirections(words: list[str]) -> list[str]:
    targets = {at + 1 for at, word in enumerate(words) if re.fullmatch(r"[\d&]?[<>]+", word)}
    return [word for at, word in enumerate(words) if at not in targets and not re.match(r"[\d&]?[<>]", word)]


def _simple(command: str) -> list[list[str]]:
    """The words of each command of a line that is not the receiving end of a pipe."""
    found = []
    for each in invocations(command):
        if not each.is_piped_to and each.words[0] != "source":
            found.append([each.words[0].rpartition("/")[2], *each.words[1:]])
            line = " ".join(found[-1])
            if runner := re.match(_RUNNERS, line):
                found.append(line[runner.end() :].split())
    return found


def _looks(words: list[str]) -> bool:
    if words[:2] == ["git", "-C"]:
        words = ["git", *words[3:]]
    words = [word for word in words if word != "--no-pager"] or words
    is_editing = words[0] == "sed" and "-i" in words
    if words[1:] in (["--version"], ["--help"]):
        return True
    if words[:2] == ["git", "branch"] and not {"-d", "-D", "-m"}.isdisjoint(words):
        return False
    return (words[0] in _LOOKING and not is_editing) or (words[0] == "git" and "".join(words[1:2]) in _GIT_LOOKING)


def only_looks(command: str) -> bool:
    """Whether it changes nothing, so that it is neither a failure to remember nor a fix."""
    return ">" not in re.sub(r"\d?>(?:&\d| ?/dev/null)", "", command) and all(map(_looks, _simple(command)))


def programs(command: str) -> list[tuple[str, ...]]:
    """Each program that it runs, with up to two subcommands: ("npm", "run", "dev")."""
    return [_named(words) for words in _simple(command) if not _looks(words)]


def _named(words: list[str]) -> tuple[str, ...]:
    return (words[0], *takewhile(lambda word: re.fullmatch(r"[a-z][a-z:_-]*", word), words[1:3]))


def core(command: str) -> tuple[str, ...]:
    """What makes two runs tries of the same thing: the name of the last command that does anything."""
    acting = [each for each in invocations(command) if each.acts]
    return tuple(acting[-1].name.split()) if acting else ()


def plain_lines(error: str) -> list[str]:
    lines = (line.strip()[:400] for line in re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", error).split("\n"))
    return list(dict.fromkeys(filter(None, lines)))


def error_lines(error: str) -> list[str]:
    lines = [line for line in plain_lines(error) if not re.search(_SAYS_NOTHING, line)]
    with_a_cause = [line for line in lines if re.search(_TELLS, line)]
    if not with_a_cause and len(lines) <= 2:
        with_a_cause = lines
    return with_a_cause


def gist(error: str) -> str:
    """The lines of a failure that say what went wrong."""
    return "\n".join(error_lines(error)[:3]) or error


def lasting_words(line: str) -> list[str]:
    """Without paths, addresses, ids and numbers. Of a file that is missing, the name is the whole point."""
    line = re.sub(r"^\S+:(?:\w+:)? +(?=error|ERROR|\(fail\))", "", line)  # a task runner's prefix
    keeps_names = re.search(_LACKS, line)
    line = re.sub(r"\w+://\S+", " ", line)
    path = r"[\w.@~:-]*[/\\][\w./\\@~+-]*"
    if keeps_names:
        line = re.sub(path, lambda found: re.split(r"[/\\]", found[0])[-1], line)
    else:
        line = re.sub(path, " ", line)
    line = re.sub(r"[\w-]+\.\w{1,5}[:(]\d+", " ", line)  # a file and its line
    line = re.sub(r"\d\d:\d\d[\d:.,]*(?:Z| ?[AP]M| UTC)?|\b[0-9a-f]{7,}\b", " ", line)  # a time, a hash
    line = re.sub(
        r"\b[0-9a-f]{4,}(?:-[0-9a-f]{4,})+\b|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b",
        " ",
        line,
    )
    words = re.findall(r"\w+", line)
    return [
        word.lower()
        for word in words
        if not re.search(r"\d", word) or re.fullmatch(r"[A-Z]{1,4}\d{3,5}|[45]0\d|[a-z]{3,}\d[a-z]*", word)
    ]


def signature(error: str) -> list[str]:
    """A key for each line that tells this failure from others. Empty if it could be any."""
    lines = (lasting_words(line) for line in error_lines(error))
    keys = (f"{zlib.crc32(' '.join(words).encode('utf-8', 'replace')):08x}" for words in lines if len(words) >= 3)
    return list(dict.fromkeys(keys))[:MOST_LINES]


def is_same(one: list[str], other: list[str]) -> bool:
    """Whether two signatures are of the same failure: most of the lines of one, and half of the other's."""
    shared = len(set(one) & set(other))
    return shared > min(len(one), len(other)) / 2 and shared >= max(len(one), len(other)) / 2
