import numpy as np
import pytest

from annotation.labels import LabelSet
from annotation.methods.auto import vectors as module
from annotation.methods.auto.embeddings import CODES, Embeddings, centred
from annotation.methods.auto.fitted import fitted
from annotation.methods.auto.spread import Sampler
from annotation.methods.auto.tagger import AutoTagger
from annotation.methods.auto.vectors import Vectors
from indexing.arrays import largest, unit
from indexing.stores import open_store

COUNT = 1500


@pytest.fixture(scope="module")
def store():
    rng, made = np.random.default_rng(0), open_store("sqlite://")
    apart = unit(rng.normal(size=(COUNT, 24)) @ rng.normal(size=(24, 768)))
    Embeddings(made, None).put(dict(enumerate(fitted("photos")["mean"] + 0.6 * apart, 1)))
    return made


@pytest.fixture(params=["whole", "compressed"])
def vectors(request, store, monkeypatch):
    """Filled in uneven steps, which for the compressed one cross the limit."""
    monkeypatch.setattr(module, "HELD_WHOLE", 100 if request.param == "compressed" else COUNT + 1)
    made = Vectors(Embeddings(store, None))
    for photos in np.split(np.arange(1, COUNT + 1), [70, 71, 1001, 1002, 1002, 1035]):
        made.extend(photos.tolist())
    return made


def exact(store, photo, among):
    everything = centred(Embeddings(store, None).matrix(range(1, COUNT + 1))[0])
    query = everything[photo - 1]
    return query, (among[largest(everything[among] @ query, 20)] + 1).tolist()


@pytest.mark.parametrize("step", [1, 3, 40])
def test_the_nearest_are_found_among_the_rows_asked_for(vectors, store, step):
    among = np.arange(0, COUNT, step)
    for photo in (1, 71, 1002, COUNT):
        query, wanted = exact(store, photo, among)
        assert list(vectors.nearest(query, [(among, 20)])[0]) == wanted


def test_a_row_that_is_gone_or_has_no_embedding_is_never_found(vectors, store):
    vectors.extend([99_999])
    vectors.usable[4:-3] = False
    rows, _ = vectors.along(exact(store, 9, np.arange(9))[0], 50, np.ones(COUNT + 1, bool))
    assert sorted(vectors.photos[rows]) == [1, 2, 3, 4, COUNT - 1, COUNT]


def test_a_lost_code_is_made_again_and_a_removed_photo_leaves_none():
    embeddings = Embeddings(store := open_store("sqlite://"), None)
    embeddings.put(dict(enumerate(np.random.default_rng(0).normal(size=(2, 768)))))
    codes = embeddings.codes([0, 1])
    store.delete(CODES, [0])
    embeddings.remove([1])
    assert (embeddings.codes([0, 1]), store.ids(CODES)) == ({0: codes[0]}, set())


def test_the_spread_does_not_depend_on_how_the_photos_came(vectors):
    stepwise, at_once = Sampler(), Sampler()
    for usable in (slice(0, 300), slice(0, 900), slice(100, 1200), slice(100, None)):
        vectors.usable[:] = False
        vectors.usable[usable] = True
        stepwise.follow(vectors)
    at_once.follow(vectors)
    assert stepwise.spread.count == COUNT - 100
    np.testing.assert_allclose(stepwise.spread.outer, at_once.spread.outer, atol=1e-4)


def test_tags_are_the_same_from_compressed_examples(store, monkeypatch):
    def scores():
        labels = LabelSet.from_keywords({photo: [("cat", "dog")[photo % 2]] for photo in range(2, COUNT)}, True)
        tagger = AutoTagger(store)
        tagger.sources([labels])
        labels.set(2, {"dog": True})
        labels.set(3, {})
        return tagger.read(tagger.embeddings.of_photos([1])[1], [labels], ("cat", "dog")).scores()

    whole = scores()
    monkeypatch.setattr(module, "HELD_WHOLE", 100)
    assert scores() == pytest.approx(whole, abs=1e-3)
