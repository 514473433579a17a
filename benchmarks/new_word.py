"""How well a meaningless word is learned from five confirmed examples, on an otherwise empty install.

python -m benchmarks.new_word TRAIN TEST

Each keyword with five training photos and a test photo is taught under a made-up name, and the test photos are
ranked by that name's score.
"""

import random
import string
import sys
from pathlib import Path

import numpy as np

from annor_web.threads import in_threads
from annotation.evaluation.metrics import average_precision
from annotation.formats.registry import read_collection
from annotation.labels import LabelSet
from annotation.methods.auto.tagger import AutoTagger
from indexing.photos.decode import decode
from indexing.stores import open_store

EXAMPLES = 5


def main(train, test):
    rng, tagger = random.Random(0), AutoTagger(open_store("sqlite://"))
    photos = dict(enumerate(test.photos + train.photos))
    queries, lessons = range(len(test.photos)), {}
    for word in test.words:
        having = [pk for pk, photo in photos.items() if pk not in queries and word in photo.keywords]
        if len(having) >= EXAMPLES:
            lessons[word] = rng.sample(having, EXAMPLES)
    needed = set(queries).union(*lessons.values())
    list(in_threads(lambda pk: tagger.add({pk: decode(photos[pk].path).image}), needed))

    precisions = []
    for word, examples in lessons.items():
        name = "".join(rng.choices(string.ascii_lowercase, k=7))
        labels = [LabelSet.from_keywords({pk: [name] for pk in examples}, complete=False)]
        scores = [tagger.suggest(pk, labels, top=1, vocabulary=[name])[0].score for pk in queries]
        truth = [word in photos[pk].keywords for pk in queries]
        precisions.append(average_precision(np.array(scores), np.array(truth)))
    print(f"mean AP {np.mean(precisions):.3f} over {len(precisions)} words")


if __name__ == "__main__":
    main(*(read_collection(Path(argument)) for argument in sys.argv[1:]))
