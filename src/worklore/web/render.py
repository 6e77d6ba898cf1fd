"""Turning templates into pages. The one style sheet and the one script are inline, and the policy allows only them."""

import base64
import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup
from starlette.responses import HTMLResponse

from worklore import clock
from worklore.text import digest, plural

_FOLDER = Path(__file__).with_name("templates")
_STYLE, _SCRIPT = ((_FOLDER / name).read_text("utf-8") for name in ("style.css", "keys.js"))
_HASHES = [base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (_STYLE, _SCRIPT)]
POLICY = (
    f"default-src 'none'; style-src 'sha256-{_HASHES[0]}'; script-src 'sha256-{_HASHES[1]}'; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(re.match(r"(?i)https?://|mailto:", url))


_MARKDOWN = (
    _Markdown("commonmark", {"html": False, "breaks": True})
    .disable(["image", "heading", "lheading"])
    .enable("strikethrough")
)


def _bars(values: Mapping[str, int], height: int, most: int = 0) -> list[tuple[str, int, int]]:
    """Each label and value with a bar's height. Any value above zero shows."""
    most = most or max(values.values(), default=0) or 1
    return [(label, value, max(round(value / most * height), 3) if value else 0) for label, value in values.items()]


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"style": Markup(_STYLE), "script": Markup(_SCRIPT), "bars": _bars}
_templates.filters |= {
    "markdown": lambda text: Markup(_MARKDOWN.render(text)),
    "inline": lambda text: Markup(_MARKDOWN.renderInline(text)),
    "ago": clock.ago,
    "digest": digest,
    "plural": plural,
}


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{template}.html").render(values).encode("utf-8", "replace"), status)


def sign_in(problem: str = "") -> HTMLResponse:
    return page("sign_in", 401, problem=problem, visit=None)
