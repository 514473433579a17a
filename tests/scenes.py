"""Made-up scenes with known regions: things cut from the sample photos, laid on a ground."""

import json

from PIL import Image
from shapely import box

from annotation.regions.geometry import from_geojson, iou
from indexing.photos.samples import sample_path
from tests.photos import encode, image
from tests.shapes import region

WIDTH, HEIGHT = 400, 300
# The words mean nothing to any network, so only labels can place them.
THINGS = {"zork": ("cat", (110, 20, 370, 280)), "blip": ("coffee", (150, 20, 450, 320))}
LEFT, RIGHT = (20, 120, 180, 280), (220, 20, 380, 180)


def scene(*things, ground="grass"):
    """Each thing is a word and its bounds."""
    picture = Image.open(sample_path(f"{ground}.png")).convert("RGB").crop((0, 0, WIDTH, HEIGHT))
    for word, (left, top, right, bottom) in things:
        subject, part = THINGS[word]
        picture.paste(image(subject).crop(part).resize((right - left, bottom - top)), (left, top))
    return picture


def scene_file(*things, ground="grass"):
    return encode(scene(*things, ground=ground), quality=90)


def regions_of(*things):
    return [region(word, bounds) for word, bounds in things]


def overlap(shape, bounds):
    return iou(from_geojson(shape) if isinstance(shape, dict) else shape, box(*bounds))


def write_coco(folder, scenes):
    """`scenes` has the things of each file, by its ground."""
    folder.mkdir(parents=True)
    images, annotations, words = [], [], list(THINGS)
    for number, (ground, things) in enumerate(scenes.items()):
        (folder / f"{ground}.jpg").write_bytes(scene_file(*things, ground=ground))
        images.append({"id": number, "file_name": f"{ground}.jpg", "width": WIDTH, "height": HEIGHT})
        for word, (x0, y0, x1, y1) in things:
            outline = [[x0, y0, x1, y0, x1, y1, x0, y1]]
            annotations.append({"image_id": number, "category_id": words.index(word), "segmentation": outline})
    categories = [{"id": number, "name": word} for number, word in enumerate(words)]
    annotations = [each | {"id": number} for number, each in enumerate(annotations)]
    content = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "instances.json").write_text(json.dumps(content))
    return folder
