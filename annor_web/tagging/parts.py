"""The two parts of the index, and the job that puts a photo into each."""

from collections.abc import Collection
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from PIL import Image

from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job
from annor_web.library.changes import announce
from annor_web.library.files import open_file
from annor_web.library.labels import in_force
from annor_web.library.models import Dataset, Photo, Status
from annor_web.tagging import generations
from annor_web.tagging.taggers import store_of, tagger
from annotation.methods.auto.embeddings import PHOTOS
from indexing.networks.siglip import shared_siglip
from indexing.photo_index import DONE
from indexing.photos.decode import decode

NOT_INDEXED_YET = "This photo’s keypoints and tiles are not in the index yet."


class Part(Handler):
    """`kind` is its job's, `method` one whose tagger fills it, and `space` where the store lists its photos.

    `done` and `undone` are the fields of a photo that is in it, and of one that awaits it.
    """

    kind: str
    method: str
    space: str
    done: dict[str, Any]
    undone: dict[str, Any]

    def run(self, job: Job, image: Image.Image | None = None) -> None:
        if photo := Photo.with_bin.filter(pk=job.subject).first():
            image = image or pixels_of(photo)
            for each in generations.live():
                tagger(self.method, each).add({photo.pk: image})

    def commit(self, job: Job) -> None:
        if photo := Photo.with_bin.filter(pk=job.subject).first():
            announce(photo, **self.done)
        else:
            forget([job.subject])  # It was deleted meanwhile.

    def has(self, photo: Photo) -> bool:
        return all(getattr(photo, name) == value for name, value in self.done.items())


class Embeddings(Part):
    """What makes a photo ready for its first tags."""

    kind, method, space = "embed", "auto", PHOTOS
    done, undone = {"status": Status.READY}, {"status": Status.WAITING}

    def ready(self) -> bool:
        return shared_siglip().is_compiled()

    def fail(self, job: Job, cause: str) -> None:
        Photo.objects.filter(pk=job.subject).update(status=Status.FAILED, error=cause)


class Features(Part):
    """Keypoints, tiles and their LSH entries, for the ANNOR methods and for copies."""

    kind, method, space = "describe", "annor-lg", DONE
    done, undone = {"described": True}, {"described": False}


EMBEDDINGS, FEATURES = PARTS = Embeddings(), Features()


def part_of(method: str) -> Part:
    return EMBEDDINGS if method == EMBEDDINGS.method else FEATURES


def pixels_of(photo: Photo) -> Image.Image:
    with open_file(photo) as file:
        return decode(file).image


def forget(photos: Collection[int]) -> None:
    for each in generations.live():
        for part in PARTS:
            tagger(part.method, each).remove(photos)


def incompleteness(part: Part, datasets: QuerySet[Dataset], labelled: bool = False) -> str:
    """What to say beside an answer that could not draw on all of these datasets' photos; usually nothing."""
    oldest = Photo.objects.filter(dataset__in=datasets, **part.done).values_list("pk", flat=True).first()
    if oldest and not store_of(generations.serving()).get(part.space, [oldest]):
        return "The index has lost photos. An admin can rebuild it with `annor reindex`."
    lacking = Photo.objects.filter(dataset__in=datasets, **part.undone)
    if count := (lacking.filter(Exists(in_force().filter(photo=OuterRef("pk")))) if labelled else lacking).count():
        return f"The index is incomplete: {count:,} {'photo is' if count == 1 else 'photos are'} not in it yet."
    return ""
