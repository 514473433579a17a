"""Keeping worker processes alive."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

# How long a worker may take over its job once it has been asked to stop. The job is never lost.
GRACE = 5

log = logging.getLogger(__name__)


class Workers:
    """Runs while the `with` block does."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> None:
        self._processes = [_start() for _ in range(self._count)]
        self._watcher.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._watcher.join()
        for process in self._processes:
            process.terminate()
        deadline = time.monotonic() + GRACE
        for process in self._processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            _clear_away(process)

    def _watch(self) -> None:
        while not self._stopping.wait(0.5):
            for index, process in enumerate(self._processes):
                if process.poll() is not None:
                    log.warning("Worker %d ended with code %d; starting another.", process.pid, process.returncode)
                    _clear_away(process)
                    self._processes[index] = _start()


def _start() -> subprocess.Popen[bytes]:
    # -P keeps the current folder off the path. In a session of its own, Ctrl+C reaches it only through us.
    command = [sys.executable, "-P", "-m", "annor_web", "worker", "--supervised"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True)


def _clear_away(process: subprocess.Popen[bytes]) -> None:
    """End the worker and anything that it started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
