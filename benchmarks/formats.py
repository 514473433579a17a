"""How long label files take to write and read.

    python -m benchmarks.formats [--regions 100000] [--formats coco yolo] [--holes 0.02] [--peer PYTHON]

Each 640 × 480 photo has 20 regions: a fifth are boxes, and the rest have 12 points, with a hole in some. The photos
are blank, and the times include copying them and reading their headers. `--peer` is an interpreter that has
supervision and pycocotools, which then read the same files and write them again. supervision holds a
whole mask for every region, so give it no more than a few thousand.
"""

import argparse
import gc
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

from annotation.formats.records import PhotoRecord, RegionRecord
from annotation.formats.registry import read_collection, write_collection
from annotation.regions.answers import Outline

SIZE, PER_PHOTO = (640, 480), 20
PEER = """
import contextlib, io, json, sys, time
import supervision as sv
from pycocotools.coco import COCO
kind, root, times = sys.argv[1], sys.argv[2], {}
def timed(name, work):
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        result = work()
    times[name] = round(time.perf_counter() - start, 2)
    return result
Set, out = sv.DetectionDataset, root + "/peer"
if kind == "coco":
    timed("pycocotools read", lambda: COCO(root + "/instances.json"))
    found = timed("supervision read", lambda: Set.from_coco(root, root + "/instances.json", force_masks=True))
    timed("supervision write", lambda: found.as_coco(annotations_path=out + ".json"))
elif kind == "yolo":
    found = timed("supervision read", lambda: Set.from_yolo(root + "/images", root + "/labels", root + "/data.yaml"))
    timed("supervision write", lambda: found.as_yolo(annotations_directory_path=out))
elif kind == "voc":
    found = timed("supervision read", lambda: Set.from_pascal_voc(root + "/JPEGImages", root + "/Annotations"))
    timed("supervision write", lambda: found.as_pascal_voc(annotations_directory_path=out))
print(json.dumps(times))
"""


def make_photos(path: Path, regions: int, holes: float) -> list[PhotoRecord]:
    Image.new("L", SIZE).save(path)
    random = np.random.default_rng(0)
    middles = random.uniform(50, np.subtract(SIZE, 50), (regions, 1, 2))
    turns = np.arange(12) * np.pi / 6
    spokes = np.stack([np.cos(turns), np.sin(turns)], axis=1)
    rings = (middles + spokes * random.uniform(20, 50, (regions, 12, 1))).round(2)
    shapes, kinds = shapely.polygons(rings), random.random(regions)
    boxes, holed = kinds < 0.2, kinds > 1 - holes
    shapes[boxes] = shapely.envelope(shapes[boxes])
    shapes[holed] = shapely.polygons(rings[holed], (middles[holed] + spokes * 9).round(2)[:, None])
    words = [f"word {number}" for number in random.integers(80, size=regions)]
    records = [RegionRecord(Outline(*each)) for each in zip(words, shapes, boxes.tolist(), strict=True)]
    return [
        PhotoRecord(path, f"{start}.jpg", regions=records[start : start + PER_PHOTO], size=SIZE)
        for start in range(0, regions, PER_PHOTO)
    ]


@contextmanager
def timed(times: dict[str, object], name: str) -> Iterator[None]:
    gc.collect()
    wall, processor = time.perf_counter(), time.process_time()
    yield
    times[name] = round(time.perf_counter() - wall, 2)
    times[f"{name}, processor"] = round(time.process_time() - processor, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--regions", type=int, default=100_000)
    parser.add_argument("--formats", nargs="+", default=["coco", "labelme", "cvat", "yolo", "voc"])
    parser.add_argument("--holes", type=float, default=0.02)
    parser.add_argument("--peer")
    arguments = parser.parse_args()
    for kind in arguments.formats:
        with tempfile.TemporaryDirectory() as name:
            photos = make_photos(Path(name, "blank.jpg"), arguments.regions, arguments.holes)
            folder = Path(name, "export")
            times: dict[str, object] = {"format": kind, "regions": arguments.regions}
            with timed(times, "write"):
                write_collection(photos, kind, folder)
            del photos
            with timed(times, "read"):
                found = read_collection(folder)
            assert (sum(len(photo.regions) for photo in found.photos), found.skipped) == (arguments.regions, [])
            del found
            if arguments.peer:
                times |= json.loads(subprocess.check_output([arguments.peer, "-c", PEER, kind, folder]))
            print(json.dumps(times), flush=True)


if __name__ == "__main__":
    main()
