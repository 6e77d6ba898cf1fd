"""The latest turns that no model has extracted, read from the transcript itself so that no worker is waited for."""

from contextlib import suppress

from worklore import hosts
from worklore.errors import WorkloreError
from worklore.hosts.base import Transcript
from worklore.notes.purged import Purged
from worklore.secrets import redact
from worklore.store import Store
from worklore.talks import archive
from worklore.text import clean, clip, one_line

HEADING = "## Said in this conversation before it was compacted (quoted, oldest first)"
CUT = "(Earlier turns are left out; memo_search finds them.)"


def recent_turns(store: Store, transcript: Transcript, size: int) -> str:
    """At most `size` bytes."""
    turns = [turn for turn in hosts.reader(transcript.host).read(transcript, {"tail": True}).turns if turn.text][-200:]
    keys, states = [archive.key(transcript, turn) for turn in turns], {}
    if archive.exists(store):
        with suppress(WorkloreError), archive.opened(store, patience=0.2) as talks:
            states = talks.states(keys)
    purged, lines = Purged.of(store), list[str]()
    room = size - len(HEADING) - len(CUT) - 2
    for turn, key in zip(reversed(turns), reversed(keys), strict=True):
        state, ref = states.get(key, (archive.NEW, ""))
        if state == archive.EXTRACTED or ref in purged.turns:
            continue
        if room < 80:
            lines.append(CUT)
            break
        text = purged.scrub(one_line(redact(clean(turn.text[:20_000]))))
        lines.append(clip(f"{turn.role}: {text}", min(room - 1, size * 3 // 5)))
        room -= len(lines[-1].encode()) + 1
    return "\n".join([HEADING, *reversed(lines)]) if lines else ""
