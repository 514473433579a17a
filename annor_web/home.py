"""The folder that holds all of an installation's state."""

import os
import secrets
from pathlib import Path

import platformdirs
from filelock import FileLock

from indexing.atomic import write_whole


def home_folder() -> Path:
    """Made on first use, for its owner alone: it holds private photos."""
    home = Path(os.environ.get("ANNOR_HOME") or platformdirs.user_data_path("annor")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def setup_lock(home: Path) -> FileLock:
    """Held while a home is being made or migrated, since several commands may start at once."""
    return FileLock(home / "setup.lock")


def secret_key(home: Path) -> str:
    path = home / "secret"
    if not path.exists():
        with setup_lock(home):
            if not path.exists():
                write_whole(path, [secrets.token_urlsafe(50).encode()])
    return path.read_text().strip()
