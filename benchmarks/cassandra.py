"""The ANNOR methods on the Cassandra in ANNOR_INDEX_URL, beside the embedded index, on Corel5K.

python -m benchmarks.cassandra corel5k STEP --keep FOLDER

`load` puts the training photos into both. Then `size` gives the space that they take, `compare` whether both give
the same answers, `time` the speed of reads, and `add` that of features and insertion.
"""

import argparse
import json
import multiprocessing
import os
import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

from PIL import Image

from annotation.labels import LabelSet
from annotation.methods import open_tagger
from annotation.methods.auto.embeddings import CODES, PHOTOS
from benchmarks import SERVERS
from benchmarks.paper import TIMED, Photos, build, load, milliseconds, read
from indexing.batches import batches
from indexing.copies.finder import CopyFinder
from indexing.networks.sessions import cores
from indexing.photo_index import PhotoIndex
from indexing.stores import open_store
from indexing.stores.base import Store
from indexing.stores.cluster import Target
from indexing.stores.generation import Generation

Results = Iterator[dict[str, object]]
# Photos added, and those asked of the slower kinds of search.
ADDED, FEW = 400, 5
# Ids, and the bytes of each blob: the codes of a large library, and embeddings spread over one of a million.
BLOBS = {CODES: (range(50_000), 96), PHOTOS: (range(0, 1_000_000, 200), 1536)}


@cache
def remote() -> Store:
    return open_store(SERVERS["ANNOR_INDEX_URL"])


def fill(embedded: Store, count: int) -> Results:
    source, index = PhotoIndex(embedded), PhotoIndex(remote())
    for batch in batches(sorted(set(range(count)) - index.indexed()), 500):
        remote().put("annor_visterms", embedded.get("annor_visterms", batch))
        index.insert({photo: source.description(photo) for photo in batch})
    for space, (ids, size) in BLOBS.items():
        remote().put(space, {key: random.randbytes(size) for key in ids})
    yield {"photos": len(index.indexed())}


def sizes(count: int) -> Results:
    """Only what has been flushed takes space, and the shortest period for that is a minute."""
    target = Target(SERVERS["ANNOR_INDEX_URL"])
    with target.cluster() as cluster:
        session = cluster.connect(target.keyspace)
        tables = [name for name in cluster.metadata.keyspaces[target.keyspace].tables if "_annor_" in name]
        for name in tables:
            session.execute(f"ALTER TABLE {name} WITH memtable_flush_period_in_ms = 60000")
        time.sleep(90)
        query = "SELECT table_name, mebibytes FROM system_views.disk_usage WHERE keyspace_name = %s"
        used = {name: size for name, size in session.execute(query, [target.keyspace]) if name in tables}
    yield {"kb_a_photo": round(sum(used.values()) * 2**20 / 1000 / count, 1), "mib": used}


def askers(store: Store, labels: list[LabelSet]) -> dict[str, Callable[[Image.Image], object]]:
    tag = {
        name: partial(open_tagger(name, store).suggest, labels=labels, top=5) for name in ("annor-lg", "annor-lg-paper")
    }
    return {**tag, "copies": partial(CopyFinder(store).find, top=11)}


def compare(embedded: Store, labels: list[LabelSet], train: Photos, test: Photos) -> Results:
    for (name, here), there in zip(askers(embedded, labels).items(), askers(remote(), labels).values(), strict=True):
        # A test photo has no copy, and a training photo has itself.
        images = [read(path) for path, _ in {"copies": train[:FEW], "annor-lg": test[:TIMED]}.get(name, test[:FEW])]
        yield {
            "asked": name,
            "photos": len(images),
            "same": sum(bool(a := here(each)) and a == there(each) for each in images),
        }


def timings(embedded: Store, labels: list[LabelSet], test: Photos) -> Results:
    for name, store in (("sqlite", embedded), ("cassandra", remote())):
        asking = askers(store, labels)
        times = {each: milliseconds(asking[each], test if each == "annor-lg" else test[:FEW]) for each in asking}
        yield {"store": name, "milliseconds": times}
    for space, wanted in ((CODES, BLOBS[CODES][0]), (PHOTOS, random.sample(BLOBS[PHOTOS][0], 600))):
        remote().get(space, wanted)
        began = time.perf_counter()
        yield {
            "space": space,
            "read": len(remote().get(space, wanted)),
            "ms": round(1000 * (time.perf_counter() - began)),
        }


def adding(test: Photos) -> Results:
    Generation(remote(), 0).drop()
    photos = list(enumerate(path for path, _ in test[:ADDED]))
    os.environ.update(SERVERS)
    with ProcessPoolExecutor(cores(), multiprocessing.get_context("spawn")) as pool:
        list(pool.map(add, [(-number, path) for number, path in photos[1:21]]))  # Connects, and makes the tables.
        began = time.perf_counter()
        list(pool.map(add, photos))
        yield {"processes": cores(), "photos_a_second": round(len(photos) / (time.perf_counter() - began), 1)}


@cache
def _scratch() -> PhotoIndex:
    return PhotoIndex(Generation(remote(), 0))


def add(photo: tuple[int, Path]) -> None:
    """From the file, one at a time, as a worker does."""
    _scratch().add({photo[0]: read(photo[1])})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("step", choices=["load", "size", "compare", "time", "add"])
    parser.add_argument("--keep", type=Path, required=True, help="a folder for the embedded index")
    options = parser.parse_args()
    train, test = load(options.data / "train"), load(options.data / "test")
    options.keep.mkdir(parents=True, exist_ok=True)
    embedded, labels, _ = build(options.keep, train)
    steps = {
        "load": fill(embedded, len(train)),
        "size": sizes(len(train)),
        "compare": compare(embedded, labels, train, test),
        "time": timings(embedded, labels, test),
        "add": adding(test),
    }
    for result in steps[options.step]:
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
