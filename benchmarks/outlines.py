"""The speed of click to outline.

python -m benchmarks.outlines encoder PHOTOS PYTHON   beside `transformers`, which the other PYTHON has installed
python -m benchmarks.outlines clicks PHOTOS           over HTTP, on photos with regions in a COCO file
"""

import argparse
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from shapely import Polygon

from annotation.evaluation.outlines import next_click, objects_of
from annotation.formats.registry import read_collection
from annotation.regions.geometry import from_geojson, iou
from indexing.networks.sam import SIDE, Sam, shared_sam
from indexing.networks.sessions import cores
from indexing.photos.decode import decode
from tests.support import Home, Site, wait_for

ROUNDS, PHOTOS = 5, 24


def encoder(photos, python):
    command = [python, Path(__file__).with_name("outlines_peer.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def theirs(path, threads, dtype):
            print(path, SIDE, threads, dtype, sep="\t", file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        for threads in (1, cores()):
            network, times = Sam(threads=threads), defaultdict(list)
            for photo in photos[: ROUNDS + 1]:
                image, start = decode(photo.path, None).image, time.perf_counter()
                network.encode(image)
                times["Annor"].append(time.perf_counter() - start)
                for dtype in ("float32", "bfloat16"):
                    times[f"transformers, {dtype}"].append(theirs(photo.path, threads, dtype))
            medians = {name: np.median(each[1:]) for name, each in times.items()}
            for name, seconds in medians.items():
                print(f"{threads} cores  {name:24} {seconds * 1000:6.0f} ms  {seconds / medians['Annor']:.1f}×")


def clicks(photos):
    shared_sam().compile()
    photos = [photo for photo in photos if objects_of(photo, 32**2)][:PHOTOS]
    times, overlaps = defaultdict(list), []
    with TemporaryDirectory() as folder, Site(Home(folder)) as site:
        member = site.user("member")
        ids = [member.upload(photo.path.read_bytes()) for photo in photos]
        member.settled(ids[-1])
        wait_for(lambda: not sum(worker.cpu_percent(0.5) > 20 for worker in site.workers()), 300)  # They are indexed.

        def outline(name, pk, **body):
            start = time.perf_counter()
            response = member.post(f"/photos/{pk}/outline", json=body)
            times[name].append(time.perf_counter() - start)
            return from_geojson(response.json()["geometry"]) if response.ok else Polygon()

        for pk, photo in zip(ids, photos, strict=True):
            first = "the first since the server started" if pk == ids[0] else "first click on a photo not yet encoded"
            for number, truth in enumerate(objects_of(photo, 32**2)):
                points, shape = [], Polygon()
                for _ in range(3):
                    points.append(next_click(truth, shape)._asdict())
                    shape = outline("click" if number or len(points) > 1 else first, pk, points=points)
                overlaps.append((iou(shape, truth), iou(outline("box", pk, box=truth.bounds), truth)))
    for name, each in times.items():
        median, slow = np.percentile(each, [50, 95]) * 1000
        print(f"{name:40} median {median:6.1f} ms, 95th percentile {slow:6.1f} ms, of {len(each)}")
    print(
        "mean IoU of {} objects: {:.3f} after three clicks, {:.3f} from a box".format(
            len(overlaps), *np.mean(overlaps, 0)
        )
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["encoder", "clicks"])
    parser.add_argument("photos", type=Path)
    parser.add_argument("python", nargs="?")
    given = parser.parse_args()
    found = sorted(read_collection(given.photos).photos, key=lambda photo: photo.name)
    if given.what == "encoder":
        encoder(found, given.python or parser.error("Name the Python that has PyTorch."))
    else:
        clicks(found)
