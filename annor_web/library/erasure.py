"""Emptying the bin. Records are marked first and deleted last, so work that is cut short is found again."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet

from annor_web.jobs import queue, runner
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job
from annor_web.jobs.progress import in_batches
from annor_web.library.files import delete_files
from annor_web.library.models import Dataset, Photo
from annor_web.library.removal import deleted_photos
from annor_web.tagging.parts import drop_jobs, forget

# Taking a photo out of the LSH tables is slow work, so few are done at a time.
BATCH = 20


def erase(photos: QuerySet[Photo], datasets: QuerySet[Dataset]) -> None:
    """Of these, which are in the bin. They are past restoring at once, and gone when the job ends."""
    with transaction.atomic():
        if not photos.update(erasing=True) + datasets.update(erasing=True):
            return
        job = queue.enqueue("erase", priority=queue.BULK, wake_workers=False)
    runner.finish_if_small(job, sum(marked[: BATCH + 1].count() for marked in _marked()), BATCH)


class Erase(Handler):
    title = "Empty the bin"

    def run(self, job: Job) -> None:
        ids = sorted({pk for marked in _marked() for pk in marked.values_list("pk", flat=True)})
        for batch in in_batches(job, ids, BATCH):
            _erase(batch)

    def commit(self, job: Job) -> None:
        if any(marked.exists() for marked in _marked()):  # More was marked while this ran.
            queue.enqueue(job.kind, priority=job.priority)
        else:
            Dataset.with_bin.filter(erasing=True).delete()


def _marked() -> tuple[QuerySet[Photo], QuerySet[Photo]]:
    """As two queries, each of which an index can answer."""
    return (
        deleted_photos().filter(erasing=True),
        Photo.with_bin.filter(dataset__in=Dataset.with_bin.filter(erasing=True)),
    )


def _erase(ids: Collection[int]) -> None:
    photos = Photo.with_bin.filter(pk__in=ids)
    forget(ids)
    for key in photos.values_list("key", flat=True):
        delete_files(key)
    with transaction.atomic():
        drop_jobs(photos)
        photos.delete()
