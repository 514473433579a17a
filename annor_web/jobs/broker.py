"""Kombu's filesystem transport, made safe for several readers and writers at once."""

import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

from indexing.atomic import write_whole

# A message only wakes a worker, so more than one for each is of no use, and every read lists them all.
MOST_WAITING = 256


class Channel(filesystem.Channel):
    def _put(self, queue: str, message: Any, **_: Any) -> None:  # type: ignore[override]
        # Kombu writes a message under its final name, and a worker that reads it half-written crashes.
        if len(self._waiting(queue)) < MOST_WAITING:
            path = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg")
            write_whole(path, [dumps(message).encode()])

    def _get(self, queue: str) -> Any:  # type: ignore[override]
        # Kombu claims one by moving it to /tmp. From another disk that is a copy, which two workers can both make.
        for path in self._waiting(queue):
            with suppress(FileNotFoundError):
                message = path.read_bytes()
                path.unlink()
                return loads(message)
        raise Empty

    def _waiting(self, queue: str) -> list[Path]:
        return list(Path(self.data_folder_in).glob(f"*.{queue}.msg"))


class Transport(filesystem.Transport):
    Channel = Channel
