"""pi."""

from worklore.hosts import Traits

TRAITS = Traits(
    "pi", "pi", "pi", variables=("PI_CODING_AGENT_DIR",), history_variables=("PI_CODING_AGENT_SESSION_DIR",)
)
ABORTED = ("Command aborted", "Operation aborted")  # how the result of a call ends if the person stopped it
