"""Photos a second from file to tags, beside the same network in float32 with a full Pillow decode.

python -m benchmarks.throughput PHOTOS [--count N]

PHOTOS is a folder, or one photo to repeat. Annor tags from the labels in ANNOR_HOME. The baseline stops at the
embedding, and gets the better of two ways to use the cores.
"""

import argparse
import statistics
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from django.conf import settings
from PIL import Image, ImageOps

from annor_web.startup import set_up
from annor_web.threads import in_threads
from annotation.formats.registry import read_collection
from indexing.arrays import unit
from indexing.networks.sessions import cores, open_session
from indexing.networks.siglip import Siglip, shared_siglip
from indexing.photos.decode import decode
from tests.support import Home

ROUNDS = 3


def rate(work, paths):
    start = time.perf_counter()
    work(paths)
    return len(paths) / (time.perf_counter() - start)


def baseline(session):
    def embed(path):
        image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
        return session.run(None, {"input": np.asarray(image.resize((224, 224), Image.Resampling.BILINEAR))})[0]

    return embed


def main(photos, count):
    set_up()
    from annor_web.tagging.files import tag_files

    paths = list(islice(cycle(photo.path.resolve() for photo in read_collection(photos).photos), count))
    exact = Siglip(bits=32)
    narrow, wide = (baseline(open_session(exact.image_tower.compile(), threads)) for threads in (1, cores()))
    contenders = {
        "float32, a photo a core": lambda files: list(in_threads(narrow, files, writes=False)),
        "float32, all cores a photo": lambda files: list(map(wide, files)),
        "Annor, warm": lambda files: list(tag_files(files, "auto", None, None)),
        "annor tag, whole process": lambda files: Home(settings.HOME).json("tag", *files),
    }
    for work in contenders.values():
        work(paths[:2])
    rounds = [{name: rate(work, paths) for name, work in contenders.items()} for _ in range(ROUNDS)]

    rates = {name: statistics.median(each[name] for each in rounds) for name in contenders}
    best = max(value for name, value in rates.items() if name.startswith("float32"))
    for name, value in rates.items():
        print(f"{name:28} {value:5.1f} photos/s  {value / best:.2f}×")

    def agreement(path):
        image = decode(path).image
        return unit(shared_siglip().embed_photo(image)) @ unit(exact.embed_photo(image))

    cosines = list(in_threads(agreement, dict.fromkeys(paths)))
    print(f"cosine to float32 over {len(cosines)} photos: mean {np.mean(cosines):.4f}, least {min(cosines):.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--count", type=int, default=200)
    main(**vars(parser.parse_args()))
