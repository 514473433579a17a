"""Features that a photo gets only when an answer draws on it: DINOv2's patches, and those of some methods."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import cast

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from PIL import Image

from annor_web.jobs import queue, runner
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import GIVEN_UP, UNFINISHED, Job, State
from annor_web.library import files
from annor_web.library.models import Photo
from annor_web.tagging import generations
from annor_web.tagging.knowledge import current_labels
from annor_web.tagging.models import Generation
from annor_web.tagging.parts import forget, kept_photos, pixels_of
from annor_web.tagging.taggers import store_of, tagger
from annor_web.threads import in_threads
from annotation.labels import LabelSet, with_captions
from annotation.methods import METHODS, ON_DEMAND
from annotation.methods.measured import MeasuredTagger
from indexing.batches import batches
from indexing.errors import AnnorError
from indexing.feature_index import FeatureIndex
from indexing.networks.dino import shared_dino
from indexing.networks.pretrained import Shared, require
from indexing.patch_index import PatchIndex
from indexing.stores.base import Store

KIND = "extract"
# A request does this many photos itself, so that a label just given counts.
AT_ONCE = 6
BATCH = 200
# A photo whose job failed or was cancelled is left alone for this long.
REST = timedelta(minutes=10)

Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Extra:
    """A request queues up to `queued` photos for it, at `priority`. Measuring them may need a `network`."""

    name: str
    opened: Callable[[Store], FeatureIndex]
    queued: int = 10_000
    priority: int = queue.BULK
    network: Shared | None = None

    def index(self, which: Generation | None = None) -> FeatureIndex:
        return self.opened(store_of(which or generations.serving()))

    def add(self, pk: int, into: Collection[Generation], image: Image.Image | None = None) -> None:
        if photo := kept_photos().filter(pk=pk).first():
            if self.network:
                require(self.network)
            with files.decoding:
                image = image or pixels_of(photo)
            blob = self.index().measure(image)
            for each in into:
                self.index(each).put({pk: blob})

    def provide(self, photos: Collection[int], progress: Progress = lambda done, total: None) -> str:
        """Returns when each of the photos is in, or its job has failed. Gives the cause of a failure."""
        lacking, done = sorted(self.index().lacking(photos)), 0
        for batch in batches(lacking, BATCH):
            if not self._is_ready():  # One job sets the network up, or shows that it cannot be had.
                _see_through(self._enqueue(batch[:1], queue.BULK))
            if not self._is_ready():
                break
            _see_through(self._enqueue(batch, queue.BULK))
            progress(done := done + len(batch), len(lacking))
        return self._failure(lacking)

    def request(self, photos: Collection[int]) -> tuple[int, str]:
        """For someone who is waiting. Does the first few, and gives how many are to come and the cause of a failure."""
        lacking = self.index().lacking(photos)
        if not (ordered := [photo for photo in dict.fromkeys(photos) if photo in lacking]):
            return 0, ""
        # Until one job has shown that the network can be had, more would only fail in the same slow way.
        proven = self._is_ready() or self._jobs().filter(state=State.DONE).exists()
        jobs = self._enqueue(ordered if proven else ordered[:1], self.priority)
        if self._is_ready():
            _see_through(jobs[:AT_ONCE])
        if coming := Job.objects.filter(pk__in=jobs, state__in=UNFINISHED).count():
            queue.wake(KIND)
        unqueued = len(ordered) - self.queued if len(jobs) == self.queued else 0
        return coming + unqueued, self._failure(ordered)

    def carry_over(self, new: Generation, progress: Progress) -> None:
        """Give a generation that is being built what the serving one has. A photo that fails is done on next need."""

        def attempt(pk: int) -> None:
            with suppress(AnnorError):
                self.add(pk, [new])

        if todo := self.index().indexed() - self.index(new).indexed():
            attempt(todo.pop())  # Alone, in case the network must be set up.
            for done, _ in enumerate(in_threads(attempt, sorted(todo) if self._is_ready() else [])):
                progress(done, len(todo))
        self.index(new).remove(self.index(new).indexed() - set(kept_photos().values_list("pk", flat=True)))

    def _is_ready(self) -> bool:
        return self.network is None or self.network().is_compiled()

    def _jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(kind=KIND, given=self.name)

    def _resting(self) -> dict[int, str]:
        recent = self._jobs().filter(state__in=GIVEN_UP, finished__gt=timezone.now() - REST)
        return dict(recent.values_list("subject", "error"))

    def _failure(self, photos: Collection[int]) -> str:
        resting = self._resting() if photos else {}
        return next((resting[photo] for photo in photos if photo in resting), "")

    @transaction.atomic
    def _enqueue(self, photos: list[int], priority: int) -> list[int]:
        """The ids of their jobs, in order. Two at once for one photo would do no harm."""
        resting = self._resting()
        photos = [photo for photo in photos if photo not in resting][: self.queued]
        jobs = dict(self._jobs().filter(state__in=UNFINISHED).values_list("subject", "pk"))
        new = (Job(kind=KIND, given=self.name, subject=pk, priority=priority) for pk in photos if pk not in jobs)
        jobs |= {job.subject: job.pk for job in Job.objects.bulk_create(new)}
        return [jobs[photo] for photo in photos]


PATCHES = Extra("patches", PatchIndex, BATCH, queue.SOON, shared_dino)
EXTRAS = {PATCHES.name: PATCHES} | {name: Extra(name, partial(FeatureIndex, name=name)) for name in ON_DEMAND}


class Extract(Handler):
    """It is `given` the name of an extra."""

    title, about, per_photo = "Features on first use", Photo, True

    def run(self, job: Job) -> None:
        EXTRAS[str(job.given)].add(job.subject, generations.live())

    def commit(self, job: Job) -> None:
        if not kept_photos().filter(pk=job.subject).exists():
            forget([job.subject])  # It was erased meanwhile.

    def cancel(self, jobs: QuerySet[Job], cause: str) -> None:
        """The photos are left as they are."""


def extra_of(method: str) -> Extra | None:
    return EXTRAS.get(METHODS[method].reads)


def examples(method: str, learner: int | None) -> set[int]:
    """The photos that a method with an extra learns from."""
    with _lessons(method, learner) as sets:
        return {pk for each in sets for pk, said in each.answers.items() if any(said.values())}


def unmeasured(method: str, learner: int | None) -> list[int]:
    """Those of them that lack the extra, newest first. The method follows each label, so this reads no others."""
    opened = cast(MeasuredTagger, tagger(method))
    with _lessons(method, learner) as sets:
        return sorted(opened.unmeasured(sets), reverse=True)


@contextmanager
def _lessons(method: str, learner: int | None) -> Iterator[list[LabelSet]]:
    with current_labels(learner) as labels:
        yield with_captions(labels) if METHODS[method].captions else labels


def _see_through(jobs: list[int]) -> None:
    list(in_threads(runner.run, jobs) if len(jobs) > AT_ONCE else map(runner.run, jobs))
    runner.see_through(Job.objects.filter(pk__in=jobs))
