"""Visterms: each region cut out of its photo, on a transparent ground, in a folder named for its word."""

import io
from collections.abc import Iterable
from functools import partial

import numpy as np
from PIL import Image
from shapely.affinity import translate

from annotation.formats.cells import csv_writer
from annotation.formats.keyword_table import join_words
from annotation.formats.names import Names, folder_name
from annotation.formats.packet import MACHINE_BRANCH
from annotation.formats.records import PhotoRecord
from annotation.formats.writing import Export, stem_of
from annotation.regions.geometry import Shape
from annotation.regions.masks import to_mask
from indexing.photos.decode import BadPhotoError, decode

_HEADER = ["file", "keywords", "suggested", "score", "source", "left", "top", "width", "height", "drawn as"]


def write_visterms(photos: Iterable[PhotoRecord], export: Export) -> None:
    names = Names()
    with csv_writer(export.path("visterms.csv"), _HEADER) as write:
        for photo in filter(lambda photo: photo.regions, photos):
            try:
                image = decode(photo.path, None).image
            except BadPhotoError:
                export.lose("Regions with no cut-out, as their photo is damaged", len(photo.regions))
                continue
            for number, region in enumerate(photo.regions, 1):
                outline, suggested = region.outline, region.score is not None
                if not (cut := _cut_out(image, outline.shape)):
                    export.lose("Regions with no cut-out, as they hold no whole pixel")
                    continue
                picture, left, top = cut
                folder = f"{MACHINE_BRANCH if suggested else 'visterms'}/{folder_name(outline.word)}"
                name = names.claim(f"{folder}/{stem_of(photo).rpartition('/')[2]}-{number}.png")
                export.save_later(name, partial(_png, picture))
                word = join_words([outline.word])
                label = ["", word, f"{region.score:.3f}"] if suggested else [word, "", ""]
                write([name, *label, photo.name, left, top, *picture.size, "box" if outline.box else "outline"])


def _png(picture: Image.Image) -> bytes:
    picture.save(file := io.BytesIO(), "PNG", compress_level=3)
    return file.getvalue()


def _cut_out(image: Image.Image, shape: Shape) -> tuple[Image.Image, int, int] | None:
    """With its left and top. What lies outside is black too, for readers that drop transparency."""
    bounds = np.clip(shape.bounds, 0, image.size * 2)
    left, top, right, bottom = (*map(int, np.floor(bounds[:2])), *map(int, np.ceil(bounds[2:])))
    inside = to_mask(translate(shape, -left, -top), right - left, bottom - top)
    if not inside.any():
        return None
    pixels = np.asarray(image.crop((left, top, right, bottom)).convert("RGBA"))
    return Image.fromarray(pixels * inside[..., None]), left, top
