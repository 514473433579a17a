"""The job that puts a photo's DINOv2 patches into the index. Only photos that an answer draws on get them."""

from collections.abc import Callable, Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annor_web.jobs import queue, runner
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import UNFINISHED, Job, State
from annor_web.library import files
from annor_web.library.models import Photo
from annor_web.tagging import generations
from annor_web.tagging.models import Generation
from annor_web.tagging.parts import forget, kept_photos, pixels_of
from annor_web.tagging.taggers import store_of
from annor_web.threads import in_threads
from indexing.errors import AnnorError
from indexing.networks.dino import shared_dino
from indexing.networks.pretrained import require
from indexing.patch_index import PatchIndex, cut

KIND = "patches"
# A request does this many photos itself, so that a region just drawn counts, and queues up to so many more.
AT_ONCE, QUEUED = 6, 200
# A photo whose job failed is left alone for this long.
REST = timedelta(minutes=10)


class Patches(Handler):
    title, about, per_photo = "Patches for regions", Photo, True

    def run(self, job: Job) -> None:
        add(job.subject, generations.live())

    def commit(self, job: Job) -> None:
        if not kept_photos().filter(pk=job.subject).exists():
            forget([job.subject])  # It was deleted meanwhile.


def patch_index(which: Generation | None = None) -> PatchIndex:
    return PatchIndex(store_of(which or generations.serving()))


def add(pk: int, into: Collection[Generation]) -> None:
    if photo := kept_photos().filter(pk=pk).first():
        require(shared_dino)
        with files.decoding:
            image = pixels_of(photo)
        pieces = cut(image)
        for each in into:
            patch_index(each).put({pk: pieces})


def provide(photos: Collection[int], progress: Callable[[int, int], object] = lambda done, total: None) -> None:
    """Returns when each of the photos has its patches, or its job has failed."""
    lacking = sorted(patch_index().lacking(photos))
    for start in range(0, len(lacking), QUEUED):
        _see_through(_enqueue(lacking[start : start + QUEUED], queue.BULK))
        progress(min(start + QUEUED, len(lacking)), len(lacking))


def request(photos: Collection[int]) -> tuple[int, str]:
    """For someone who is waiting. Does the first few, and gives how many are to come and the cause of a failure."""
    lacking = patch_index().lacking(photos)
    if not (ordered := [photo for photo in dict.fromkeys(photos) if photo in lacking][:QUEUED]):
        return 0, ""
    if shared_dino().is_compiled():
        jobs = _enqueue(ordered, queue.SOON)
        _see_through(jobs[:AT_ONCE])
    else:
        # Until one job has shown that the network can be had, more would only fail in the same slow way.
        proven = Job.objects.filter(kind=KIND, state=State.DONE).exists()
        jobs = _enqueue(ordered if proven else ordered[:1], queue.SOON)
    if coming := Job.objects.filter(pk__in=jobs, state__in=UNFINISHED).count():
        queue.wake()
    return coming, _failed(ordered).values_list("error", flat=True).last() or ""


def carry_over(new: Generation, progress: Callable[[int, int], object] = lambda done, total: None) -> None:
    """Give a generation that is being built what the serving one has. A photo that fails is done on next need."""

    def attempt(pk: int) -> None:
        try:
            add(pk, [new])
        except AnnorError:
            return

    if todo := patch_index().indexed() - patch_index(new).indexed():
        attempt(todo.pop())  # Alone, in case the network must be set up.
        if shared_dino().is_compiled():
            for done, _ in enumerate(in_threads(attempt, sorted(todo)), 1):
                progress(done, len(todo))
    patch_index(new).remove(patch_index(new).indexed() - set(kept_photos().values_list("pk", flat=True)))


@transaction.atomic
def _enqueue(photos: list[int], priority: int) -> list[int]:
    """The ids of their jobs, in order. Two at once for one photo would do no harm."""
    resting = set(_failed(photos).values_list("subject", flat=True))
    jobs = dict(Job.objects.filter(kind=KIND, subject__in=photos, state__in=UNFINISHED).values_list("subject", "pk"))
    new = (Job(kind=KIND, subject=pk, priority=priority) for pk in photos if pk not in resting and pk not in jobs)
    jobs |= {job.subject: job.pk for job in Job.objects.bulk_create(new)}
    return [jobs[photo] for photo in photos if photo in jobs]


def _see_through(jobs: list[int]) -> None:
    list(in_threads(runner.run, jobs) if len(jobs) > AT_ONCE else map(runner.run, jobs))
    runner.see_through(Job.objects.filter(pk__in=jobs))


def _failed(photos: Collection[int]) -> QuerySet[Job]:
    recent = Job.objects.filter(kind=KIND, state=State.FAILED, created__gt=timezone.now() - REST)
    return recent.filter(subject__in=photos).order_by("pk")
