from functools import cache

import numpy as np
import pytest
from PIL import Image

from annotation.annotator import Annotator
from annotation.labels import LabelSet
from annotation.methods import open_tagger
from annotation.methods.jec import distances, lasso
from annotation.regions.geometry import from_geojson
from indexing.errors import AnnorError, NotIndexedError
from indexing.features import hexagon_regions, hexagons, scene
from indexing.photos.samples import sample_path
from indexing.stores import open_store
from tests.photos import SAMPLES, image

every_method = pytest.mark.parametrize("method", ["cmrm", "cmrm-modified", "jec", "jec-lasso"])
SHOTS = dict(enumerate((subject, shot) for subject in SAMPLES for shot in (2, 4, 6)))
COLOURS = {"sky": (90, 150, 240), "grass": (50, 160, 40), "sand": (220, 190, 120), "lava": (200, 30, 10)}
CAT = sample_path("chelsea.png")
small = cache(lambda subject, shot=0: image(subject, shot).resize((160, 120)))


def taught(method, order=SHOTS):
    tagger = open_tagger(method, open_store("sqlite://"))
    tagger.add({photo: small(*SHOTS[photo]) for photo in order})
    return tagger, LabelSet.from_keywords({photo: [SHOTS[photo][0], "photo"] for photo in order}, complete=True)


def bands(top, bottom, seed=0):
    pixels = np.repeat([COLOURS[top], COLOURS[bottom]], 64, 0)[:, None] + np.zeros((128, 128, 3))
    return Image.fromarray((pixels + np.random.default_rng(seed).uniform(-4, 4, pixels.shape)).astype(np.uint8))


@every_method
def test_it_gives_the_words_of_like_photos_and_names_them(method):
    tagger, labels = taught(method)
    for subject in SAMPLES:
        found = {each.tag: each for each in tagger.suggest(small(subject), [labels], top=2)}
        assert found.keys() == {subject, "photo"}
        assert SHOTS[found[subject].evidence[0].photo][0] == subject
    assert [each.tag for each in tagger.suggest(small("cat"), [labels], top=3, vocabulary=["cat", "x"])] == ["cat"]


@every_method
def test_a_new_label_counts_at_once_but_never_for_its_own_photo(method):
    tagger, labels = taught(method)

    def words(photo):
        return [each.tag for each in tagger.suggest(photo, [labels], top=20)]

    assert "quorvex" not in words(1)
    labels.set(0, {"quorvex": True})
    assert ("quorvex" in words(1), "quorvex" in words(0)) == (True, False)
    labels.set(0, {})
    assert "quorvex" not in words(1)


@every_method
def test_the_answer_owes_nothing_to_other_peoples_photos_or_to_the_order_of_arrival(method):
    (tagger, labels), (other, same) = taught(method), taught(method, list(SHOTS)[::-1])
    other.add({100 + seed: bands("sky", "lava", seed) for seed in range(5)})
    private = LabelSet.from_keywords({100 + seed: ["secret"] for seed in range(5)}, complete=False)
    assert other.suggest(bands("sky", "lava", 9), [same, private], top=1)[0].tag == "secret"
    assert other.suggest(small("cat"), [same], top=6) == tagger.suggest(small("cat"), [labels], top=6)


@every_method
def test_too_small_a_corpus_says_how_many_photos_it_needs(method):
    annotator = Annotator(method)
    for _ in range(4):
        annotator.learn(CAT, ["cat"])
    with pytest.raises(AnnorError, match="at least 5 labelled photos to learn from, and has 4"):
        annotator.tag(CAT)
    annotator.learn(CAT, ["cat"])  # All five are the same, so nothing has any range.
    assert [(each.tag, each.score) for each in annotator.tag(CAT)] == [("cat", pytest.approx(0.77, abs=0.01))]


@every_method
def test_it_is_sure_of_nothing_while_each_word_has_one_example(method):
    tagger, _ = taught(method)
    labels = LabelSet.from_keywords({photo: [subject] for photo, (subject, shot) in SHOTS.items() if shot == 2}, True)
    assert tagger.suggest(bands("sky", "lava"), [labels]) == []


