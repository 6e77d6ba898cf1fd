"""Helper processes."""

import multiprocessing
import os
import signal
import threading


def follow_the_parent() -> None:
    """Call this first in a helper. Ctrl-C is for the parent to handle, and if that is killed the helper ends too."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
