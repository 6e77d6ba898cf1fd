"""One round with the server: deliver what waits, then bring the mirror up to date."""

from pathlib import Path

from worklore import settings
from worklore.errors import WorkloreError
from worklore.team import deliveries, mirror


def run(root: Path) -> list[str]:
    """Returns remarks. A server that is away is no failure, since nothing is lost. It does nothing for a workspace."""
    url = settings.server_of(root)
    if url is None:
        return []
    try:
        refused = deliveries.send_all(root, url)
        mirror.refresh(url)
    except WorkloreError as error:
        return [f"{error} What is for the server waits here until it answers."]
    return [f"The server refused: {reason}" for reason in refused]
