import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from skimage.measure import points_in_poly

from indexing.features.outline import outline
from indexing.geometry import move, overlap

QUICK = settings(max_examples=80, derandomize=True, deadline=None)


def area(corners):
    return cv2.contourArea(corners.astype(np.float32)) if len(corners) else 0


@QUICK
@given(arrays(bool, st.tuples(st.integers(1, 7), st.integers(1, 7))))
def test_an_outline_holds_the_true_cells_and_no_others(mask):
    shapes = outline(mask)["coordinates"] if mask.any() else []
    centres = ((np.argwhere(np.ones_like(mask)) + 0.5) / mask.shape)[:, ::-1]
    inside = np.zeros(mask.size, int)
    for shell, *holes in shapes:
        inside += points_in_poly(centres, shell)
        for hole in holes:
            inside -= points_in_poly(centres, hole)
    assert inside.tolist() == mask.ravel().tolist()
    rings = [ring for shape in shapes for ring in shape]
    assert all(ring[0] == ring[-1] and len(ring) > 4 for ring in rings)
    corners = [tuple(corner) for ring in rings for corner in ring[1:]]
    assert len(set(corners)) == len(corners)


def test_all_cells_are_the_whole_photo_and_none_are_nothing():
    assert outline(np.ones((3, 2), bool))["coordinates"] == [[[[0, 0], [0, 1], [1, 1], [1, 0], [0, 0]]]]
    assert outline(np.zeros((3, 2), bool)) is None


@QUICK
@given(st.floats(-180, 180), st.floats(0.3, 3), st.floats(-1.5, 1.5), st.floats(-1.5, 1.5))
def test_an_overlap_is_what_lies_in_both_photos(angle, scale, x, y):
    motion = np.vstack([cv2.getRotationMatrix2D((0.5, 0.5), angle, scale), [0, 0, 1]])
    motion[:2, 2] += x, y
    points = (np.argwhere(np.ones((200, 200))) + 0.5) / 200
    share = (np.abs(move(points, motion) - 0.5) <= 0.5).all(1).mean()
    corners = overlap(motion)
    assert area(corners) == pytest.approx(share, abs=0.01)
    assert (np.abs(np.vstack([corners, move(corners, motion)]) - 0.5) < 0.5 + 1e-9).all()
