"""XMP sidecars."""

from collections.abc import Mapping
from pathlib import Path


def add_machine_tags(photo: Path, scores: Mapping[str, float]) -> Path:
    """Put these in place of the sidecar's earlier machine tags, and return its path. Raises `FormatError`."""
    raise NotImplementedError
