"""Where the index and the records disagree, and mending that. The site may go on meanwhile."""

from django.db.models import Q, QuerySet

from annor_web.jobs import control, runner
from annor_web.jobs.models import UNFINISHED, Job
from annor_web.jobs.progress import restfully
from annor_web.library.models import Photo, Status
from annor_web.tagging import generations
from annor_web.tagging.parts import PARTS, Part, forget, kept_photos, request_missing
from annor_web.tagging.taggers import store_of, tagger
from indexing.photo_index import PhotoIndex

# Photos whose every LSH entry is looked for.
SAMPLED = 4


def unindexed(part: Part) -> set[int]:
    """The records are read first, since a photo goes into the index before its record says so."""
    return set(kept_photos().filter(**part.done).values_list("pk", flat=True)) - tagger(part.method).indexed()


def strays(photos: QuerySet[Photo]) -> set[int]:
    """What the index has besides these. It is read first, since a photo has a record before it goes in."""
    indexed = set().union(*(tagger(part.method).indexed() for part in PARTS))
    return indexed - set(photos.values_list("pk", flat=True))


def damaged() -> set[int]:
    """A node that loses its disk loses entries of nearly every photo, so a sample shows it."""
    described = kept_photos().filter(described=True).values_list("pk", flat=True)
    found = PhotoIndex(store_of(generations.serving())).damaged(list(described.order_by("key")[:SAMPLED]))
    return set(described.filter(pk__in=found))  # But for those erased meanwhile.


def stuck() -> QuerySet[Photo]:
    """Photos that a part of the index lacks, with no job on its way to put them there."""
    which = Q()
    for part in PARTS:
        coming = Job.objects.filter(kind=part.kind, state__in=UNFINISHED).values("subject")
        which |= ~Q(**part.done) & ~Q(pk__in=coming)
    return Photo.objects.filter(which)


def mend() -> int:
    """Make the index match the records. Returns the number of photos that were queued again."""
    forget(strays(kept_photos()))
    queued = queue_unindexed()
    runner.drain()
    return queued


def queue_unindexed() -> int:
    """Queue the photos that failed or that the index lacks, as bulk work, and count them."""
    broken = set(stuck().values_list("pk", flat=True))
    for part in PARTS:
        broken |= (lacking := unindexed(part))
        for batch in restfully(sorted(lacking), control.BATCH):
            Photo.with_bin.filter(pk__in=batch).update(**part.undone)
        control.retry(part.kind, wake_workers=False)
    Photo.objects.filter(status=Status.FAILED).update(status=Status.WAITING)  # The bin drops a photo's jobs.
    request_missing(Photo.objects.all())
    return len(broken)
