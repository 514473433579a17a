"""The ANNOR methods on Corel5K, on one core: time, growth and index size, or F1 by hashing and exact search.

python -m benchmarks.paper DATA [--accuracy] [--keep FOLDER]

DATA holds train/ and test/, each with labelled photos, and vocabulary.txt.
"""

import argparse
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from PIL import Image

from annotation.evaluation.metrics import calibration_error, word_scores
from annotation.evaluation.photos import read
from annotation.formats.registry import read_collection
from annotation.formats.vocabulary import read_vocabulary
from annotation.labels import LabelSet
from annotation.methods import open_tagger
from indexing.copies.finder import CopyFinder
from indexing.photo_index import PhotoIndex
from indexing.stores import open_store
from indexing.stores.base import Store

Photos = list[tuple[Path, list[str]]]
BATCH = 16
TIMED = 100


def load(folder: Path) -> Photos:
    """Shuffled, since the file lists one theme after another."""
    rows = [(photo.path, photo.keywords) for photo in read_collection(folder).as_truth().photos]
    return [rows[index] for index in np.random.default_rng(0).permutation(len(rows))]


def build(folder: Path, photos: Photos) -> tuple[Store, list[LabelSet], Path]:
    path = folder / f"{len(photos)}.sqlite3"
    store = open_store(f"sqlite://{path}")
    index = PhotoIndex(store)
    missing = sorted(set(range(len(photos))) - index.indexed())
    for start in range(0, len(missing), BATCH):
        index.add({photo: read(photos[photo][0]) for photo in missing[start : start + BATCH]})
    labels = LabelSet.from_keywords(dict(enumerate(words for _, words in photos)), complete=True)
    return store, [labels], path


def milliseconds(action: Callable[[Image.Image], object], photos: Photos) -> float:
    """The mean from file to answer, after one call to warm up."""
    action(read(photos[-1][0]))
    start = perf_counter()
    for path, _ in photos[:TIMED]:
        action(read(path))
    return round(1000 * (perf_counter() - start) / len(photos[:TIMED]), 1)


def adding(index: PhotoIndex, photos: Photos) -> float:
    """One photo at a time, each with its own commits. They are then taken out again."""
    spare = range(-len(photos) - 1, 0)
    ids = iter(spare)
    try:
        return milliseconds(lambda image: index.add({next(ids): image}), photos)
    finally:
        index.remove(spare)


def costs(folder: Path, train: Photos, test: Photos) -> Iterator[dict[str, object]]:
    sample = train[:1000]
    *_, path = build(folder, sample)
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    yield {"photos": len(sample), "index_mib": round(path.stat().st_size / 2**20, 1)}
    for photos in (train[: len(train) // 10], train):
        store, labels, _ = build(folder, photos)
        times = {
            method: milliseconds(partial(open_tagger(method, store).suggest, labels=labels, top=5), test)
            for method in ("annor-lg", "annor-lg-paper")
        }
        times["copies"] = milliseconds(partial(CopyFinder(store).find, top=11), test)
        times["add"] = adding(PhotoIndex(store), test)
        yield {"photos": len(photos), "milliseconds": times}


def accuracy(folder: Path, train: Photos, test: Photos, words: Sequence[str]) -> Iterator[dict[str, object]]:
    store, labels, _ = build(folder, train)
    truth = np.array([np.isin(words, keywords) for _, keywords in test])
    for method, exact in product(("annor-l", "annor-g", "annor-lg"), (False, True)):
        tagger = open_tagger(method, store)
        if exact:
            tagger.exact_up_to = len(train)
        scores = np.full(truth.shape, -1.0)
        for row, (path, _) in enumerate(test):
            for suggestion in tagger.suggest(read(path), labels, top=5, vocabulary=words):
                scores[row, words.index(suggestion.tag)] = suggestion.score
        measures = asdict(word_scores(scores >= 0, truth)) | {"calibration": calibration_error(scores, truth)}
        yield {"method": method, "exact": exact} | {name: round(value, 4) for name, value in measures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--accuracy", action="store_true", help="measure F1 instead of costs")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the indexes between runs")
    options = parser.parse_args()
    train, test = load(options.data / "train"), load(options.data / "test")
    with TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        if options.accuracy:
            results = accuracy(folder, train, test, read_vocabulary(options.data / "vocabulary.txt"))
        else:
            results = costs(folder, train, test)
        for result in results:
            print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
