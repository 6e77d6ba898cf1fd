"""Sending to the chat webhooks. Each part that a service has confirmed is noted, and never sent again."""

from typing import Any

from worklore import clock, disk, settings
from worklore.errors import WorkloreError
from worklore.notes import overview
from worklore.pulse import Pulse
from worklore.review.week import week
from worklore.secrets import redact
from worklore.services import chat, http
from worklore.store import Store
from worklore.text import digest

FILE = "sent.json"
WHAT = ("report", "escalations", "views")


def wanted() -> list[str]:
    """What a tick sends: the `send` setting."""
    found: list[str] = settings.setting(settings.user_config(), "send", [], path := settings.user_config_path())
    for name in (name for name in found if name not in WHAT):
        raise WorkloreError(f"{path}: `send` has {name!r}. Use any of: {', '.join(WHAT)}.")
    return found


def send(store: Store, key: str, text: str) -> int:
    """Returns the number of messages that went out now."""
    if not (titles := chat.configured()):
        raise WorkloreError(
            f"No webhook is set. Set {' or '.join(chat.SECRETS.values())} in the environment, "
            f"or in {settings.home('config') / 'secrets.toml'} (mode 600)."
        )
    sent, errors = 0, []
    with disk.locked(store.data / "sent.lock"):
        state = disk.read_json(store.data / FILE)
        for title in titles:
            try:
                sent += _deliver(store, state, title, key, redact(text))
            except http.ServiceError as error:
                errors.append(str(error))
    if errors:
        raise WorkloreError(" ".join(errors))
    return sent


def _deliver(store: Store, state: dict[str, Any], title: str, key: str, text: str) -> int:
    """A message that was cut short is finished as it was begun."""
    hook = state.setdefault(digest(http.secret(chat.SECRETS[title])), {})
    if hook.get("gone"):
        raise http.ServiceError(
            f"The {title} webhook no longer exists. Set a new {chat.SECRETS[title]}; `worklore doctor --fix` tries this one again."
        )
    left, sent = hook.setdefault("messages", {}).get(key, chat.parts(title, text)), 0
    with chat.Webhook(title) as webhook:
        while left:
            try:
                webhook.post(left[0])
            except http.ServiceError as error:
                hook["gone"] = error.status in (404, 410)
                disk.write_json(store.data / FILE, state)
                raise
            left, sent = left[1:], sent + 1
            hook["messages"] = dict([*{**hook["messages"], key: left}.items()][-1000:])
            disk.write_json(store.data / FILE, state)
    return sent


def revive(store: Store) -> bool:
    """Let webhooks that were gone be tried again."""
    with disk.locked(store.data / "sent.lock"):
        state = disk.read_json(store.data / FILE)
        if gone := [hook.pop("gone") for hook in state.values() if hook.get("gone")]:
            disk.write_json(store.data / FILE, state)
    return bool(gone)


def report(store: Store, day: str) -> int:
    return send(store, f"report {day}", str(week(store, list(filter(store.is_shared, store.config.projects)))))


def view(store: Store) -> int:
    latest = overview.read(store, store.is_shared)
    if latest is None or clock.minutes_since(latest.made) > 12 * 60:
        return 0
    return send(store, f"view {latest.slot}", "\n".join(overview.plain(latest.lines)))


def escalations(store: Store, pulses: list[Pulse], by_webhook: bool) -> list[str]:
    """Those that nobody has been told of. A project is told of again only if it turned yellow anew."""
    path = store.data / "escalated.json"
    told, found = disk.read_json(path), []
    told = {
        name: told[project.formerly] for name, project in store.config.projects.items() if project.formerly in told
    } | told
    for each in (each for each in pulses if each.escalated and each.causes[0].since > told.get(each.name, "")):
        found.append(text := f"{each.name}: {each.alarm(store.today())}")
        if by_webhook and store.is_shared(each.name):
            send(store, f"escalation {each.name} {each.causes[0].since}", text)
        told[each.name] = store.today()
        disk.write_json(path, told)
    return found
