"""One conversation in several files: a host's own transcript, and copies such as SpecStory's or an editor's.

Their parts have different ids and times, so they cannot be matched one by one. The host's own transcript goes on from
where a copy ended, and a copy adds nothing to what another file gave.
"""

from worklore.hosts.reading import Reading, Transcript
from worklore.parts import Author, Message, Part
from worklore.talks.archive import Archive


def not_yet_stored(talks: Archive, transcript: Transcript, reading: Reading) -> Reading:
    positions = talks.positions(transcript.conversation)
    read_as = {position.get("format", "") for position in positions if not position.get("passed_over")}
    other_formats = read_as - {transcript.format}
    if transcript.format:
        position = {"format": transcript.format, "passed_over": bool(other_formats)}
        return reading._replace(parts=[] if other_formats else reading.parts, position=position)
    if other_formats and not talks.position(transcript):
        stored = sum(1 for _ in talks.prompts(transcript.conversation))
        return reading._replace(parts=_after_prompts(reading.parts, stored))
    return reading


def time_of_undated(transcript: Transcript) -> str:
    """The file's own, so that an old conversation is not taken for today's. Plain rows are meant as of now."""
    if transcript.host == "plain" or not transcript.modified:
        return ""
    return str(int(transcript.modified))


def _after_prompts(parts: list[Part], count: int) -> list[Part]:
    prompts = [at for at, part in enumerate(parts) if isinstance(part, Message) and part.author is not Author.AGENT]
    if not (count < len(prompts)):
        return []
    return parts[prompts[count] :]
