from pathlib import Path

import numpy as np
from PIL import Image

from indexing.arrays import unit
from indexing.networks.dino import COARSE, FINE, Dino
from indexing.photos.samples import sample_path
from tests.photos import image

REFERENCE = np.load(Path(__file__).parents[2] / "reference/models.npz")
FILES = {"astronaut": "astronaut.png", "chelsea": "chelsea.png", "coffee": "coffee.png", "rocket": "rocket.jpg"}


def test_float32_matches_transformers():
    exact = Dino(bits=32)
    photos = [Image.open(sample_path(FILES[name])).convert("RGB") for name in REFERENCE["photos"]]
    means = [exact.patches(photo, COARSE).mean((0, 1)) for photo in photos]
    np.testing.assert_allclose(means, REFERENCE["dino_patch_mean"], atol=1e-3)


def test_each_tuned_patch_is_close_on_a_photo_it_was_not_tuned_on(dino):
    photo, exact = image("coffee", 3), Dino(bits=32)
    for grid in (COARSE, FINE):
        cosines = (unit(dino.patches(photo, grid)) * unit(exact.patches(photo, grid))).sum(-1)
        assert cosines.shape == (grid, grid)
        assert cosines.mean() > 0.99
