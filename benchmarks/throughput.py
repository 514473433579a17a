"""Photos a second from file to tags, beside the same network in float32 with a full Pillow decode.

python -m benchmarks.throughput PHOTOS [--labels FOLDER] [--count N]

PHOTOS is a folder, or one photo to repeat. The baseline stops at the embedding, and gets the better of two ways
to use the cores.
"""

import argparse
import sqlite3
import statistics
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from annor_web.threads import in_threads
from annotation.formats.folder import read_folder
from annotation.labels import LabelSet
from annotation.methods.auto.tagger import AutoTagger
from indexing.arrays import unit
from indexing.networks.sessions import cores, open_session
from indexing.networks.siglip import Siglip
from indexing.photos.decode import decode
from indexing.stores import open_store
from indexing.stores.generation import Generation
from tests.support import Home

ROUNDS = 3


def rate(work, count):
    start = time.perf_counter()
    work()
    return count / (time.perf_counter() - start)


def baseline(session):
    def embed(path):
        image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
        return session.run(None, {"input": np.asarray(image.resize((224, 224), Image.Resampling.BILINEAR))})[0]

    return embed


def main(photos, labels, count):
    paths = list(islice(cycle(photo.path for photo in read_folder(photos).photos), count))
    graph = Siglip(bits=32).image_tower.compile()
    narrow, wide = baseline(open_session(graph)), baseline(open_session(graph, cores()))
    with tempfile.TemporaryDirectory() as folder:
        home = Home(folder)
        records = read_folder(labels).photos if labels else []
        home.run(*(("import", labels) if labels else ("doctor",)))
        # The library reads the index that the import built.
        tagger = AutoTagger(Generation(open_store(f"sqlite://{folder}/index.sqlite3"), 1))
        ids = dict(sqlite3.connect(f"{folder}/annor.sqlite3").execute("SELECT name, id FROM library_photo"))
        known = [LabelSet.from_keywords({ids[r.name]: r.keywords for r in records if r.name in ids}, complete=True)]

        def tag(path):
            return tagger.suggest(decode(path).image, known)

        for warm in (narrow, wide, tag):
            warm(paths[0])
        contenders = {
            "float32, a photo a core": lambda: list(in_threads(narrow, paths)),
            "float32, all cores a photo": lambda: list(map(wide, paths)),
            "library": lambda: list(in_threads(tag, paths)),
            "annor tag, whole process": lambda: home.json("tag", *(path.resolve() for path in paths)),
        }
        rounds = [{name: rate(work, count) for name, work in contenders.items()} for _ in range(ROUNDS)]

    rates = {name: statistics.median(each[name] for each in rounds) for name in contenders}
    best = max(value for name, value in rates.items() if name.startswith("float32"))
    for name, value in rates.items():
        print(f"{name:28} {value:5.1f} photos/s  {value / best:.2f}×")
    distinct = list(dict.fromkeys(paths))
    tuned = in_threads(lambda path: tagger.embeddings.of_image(decode(path).image), distinct)
    exact = Siglip(bits=32)
    same_pixels = in_threads(lambda path: unit(exact.embed_photo(decode(path).image)), distinct)
    cosines = [a @ b for a, b in zip(tuned, same_pixels, strict=True)]
    print(f"cosine to float32 over {len(distinct)} photos: mean {np.mean(cosines):.4f}, least {min(cosines):.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--labels", type=lambda path: Path(path).resolve())
    parser.add_argument("--count", type=int, default=499)
    main(**vars(parser.parse_args()))
