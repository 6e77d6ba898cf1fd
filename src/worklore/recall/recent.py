"""The latest turns that no model has extracted, read from the transcript itself so that no worker is waited for."""

from collections.abc import Sequence
from contextlib import suppress

from worklore.errors import WorkloreError
from worklore.hosts.reading import Transcript
from worklore.parts import Message, Part
from worklore.recall.pack import Offer, cost, pack
from worklore.recall.safe import Redactor
from worklore.store import Store
from worklore.talks import archive, intake
from worklore.talks.record import text_of
from worklore.text import one_line

HEADING = "## Said in this conversation before it was compacted (quoted, oldest first)"
CUT = "(Earlier turns are left out; memo_search finds them.)"
MOST = 60


def recent_turns(store: Store, transcript: Transcript, parts: Sequence[Part], size: int) -> str:
    """At most `size` bytes."""
    messages = [part for part in parts if isinstance(part, Message)][-MOST:]
    keys = [intake.key(transcript, message) for message in messages]
    stored = {}
    if archive.exists(store):
        with suppress(WorkloreError), archive.opened(store, patience=0.2, may_upgrade=False) as talks:
            stored = talks.by_key(keys)
    redactor = Redactor(store, transcript.cwd)
    offers = []
    for message, key in zip(reversed(messages), reversed(keys), strict=True):
        known = stored.get(key)
        if not (known and known.distilled):
            safe = known.part if known else redactor.part(message._replace(text=message.text[:20_000]))
            offers.append(Offer(key, one_line(f"{message.author}: {text_of(safe)}", size * 3 // 5)))
    packed = pack(offers, size - cost(HEADING) - cost(CUT), gaps=False)
    lines = [offer.text for offer in reversed(packed.taken)]
    if not lines:
        return ""
    return "\n".join([HEADING, CUT, *lines] if packed.left else [HEADING, *lines])
