"""Redaction of credentials. It keeps the number of lines, so that line numbers stay true."""

import re

MASK = "[redacted]"

_EDGE = r"(?<![A-Za-z0-9])"
_NAME = r"(?i:pass(?:word|wd|phrase)|secret|token|(?:api|access|private|secret|account)[ _-]?key|credentials?)"
_NAMED = ("passw", "passphrase", "secret", "token", "key", "credential", "_pass=", "_pwd=")

# Each pattern runs only on text that holds one of its lower-case cues. A group named `it` narrows what is masked.
_PATTERNS: list[tuple[tuple[str, ...], str]] = [
    (
        ("private key",),
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"
        r"(?:[\s\S]{0,12000}?-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|(?:\s+[A-Za-z0-9+/=]{20,})*)",
    ),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{30,}"),
    (("github_pat_", "glpat-"), r"(?:github_pat_|glpat-)[A-Za-z0-9_-]{20,}"),
    (("sk-",), _EDGE + r"sk-(?:(?:ant|proj|svcacct|or)-|(?=[\w-]*[\dA-Z]))[A-Za-z0-9_-]{20,}"),
    (("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{16,}"),
    (("akia", "asia"), _EDGE + r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (("aiza", "ya29.", "gocspx-"), r"(?:AIza|ya29\.|GOCSPX-)[A-Za-z0-9_-]{24,}"),
    (("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    (
        ("ntn_", "secret_", "wlt_", "npm_", "hf_", "gsk_", "xai-"),
        _EDGE + r"(?:(?:ntn|secret|wlt|npm|hf|gsk)_|xai-)[A-Za-z0-9]{30,}",
    ),
    (("pypi-", "dop_v1_", "lin_api_", "shpat_"), r"(?:pypi-Ag|dop_v1_|lin_api_|shpat_)[A-Za-z0-9_-]{30,}"),
    (("sg.",), r"SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{20,}"),
    ((":aa",), r"(?<!\d)\d{8,10}:AA[A-Za-z0-9_-]{30,}"),
    (("eyj",), _EDGE + r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}"),
    (("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/(?P<it>\d+/[A-Za-z0-9_-]+)"),
    (("hooks.slack.com",), r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<it>[A-Za-z0-9/_-]+)"),
    (("://",), r"://[^\s:/@]{0,100}:(?P<it>(?![$<{\[]|\d+/)[^\s]{3,200})@(?=[\w\[])"),
    (("bearer ",), r"(?i:bearer) +(?P<it>(?=[\w.~+/-]*\d)[\w.~+/-]{16,}=*)"),
    (("basic ",), r"(?i:authorization)[\"']?: *[\"']?(?i:basic) +(?P<it>[A-Za-z0-9+/]{8,}=*)"),
    # password = "anything", and PASSWORD=anything as environment files write it
    (
        ("passw", "passphrase"),
        r"(?i:pass(?:word|wd|phrase))[\"']? *(?:[:=]| is) *([\"'`])(?P<it>(?![$<{\[%])[^\"'`\n]{4,200})\1",
    ),
    (
        _NAMED,
        r"(?:PASSW(?:OR)?D|_PASS|_PWD|SECRET|TOKEN|(?:API|ACCESS|SECRET)_?KEY)=[\"']?(?P<it>(?![$<{\[%]|\d+\b)[^\s\"'()]{6,})",
    ),
    (("secret_key", "secret-key"), r"(?i:secret[_-]key)[\"']? *[:=] *([\"'])(?P<it>(?![$<{\[%])[^\s\"']{12,200})\1"),
    (("password=",), r"(?i:password)=(?P<it>(?![$<{\[%])(?=\S*\d)[A-Z][^\s\"',]{5,200})"),
    (("password:",), r"(?i:password): +(?P<it>[a-z]{16,200})(?![\w(.\[])"),
    (("curl ",), r"curl [^\n]{0,300}?(?:-u|--user) *[\"']?[^\s:]+:(?P<it>(?![$<{\[])[^\s\"']+)"),
    (("mysql",), r"mysql\w* [^\n]{0,200}?(?<= )-p(?P<it>(?![$<{\[])\S{4,})"),
    (("密码", "パスワード"), r"(?:密码|パスワード)[:：是は] *(?P<it>(?!\[)[!-~]{6,})"),
    # In prose and code a name is also followed by ordinary words, so the value must mix letters and digits.
    (
        ("passw", "passphrase"),
        r"(?i:pass(?:word|wd|phrase))(?: for [\w .-]{1,40}?)?\**(?: *[:=]| is(?: now)?:?)\** *"
        r"(?P<it>(?![$<{\[%])(?=[^\s(]*\d)(?=[^\s(]*[A-Za-z])[^\s\"'`(]{5,199}[^\s\"'`(.,;])(?![\w(])",
    ),
    (
        _NAMED,
        _NAME + r"[\"'*]{0,2}(?: *[:=]| is:?|(?<=_KEY) )\** *[\"'`]?"
        r"(?P<it>(?=[\w+/-]*\d)(?=[\w+/-]*[A-Za-z])(?![a-z_]+\d{0,3}[a-z_]*\b)[A-Za-z0-9_+/-]{12,}=*)(?![\w(])",
    ),
]


def redact(text: str) -> str:
    lower = text.lower()
    for cues, pattern in _PATTERNS:
        if any(cue in lower for cue in cues):
            text = re.sub(pattern, _mask, text)
    return text


def _mask(match: re.Match[str]) -> str:
    start, end = match.span("it" if "it" in match.re.groupindex else 0)
    text = match.string
    return text[match.start() : start] + MASK + "\n" * text.count("\n", start, end) + text[end : match.end()]