@every_method
def test_labels_that_came_and_went_leave_no_trace(method):
    (tagger, labels), (fresh, same) = taught(method), taught(method)
    own = LabelSet()
    for step, photo in enumerate(SHOTS):
        answers = labels.answers[photo]
        labels.set(photo, {f"passing {step}": True})
        tagger.suggest(1, [labels, own], top=3)
        labels.set(photo, {})
        (own if photo % 3 else labels).set(photo, answers)
    assert tagger.suggest(small("cat"), [labels, own], top=6) == fresh.suggest(small("cat"), [same], top=6)


@every_method
def test_blank_and_tiny_photos_get_an_answer_and_an_unmeasured_one_an_error(method):
    tagger, labels = taught(method)
    for odd in (Image.new("RGB", (1, 1)), Image.new("RGB", (900, 3), "white")):
        assert all(0 <= each.score <= 1 for each in tagger.suggest(odd, [labels], top=3))
    with pytest.raises(NotIndexedError):
        tagger.suggest(999, [labels])


def test_cmrm_places_each_word_on_its_regions():
    pairs = [(top, bottom) for top in COLOURS for bottom in COLOURS if top != bottom] * 3
    tagger = open_tagger("cmrm-modified", open_store("sqlite://"))
    tagger.add({photo: bands(*pair, photo) for photo, pair in enumerate(pairs)})
    found = tagger.suggest(bands("sky", "sand", 99), [LabelSet.from_keywords(dict(enumerate(pairs)), True)], top=2)
    bounds = {each.tag: from_geojson(each.geometry).bounds for each in found}
    assert bounds == {"sky": pytest.approx((0, 0, 1, 0.5), abs=0.03), "sand": pytest.approx((0, 0.5, 1, 1), abs=0.03)}


def test_a_hexagon_has_eight_pixels_and_six_neighbours():
    inner = np.unique(hexagons.HEXAGONS[8:-8, 8:-8])
    assert set(np.bincount(hexagons.HEXAGONS.ravel())[inner]) == {8}
    assert set(np.bincount(hexagons.EDGES.ravel())[inner]) == {6}


def test_a_square_is_one_region_with_its_own_size_place_and_colour():
    picture = Image.new("RGB", (128, 128), COLOURS["sky"])
    picture.paste(COLOURS["lava"], (64, 16, 112, 64))
    blob = hexagon_regions.measure(picture)
    square = hexagon_regions.features_of(blob)[hexagon_regions.map_of(blob)[40, 88]]
    area, _, width, height, convexity, x, y = square[:7]
    assert (area, width, height, x, y) == pytest.approx((0.14, 0.375, 0.375, 0.69, 0.31), abs=0.03)
    assert (convexity > 0.9, square[9:12]) == (True, pytest.approx(COLOURS["lava"], abs=15))


def test_each_of_jecs_distances_sees_its_own_kind_of_change():
    stripes = Image.fromarray(np.uint8(np.indices((128, 128))[0] // 6 % 2 * 200)).convert("RGB")
    rows = np.array([list(scene.measure(each)) for each in (stripes, stripes.rotate(90))], np.uint8)
    found = dict(zip(scene.LENGTHS, distances(rows[:1], rows)[0, 1], strict=True))
    assert (found["rgb"], found["hsv"], found["lab"]) == (0, 0, 0)
    assert min(found["gabor"], found["gist"], found["haar sign"]) > 1000
    assert sum(found.values()) == np.abs(rows[0] - rows[1].astype(int)).sum()


def test_the_lasso_keeps_the_telling_feature_and_drops_noise_and_the_misleading():
    alike = np.arange(4000) < 1000
    pairs = np.random.default_rng(0).normal(0.5, 0.1, (4000, 3)) + np.outer(alike, [-0.3, 0, 0.1])
    assert (lasso(pairs, alike) > 0).tolist() == [True, False, False]
