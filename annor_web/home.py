"""The folder that holds whatever an installation does not keep on a server."""

import os
import secrets
from pathlib import Path

import platformdirs

from indexing.atomic import write_whole

# Each of these moves a part out of the home, to a server.
SERVER_SETTINGS = ("ANNOR_DATABASE_URL", "ANNOR_BROKER_URL", "ANNOR_INDEX_URL", "ANNOR_MEDIA_URL")


def leave_servers() -> dict[str, str]:
    """For scratch work, which must not reach a real installation. Gives the settings that it took away."""
    return {name: os.environ.pop(name) for name in SERVER_SETTINGS if name in os.environ}


def home_folder() -> Path:
    """Made on first use, for its owner alone: it holds private photos."""
    home = Path(os.environ.get("ANNOR_HOME") or platformdirs.user_data_path("annor")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def home_identity(home: Path) -> str:
    """Tells this home from another at the same path. Call it under the setup lock."""
    if not (path := home / "identity").exists():
        write_whole(path, [secrets.token_hex(8).encode()])
    return path.read_text().strip()
