"""How much of each word a proposal gets right, as predicted and after sharpening.

python -m benchmarks.proposals PHOTOS

About 64 photos, from the even half by name, are imported with their regions. Each is then
given proposals for its own words, learned from the others. A word with no proposal counts as 0.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from annor_web.cli.importing import import_collection
from annotation.formats.records import Collection
from annotation.formats.registry import read_collection
from annotation.regions.answers import Answer
from annotation.regions.geometry import from_geojson, iou, union


def main(photos):
    every = sorted(read_collection(photos).photos, key=lambda photo: photo.name)
    import_collection(Collection(every[1 :: 2 * max(1, round(len(every) / 128))]), "photos", False, ["auto"])
    from annor_web.labelling import proposals, quality
    from annor_web.library.models import Photo
    from annor_web.tagging.places import places_of

    scores = []
    for photo in Photo.objects.all():
        truth = quality.truth(photo).areas
        rough = {word: from_geojson(area) for word, area in places_of(photo, [*truth], None).items()}
        sharp = Answer(proposals.proposed(photo, [*truth])).areas
        scores += [[iou(each.get(word, union([])), area) for each in (rough, sharp)] for word, area in truth.items()]
    given = np.array(scores).any(axis=1)
    print(
        f"{Photo.objects.count()} photos, {len(scores)} words, {given.mean():.0%} of them with a proposal on the word"
    )
    print("mean IoU: {:.3f} as predicted, {:.3f} sharpened".format(*np.mean(scores, axis=0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    with TemporaryDirectory() as os.environ["ANNOR_HOME"]:
        main(**vars(parser.parse_args()))
