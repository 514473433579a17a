"""The keywords and details inside a photo file."""

from pathlib import Path
from typing import IO

from annotation.formats.records import Details


def read_embedded(file: Path | IO[bytes]) -> tuple[list[str], Details]:
    """Never raises. An open file is left where it was."""
    return [], Details()
