"""The sample photos that come with scikit-image."""

from importlib.resources import files
from pathlib import Path


def sample_path(name: str) -> Path:
    return Path(str(files("skimage"))) / "data" / name
