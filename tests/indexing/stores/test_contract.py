"""What every store must do. Another store joins by adding a line to `URLS`."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from indexing.stores import open_store
from indexing.stores.base import RANK_BITS
from indexing.stores.generation import Generation

# Each makes the URL of an empty store, and may ask for any fixture that it needs.
URLS = {
    "sqlite": lambda request: f"sqlite://{request.getfixturevalue('tmp_path')}/index.sqlite3",
    "cassandra": lambda request: request.getfixturevalue("cassandra").url(next(NAMES)),
}
BUCKET = 2**RANK_BITS
NAMES = (f"table_{number}" for number in count())


@pytest.fixture(params=[*URLS, "generation"])
def kind(request):
    return request.param


@pytest.fixture
def url(request, kind):
    """A generation only renames things, so one store is enough for it."""
    return URLS.get(kind, URLS["sqlite"])(request)


@pytest.fixture
def connect(kind, url):
    """Each call is a new connection to the same store."""
    return lambda: Generation(open_store(url), 3) if kind == "generation" else open_store(url)


@pytest.fixture
def store(connect):
    return connect()


@pytest.fixture
def many(url):
    """Enough to pass a store's limits on one statement, and to take it several steps."""
    return 60_000 if url.startswith("sqlite") else 2_500


def test_blobs_are_stored_replaced_and_deleted(store):
    store.put("a", {1: b"old", -(2**63): b"", 2**63 - 1: b"\x00\xff"})
    store.put("a", {1: b"new"})
    store.put("b", {1: b"other"})
    assert store.get("a", [1, 2, -(2**63)]) == {1: b"new", -(2**63): b""}
    store.delete("a", [1, 2])
    assert store.ids("a") == {-(2**63), 2**63 - 1}
    assert store.get("b", [1]) == {1: b"other"}


def test_empty_batches_and_unknown_names_are_harmless(store):
    store.put("a", {})
    store.insert("a", [])
    store.discard("b", [(1, 1)])
    store.drop("c")
    assert store.get("a", []) == store.put_first("a", {}) == {}
    assert store.ids("d") == set()
    assert store.around("a", [], 3) == []
    assert store.around("e", [1, 2], 3) == [([], []), ([], [])]


def test_a_batch_may_be_large(store, many):
    ids = range(many)
    store.put("a", dict.fromkeys(ids, b"x"))
    store.insert("a", [(photo * BUCKET, photo) for photo in ids])
    assert len(store.get("a", ids)) == len(ids)
    assert store.around("a", [photo * BUCKET for photo in ids], 2) == [([], [photo]) for photo in ids]


def test_blobs_come_in_order_of_id_however_they_are_scattered(store):
    ids = sorted({*range(-300, 300, 7), *range(0, 10**7, 9973)})
    store.put("a", {key: str(key).encode() for key in reversed(ids)})
    assert list(store.get("a", [*ids[::-2], 1]).items()) == [(key, str(key).encode()) for key in sorted(ids[::-2])]


def test_the_first_blob_stands(store):
    assert store.put_first("a", {1: b"first"}) == {1: b"first"}
    assert store.put_first("a", {1: b"second", 2: b"new"}) == {1: b"first", 2: b"new"}


def test_entries_run_outwards_and_stop_at_the_bucket(store):
    ranks = {-1: 10, 0: 11, 4: 12, 5: 13, BUCKET - 1: 14, BUCKET: 15}
    store.insert("a", [(BUCKET + rank, photo) for rank, photo in ranks.items()])
    assert store.around("a", [BUCKET + 5], 9) == [([12, 11], [13, 14])]
    assert store.around("a", [BUCKET + 5, 0], 1) == [([12], [13]), ([], [10])]


def test_a_crowded_key_is_read_only_to_the_limit(store):
    store.insert("a", [(7, photo) for photo in range(1000)])
    assert store.around("a", [7, 8], 2) == [([], [0, 1]), ([999, 998], [])]


KEYS = st.builds(lambda bucket, rank: bucket * BUCKET + rank, st.sampled_from([0, 1, 2**23 - 1]), st.integers(0, 5))
ENTRIES = st.lists(st.tuples(KEYS, st.sampled_from([-3, 0, 1, 2, 2**20, 2**40, 2**63 - 1])), max_size=30)


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(added=ENTRIES, removed=ENTRIES, keys=st.lists(KEYS, max_size=5), limit=st.integers(1, 6))
def test_a_table_is_a_sorted_set(store, added, removed, keys, limit):
    for _ in range(2):
        store.insert("a", added)
        store.discard("a", removed)
    expected = []
    for key in keys:
        bucket = sorted(entry for entry in set(added) - set(removed) if entry[0] // BUCKET == key // BUCKET)
        below, above = (
            [photo for at, photo in bucket if at < key],
            [photo for at, photo in bucket if at >= key],
        )
        expected.append((below[::-1][:limit], above[:limit]))
    found = store.around("a", keys, limit)
    store.discard("a", added)  # The examples share a table, since Cassandra is slow to make and to drop one.
    assert found == expected


def test_drop_takes_only_its_prefix(store):
    for name in ("a_b", "a_c", "axb"):
        store.put(name, {1: b"x"})
        store.insert(name, [(1, 1)])
    store.drop("a_")
    assert [store.ids(name) for name in ("a_b", "a_c", "axb")] == [set(), set(), {1}]
    assert [store.around(name, [1], 1) for name in ("a_b", "axb")] == [[([], [])], [([], [1])]]
    store.insert("a_b", [(1, 2)])
    assert store.around("a_b", [1], 5) == [([], [2])]


def test_a_large_drop_lets_others_write_between_its_steps(connect, many):
    store, other, left = connect(), connect(), []
    store.put("old_a", dict.fromkeys(range(many), bytes(200)))
    store.insert("old_a", [(photo, photo) for photo in range(many)])

    def pause():
        other.put("new", {len(left): b"x"})
        left.append(len(other.ids("old_a")))

    store.drop("old_", pause)
    assert (left[0] > 0, len(store.ids("new"))) == (True, len(left))
    assert (store.ids("old_a"), store.around("old_a", [many - 1], 1)) == (set(), [([], [])])


def test_generations_keep_apart(url):
    store = open_store(url)
    views = [store, Generation(store, 1), Generation(store, 11)]
    for photo, view in enumerate(views):
        view.put("a", {photo: b"x"})
        view.insert("a", [(1, photo)])
    views[1].drop()
    assert [view.ids("a") for view in views] == [{0}, set(), {2}]
    assert [view.around("a", [1], 5)[0][1] for view in views] == [[0], [], [2]]


def test_rivals_lose_nothing_and_agree_on_the_first(connect):
    def work(photo):
        store = connect()
        first = store.put_first("a", {0: bytes([photo])})[0]
        for key in range(10):
            store.insert("a", [(key, photo)])
        return first

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(work, range(6)))) == 1
    assert connect().around("a", [0], 100) == [([], [*range(6)] * 10)]
