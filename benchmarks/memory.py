"""The bytes that a web process holds for each photo, in a made-up library with a collection's keywords.

python -m benchmarks.memory corel5k/train
"""

import gc
import json
import random
import sys
from pathlib import Path

import psutil

from annotation.labels import LabelSet
from annotation.methods.auto.embeddings import CODES
from annotation.methods.auto.tagger import AutoTagger
from annotation.search.shelf import Entry, Match, Shelf
from benchmarks.paper import load
from indexing.memory import give_back
from indexing.signs import SignIndex
from indexing.stores import open_store

COUNT = 200_000


def resident() -> int:
    gc.collect()
    give_back()
    return int(psutil.Process().memory_info().rss)


keywords = [list(map(sys.intern, words)) for _, words in load(Path(sys.argv[1]))]
words = {photo: keywords[photo % len(keywords)] for photo in range(COUNT)}
tagger = AutoTagger(store := open_store("sqlite://"))
store.put(CODES, {photo: random.randbytes(96) for photo in words})
SignIndex(768).extend(bytes(96))  # Loads FAISS.
start = resident()

shelf = Shelf(tagger.embeddings)
shelf.add(Entry(photo, [f"IMG_{photo}.jpg"], answers=dict.fromkeys(words[photo], Match.IMPORT)) for photo in words)
shelved = resident()
sources = tagger.sources([LabelSet.from_keywords(words, complete=True)])
print(json.dumps({"any_photo": (shelved - start) // COUNT, "more_if_labelled": (resident() - shelved) // COUNT}))
