import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import psycopg

from scripts.servers.server import Server, program


class Postgresql(Server):
    setting = "ANNOR_DATABASE_URL"
    # It refuses to run as root.
    options = {"user": "nobody"} if os.geteuid() == 0 else {}

    def configure(self) -> list[Any]:
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        initdb, postgres = (program(name, "postgresql", *debian) for name in ("initdb", "postgres"))
        (self.folder / "password").write_text(self.password)
        if self.options:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, **self.options)
        command = [initdb, "data", "-U", "annor", "--pwfile=password", "--auth=scram-sha-256", "--no-sync"]
        subprocess.run(
            [*command, "--locale=C.UTF-8"], cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.options
        )
        return [postgres, "-D", "data", "-h", self.host, "-p", self.port, "-k", "", *["-F"] * self._hasty]

    def greet(self) -> None:
        self.connect().close()

    def connect(self, name: str = "postgres") -> psycopg.Connection:
        return psycopg.connect(self._url(name), autocommit=True)

    def url(self, name: str) -> str:
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name: str) -> str:
        return f"postgresql://annor:{self.password}@{self.host}:{self.port}/{name}"
