from itertools import count
from typing import Any

from scripts.servers.server import Server, program


class Redis(Server):
    """Saves nothing, so a restart loses its queue."""

    setting = "ANNOR_BROKER_URL"

    def configure(self) -> list[Any]:
        self._databases = count()
        where = ["--bind", self.host, "--port", self.port, "--databases", 256]
        return [program("redis-server", "redis-server"), *where, "--requirepass", self.password, "--save", ""]

    def url(self, name: str) -> str:
        return f"redis://:{self.password}@{self.host}:{self.port}/{next(self._databases)}"
