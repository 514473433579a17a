"""What regions cost an answer, on one core: in a real library, and among 100,000 made-up outlined photos."""

import argparse
import random
import statistics
import time
from functools import partial
from pathlib import Path

import psutil

from annotation.formats.registry import read_collection
from annotation.labels import Drawing, LabelSet
from annotation.methods import open_tagger
from annotation.places.localiser import Localiser, View
from indexing.photos.decode import decode
from indexing.stores import open_store

QUERIES, PHOTOS, WORDS = 20, 100_000, 3000


def milliseconds(work, items):
    """The median processor time."""
    times = []
    for item in items:
        start = time.process_time()
        work(item)
        times.append(time.process_time() - start)
    return f"{1000 * statistics.median(times):.0f} ms"


def tag(tagger, labels, photo):
    return tagger.suggest(photo.image, [labels])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="photos with regions")
    parser.add_argument("--labelled", type=int, default=100)
    arguments = parser.parse_args()
    records = random.Random(0).sample(read_collection(arguments.data).photos, arguments.labelled + QUERIES)
    photos = [decode(record.path) for record in records]
    images, queries = {pk: photo.image for pk, photo in enumerate(photos[:-QUERIES])}, photos[-QUERIES:]

    def drawings(ids):
        sources = {pk: (photos[pk % len(images)], records[pk % len(images)]) for pk in ids}
        return {
            pk: Drawing(photo.width, photo.height, [each.outline for each in record.regions], record.keywords)
            for pk, (photo, record) in sources.items()
        }

    store = open_store("sqlite://")
    localiser, plain, drawn = Localiser(store), LabelSet(), LabelSet(drawings)
    for pk in images:
        plain.set(pk, dict.fromkeys(records[pk].keywords, True), covered=True)
        drawn.set(pk, plain.answers[pk], covered=True, outlined=dict.fromkeys(records[pk].keywords, pk))
    plain.exhaustive = drawn.exhaustive = frozenset(plain.present)
    print("Patches of one photo:", milliseconds(lambda pk: localiser.index.add({pk: images[pk]}), images))
    for method in ("annor-lg", "auto"):
        (tagger := open_tagger(method, store)).add(images)
        times = (milliseconds(partial(tag, tagger, labels), queries) for labels in (plain, drawn))
        print(f"{method}, without and with regions:", *times)

    asked = [dict.fromkeys(record.keywords, 1.0) for record in records[-QUERIES:]]

    def outline(labels, at):
        return localiser.places(View.of(queries[at]), asked[at], [labels])

    print("Outlines:", milliseconds(partial(outline, drawn), range(QUERIES)))

    # Each made-up photo repeats a real one, and has a rare word too.
    large = LabelSet(drawings)
    for pk in range(PHOTOS):
        words = [*records[pk % len(images)].keywords, f"word {pk % WORDS}"]
        large.set(pk, dict.fromkeys(words, True), outlined=dict.fromkeys(words, pk))
    before = psutil.Process().memory_info().rss
    print("Listing the teachers, once:", milliseconds(lambda words: localiser.teachers([large], words), asked[:1]))
    print(f"  which takes {(psutil.Process().memory_info().rss - before) / 1e6:.0f} MB")
    pieces = localiser.index.pieces(images)
    needed = {pk for words in asked for pk in localiser.teachers([large], words)}
    localiser.index.put({pk: pieces[pk % len(images)].pack() for pk in needed})
    print(f"Outlines among {PHOTOS:,} photos:", milliseconds(partial(outline, large), range(QUERIES)))


if __name__ == "__main__":
    main()
