import numpy as np
import pytest

from annotation.labels import LabelSet
from annotation.methods import open_tagger
from annotation.methods.disa.analysis import Analysis, Level
from annotation.taxonomy import Taxonomy
from indexing.features import mpeg7
from indexing.stores import open_store
from tests.photos import image

KEYWORDS = {1: ["tiger", "quorvex"], 2: ["coffee", "cup"], 3: ["car", "wheel"]}


@pytest.mark.parametrize(
    ("level", "implied"), [(1, [1, 0, 0, 0]), (2, [1, 1, 0, 0]), (3, [1, 1, 1, 0]), (4, [1, 1, 1, 0.3])]
)
def test_each_level_adds_to_the_one_before(level, implied):
    graph = Analysis({"car": 0.6, "petal": 0.3}, Taxonomy(), Level(level))
    assert [graph.implying(word).max() for word in ("cars", "automobile", "vehicle", "corolla")] == implied


def test_related_keywords_gain_and_a_stranger_does_not():
    tiger, lion, piano, unknown = Analysis(
        dict.fromkeys(["tiger", "lion", "piano", "quorvex"], 0.3), Taxonomy(), Level.FULL
    ).probabilities
    assert min(tiger, lion) > piano == unknown == 0.3


@pytest.mark.parametrize("method", ["disa", "disa-mpeg7"])
def test_keywords_broader_words_and_evidence(method, network):
    tagger, labels = open_tagger(method, open_store("sqlite://")), LabelSet.from_keywords(KEYWORDS, False)
    assert tagger.suggest(image("cat"), [LabelSet()]) == []
    tagger.add({1: image("cat", 1), 2: image("coffee"), 3: image("motorcycle"), 4: image("cat", 2)})
    assert {each.tag for each in tagger.suggest(4, [labels], top=2)} == {"tiger", "quorvex"}
    (best,) = tagger.suggest(image("cat", 2), [labels], top=1, vocabulary=["vehicle", "mammal", "beverage"])
    assert (best.tag, best.evidence[0].photo) == ("mammal", 1)
    # A photo is not its own evidence, and unlike photos say nothing with confidence.
    assert tagger.suggest(1, [labels]) == []
    labels.set(1, {"tiger": True, "mammal": False})
    assert tagger.suggest(4, [labels], vocabulary=["mammal"]) == []


def test_a_rejection_counts_against_its_own_word_alone(network):
    tagger, labels = open_tagger("disa", open_store("sqlite://")), LabelSet.from_keywords(KEYWORDS, False)
    tagger.add({1: image("cat", 1), 2: image("coffee"), 3: image("motorcycle"), 4: image("cat")})

    def scores():
        return {each.tag: each.score for each in tagger.suggest(image("cat"), [labels], top=2, vocabulary=KEYWORDS[1])}

    before = scores()
    labels.set(4, {"tiger": False})
    assert scores()["quorvex"] == pytest.approx(before["quorvex"], abs=1e-4)
    assert scores()["tiger"] < 0.5 < before["tiger"]


def stripes(axis):
    pattern = np.indices((128, 128))[axis] // 2 % 2 * 255
    return np.dstack([pattern] * 3).astype(np.uint8)


def test_edges_and_texture_follow_the_direction_of_stripes():
    assert [mpeg7.edge_histogram(stripes(axis))[-5:].argmax() for axis in (1, 0)] == [0, 1]
    assert [mpeg7.homogeneous_texture(stripes(axis))[2:32].argmax() % 6 for axis in (1, 0)] == [0, 3]


def test_only_structure_and_layout_tell_the_same_colours_apart():
    mixed, halves = stripes(1), np.sort(stripes(1), axis=1)
    assert mpeg7.scalable_colour(mixed) == pytest.approx(mpeg7.scalable_colour(halves))
    assert np.linalg.norm(mpeg7.scalable_colour(mixed)) == pytest.approx(1)
    assert mpeg7.colour_structure(mixed).max() == 1 > mpeg7.colour_structure(halves).max()
    assert mpeg7.colour_layout(mixed)[1] == pytest.approx(0, abs=1e-6)
    assert mpeg7.colour_layout(halves)[1] < -3
