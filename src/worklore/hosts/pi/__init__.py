"""pi."""

from pathlib import Path

from worklore.hosts import Traits
from worklore.hosts.places import folder

TRAITS = Traits("pi", "pi", "pi", variables=("PI_CODING_AGENT_DIR",))
ABORTED = ("Command aborted", "Operation aborted")  # how the result of a call ends if the person stopped it


def home() -> Path:
    return folder("PI_CODING_AGENT_DIR", ".pi/agent")
