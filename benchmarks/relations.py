"""How well a search predicts spatial relations from keywords alone, against the regions that people drew.

python -m benchmarks.relations msrc/test
"""

import sys
import time
from collections import Counter
from itertools import permutations
from pathlib import Path

from annotation.formats.registry import read_collection
from annotation.labels import Drawing
from annotation.methods.auto.tagger import AutoTagger
from annotation.regions.relations import RELATIONS
from annotation.search.arrangement import Arrangements
from annotation.search.layouts import Layouts
from annotation.search.shelf import Entry, Match, Shelf
from annotation.search.terms import Relation
from indexing.patch_index import PatchIndex
from indexing.photos.decode import decode
from indexing.stores import open_store

PAIRS = 20


def main(folder: str) -> None:
    photos, store, drawings = read_collection(Path(folder)).as_truth().photos, open_store("sqlite://"), {}
    index, shelf = PatchIndex(store), Shelf(AutoTagger(store).embeddings)
    for number, photo in enumerate(photos, 1):
        decoded = decode(photo.path)
        index.add({number: decoded.image})
        drawings[number] = Drawing(decoded.width, decoded.height, [each.outline for each in photo.regions])
        shelf.add([Entry(number, answers=dict.fromkeys(photo.keywords, Match.IMPORT))])
    layouts = Layouts(lambda some: {number: drawings[number] for number in some}, index)

    pairs = Counter(pair for photo in photos for pair in permutations(sorted(photo.keywords), 2))
    counts, began = Counter(), time.process_time()
    for (first, second), _ in pairs.most_common(PAIRS):
        both = [number for number, photo in enumerate(photos, 1) if {first, second} <= {*photo.keywords}]
        for kind in RELATIONS:
            relation, checks = (
                Relation(*(frozenset([each]) for each in (first, kind, second))),
                Arrangements(layouts, [shelf]),
            )
            predicted = checks.predicted(relation, both)
            counts.update(
                (kind, true, predicted.get(number, False)) for number, true in checks.drawn(relation, both).items()
            )
    print(f"{1000 * (time.process_time() - began) / PAIRS / len(RELATIONS):.0f} ms a relation, checked both ways")
    for kind in RELATIONS:
        right, wrong, missed, rest = (counts[kind, true, said] for said in (True, False) for true in (True, False))
        print(
            f"{kind:10} precision {right / max(right + wrong, 1):.2f}  recall {right / max(right + missed, 1):.2f}  "
            f"true of {(right + missed) / (right + wrong + missed + rest):.2f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
