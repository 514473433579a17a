import csv
from pathlib import Path

import numpy as np
import pytest
from skimage import data

from indexing.features.cedd import cedd

with (Path(__file__).parents[2] / "reference" / "cedd.csv").open() as file:
    REFERENCE = list(csv.DictReader(file))


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: f"{row['photo']}-{row['height']}x{row['width']}")
def test_every_bin_matches_lire(row):
    top, left, height, width = (int(row[name]) for name in ("top", "left", "height", "width"))
    crop = getattr(data, row["photo"])()[top : top + height, left : left + width]
    assert "".join(map(str, cedd(crop))) == row["bins"]


@pytest.mark.parametrize(("grey", "position"), [(255, 0), (128, 1), (0, 2)])
def test_a_flat_picture_fills_one_bin(grey, position):
    assert cedd(np.full((2, 2, 3), grey, np.uint8)).tolist() == (7 * np.eye(144)[position]).tolist()


def test_a_batch_is_the_same_as_one_at_a_time():
    batch = data.astronaut()[:192, :48].reshape(2, 3, 32, 48, 3)
    assert np.array_equal(cedd(batch), [[cedd(tile) for tile in row] for row in batch])
