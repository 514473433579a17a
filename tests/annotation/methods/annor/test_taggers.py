import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from skimage import data

from annotation.labels import LabelSet
from annotation.methods import METHODS, open_tagger
from indexing.features.description import describe
from indexing.photo_index import NotIndexedError, PhotoIndex
from indexing.stores import open_store

ALL = [method for method in METHODS if method.startswith("annor")]
SCENES = {
    ("astronaut", "flag"): Image.fromarray(data.astronaut()),
    ("cat", "fur"): Image.fromarray(data.chelsea()),
    ("coffee", "cup"): Image.fromarray(data.coffee()),
    ("rocket", "sky"): Image.fromarray(data.rocket()),
}
VIEWS = 3
CATS = [3, 4, 5]


def view(image, margin):
    return image.crop((margin, margin, image.width - margin, image.height - margin)).resize((192, 128))


PHOTOS = dict(enumerate(view(image, 4 * number) for image in SCENES.values() for number in range(VIEWS)))
KEYWORDS = dict(enumerate(words for words in SCENES for _ in range(VIEWS)))
CAT = view(SCENES["cat", "fur"], 2)


@pytest.fixture(scope="module")
def described():
    return {photo: describe(image) for photo, image in PHOTOS.items()}


@pytest.fixture(scope="module")
def store():
    store = open_store("sqlite://")
    open_tagger("annor-g-paper", store).add(PHOTOS)  # Any one method fills the index for all.
    return store


@pytest.fixture(params=ALL)
def tagger(request, store):
    return open_tagger(request.param, store)


@pytest.fixture
def labels():
    return LabelSet.from_keywords(KEYWORDS, complete=True)


def scores(suggestions):
    return {suggestion.tag: suggestion.score for suggestion in suggestions}


@pytest.mark.parametrize("hashing", [False, True])
@pytest.mark.parametrize("complete", [False, True])
def test_a_new_view_gets_its_words_with_evidence(tagger, hashing, complete):
    if hashing:
        tagger.exact_up_to, tagger.shortlist = 0, 10
    suggestions = tagger.suggest(CAT, [LabelSet.from_keywords(KEYWORDS, complete)])
    assert tagger.indexed() == set(PHOTOS)
    assert set(scores(suggestions)) == {"cat", "fur"}
    for suggestion in suggestions:
        assert 0.5 <= suggestion.score < 1
        assert set() < {evidence.photo for evidence in suggestion.evidence} <= set(CATS)
        corners = np.vstack([ring for shape in suggestion.geometry["coordinates"] for ring in shape])
        assert 0 <= corners.min() < corners.max() <= 1


def test_nothing_is_said_without_grounds(tagger, labels):
    unindexed = LabelSet.from_keywords({99: ["cat"]}, complete=True)
    for sets in ([], [LabelSet()], [unindexed]):
        assert tagger.suggest(CAT, sets, top=5) == []
    refusals = LabelSet.from_keywords({3: [], 99: ["cat"]}, complete=True)
    assert tagger.suggest(CAT, [refusals], top=5) == []
    assert tagger.suggest(Image.fromarray(data.colorwheel()), [labels]) == []
    assert tagger.suggest(CAT, [LabelSet.from_keywords({9: ["rocket"]}, complete=False)]) == []


def test_top_and_vocabulary(tagger, labels):
    assert len(tagger.suggest(CAT, [labels], top=1)) == 1
    assert list(scores(tagger.suggest(CAT, [labels], top=5, vocabulary=["fur", "unheard"]))) == ["fur"]
    assert tagger.suggest(CAT, [labels], top=5, vocabulary=[]) == []
    many = list(scores(tagger.suggest(CAT, [labels], top=8)).values())
    assert many == sorted(many, reverse=True)


def test_an_indexed_photo_is_not_its_own_evidence(tagger, labels):
    labels.set(3, {"cat": True, "mine": True})
    by_id = tagger.suggest(3, [labels], top=8)
    labels.set(3, {})
    assert by_id == tagger.suggest(PHOTOS[3], [labels], top=8) != []
    with pytest.raises(NotIndexedError):
        tagger.suggest(99, [labels])


