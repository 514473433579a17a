"""Edited copies of a photo, among those that the asker may see."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db.models import QuerySet
from PIL import Image

from annor_web.library.models import Dataset, Photo
from annor_web.tagging import generations
from annor_web.tagging.taggers import store_of
from indexing.batches import batches
from indexing.geometry import Geometry, to_pixels

_IDS_A_QUERY = 10_000


@dataclass(frozen=True)
class Hit:
    """`overlap` is the part of the copy that the query also shows, in the copy's pixels."""

    photo: Photo
    score: float
    overlap: Geometry


def find_copies(query: Image.Image | int, datasets: QuerySet[Dataset], top: int) -> list[Hit]:
    from indexing.copies.finder import CopyFinder  # OpenCV loads only in a process that needs it.

    photos = Photo.objects.filter(dataset__in=datasets)

    def allowed(ids: Collection[int]) -> Iterable[int]:
        for batch in batches(ids, _IDS_A_QUERY):
            yield from photos.filter(pk__in=batch).values_list("pk", flat=True)

    copies = CopyFinder(store_of(generations.serving())).find(query, allowed, top)
    found = photos.select_related("dataset").in_bulk([copy.photo for copy in copies])
    return [
        Hit(photo, round(copy.score, 4), to_pixels(copy.overlap_in_copy, photo.width, photo.height))
        for copy in copies
        if (photo := found.get(copy.photo))
    ]
