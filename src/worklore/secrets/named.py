"""Secrets that the words before them give away. The less those words say, the more random the value has to look."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from worklore.secrets import looks
from worklore.secrets.cues import Lowered
from worklore.secrets.looks import Span
from worklore.text import word_set

_CUES = (
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "cred",
    "auth",
    "salt",
    "pepper",
    "sig",
    "cookie",
    "sess",
    "_pat",
    "psk",
)
_NAME_ENDS = r"[A-Za-z0-9_-]{0,40}"
_JOINT = (
    r"(?P<quote>\\?[\"'`])?[\]*]{0,2}"
    r"(?:(?P<tight>=(?![=>~ ]))"
    r"|(?P<loose>(?:: ?(?:str|string|String) ?=| {0,20}(?::=|=>|={1,3}|[:：]))\*{0,2} {0,20}"
    r"|(?P<listed>(?<=[\"']), ?(?=[\"']))|>(?=[^\s<]{1,200}</)|(?<=[\"']) value=|\n {0,20}value: )"
    r"|(?P<prose>(?: (?:for|of|on|to) [\w .@/-]{1,40}?)?(?:(?: is| was)(?: now| still)?:?|:| (?:set |changed |reset )?to) \**)"
    r"|(?P<space>[ \t]{1,20}))"
)
_VALUE = r"\\?(?P<mark>[\"'`])(?P<quoted>[^\n]{1,500}?)\\?(?P=mark)|[\"'`]?(?P<bare>[^\s\"'`]{1,2000})"
_CANDIDATE = r"(?<![\w/.+~=@-])[\w+~-][\w+/~-]{15,300}=*(?![\w/(@]|\.\w)"
_NEAR = 80  # characters after a name within which a random value is taken for what it names

_PASSWORDS = (
    r"(?:password|passwd|passwort|passphrase|passcode|storepass|keypass|requirepass|sshpass)s?$|^(?:pass|pwd|pw|psk)$"
)
_CREDENTIALS = r"(?:secret|token|credential|(?:api|access|secret|private|account|app)key)s?$|^(?:creds|pat)$"
_HINTS = word_set("key keys auth authorization salt pepper sig signature cookie session sessionid sessid phpsessid")
_KINDS_OF_KEY = word_set("api access secret private account encryption signing master license app client auth")
_NOT_SECRET = word_set(
    """public pub publishable primary foreign sort sorting partition cache idempotency object routing row dedup
    deduplication lookup storage translation host page next continuation cursor csrf max min num"""
)
_ABOUT_A_SECRET = word_set(
    """id ids name names file path dir url uri endpoint type kind count length len size limit ttl expiry expires at
    env var header field label prefix ref arn version policy hash sha fingerprint algorithm method mode address stdin
    commit provider user username"""
)


class Name(Enum):
    PASSWORD = auto()  # people make these up, so the value may look like anything
    CREDENTIAL = auto()
    HINT = auto()  # such as `key`, which often means something else


class Joint(Enum):
    LITERAL = auto()  # as a shell, an environment file or a connection string has it: a value must follow
    ASSIGNED = auto()  # code or settings: a variable or a type may follow
    SAID = auto()  # any word may follow
    BESIDE = auto()  # only a space


class Value(NamedTuple):
    start: int
    text: str
    is_quoted: bool


def find(text: str, lower: Lowered) -> Iterator[Span]:
    done = 0
    for at in sorted(_cues(lower)):
        if at < done:
            continue
        start, done = _name_around(text, at)
        before = text[max(0, start - 20) : start]
        name = _classify(text[start:done], before)
        if name is None:
            continue
        span = _attached(text, start, done, name) or _nearby(text, start, done, name)
        if span:
            yield span


def _cues(lower: Lowered) -> Iterator[int]:
    for cue in lower.holding(_CUES):
        at = lower.text.find(cue)
        while at >= 0:
            yield at
            at = lower.text.find(cue, at + 1)


def _name_around(text: str, at: int) -> Span:
    ends = re.compile(_NAME_ENDS)
    head = ends.match(text[max(0, at - 40) : at][::-1])
    tail = ends.match(text, at)
    start = at - head.end() if head else at
    end = tail.end() if tail else at
    return start, end


def _classify(name: str, before: str) -> Name | None:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    if not words or words[-1] in _ABOUT_A_SECRET:
        return None
    if words == ["tokens"] and before.rstrip()[-1:].isdigit():  # a count
        return None
    if re.search(_PASSWORDS, words[-1]):
        return Name.PASSWORD
    earlier = before.lower().split()[-1:] if before.endswith(" ") else []
    qualifiers = {*(words[:-1] or earlier)}
    if qualifiers & _NOT_SECRET and "secret" not in words:
        return None
    if any(re.search(_CREDENTIALS, word) or re.search(_PASSWORDS, word) for word in words):
        return Name.CREDENTIAL
    if "key" in words and (qualifiers & _KINDS_OF_KEY or (name.isupper() and len(words) > 1)):
        return Name.CREDENTIAL
    if words[-1] in _HINTS or "key" in words:
        return Name.HINT
    return None


def _attached(text: str, start: int, end: int, name: Name) -> Span | None:
    """The value that directly follows a name."""
    found = re.compile(f"{_JOINT}(?:{_VALUE})").match(text, end)
    if not found:
        return None
    joint = _joint(found, text[start:end], text[max(0, start - 2) : start])
    value = _value(found, joint, in_an_address=text[start - 1 : start] in ("?", "&"))
    if found["listed"] and not (looks.is_mixed(value.text) and _is_made_up(value.text)):  # more often the next name
        return None
    if looks.stands_in(value.text) or not _is_secret(text[start:end], name, joint, value):
        return None
    return value.start, value.start + len(value.text)


def _joint(found: re.Match[str], name: str, before: str) -> Joint:
    is_flag = name.startswith("-") and not found["quote"]
    if found["tight"]:
        is_in_a_list = before.rstrip().endswith((";", "?", "&", "."))
        if is_flag or is_in_a_list or name[0].isupper():
            return Joint.LITERAL
        return Joint.ASSIGNED
    if found["space"]:
        return Joint.LITERAL if is_flag else Joint.BESIDE
    return Joint.SAID if found["prose"] else Joint.ASSIGNED


def _value(found: re.Match[str], joint: Joint, *, in_an_address: bool) -> Value:
    if found["quoted"]:
        return Value(found.start("quoted"), found["quoted"], True)
    text = found["bare"].partition("&")[0] if in_an_address else found["bare"]
    text = re.split(r"</|\\n|[;&,](?=[A-Za-z_ ]{2,30}(?:=|$))", text)[0].rstrip(".,;:\\")
    if joint is not Joint.LITERAL:
        text = text.removesuffix("**")
    for opening, closing in ("{}", "[]", "()"):
        if opening not in text:
            text = text.rstrip(closing + ".,;")
    return Value(found.start("bare"), text, False)


def _is_secret(spelled: str, name: Name, joint: Joint, value: Value) -> bool:
    text = value.text
    if looks.is_code(text) and not (name is Name.PASSWORD and value.is_quoted and joint is Joint.ASSIGNED):
        return False
    if re.fullmatch(r"[A-Z]+\d?(?:_[A-Z]+\d?)+", text):  # the name of a variable
        return False
    if name is Name.PASSWORD:
        return _is_password(spelled, joint, value)
    if not text.isascii() or " " in text:
        return False
    if name is Name.HINT:
        return _is_hinted(spelled, joint, text)
    if joint is Joint.BESIDE:
        return len(text) >= 16 and looks.is_random(text) and not _is_an_id(text)
    is_surely_one = re.search(r"(?i)(?:secret|token|(?:api|access|secret)_?key)$", spelled)
    if is_surely_one and joint is Joint.LITERAL and spelled.isupper():
        return len(text) >= 6 and not text.isdecimal()
    if value.is_quoted and re.search(r"(?i)secret(?:.?key)?$", spelled) and joint is Joint.ASSIGNED:
        return len(text) >= 12 or looks.is_random(text)
    if len(text) >= 12 and text.isalnum() and looks.is_mixed(text) and not text.islower():
        return not re.fullmatch(r"[a-z]+\d*(?:[A-Z][a-z]+\d*)+", text)
    return len(text) >= 10 and looks.is_random(text)


def _is_hinted(spelled: str, joint: Joint, text: str) -> bool:
    if len(text) < 16 or looks.is_uuid(text) or not re.fullmatch(r"[\w+/=.~%:-]+", text):
        return False
    is_set = joint in (Joint.LITERAL, Joint.ASSIGNED) and spelled.lower() != "session"
    return looks.is_random(text) and (is_set or not _is_an_id(text))


def _is_an_id(text: str) -> bool:
    return looks.is_uuid(text) or (looks.is_hexadecimal(text) and len(text) == 40)


def _is_password(spelled: str, joint: Joint, value: Value) -> bool:
    text = value.text
    if len(text) < 4:
        return False
    is_a_verb = spelled.lower() == "pass"
    if joint is Joint.LITERAL:
        return not (is_a_verb and text.isdecimal())
    if value.is_quoted and not is_a_verb:
        is_a_message = " " in text and (text[0].isupper() or text[0] in " ,+)" or "password" in text.lower())
        is_in_sql = spelled.lower() == "password" and " " not in text and not text.startswith("-")
        return not is_a_message and (joint is not Joint.BESIDE or is_in_sql)
    if " " in text or not text.isascii():
        return False
    if is_a_verb and joint is not Joint.ASSIGNED:
        return False
    if joint is Joint.ASSIGNED and spelled.isupper() and not is_a_verb:
        return True
    if text.isdecimal():
        return len(text) >= 6 and not is_a_verb
    is_one_long_word = text.isalpha() and text.islower() and len(text) >= 16
    return _is_made_up(text) or (is_one_long_word and joint is not Joint.BESIDE)


def _is_made_up(text: str) -> bool:
    """Whether it is no word of prose and no name in code."""
    if len(text) < 6 or re.fullmatch(r"\d+[-+]?[a-z]+|(?i:argon2|pbkdf2|base|sha-?|aes-?)\w{0,4}|.*_\w*[a-z]\d?", text):
        return looks.is_random(text) and len(text) >= 10
    if re.search(r"[/|]", text):
        return looks.is_random(text) and looks.is_mixed(text) and "." not in text
    return looks.is_mixed(text) or looks.is_random(text) or bool(re.search(r"\w[!@#$%^&]\w", text))


def _nearby(text: str, start: int, end: int, name: Name) -> Span | None:
    """As in "here is the key for staging, X". Only a word of prose reaches that far."""
    word = text[start:end].lower()
    if not word.isalpha() or word == "pass" or (name is Name.HINT and word not in ("key", "keys")):
        return None
    for found in re.finditer(_CANDIDATE, text[end : end + _NEAR + 320]):
        if found.start() > _NEAR:
            break
        value = found[0]
        is_an_id = _is_an_id(value) or re.search(r"(?i)(?:id|commit|sha\d*|hash)\W*$", text[end : end + found.start()])
        has_long_run = re.search(r"[A-Za-z0-9]{16}", value)
        if has_long_run and "/" not in value and not is_an_id and looks.is_mixed(value) and looks.is_random(value):
            return end + found.start(), end + found.end()
    return None