def test_a_no_counts_for_more_than_silence(tagger):
    def score(others):
        labels = LabelSet()
        for photo in CATS:
            labels.set(photo, {"cat": True} | ({"pet": True} if photo == 3 else others))
        return scores(tagger.suggest(CAT, [labels], top=5))["pet"]

    assert score({"pet": False}) < score({}) < score({"pet": True})


def test_a_complete_dataset_says_no_only_to_its_own_words(tagger):
    def score(own_word):
        complete = LabelSet.from_keywords({4: ["cat"], 5: ["cat"], 98: [own_word]}, complete=True)
        partial = LabelSet.from_keywords({3: ["cat", "pet"]}, complete=False)
        return scores(tagger.suggest(CAT, [complete, partial], top=5))["pet"]

    assert score("pet") < score("dog")


def test_a_refusal_is_shown_as_evidence(store, labels):
    labels.set(4, {"cat": True, "fur": False})
    (fur,) = open_tagger("annor-lg", store).suggest(CAT, [labels], top=1, vocabulary=["fur"])
    assert [evidence.photo for evidence in fur.evidence if not evidence.present] == [4]


def test_words_with_one_stem_stay_two_tags(tagger):
    labels = LabelSet.from_keywords({3: ["universe"], 4: ["university"]}, complete=False)
    found = {one.tag: [item.photo for item in one.evidence] for one in tagger.suggest(CAT, [labels], top=5)}
    assert found == {"universe": [3], "university": [4]}


@pytest.mark.parametrize("method", ALL)
def test_private_photos_change_nothing(method, described, labels):
    """The crowd is of the query itself, so it fills the buckets that are read, on both sides of our ids."""
    store = open_store("sqlite://")
    tagger, index = open_tagger(method, store), PhotoIndex(store)
    tagger.exact_up_to, tagger.shortlist = 0, 8
    index.insert(described)
    alone = tagger.suggest(CAT, [labels], top=8)
    crowd = [*range(-110, 0), *range(100, 130)]
    index.insert(dict.fromkeys(crowd, describe(CAT)))
    theirs = LabelSet.from_keywords(dict.fromkeys(crowd, ("secret", "cat")), complete=True)
    assert "secret" in scores(tagger.suggest(CAT, [theirs], top=8))
    assert tagger.suggest(CAT, [labels], top=8) == alone != []


def test_a_removed_photo_teaches_nothing(described, labels):
    tagger = open_tagger("annor-lg", open_store("sqlite://"))
    tagger.index.insert(described)
    tagger.remove(CATS)
    assert "cat" not in scores(tagger.suggest(CAT, [labels], top=8))


@pytest.mark.parametrize("method", ALL)
def test_a_tag_points_to_its_side_of_the_photo(method):
    left, right = PHOTOS[0], PHOTOS[6]
    both = Image.fromarray(np.hstack([np.asarray(left)[:, :96], np.asarray(right)[:, 96:]]))
    tagger = open_tagger(method, open_store("sqlite://"))
    tagger.add({1: left, 2: right})
    labels = LabelSet.from_keywords({1: ["left"], 2: ["right"]}, complete=True)
    middles = {
        suggestion.tag: np.vstack([shape[0] for shape in suggestion.geometry["coordinates"]])[:, 0].mean()
        for suggestion in tagger.suggest(both, [labels], top=2)
    }
    assert middles["left"] < 0.5 < middles["right"]


@pytest.mark.parametrize("method", ALL)
def test_odd_photos_get_an_answer_or_none(method):
    sizes = [(1, 1), (2, 3), (12000, 30), (1, 4000)]
    odd = [Image.new("RGB", (400, 336)), Image.linear_gradient("L").convert("RGB"), *map(CAT.resize, sizes)]
    tagger = open_tagger(method, open_store("sqlite://"))
    tagger.add(dict(enumerate([*odd, CAT])))
    labels = LabelSet.from_keywords({photo: ["thing"] for photo in tagger.indexed()}, complete=True)
    for photo in [*odd, *range(len(odd))]:
        found = scores(tagger.suggest(photo, [labels], top=5))
        assert set(found) <= {"thing"}
        assert all(0 <= score <= 1 for score in found.values())


def test_the_tuned_methods_load_no_slow_library():
    program = "import sys, annotation.methods.annor.tuned, indexing.copies.finder; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert not {"nltk", "scipy", "skimage", "onnxruntime"} & set(loaded.split())
