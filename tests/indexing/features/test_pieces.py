import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from indexing.features.canvas import Canvas
from indexing.features.description import describe
from indexing.features.pieces import Pieces
from indexing.features.visterms import describe_visterms
from indexing.patch_index import cut


@given(st.sampled_from([16, 24, 48]), st.integers(1, 200), st.integers(0, 99))
def test_pieces_come_back_from_the_store_and_account_for_a_mask(side, count, seed):
    rng = np.random.default_rng(seed)
    vectors, mask = rng.normal(size=(count, 7)), rng.random((48, 48)) < 0.3
    pieces = Pieces.of(rng.integers(count, size=(side, side)), vectors)
    stored = Pieces.unpack(pieces.pack())
    assert np.array_equal(stored.vectors, pieces.vectors)
    assert np.abs(stored.vectors - vectors).max() < np.abs(vectors).max() / 250
    assert stored.share_within(mask) @ pieces.areas == pytest.approx(mask.mean())


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (640, 480)])
def test_a_blank_photo_of_any_shape_has_pieces(size, dino):
    blank = Image.new("RGB", size)
    for pieces in (cut(blank), describe_visterms(Canvas(blank), describe(blank).parts.visterms)):
        assert np.isfinite(pieces.vectors).all()
        assert pieces.areas.sum() == pytest.approx(1)
