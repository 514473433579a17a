import random
import string

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from skimage import data

from annotation.evaluation.edits import EDITS
from indexing.copies.finder import CopyFinder
from indexing.features.description import SPREADS
from indexing.photos.decode import decode
from indexing.photos.samples import sample_path
from indexing.stores import open_store

COFFEE = Image.fromarray(data.coffee())
MORE_EDITS = {
    "corner": lambda image: image.crop((0, 0, 360, 200)),
    "quarter turn": lambda image: image.rotate(90, expand=True),
    "negative": ImageOps.invert,
    "mirror": ImageOps.mirror,
    "upside down": ImageOps.flip,
    "mirrored corner": lambda image: ImageOps.mirror(image.crop((0, 0, 360, 200))),
    "stretch": lambda image: image.resize((400, 400)),
    "crop, turn and sepia": lambda image: EDITS["sepia"](EDITS["crop"](image.rotate(10, Image.Resampling.BICUBIC))),
}
IDS = {name: photo for photo, name in enumerate(EDITS | MORE_EDITS)}
OTHERS = dict(enumerate(["astronaut.png", "rocket.jpg", "chelsea.png", "brick.png", "motorcycle_left.png"], 100))


@pytest.fixture(scope="module")
def finder():
    finder = CopyFinder(open_store("sqlite://"))
    finder.index.add({IDS[name]: edit(COFFEE) for name, edit in (EDITS | MORE_EDITS).items()})
    finder.index.add({photo: decode(sample_path(name)).image for photo, name in OTHERS.items()})
    return finder


@pytest.fixture(scope="module")
def copies(finder):
    return {copy.photo: copy for copy in finder.find(COFFEE, top=30)}


def corners(geometry):
    (ring,) = geometry["coordinates"]
    return np.array(ring, np.float32)


def test_every_edit_is_found_and_nothing_else(copies):
    assert set(copies) == set(IDS.values())
    scores = [copy.score for copy in copies.values()]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    ("edit", "box"),
    [
        ("crop", [0.15, 0.15, 0.85, 0.85]),
        ("corner", [0, 0, 0.6, 0.5]),
        ("mirrored corner", [0, 0, 0.6, 0.5]),
        ("emboss", [0, 0, 1, 1]),
    ],
)
def test_the_overlap_is_the_part_that_was_kept(copies, edit, box):
    copy = copies[IDS[edit]]
    assert [*corners(copy.overlap).min(0), *corners(copy.overlap).max(0)] == pytest.approx(box, abs=0.01)
    assert cv2.contourArea(corners(copy.overlap_in_copy)) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("photo", OTHERS)
def test_a_photo_without_a_copy_has_none_not_even_itself(finder, photo):
    assert finder.find(photo) == []


def test_a_second_shot_of_a_scene_is_no_copy(finder):
    assert finder.find(decode(sample_path("motorcycle_right.png")).image) == []


def test_permission_comes_before_the_top(finder):
    weakest = IDS["emboss"]
    assert [copy.photo for copy in finder.find(COFFEE, lambda ids: {weakest} & set(ids), top=1)] == [weakest]
    assert len(finder.find(COFFEE, top=3)) == 3


def test_a_crowd_of_private_copies_hides_nothing():
    finder = CopyFinder(open_store("sqlite://"))
    finder.index.add({500: EDITS["crop"](COFFEE)})
    alone = finder.find(COFFEE, top=1)
    finder.index.insert(dict.fromkeys(range(200), finder.index.description(COFFEE)))
    assert finder.find(COFFEE, lambda ids: {500} & set(ids), top=1) == alone != []


def test_a_removed_copy_is_gone():
    finder = CopyFinder(open_store("sqlite://"))
    finder.index.add({1: COFFEE, 2: COFFEE})
    assert [copy.photo for copy in finder.find(1)] == [2]
    finder.index.remove([2])
    assert finder.find(1) == []


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (9000, 20), (1, 5000), (500, 400)])
def test_odd_photos_are_copies_of_no_other(size):
    finder = CopyFinder(open_store("sqlite://"))
    flat, squeezed = Image.new("RGB", size, "skyblue"), COFFEE.resize(size)
    finder.index.add({1: Image.new("RGB", size, "red"), 2: Image.fromarray(data.rocket()), 3: squeezed})
    assert finder.find(flat) == []
    assert {copy.photo for copy in finder.find(squeezed)} <= {3}


def test_different_pages_of_text_are_not_copies():
    def page(seed):
        words, sheet = random.Random(seed), Image.new("RGB", (620, 877), "white")
        for line in range(28):
            text = " ".join("".join(words.choices(string.ascii_lowercase, k=words.randint(2, 9))) for _ in range(16))
            ImageDraw.Draw(sheet).text((50, 60 + 27 * line), text[:72], fill="black", font_size=15)
        return sheet

    finder = CopyFinder(open_store("sqlite://"))
    finder.index.add({seed: page(seed) for seed in range(6)})
    assert [finder.find(seed) for seed in range(6)] == [[]] * 6
    assert [copy.photo for copy in finder.find(page(3).reduce(2))] == [3]


def test_a_glance_works_while_the_photo_is_half_stored():
    finder = CopyFinder(store := open_store("sqlite://"))
    finder.index.add({1: COFFEE, 2: EDITS["sepia"](COFFEE)})
    for kind in SPREADS:
        store.delete(f"annor_{kind}", [1])
    assert [copy.photo for copy in finder.glance(1, lambda _: [2], [])] == [2]
