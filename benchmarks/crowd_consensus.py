"""A simulated crowd on photos with known regions: five workers a photo, two of them careless.

python -m benchmarks.crowd_consensus COCO_FOLDER [--tune]

The workers go through the API of a real campaign, which is told nothing about who is careless. `--tune` instead
tries the vote's settings, and belongs on a training split.
"""

import itertools
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import shapely
from shapely import affinity

from annotation.formats.registry import read_collection
from annotation.regions import consensus, geometry
from annotation.regions.answers import Answer, Outline
from annotation.regions.masks import to_mask
from tests.support import Home, Site, wait_for

CARELESS = (False, True, False, True, False)
GOLD = 20


def simulate(outlines, size, careless, rng):
    """Careful workers click near the edge, and now and then miss an object. Careless ones are quick and rough."""
    drawn = []
    for outline in outlines:
        if rng.random() < (0.25 if careless else 0.03):
            continue
        shape, side = outline.shape, outline.shape.area**0.5
        if careless:
            shape = shape.envelope if rng.random() < 0.5 else shape.convex_hull.simplify(side / 10)
            shape = affinity.scale(affinity.translate(shape, *rng.normal(0, side / 8, 2)), *rng.uniform(0.7, 1.3, 2))
        else:
            shape = shape.buffer(rng.normal(0, 1)).simplify(rng.uniform(1, 3))
        shape = shapely.transform(shape, lambda points: _shaken(points, 5 if careless else 1.5, rng).clip(0, size))
        try:
            drawn.append(Outline(outline.word, geometry.parse(geometry.to_geojson(shape))))
        except geometry.BadGeometryError:
            continue
    if careless and len(drawn) > 1 and rng.random() < 0.15:  # The wrong layer.
        drawn[0] = Outline(drawn[-1].word, drawn[0].shape)
    return Answer(drawn, frozenset({each.word for each in outlines} - {each.word for each in drawn}))


def _shaken(points, deviation, rng):
    """Equal points move together, which keeps rings closed."""
    unique, place = np.unique(points, axis=0, return_inverse=True)
    return (unique + rng.normal(0, deviation, unique.shape))[place.ravel()]


def masks_of(answer, words, size):
    return np.array([to_mask(answer.areas.get(word, shapely.Polygon()), *size) for word in words])


def ious(masks, truth):
    return list((masks & truth).sum((1, 2)) / (masks | truth).sum((1, 2)))


def load(folder):
    """By file name: the photo's size, the truth, and what each worker draws."""
    photos, rng = {}, np.random.default_rng(0)
    for photo in filter(lambda photo: photo.regions, read_collection(folder).photos):
        size, outlines = photo.regions[0].frame, [region.outline for region in photo.regions]
        photos[photo.name] = size, Answer(outlines), [simulate(outlines, size, each, rng) for each in CARELESS]
    return photos


def run_campaign(folder, photos):
    """By file name, the consensus as first published and after recomputing. Gold photos have none."""
    with tempfile.TemporaryDirectory() as scratch, Site(Home(scratch), "--workers", 1) as site:
        site.home.json("import", folder, "--dataset", "photos")
        admin, workers = site.user("admin", "admin"), [site.user(f"w{n}", "worker") for n in range(len(CARELESS))]
        names = {each["id"]: each["file"] for each in admin.get("/photos?limit=500").json()["results"]}
        settings = {"workers_per_photo": len(workers), "workers": [f"w{n}" for n in range(len(workers))]}
        made = admin.post("/campaigns", json={"name": "x", "dataset": "photos", "gold_photos": GOLD} | settings)
        path, busy = f"/campaigns/{made.json()['id']}", dict(enumerate(workers))
        while busy:
            for number, worker in list(busy.items()):
                if (response := worker.post(f"{path}/next")).status_code == 204:
                    del busy[number]
                    continue
                assignment = response.json()
                name = names[assignment["photo"]["id"]]
                answer = photos[name][2][number] if name in photos else Answer()
                body = {"regions": [each.to_json() for each in answer.outlines], "absent": [*answer.absent]}
                worker.post(f"/assignments/{assignment['id']}/submit", json=body).raise_for_status()

        def outcomes():
            tasks = admin.get(f"{path}/tasks?limit=500").json()["results"]
            found = {names[task["photo"]]: admin.get(f"/tasks/{task['id']}").json()["outcome"] for task in tasks}
            return {name: Answer([*map(Outline.from_json, each["regions"])]) for name, each in found.items()}

        first = outcomes()
        admin.post(f"{path}/recompute")
        wait_for(lambda: not admin.get(f"{path}/statistics").json()["jobs"], 600, 1)
        return first, outcomes()


def measure(folder):
    photos, scores = load(folder), defaultdict(list)
    first, recomputed = run_campaign(folder, photos)
    for name in first.keys() & photos.keys():
        size, truth, answers = photos[name]
        words = sorted(truth.words)
        true, drawn = masks_of(truth, words, size), [masks_of(each, words, size) for each in answers]
        for masks, careless in zip(drawn, CARELESS, strict=True):
            scores["careless worker" if careless else "careful worker"] += ious(masks, true)
        scores["majority vote"] += ious(np.mean(drawn, axis=0) > 0.5, true)
        scores["consensus"] += ious(masks_of(first[name], words, size), true)
        scores["consensus, recomputed"] += ious(masks_of(recomputed[name], words, size), true)
    print(f"Mean IoU over {len(scores['consensus']):,} words on {len(first.keys() & photos.keys())} photos")
    for what, values in scores.items():
        print(f"{what:24}{np.mean(values):.3f}")


def tune(folder):
    photos = list(load(folder).values())[::2]
    trust = np.mean([consensus.merge(answers, [1] * len(CARELESS)).by_worker for *_, answers in photos], axis=0)
    for powers in itertools.product((1, 2, 3, 4), (0, 1, 2)):
        consensus.RELIABILITY_POWER, consensus.LOCAL_POWER = powers
        merged = [(Answer(consensus.merge(answers, trust).outlines), truth) for _, truth, answers in photos]
        scores = [
            geometry.iou(answer.areas.get(word, shapely.Polygon()), area)
            for answer, truth in merged
            for word, area in truth.areas.items()
        ]
        print(f"reliability power {powers[0]}, local power {powers[1]}: {np.mean(scores):.4f}", flush=True)


if __name__ == "__main__":
    (tune if "--tune" in sys.argv else measure)(Path(sys.argv[1]).resolve())
