"""The arrays that ship with this method. The scripts in `scripts/` make them."""

from functools import cache
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent / "data"


@cache
def fitted(name: str) -> dict[str, np.ndarray]:
    with np.load(FOLDER / f"{name}.npz") as arrays:
        return {key: arrays[key].astype(np.float32) for key in arrays}
