"""What `auto` gains by inheriting a verified copy's tags, on edited copies of labelled photos.

python -m benchmarks.inheritance TRAIN

Prints the precision and recall of the confident tags against the original's keywords, without and with.
"""

import random
import sys
from pathlib import Path

import numpy as np

from annor_web.threads import in_threads
from annotation.evaluation.copies import edited_copies
from annotation.evaluation.edits import EDITS
from annotation.formats.registry import read_collection
from annotation.labels import LabelSet
from annotation.methods.auto.tagger import AutoTagger
from indexing.photo_index import PhotoIndex
from indexing.photos.decode import decode
from indexing.stores import open_store

LABELLED, EDITED = 1000, 40


def main(collection):
    photos = dict(enumerate(random.Random(0).sample([p for p in collection.photos if p.keywords], LABELLED)))
    labels = [LabelSet.from_keywords({pk: photo.keywords for pk, photo in photos.items()}, complete=True)]
    store, words = open_store("sqlite://"), collection.words
    tagger = AutoTagger(store)

    def judge(pk):
        truth = set(photos[pk].keywords)
        tags = [{s.tag for s in tagger.suggest(e, labels, vocabulary=words)} for e in edited_copies(photos[pk].path)]
        return [(len(given & truth), len(given), len(truth)) for given in tags]

    def after_filling(index):
        list(in_threads(lambda pk: index.add({pk: decode(photos[pk].path).image}), photos))
        counts = np.sum(list(in_threads(judge, range(EDITED))), axis=0)
        return [f"{right / given:.2f} {right / true:.2f}" for right, given, true in [*counts, counts.sum(0)]]

    # Copies are found only once the keypoints and tiles are indexed too.
    for row in zip([*EDITS, "all"], after_filling(tagger), after_filling(PhotoIndex(store)), strict=True):
        print("{:12} {}   {}".format(*row))


if __name__ == "__main__":
    main(read_collection(Path(sys.argv[1])))
