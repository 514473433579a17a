"""What the servers share: a process that can be killed and started again on the same port and data."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import platformdirs
import psutil

# What had to be downloaded.
CACHE = platformdirs.user_cache_path("annor-servers")
PATIENCE = 240

_given: set[int] = set()


class NotInstalledError(Exception):
    """Says what to install."""


class Server:
    """Runs for the length of a `with` block, after which its data is deleted. `wait` returns when it is up.

    A `hasty` one starts and changes its schema sooner, but is unfit for timings and for restarts.
    """

    host = "127.0.0.1"
    # The setting that names such a server.
    setting: str
    # For `subprocess.Popen`.
    options: dict[str, Any] = {}

    def __init__(self, hasty: bool = False) -> None:
        self.port, self.password = free_port(), secrets.token_hex(12)
        self._hasty = hasty

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix=f"annor-{type(self).__name__.lower()}-"))
        try:
            self._command = [str(part) for part in self.configure()]
        except BaseException:
            shutil.rmtree(self.folder)
            raise
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self) -> None:
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.folder, stdout=log, stderr=log, start_new_session=True, **self.options
            )

    def wait(self) -> Self:
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                socket.create_connection((self.host, self.port), 1).close()
                self.greet()
                return self
            except Exception as error:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    log = (self.folder / "log").read_text(errors="replace")[-3000:]
                    raise RuntimeError(f"{type(self).__name__} did not start:\n{log}") from error
                time.sleep(0.2)

    def kill(self) -> None:
        """As a power cut would."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGSTOP)  # So that it starts no more children.
            for child in psutil.Process(self.process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            self.process.kill()
            self.process.wait()

    def configure(self) -> list[Any]:
        """Fill the folder, and give the command."""
        raise NotImplementedError

    def greet(self) -> None:
        """Raise unless it answers, and set up what needs it running. An earlier call may have done part of that."""

    def url(self, name: str) -> str:
        """Of an empty place of this name, as Annor's setting takes it."""
        raise NotImplementedError


def settings_for(name: str, *servers: Server) -> dict[str, str]:
    """The environment of a new installation on these servers."""
    return {server.setting: server.wait().url(name) for server in servers}


def free_port() -> int:
    """Below the range that outgoing connections draw from, so that it is still free after a restart."""
    while True:
        with socket.socket() as trial, suppress(OSError):
            trial.bind((Server.host, port := 20_000 + secrets.randbelow(12_000)))
            if port not in _given:  # Its server may not have started yet.
                _given.add(port)
                return port


def program(name: str, advice: str, *folders: Path) -> str:
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if found is None:
        raise NotInstalledError(f"Install {advice}.")
    return found
