"""The two parts of the index, and the job that puts a photo into each."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from PIL import Image

from annor_web.jobs import overview, queue
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job, State
from annor_web.jobs.progress import restfully
from annor_web.library.changes import announce_all
from annor_web.library.files import open_file
from annor_web.library.labels import in_force
from annor_web.library.models import Dataset, Photo, Status
from annor_web.tagging import generations
from annor_web.tagging.models import Generation
from annor_web.tagging.taggers import store_of, tagger
from annotation.methods import METHODS, ON_DEMAND
from annotation.methods.auto.embeddings import PHOTOS
from indexing.feature_index import FeatureIndex
from indexing.networks.siglip import shared_siglip
from indexing.photo_index import DONE, PhotoIndex
from indexing.photos.decode import decode


class Part(Handler):
    """`kind` is its job's, `method` one whose tagger fills it, and `space` where the store lists its photos.

    `done` and `undone` are the fields of a photo that is in it, and of one that awaits it.
    """

    about, per_photo = Photo, True
    kind: str
    method: str
    space: str
    done: dict[str, Any]
    undone: dict[str, Any]

    def run(self, job: Job, image: Image.Image | None = None) -> None:
        if photo := kept_photos().filter(pk=job.subject).first():
            image = image or pixels_of(photo)
            for each in generations.live():
                tagger(self.method, each).add({photo.pk: image})

    def commit(self, job: Job) -> None:
        if not mark_indexed(job.subject, **self.done):
            forget([job.subject])

    def cancel(self, jobs: QuerySet[Job], cause: str) -> None:
        """The photos are left as they are, awaiting the part."""

    def rewrite(self, photo: int, image: Image.Image, generation: Generation) -> None:
        """Measure a photo afresh, without its ever being missing."""
        old = store_of(generation).get(self.space, [photo])
        tagger(self.method, generation).add({photo: image})
        if old and old != store_of(generation).get(self.space, [photo]):
            generations.note_altered(generation)

    def has(self, photo: Photo) -> bool:
        return all(getattr(photo, name) == value for name, value in self.done.items())


class Embeddings(Part):
    """What makes a photo ready for its first tags."""

    title = "First tags"
    kind, method, space = "embed", "auto", PHOTOS
    done, undone = {"status": Status.READY}, {"status": Status.WAITING}

    def ready(self) -> bool:
        return shared_siglip().is_compiled()

    def fail(self, job: Job, cause: str) -> None:
        self.cancel(Job.objects.filter(pk=job.pk), cause)

    def cancel(self, jobs: QuerySet[Job], cause: str) -> None:
        photos = Photo.with_bin.filter(pk__in=jobs.values("subject"))
        photos.exclude(**self.done).update(status=Status.FAILED, error=cause)

    def retry(self, jobs: QuerySet[Job]) -> None:
        Photo.with_bin.filter(pk__in=jobs.values("subject")).exclude(**self.done).update(**self.undone)


class Features(Part):
    """Keypoints, tiles and their LSH entries, for the ANNOR methods and for copies."""

    title = "Keypoints and tiles"
    kind, method, space = "describe", "annor-lg", DONE
    done, undone = {"described": True}, {"described": False}

    def rewrite(self, photo: int, image: Image.Image, generation: Generation) -> None:
        index = PhotoIndex(store_of(generation))
        fresh, old = index.description(image), index.parts([photo]).get(photo)
        if old and old.pack() != fresh.parts.pack():  # Its old entries can be found only through its old features.
            index.remove([photo])
            generations.note_altered(generation)
        index.insert({photo: fresh}, {photo: image})


EMBEDDINGS, FEATURES = PARTS = Embeddings(), Features()


def part_of(method: str) -> Part | None:
    """None if it reads an extra instead."""
    return next((part for part in PARTS if METHODS[part.method].reads == METHODS[method].reads), None)


def kept_photos() -> QuerySet[Photo]:
    """Those that belong in the index, which the bin's do so that they can be restored."""
    return Photo.with_bin.filter(erasing=False, dataset__erasing=False)


@transaction.atomic(savepoint=False)
def mark_indexed(photo: int, **done: Any) -> bool:
    """False if it was erased meanwhile. Every other writer waits for this, twice a photo, so it reads little."""
    for dataset in kept_photos().filter(pk=photo).values_list("dataset", flat=True):
        announce_all(dataset, [photo], **done)
        return True
    return False


def request_missing(photos: QuerySet[Photo]) -> None:
    """Queue, as bulk work, whatever these photos await with no job on its way."""
    for part in PARTS:
        jobs = Job.objects.filter(kind=part.kind, subject=OuterRef("pk")).exclude(state=State.DONE)
        lacking = photos.filter(~Exists(jobs), **part.undone).values_list("pk", flat=True)
        for batch in restfully(list(lacking)):
            Job.objects.bulk_create(Job(kind=part.kind, subject=pk, priority=queue.BULK) for pk in batch)


def drop_jobs(photos: QuerySet[Photo]) -> None:
    """Forget the jobs of deleted photos, but for those that are running. Restoring them queues what they await."""
    jobs = Job.objects.filter(kind__in=overview.photo_kinds(), subject__in=photos.values("pk"))
    # `delete` would load each, to look for an import or export that names it, while every other writer waited.
    jobs.exclude(state__in=[State.RUNNING, State.DONE])._raw_delete(jobs.db)


def pixels_of(photo: Photo) -> Image.Image:
    with open_file(photo) as file:
        return decode(file).image


def forget(photos: Collection[int]) -> None:
    for each in generations.live():
        for part in PARTS:
            tagger(part.method, each).remove(photos)
        for name in ON_DEMAND:
            FeatureIndex(store_of(each), name).remove(photos)


def incompleteness(part: Part, datasets: QuerySet[Dataset], labelled: bool = False) -> str:
    """What to say beside an answer that could not draw on all of these datasets' photos; usually nothing."""
    oldest = Photo.objects.filter(dataset__in=datasets, **part.done).values_list("pk", flat=True).first()
    if oldest and not store_of(generations.serving()).get(part.space, [oldest]):
        return "The index has lost photos. An admin can rebuild it with `annor reindex`."
    lacking = Photo.objects.filter(dataset__in=datasets, **part.undone)
    if count := (lacking.filter(Exists(in_force().filter(photo=OuterRef("pk")))) if labelled else lacking).count():
        return f"The index is incomplete: {count:,} {'photo is' if count == 1 else 'photos are'} not in it yet."
    return ""
