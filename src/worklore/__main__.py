"""The `worklore` program. Hooks run on every turn of an agent, so they bypass the command-line library."""

import atexit
import gc
import io
import os
import sys


def main() -> None:
    gc.set_threshold(100_000)  # large pages make many objects and few cycles
    atexit.register(gc.freeze)  # a last search for cycles would take a seventh of a short command
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:  # a C locale would garble names and text
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    args = sys.argv[1:]
    workspace = None
    url = None
    while len(args) >= 2 and args[0] in ("--env", "--workspace", "--url", "--via"):
        if args[0] == "--workspace":
            workspace = args[1]
        elif args[0] == "--url":
            os.environ["WORKLORE_URL"] = url = args[1].rstrip("/").removesuffix("/mcp") + "/mcp"
        elif args[0] == "--via":
            os.environ["WORKLORE_VIA"] = args[1]
        elif args[1].startswith("XDG_"):  # hosts strip the environment, so `connect` passes these as arguments
            name, _, value = args[1].partition("=")
            os.environ[name] = value
        args = args[2:]
    if len(args) == 2 and args[0] == "hook" and not args[1].startswith("-"):
        gc.disable()  # a hook is over in a moment
        from worklore.hook import main as hook

        hook(args[1], workspace)
        _leave_at_once()
    from worklore.cli.main import cli
    from worklore.common import settings

    if url and not workspace:
        workspace = str(settings.mirror_of(url))
    if workspace:
        args = ["--workspace", workspace, *args]
    cli(args, prog_name="worklore")


def _leave_at_once() -> None:
    """The host would else wait while the interpreter takes each module apart."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
