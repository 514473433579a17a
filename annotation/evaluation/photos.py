"""Choosing and reading the photos of an evaluation."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from indexing.errors import AnnorError
from indexing.photos.decode import WORKING_SIDE, decode, naming


def split(paths: Sequence[Path], queries: int, random: np.random.Generator) -> tuple[list[Path], list[Path]]:
    """Random queries, at most half of the photos, and the rest in random order."""
    if len(paths) < 2:
        raise AnnorError("An evaluation needs at least two photos.")
    ordered = sorted(paths)
    shuffled = [ordered[index] for index in random.permutation(len(paths))]
    count = min(queries, len(paths) // 2)
    return shuffled[:count], shuffled[count:]


def read(path: Path, side: int | None = WORKING_SIDE) -> Image.Image:
    with naming(path):
        return decode(path, side).image
