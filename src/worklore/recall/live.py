"""A conversation as it is this moment: what is stored, and what only its transcript has yet. No worker is waited for."""

from pathlib import Path
from typing import NamedTuple

from worklore import hosts
from worklore.common import debug
from worklore.common.errors import WorkloreError
from worklore.common.parts import Message, Part
from worklore.common.text import one_line
from worklore.hosts.base_reader import Transcript
from worklore.hosts.positions import AtOffset, Position, Unread
from worklore.pulse import work
from worklore.recall.pack import Offer, cost, pack
from worklore.recall.policy import Policy, Purpose
from worklore.recall.redactor import Redactor
from worklore.recall.viewer import Viewer
from worklore.recall.withdrawn import Utterance
from worklore.store import Store
from worklore.store.purged import Purged
from worklore.talks import archive, intake
from worklore.talks.episodes.episode import Episode
from worklore.talks.record import Conversation, Recorded

HEADING = "## Said in this conversation before it was compacted (quoted, oldest first)"
CUT = "(Earlier turns are left out; memo_search finds them.)"
UNREAD_BYTES = 40_000_000  # of a transcript; if more is unread, only its end is read
UNREAD_PARTS = 4000
RECENT_TURNS = 100


class Live(NamedTuple):
    talk: Conversation
    parts: list[Recorded]


def read(store: Store, host: str, path: Path, session: str) -> Live | None:
    reader = hosts.reader(host)
    transcript = next(iter(reader.named(path, session)), None)
    if transcript is None or Purged.of(store).covers(f"talk:{transcript.conversation}"):
        return None
    talk = None
    parts: list[Recorded] = []
    position: Position = Unread.START
    known: dict[str, int] = {}
    if archive.exists(store):
        with (
            debug.passed_over(WorkloreError),
            archive.opened(store, patience=0.3, may_upgrade=False) as talks,
            talks.at_once(),
        ):
            talk = talks.conversation(transcript.conversation)
            parts = work.parts_of(talks, talk) if talk else []
            position = talks.transcripts.position(transcript)
            known = talks.keys(transcript.conversation)
    offset = position.offset if isinstance(position, AtOffset) else 0
    is_too_much = path.suffix == ".jsonl" and path.stat().st_size - offset > UNREAD_BYTES
    reading = reader.read(transcript, Unread.TAIL if is_too_much else position)
    redactor = Redactor(store, transcript.cwd)
    keyed = dict(zip(intake.keys(transcript, reading), reading.parts, strict=True))
    parts = _without(parts, {known[key] for key, part in keyed.items() if key in known and part in reading.rewound})
    purged_copies: set[str] = set()
    if redactor.minds_forks and archive.exists(store):
        purged_copies = set(keyed)  # unless the archive says otherwise
        with debug.passed_over(WorkloreError), archive.opened(store, patience=0.3, may_upgrade=False) as talks:
            purged_copies = redactor.follow_origins(talks, transcript.conversation, keyed)
    unread = [part for key, part in keyed.items() if key not in known and key not in purged_copies]
    redactor.learn(unread[-UNREAD_PARTS:], for_good=False)
    parts += _numbered(transcript, talk.turns if talk else 0, unread, reading.rewound, redactor)
    first = parts[0].time if parts else None
    talk = talk or Conversation(transcript.conversation, host, None, 0, "", None, first, 0, None, None, "", "")
    return Live(talk._replace(folder=redactor.folder, branch=redactor.text(reading.branch) or talk.branch), parts)


def _without(parts: list[Recorded], rewound: set[int]) -> list[Recorded]:
    """Stored parts less those that the transcript has taken back since. A turn takes along the parts after it."""
    turns = {(each.conversation, each.place) for each in parts if each.number and each.id in rewound}
    return [each for each in parts if each.id not in rewound and (each.conversation, each.place) not in turns]


def _numbered(
    transcript: Transcript, turns: int, parts: list[Part], rewound: frozenset[Part], redactor: Redactor
) -> list[Recorded]:
    """With the refs that the worker is about to give them."""
    recorded = []
    others = 0
    for at, part in enumerate(parts):
        is_message = isinstance(part, Message)
        turns += is_message
        others = 0 if is_message else others + 1
        label = str(turns) if is_message else f"{turns}.{others}"
        if at >= len(parts) - UNREAD_PARTS and part not in rewound:
            safe = redactor.part(part, f"talk:{transcript.conversation}#{label}")
            number = turns if is_message else 0
            recorded.append(Recorded(transcript.conversation, 0, turns, number, label, safe.time, safe))
    return recorded


def to_be_told(viewer: Viewer, project: str | None, now: Live) -> tuple[list[Episode], list[Recorded]]:
    """Its episodes, and its latest turns that no model has extracted, without what has been taken back."""
    policy = Policy(viewer, Purpose.BRIEF)
    episodes = policy.episodes(work.of_live(viewer.store, project, now.talk, now.parts))
    turns = [each for each in now.parts if each.number and not each.distilled][-RECENT_TURNS:]
    return episodes, [each for each in turns if not policy.verdict(Utterance.of(each, project)).hides]


def recent_turns(turns: list[Recorded], size: int) -> str:
    """The latest of them, in at most `size` bytes."""
    offers = (
        Offer(None, one_line(f"{each.speaker}: {each.text[:20_000]}", max(size * 3 // 5, 100)))
        for each in reversed(turns)
    )
    packed = pack(offers, size - cost(HEADING) - cost(CUT), gaps=False)
    lines = [offer.text for offer in reversed(packed.taken)]
    if not lines:
        return ""
    if packed.left:
        lines.insert(0, CUT)
    return "\n".join([HEADING, *lines])
