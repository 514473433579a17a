"""DINOv2-small (Oquab et al. 2024): a 384-vector for each 14 × 14 patch of a photo."""

from functools import cache, partial

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

from indexing.networks.sessions import Network
from indexing.networks.weights import Progress, Published
from indexing.photos.decode import decode
from indexing.photos.samples import sample_path

DIMENSIONS, PATCH = 384, 14
# A photo of any shape is stretched to a square of patches: few to tell what it shows, and more to trace outlines.
COARSE, FINE = 16, 24

WEIGHTS = Published(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "model.safetensors",
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)
# Int8 is calibrated on these.
_SAMPLE_PHOTOS = ("astronaut.png", "chelsea.png", "rocket.jpg", "motorcycle_left.png", "camera.png", "grass.png")


class Dino:
    """`bits=32` forces float32."""

    def __init__(self, bits: int | None = None) -> None:
        self.towers = {grid: Network(f"dinov2-{grid}", partial(_build, grid), bits) for grid in (COARSE, FINE)}

    def download(self, progress: Progress | None = None) -> None:
        WEIGHTS.path(progress)

    def compile(self) -> None:
        for tower in self.towers.values():
            tower.compile()

    def is_compiled(self) -> bool:
        return all(tower.path.exists() for tower in self.towers.values())

    def patches(self, image: Image.Image, grid: int) -> np.ndarray:
        """Shape (grid, grid, 384), after the last layer norm."""
        return self.towers[grid](_pixels(image, grid)).reshape(grid, grid, DIMENSIONS)


@cache
def shared_dino() -> Dino:
    """One copy of the network for the whole process."""
    return Dino()


def _pixels(image: Image.Image, grid: int) -> np.ndarray:
    return np.asarray(image.resize((grid * PATCH, grid * PATCH), Image.Resampling.BILINEAR))


def _build(grid: int, bits: int) -> bytes:
    from indexing.networks.compile import float32_graph, tuned_graph  # Only building needs `onnx`.
    from indexing.networks.dino_graph import patch_tower

    WEIGHTS.verify()
    describe = partial(patch_tower, weights=load_file(WEIGHTS.path()), grid=grid)
    if bits == 32:
        return float32_graph(describe)
    return tuned_graph(describe, [_pixels(decode(sample_path(name)).image, grid) for name in _SAMPLE_PHOTOS], bits)
