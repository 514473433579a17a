"""Hits, with what a grid shows of their photos."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from annor_web.library.models import Photo
from annotation.search.ranking import Hit, Reason
from indexing.batches import batches

_IDS_A_QUERY = 10_000


class Shown(NamedTuple):
    """Making a page's model instances would take as long as ranking it."""

    pk: int
    name: str
    status: str
    width: int
    height: int
    created: datetime
    dataset: str
    owner: int | None


@dataclass(frozen=True)
class Found:
    photo: Shown
    score: float
    why: tuple[Reason, ...]


def with_photos(hits: list[Hit]) -> list[Found]:
    """Less those that have been deleted meanwhile."""
    rows = Photo.objects.values_list(*Shown._fields[:-2], "dataset__name", "dataset__owner")
    ids = batches([hit.photo for hit in hits], _IDS_A_QUERY)
    photos = {row[0]: Shown(*row) for some in ids for row in rows.filter(pk__in=some)}
    return [Found(photos[hit.photo], hit.score, hit.why) for hit in hits if hit.photo in photos]
