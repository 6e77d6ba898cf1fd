"""This machine's name among those that share a workspace."""

import os

from worklore import disk
from worklore.store import Store


def name(store: Store) -> str:
    """Its host name, with a random part since two machines can have the same."""
    path = store.data / "machine.json"
    if not (known := disk.read_json(path)):
        import platform

        disk.write_json(
            path, known := {"name": f"{platform.node().partition('.')[0][:30] or 'machine'}-{os.urandom(2).hex()}"}
        )
    return str(known["name"])


def is_runner(store: Store) -> bool:
    return not store.config.schedule.runner or store.config.schedule.runner == name(store)
