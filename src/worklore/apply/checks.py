"""Making a Change safe to store: its text cleaned and redacted, its values checked."""

from datetime import date

from worklore.apply.session import Session
from worklore.change import Change
from worklore.entry import KINDS, PRIORITIES, split_tags
from worklore.errors import UsageError, WorkloreError
from worklore.secrets import redact
from worklore.text import clean, one_line

_SETTABLE = ("priority", "tags", "topic", "for", "expires", "summary", "verified")


def checked(session: Session, change: Change) -> Change:
    store = session.store
    text, limit = change.text, store.config.limits.entry_characters
    if text is not None:
        if len(text) > limit:
            raise WorkloreError(
                f"The text has {len(text):,} characters; an entry takes {limit:,}. "
                "Split it, shorten it, or raise limits.entry_characters."
            )
        text = session.screen(text)
    if (change.op == "add" and not text) or (change.op == "edit" and text == ""):
        raise UsageError("The text is empty. Say what should be remembered.")
    if change.op != "add" and not change.id:
        raise UsageError(f"To {change.op} an entry, give its id.")
    if change.kind is not None and change.kind not in KINDS:
        raise UsageError(f"There is no kind {change.kind!r}. Use one of: {', '.join(KINDS)}.")
    if change.project:
        store.project(change.project)
    meta = {key: one_line(session.screen(value), 500) for key, value in change.meta.items() if key in _SETTABLE}
    if meta.get("priority") and meta["priority"] not in PRIORITIES:
        raise UsageError(f"There is no priority {meta['priority']!r}. Use one of: {', '.join(PRIORITIES)}.")
    meta |= {key: day(meta[key]) for key in ("expires", "verified") if meta.get(key)}
    if "tags" in meta:
        meta["tags"] = ",".join(split_tags(meta["tags"]))
    return attributed(session, change._replace(text=text, meta=meta))


def attributed(session: Session, change: Change) -> Change:
    """Who, from where and when, made safe."""
    return change._replace(
        by=_line(change.by, 60),
        source=_line(change.source, 200),
        quote=one_line(session.screen(change.quote), 600) if change.quote else None,
        date=day(change.date) if change.date else None,
        said=change.said[:19] if change.said and day(change.said[:10]) else None,
    )


def _line(value: str, limit: int) -> str:
    return one_line(redact(clean(value)), limit)


def day(value: str) -> str:
    try:
        return date.fromisoformat(value).isoformat()
    except ValueError:
        raise UsageError(f"{value!r} is not a date. Write it as YYYY-MM-DD.") from None
