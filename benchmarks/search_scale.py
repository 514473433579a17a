"""Search through HTTP in a large library, and the nearest 200 beside FAISS's exact search.

python -m benchmarks.search_scale build FOLDER --photos N --labelled M   from the labelled photos in ANNOR_HOME
python -m benchmarks.search_scale http FOLDER
python -m benchmarks.search_scale nearest FOLDER

The library is made of perturbed real embeddings, with no photo files. Each is a blend of one real photo with
another, moved along four more and given a little noise. A labelled one has the first photo's keywords.
"""

import argparse
import os
import pickle
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil

from annor_web.startup import set_up
from indexing.arrays import unit
from tests.support import Home, Site, wait_for

BATCH, QUERIES, NEAREST = 20_000, 100, 200
SCENES = ("at sunset", "in the snow", "by the water", "seen from above", "on a foggy morning")
BROAD = ("animal", "carnivore", "ruminant", "edifice", "watercraft", "dwelling", "motor vehicle", "structure")


def real_photos():
    """The embeddings and keywords of the labelled photos in ANNOR_HOME, as a pickle on stdout."""
    set_up()
    from annor_web.tagging.knowledge import current_labels
    from annor_web.tagging.taggers import auto

    with current_labels(None) as sets:
        keywords = {p: [w for w in each.answers[p] if each.answers[p][w]] for each in sets for p in each.answers}
    pickle.dump((auto().embeddings.matrix(list(keywords))[0], list(keywords.values())), sys.stdout.buffer)


def blends(real, count, rng):
    """Made-up embeddings, and the real photo that each is mostly of."""
    mean = real.mean(0)
    apart, first = real - mean, rng.integers(len(real), size=count)
    share = rng.uniform(0.5, 1, (count, 1)).astype(np.float32)
    mixed = share * apart[first] + (1 - share) * rng.choice(apart, count)
    for _ in range(4):
        mixed += rng.choice(np.float32([-0.15, 0.15]), (count, 1)) * rng.choice(apart, count)
    mixed = unit(unit(mixed) + 0.3 * unit(rng.standard_normal(mixed.shape, np.float32)))
    return unit(mean + mixed * np.linalg.norm(apart[first], axis=1, keepdims=True)), first


def build(options):
    command = [sys.executable, "-c", "from benchmarks.search_scale import real_photos; real_photos()"]
    real, keywords = pickle.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    open_home(options.folder)
    from django.db import transaction

    from annor_web.library.models import Dataset, Label, Origin, Photo, Status
    from annor_web.tagging.files import warm_up
    from annor_web.tagging.taggers import auto

    rng, words = np.random.default_rng(0), sorted(set().union(*keywords))
    warm_up(words)
    dataset = Dataset.objects.create(name="archive", exhaustive=words, revision=1)
    same = {"size": 1, "width": 3, "height": 2, "status": Status.READY, "described": True, "revision": 1}
    for start in range(0, options.photos, BATCH):
        vectors, first = blends(real, min(BATCH, options.photos - start), rng)
        labelled = (rng.random(len(first)) < options.labelled / options.photos).tolist()
        with transaction.atomic():
            photos = Photo.objects.bulk_create(
                Photo(dataset=dataset, name=f"{2000 + n % 25}/IMG_{n}.jpg", sha256=n, key=n, covered=covered, **same)
                for n, covered in enumerate(labelled, start)
            )
            Label.objects.bulk_create(
                Label(photo=photo, word=word, present=True, origin=Origin.IMPORT)
                for photo, source in zip(photos, first, strict=True)
                for word in (keywords[source] if photo.covered else ())
            )
        auto().embeddings.put({photo.pk: vector for photo, vector in zip(photos, vectors, strict=True)})


