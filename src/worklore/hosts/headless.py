"""Whether a prompt that came through a host's programming interface is a script's.

Editors, chat bridges and other front ends pass on a person's words the same way, so the host's mark is not enough.
"""

import re
from enum import Enum, StrEnum

_CASTS_A_ROLE = (
    r"(?i)\W*(?:(?:system|role)\W+)?(?:you are|you're|act as|your (?:role|task|job) is) (?:an?|the|to|\w+ing)\b"
)
_ASKS_TO_SAVE = r"(?i)\s*(?:please )?(?:save this|remember this|remember that|remember:)"


class Channel(Enum):
    """How a prompt reached its host."""

    OWN = "own"  # the host's own screen, editor extension or desktop program
    SDK = "sdk"
    HEADLESS = "headless"  # `claude -p` or `codex exec`


class Driver(StrEnum):
    """Who drives a conversation that is not held on the host's own screen, as far as its prompts have shown."""

    UNKNOWN = ""
    ONE_SHOT = "one-shot"  # a script, unless another prompt follows
    SCRIPT = "script"
    PERSON = "person"


def driver_after(before: str, prompt: str, channel: Channel) -> Driver:
    if before == Driver.SCRIPT:
        return Driver.SCRIPT
    if before == Driver.PERSON:
        return Driver.PERSON
    if re.match(_CASTS_A_ROLE, prompt[:200]) and before == Driver.UNKNOWN:
        return Driver.SCRIPT
    if before == Driver.ONE_SHOT or channel is Channel.SDK or re.match(_ASKS_TO_SAVE, prompt[:200]):
        return Driver.PERSON
    return Driver.ONE_SHOT
