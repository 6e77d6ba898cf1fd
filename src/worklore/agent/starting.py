"""What a context is told when it starts, and when it starts again after a compaction."""

from contextlib import suppress
from pathlib import Path

from worklore import health, hosts
from worklore.agent.told import Addition
from worklore.agent.visit import Visit


def additions(visit: Visit, compacted: bool) -> list[Addition]:
    from worklore.recall.brief import HOSTS_CAP, brief

    limits = visit.store.config.limits
    recent = _recent_turns(visit, min(4 * limits.recent_turn_tokens, HOSTS_CAP // 2)) if compacted else ""
    budget = min(limits.brief_tokens, (HOSTS_CAP - len(recent.encode())) // 4) if recent else None
    made = brief(visit.viewer, visit.project, budget, portfolio=visit.whole_workspace)
    if health.read(visit.data, "hook").error:
        health.record(visit.data, "hook")
    refs = tuple(sorted(made.refs))
    return [Addition("brief", made.text, refs, refs), Addition("after compaction", recent)]


def _recent_turns(visit: Visit, size: int) -> str:
    from worklore.recall.recent import recent_turns

    path = Path(visit.origin.transcript)
    if not ((visit.project or visit.whole_workspace) and path.is_file()):
        return ""
    reader = hosts.reader(visit.origin.host)
    for transcript in reader.named(path, visit.origin.session)[:1]:
        return recent_turns(visit.store, transcript, reader.read(transcript, {"tail": True}).parts, size)
    return ""


def own_conversations(visit: Visit) -> list[str]:
    """The refs of this conversation, and of the one that it was forked from."""
    from worklore.errors import WorkloreError
    from worklore.talks import archive

    own = [f"talk:{visit.conversation}"]
    if archive.exists(visit.store):
        with suppress(WorkloreError), archive.opened(visit.store, patience=0.05, may_upgrade=False) as talks:
            talk = talks.conversation(visit.conversation)
            if talk and talk.forked_from:
                own.append(f"talk:{talk.forked_from}")
    return own
