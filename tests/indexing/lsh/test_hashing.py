import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexing.lsh.bit_sampling import BitSampling
from indexing.lsh.p_stable import PStable
from indexing.lsh.probing import everything, probe
from indexing.lsh.tables import TABLES
from indexing.lsh.tanimoto import tanimoto
from indexing.stores import open_store

QUICK = settings(max_examples=40, derandomize=True, deadline=None)
FAMILIES = pytest.mark.parametrize(
    "family", [PStable(64, 16, 8, width=50), BitSampling(64, 16, 8, levels=8, samples=2)], ids=type
)
SEEDS = st.integers(0, 2**32)


@FAMILIES
@QUICK
@given(SEEDS)
def test_nearer_vectors_share_more_digits(family, seed):
    random = np.random.default_rng(seed)
    vector, far = random.integers(8, size=(2, 64))
    near = vector ^ (np.arange(64) < 6)
    digits = family.digits(family.draw(random), np.array([vector, near, far]))
    assert (digits[0] == digits[1]).mean() > (digits[0] == digits[2]).mean() + 0.1


@FAMILIES
@QUICK
@given(SEEDS)
def test_keys_name_their_table_and_ignore_the_batch(family, seed):
    random = np.random.default_rng(seed)
    draw, vectors = family.draw(random), random.integers(8, size=(9, 64))
    keys = family.keys(draw, vectors)
    assert (keys >> family.bits == range(family.tables)).all()
    assert keys.tolist() == [family.keys(draw, vector[None])[0].tolist() for vector in vectors]


def test_p_stable_digits_follow_equation_1():
    draw = {"a": np.array([[1], [-2]]), "b": np.array([1]), "w": np.array(4), "order": np.array([[0]])}
    vectors = np.array([[2, 0], [3, 0], [7, 0], [0, 1]])  # a·v + b is 3, 4, 8 and −1.
    assert PStable(2, 1, 0, width=4).digits(draw, vectors).ravel().tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("step", [1, 3, 7])
def test_sampled_bits_differ_in_proportion_to_distance(step):
    family = BitSampling(4, 200, 0, levels=8, samples=1)
    zeros, steps = family.digits(family.draw(np.random.default_rng(0)), np.array([[0] * 4, [step] * 4]))
    assert (zeros != steps).mean() == pytest.approx(step / 7, abs=0.03)


def test_every_key_fits_the_stores():
    assert all(table.family.tables << table.family.bits <= 2**47 for table in TABLES.values())


def test_the_stored_draw_outlasts_the_code_that_made_it():
    store = open_store("sqlite://")
    first = PStable(8, 2, 4, width=10).stored_draw(store, "hashes")
    np.testing.assert_equal(PStable(8, 2, 4, width=99).stored_draw(store, "hashes"), first)


def test_a_rival_who_stores_a_draw_first_wins():
    store, rival = open_store("sqlite://"), {}

    class Overtaken(PStable):
        def draw(self, random):
            rival.update(PStable(8, 2, 4, width=10).stored_draw(store, "hashes"))
            return super().draw(np.random.default_rng(1))

    np.testing.assert_equal(Overtaken(8, 2, 4, width=10).stored_draw(store, "hashes"), rival)


def test_tanimoto_by_hand():
    found = tanimoto(np.array([[200, 200, 0], [0, 0, 0]], np.uint8), np.array([[200, 200, 0], [200, 0, 0], [0, 0, 0]]))
    assert found.tolist() == [[1, 0.5, 0], [0, 0, 0]]


@QUICK
@given(SEEDS, st.integers(1, 8), st.integers(0, 2000))
def test_forbidden_entries_change_nothing(seed, reach, crowd):
    random = np.random.default_rng(seed)
    mine = [(key, 2 * photo) for key, photo in random.integers(40, size=(50, 2)).tolist()]
    theirs = [(key, 2 * photo + 1) for key, photo in random.integers(40, size=(crowd, 2)).tolist()]
    store, keys = open_store("sqlite://"), list(range(0, 41, 4))
    store.insert("alone", mine)
    store.insert("mixed", mine + theirs)
    found = probe(store, "mixed", keys, reach, lambda ids: [photo for photo in ids if photo % 2 == 0])
    assert found == probe(store, "alone", keys, reach, everything)
    assert max(map(len, found)) == 2 * reach


def test_a_crowded_bucket_costs_one_small_batch():
    store, batches = open_store("sqlite://"), []
    store.insert("a", [(5, photo) for photo in range(5000)])
    assert probe(store, "a", [5], 4, lambda ids: batches.append(ids) or ids) == [[0, 1, 2, 3]]
    assert len(batches) == 1
    assert len(batches[0]) < 8
