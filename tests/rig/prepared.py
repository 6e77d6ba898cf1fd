"""A step that many tests begin with. It is taken once, and its outcome is copied to each user who stands where it began."""

import os
import shutil
from pathlib import Path

from worklore.common import settings
from worklore.common.text import digest


class Step:
    def __init__(self, user, act, project):
        """`act` is given a user, and leaves the project's folder in their home."""
        self._act = act
        self._project = project
        self._before = _circumstances(user)
        act(user)
        self._home = user.home
        self._names = self._own_names(user)

    def take(self, user):
        """A user for whom something else has been set up goes through it themselves."""
        if _circumstances(user) != self._before:
            self._act(user)
            return
        renamed = dict(zip(self._names, self._own_names(user), strict=True))
        for folder, _, names in os.walk(self._home):
            copy = Path(_with(renamed, folder))
            copy.mkdir(exist_ok=True)
            for name in (name for name in names if not name.endswith(".sample")):
                _copy(Path(folder, name), copy / _with(renamed, name), renamed)

    def _own_names(self, user):
        """What differs from one home to the next, in paths and in settings."""
        return str(user.home), settings.folder_for("data", user.workspace).name, digest(user.home / self._project)


def _circumstances(user):
    """The environment and the files, wherever the home lies."""
    home = str(user.home)
    variables = {name: value.replace(home, "~") for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    files = {}
    for folder, inner, names in os.walk(home):
        inner[:] = (name for name in inner if name != "objects")
        files[folder.replace(home, "~")] = {
            name: Path(folder, name).read_bytes().replace(home.encode(), b"~") for name in names
        }
    return variables, files


def _with(renamed, text):
    for old, new in renamed.items():
        text = text.replace(old, new)
    return text


def _copy(original, copy, renamed):
    copy.unlink(missing_ok=True)
    shutil.copy2(original, copy)
    if original.suffix in (".json", ".toml"):
        copy.write_text(_with(renamed, original.read_text()))