def http(options):
    """Each query is asked once, so nothing is answered from a cache."""
    open_home(options.folder)
    from annor_web.library.models import Dataset, Photo

    rng, photos = np.random.default_rng(1), Photo.objects.count()
    words = rng.permutation(Dataset.objects.get(name="archive").exhaustive).tolist()[: 3 * QUERIES]
    kinds = {
        "word": [{"q": word} for word in words[:QUERIES]],
        "word, suggestions only": [{"q": word, "origin": "suggestion"} for word in words[-QUERIES:]],
        "word -word": [{"q": f"{a} -{b}"} for a, b in zip(words[:40], words[40:80], strict=True)],
        "broad word": [{"q": word} for word in BROAD],
        "broad word, suggestions": [{"q": word, "origin": "suggestion"} for word in BROAD],
        "free text": [{"q": f"{word} {scene}"} for word, scene in zip(words[:60], cycle(SCENES), strict=False)],
        "similar photo": [{"like": photo} for photo in rng.integers(1, photos, QUERIES)],
        "file name": [{"q": f"IMG_{number}.jpg"} for number in rng.integers(photos, size=40)],
    }
    started = time.perf_counter()
    with Site(Home(options.folder), "--workers", 0) as site:
        member = site.user(f"member {time.time()}")
        member.get("/search", params={"q": "anything at all"}).raise_for_status()
        print(f"{photos:,} photos; first answer {time.perf_counter() - started:.1f} s after starting")
        server = psutil.Process(site.process.pid)
        wait_for(lambda: server.cpu_percent(0.5) < 10)  # It goes on to read what tagging needs.
        for kind, queries in kinds.items():
            times, hits = [], []
            for query in queries:
                started = time.perf_counter()
                hits.append(len(member.get("/search", params=query).json()["results"]))
                times.append(1000 * (time.perf_counter() - started))
            print(f"{kind:24}median {np.median(times):4.0f} ms  p95 {np.quantile(times, 0.95):4.0f} ms", end="  ")
            print(f"{np.mean(hits):.0f} hits a page")
        print(f"The web process holds {server.memory_info().rss / 1e9:.2f} GB")


def nearest(options):
    import faiss

    open_home(options.folder)
    from annor_web.tagging.taggers import auto
    from annotation.methods.auto.embeddings import centred
    from annotation.methods.auto.vectors import Vectors

    embeddings, memory = auto().embeddings, psutil.Process().memory_info
    photos = np.array(sorted(embeddings.photos()))
    # The queries are left out of the library.
    photos, queries = photos[QUERIES:], centred(embeddings.matrix(photos[:QUERIES].tolist())[0])
    before, vectors = memory().rss, Vectors(embeddings)
    vectors.extend(photos.tolist())
    found, times = timed(lambda query: vectors.nearest(query, [(None, NEAREST)])[0], queries)
    print(f"Annor: median {np.median(times):.1f} ms, p95 {np.quantile(times, 0.95):.1f} ms", end=", ")
    print(f"{(memory().rss - before) / 1e9:.2f} GB")

    exact = faiss.IndexFlatIP(queries.shape[1])
    for batch in np.array_split(photos, 1 + len(photos) // BATCH):
        exact.add(centred(embeddings.matrix(batch.tolist())[0]))
    _, times = timed(lambda query: exact.search(query[None], NEAREST), queries[:10])
    print(f"Exact: median {np.median(times):.1f} ms, {exact.ntotal * exact.code_size / 1e9:.2f} GB")
    truth = photos[exact.search(queries, NEAREST)[1]].tolist()
    print(f"Recall {np.mean([len(a.keys() & b) / NEAREST for a, b in zip(found, truth, strict=True)]):.4f}")


def timed(ask, queries):
    answers, times = [], []
    for query in queries:
        started = time.perf_counter()
        answers.append(ask(query))
        times.append(1000 * (time.perf_counter() - started))
    return answers, times


def open_home(folder):
    """The files are read once, so that the system has them in memory, as on a site that is in use."""
    for path in folder.glob("*.sqlite3"):
        with path.open("rb") as file:
            while file.read(2**24):
                pass
    os.environ["ANNOR_HOME"] = str(folder)
    set_up()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["build", "http", "nearest"])
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("--photos", type=int, default=1_000_000)
    parser.add_argument("--labelled", type=int, default=100_000)
    given = parser.parse_args()
    globals()[given.step](given)
