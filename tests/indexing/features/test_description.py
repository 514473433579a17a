import cv2
import numpy as np
import pytest
from PIL import Image, ImageFilter
from skimage import data

from indexing.arrays import unit
from indexing.features import segmentation, sift, tiles
from indexing.features.description import SPREADS, Parts, describe

ASTRONAUT = Image.fromarray(data.astronaut())


def test_two_colours_make_two_visterms():
    pixels = np.zeros((128, 192, 3), np.uint8)
    pixels[:, :96, 0] = pixels[:, 96:, 2] = 200
    visterms = segmentation.segment(pixels)
    assert len(np.unique(visterms[:, :44])) == len(np.unique(visterms[:, 52:])) == 1
    assert visterms[0, 0] != visterms[0, -1]


def test_keypoints_on_the_edges_of_visterms_are_left_out():
    image = ASTRONAUT.resize((192, 192))
    visterms = np.zeros((192, 192), np.uint8)
    assert (sift.keypoints(image, visterms).points[:, 0] < 0.45).any()
    visterms[:, :96:2] = 1  # Every pixel of the left half is now on an edge.
    points = sift.keypoints(image, visterms).points
    assert len(points) > 20
    assert (points[:, 0] > 0.49).all()


def test_a_keypoint_lies_on_its_blob_and_knows_its_visterm():
    y, x = np.mgrid[:128, :192] + 0.5
    blob = Image.fromarray((255 * np.exp(-((x - 144) ** 2 + (y - 32) ** 2) / 50)).astype(np.uint8))
    found = sift.keypoints(blob, np.array([[0, 1], [2, 3]], np.uint8))
    assert found.points[0] == pytest.approx([0.75, 0.25], abs=0.005)
    assert found.visterms[0] == 1


@pytest.mark.parametrize("blur", [0, 6])
def test_describing_only_the_best_keypoints_changes_none(blur):
    image, visterms = ASTRONAUT.resize((300, 300)).filter(ImageFilter.GaussianBlur(blur)), np.zeros((1, 1), np.uint8)
    every = cv2.SIFT.create(contrastThreshold=0.01, enable_precise_upscale=True)
    _, histograms = every.detectAndCompute(np.asarray(image.convert("L")), None)
    expected = np.rint(40 * unit(np.sqrt(histograms))).clip(0, 15).astype(np.uint8)
    assert set() < set(map(bytes, sift.keypoints(image, visterms).descriptors)) <= set(map(bytes, expected))


def test_tiles_go_row_by_row_as_the_map_says():
    pixels = np.zeros((128, 192, 3), np.uint8)
    pixels[32:64, 96:144] = 255
    parts = describe(Image.fromarray(pixels)).parts
    assert np.flatnonzero(parts.tiles[:, 0]).tolist() == [6]
    assert (parts.tile_map[12:24, 24:36] == 6).all()
    assert tiles.cut(tiles.canonical(Image.new("RGB", (300, 900)))).shape == (16, 48, 32, 3)


def test_parts_survive_packing():
    parts = describe(ASTRONAUT.crop((0, 0, 500, 350))).parts
    back = Parts.unpack(parts.pack())
    assert len(back.keypoints.points) == sift.MOST
    np.testing.assert_equal(vars(back.keypoints), vars(parts.keypoints))
    np.testing.assert_equal(vars(back) | {"keypoints": None}, vars(parts) | {"keypoints": None})


@pytest.mark.parametrize("kind", SPREADS)
def test_a_summary_ignores_size_and_tells_photos_apart(kind):
    images = ASTRONAUT, ASTRONAUT.reduce(2), Image.fromarray(data.rocket())
    original, smaller, other = (describe(image).summaries[kind] / SPREADS[kind] for image in images)
    assert np.linalg.norm(original - smaller) < 0.3
    assert np.linalg.norm(original - other) > 0.7
