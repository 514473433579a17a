"""Kombu's filesystem transport, made safe for a reader and a writer at once."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps

from indexing.atomic import write_whole


class Channel(filesystem.Channel):
    def _put(self, queue: str, message: Any, **_: Any) -> None:  # type: ignore[override]
        # Kombu writes a message under its final name, and a worker that reads it half-written crashes.
        path = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg")
        write_whole(path, [dumps(message).encode()])


class Transport(filesystem.Transport):
    Channel = Channel
