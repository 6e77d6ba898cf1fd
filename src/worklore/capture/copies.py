"""One conversation in several files: a host's own transcript, and copies such as SpecStory's or an editor's.

Their parts have different ids and times, so they cannot be matched one by one. The host's own transcript goes on from
where a copy ended, and a copy adds nothing to what another file gave.
"""

from worklore.common.parts import Author, Message, Part
from worklore.hosts.base_reader import Reading, Transcript
from worklore.hosts.positions import Copied, Position, Unread
from worklore.talks import intake
from worklore.talks.archive import Archive


def not_yet_stored(talks: Archive, transcript: Transcript, reading: Reading) -> Reading:
    other_formats = _formats_taken(talks.transcripts.positions(transcript.conversation)) - {transcript.format}
    if transcript.format and other_formats:
        return reading._replace(parts=[], position=Copied(transcript.format, passed_over=True))
    if transcript.format:
        return reading._replace(position=Copied(transcript.format, passed_over=False))
    if other_formats and (reading.is_whole or talks.transcripts.position(transcript) is Unread.START):
        return reading._replace(parts=_after_the_copy(talks, transcript, reading))
    return reading


def _after_the_copy(talks: Archive, transcript: Transcript, reading: Reading) -> list[Part]:
    known = talks.keys(transcript.conversation)
    for at, key in enumerate(intake.keys(transcript, reading)):
        if key in known:  # it has taken over here before
            return reading.parts[at:]
    return _after_prompts(reading.parts, sum(1 for _ in talks.prompts(transcript.conversation)))


def _formats_taken(positions: list[Position]) -> set[str]:
    """Those that a conversation's parts came from. The host's own transcript has the empty name."""
    formats = set()
    for position in positions:
        if not isinstance(position, Copied):
            formats.add("")
        elif not position.passed_over:
            formats.add(position.format)
    return formats


def time_of_undated(transcript: Transcript) -> str:
    """The file's own, so that an old conversation is not taken for today's. Plain rows are meant as of now."""
    if transcript.host == "plain" or not transcript.modified:
        return ""
    return str(int(transcript.modified))


def _after_prompts(parts: list[Part], count: int) -> list[Part]:
    prompts = [at for at, part in enumerate(parts) if isinstance(part, Message) and part.author is not Author.AGENT]
    if count >= len(prompts):
        return []
    return parts[prompts[count] :]
