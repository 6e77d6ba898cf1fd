"""What a digest changes in an episode. Its outcome comes before later evidence is weighed, and its words after."""

from worklore.talks.digests import Digest
from worklore.talks.episodes.episode import Episode, Quote, WorkOutcome

EVIDENCE = "by a model's reading"


def judged(episode: Episode, digest: Digest | None, finisher: Digest | None) -> Episode:
    """A revert and the ticks of a plan are facts, which no reading overrules."""
    course = episode.open_course
    is_half_done = bool(course and course.is_counted and course.done)
    if episode.outcome is WorkOutcome.DROPPED or is_half_done:
        return episode._replace(is_digested=_is_current(episode, digest))
    if digest and _is_current(episode, digest):
        episode = _with_outcome(episode, digest)._replace(is_digested=True)
    if finisher and episode.is_open and finisher.time >= episode.last:
        return episode.settled(WorkOutcome.DONE, f"in talk:{finisher.conversation}")
    return episode


def _with_outcome(episode: Episode, digest: Digest) -> Episode:
    evidence = episode.evidence if digest.outcome is episode.outcome else EVIDENCE
    if digest.outcome is WorkOutcome.OPEN:
        return episode._replace(outcome=digest.outcome, evidence=evidence, left=digest.left or episode.left)
    return episode.settled(digest.outcome, evidence)


def worded(episode: Episode, digest: Digest | None) -> Episode:
    """Of one that has gone on since, only the subject still holds."""
    if digest is None:
        return episode
    if not episode.is_digested:
        return episode._replace(subject=digest.subject)
    ref = episode.last_word.ref if episode.last_word else episode.ref
    return episode._replace(subject=digest.subject, last_word=Quote(ref, digest.account))


def _is_current(episode: Episode, digest: Digest | None) -> bool:
    return digest is not None and digest.last_part >= episode.last_part
