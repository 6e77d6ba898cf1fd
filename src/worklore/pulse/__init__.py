"""How each project stands."""

from worklore.pulse.status import QUIET, Pulse, order, take, with_work

__all__ = ["QUIET", "Pulse", "order", "take", "with_work"]
