"""How each project stands."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from worklore.pulse.status import QUIET, Pulse, order, take

__all__ = ["QUIET", "Pulse", "order", "take"]


def __getattr__(name: str) -> object:
    """A prompt hook reads `work`, and has no time for the task register that `status` imports."""
    if name not in __all__:
        raise AttributeError(name)
    from worklore.pulse import status

    return getattr(status, name)
