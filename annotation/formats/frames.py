"""Putting a label file's regions into the frame of the upright photo."""

from dataclasses import replace

from shapely.affinity import affine_transform

from annotation.formats.records import PhotoRecord, Size, Skipped
from annotation.regions.answers import Outline
from annotation.regions.geometry import BadGeometryError, Shape, fit
from indexing.errors import AnnorError
from indexing.photos.header import read_header


def place_regions(record: PhotoRecord, width: int, height: int) -> tuple[list[Outline], list[Skipped]]:
    """The regions that fit a photo of this upright size, and why the others do not."""
    placed, skipped = [], []
    for region in record.regions:
        try:
            outline = region.outline
            shape = _upright(outline.shape, region.frame, record, width, height)
            placed.append(replace(outline, shape=fit(shape, width, height)))
        except AnnorError as error:
            skipped.append(Skipped(record.name, f"{region.where}: {error}"))
    return placed, skipped


def _upright(shape: Shape, frame: Size | None, record: PhotoRecord, width: int, height: int) -> Shape:
    if frame is None or frame == (width, height):
        return shape
    if frame == (height, width):  # Drawn on the pixels as they are stored, by a tool that ignores EXIF.
        turns = {
            5: (0, 1, 1, 0, 0, 0),
            6: (0, -1, 1, 0, width, 0),
            7: (0, -1, -1, 0, width, height),
            8: (0, 1, -1, 0, 0, height),
        }
        if turn := turns.get(read_header(record.path).orientation):
            return affine_transform(shape, turn)
    raise BadGeometryError(f"It was drawn on a photo of {frame[0]} × {frame[1]}, but this one is {width} × {height}.")
