"""Measuring photos afresh from their originals, as a job that goes on from where it stopped.

All of them make the next generation of the index, while the current one serves; its own content is the progress.
Those of one dataset are rewritten in place, in order of id.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial

from django.db import transaction

from annor_web.jobs import control, leases, queue
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job, State
from annor_web.jobs.progress import report
from annor_web.library.models import Dataset, Label, Photo
from annor_web.tagging import generations
from annor_web.tagging.extras import EXTRAS
from annor_web.tagging.files import warm_up
from annor_web.tagging.models import Generation
from annor_web.tagging.parts import EMBEDDINGS, PARTS, Part, forget, kept_photos, mark_indexed, pixels_of
from annor_web.tagging.taggers import tagger
from annor_web.threads import in_threads
from annotation.formats.records import Skipped
from indexing.errors import AnnorError
from indexing.networks.weights import WeightsError
from indexing.photos.decode import BadPhotoError

Progress = Callable[[int, int, str], object]
MOST_LISTED = 1000
WORDS_AT_ONCE = 8


@dataclass
class Outcome:
    """`indexed` counts the photos of this run, leaving out those that an earlier one finished."""

    generation: int
    indexed: int = 0
    switched: bool = False
    skipped: list[Skipped] = field(default_factory=list)

    def count(self, indexed: bool | Skipped) -> None:
        if isinstance(indexed, bool):
            self.indexed += indexed
        elif len(self.skipped) < MOST_LISTED:
            self.skipped.append(indexed)


@transaction.atomic
def request_reindex(dataset: Dataset | None = None, wake_workers: bool = True) -> Job:
    """One that is under way is returned, and one that was cancelled is resumed."""
    subject = dataset.pk if dataset else 0
    if cancelled := Job.objects.filter(kind="reindex", subject=subject, state=State.CANCELLED).last():
        control.retry("reindex", cancelled.pk, wake_workers=False)
    return queue.enqueue("reindex", subject, queue.UPKEEP, wake_workers)


@transaction.atomic
def discard_reindex() -> None:
    """Give up the reindex of everything, and what it has built."""
    Job.objects.filter(kind="reindex", subject=0).exclude(state=State.DONE).delete()
    generations.discard_half_built()


class Reindex(Handler):
    """Its subject is a dataset, or 0 for everything."""

    title, about = "Reindex", Dataset

    def run(self, job: Job) -> None:
        progress = partial(report, job)
        try:
            outcome = _in_place(job, progress) if job.subject else rebuild(progress)
        finally:
            generations.publish_alterations()
        job.result = asdict(outcome)
        if outcome.skipped:
            first, more = outcome.skipped[0], len(outcome.skipped) - 1
            raise AnnorError(
                f"{first.file}{f' and {more:,} more' if more else ''} could not be read: {first.reason} "
                "Put the originals back, or delete those photos, and try again."
                + ("" if job.subject else " Until then the old index serves.")
            )


def rebuild(progress: Progress = lambda done, total, step: None) -> Outcome:
    new = generations.building()
    # From here on, every job that starts writes to both generations. The rest is for this run to do.
    outcome = Outcome(new.pk)
    while not (outcome.switched or outcome.skipped):
        missing: dict[int, list[Part]] = defaultdict(list)
        everything: set[int] = set()
        for part in PARTS:
            everything |= (settled := _settled(part))
            for pk in settled - tagger(part.method, new).indexed():
                missing[pk].append(part)
        had = len(everything) - len(missing)
        progress(had, len(everything), "photos")
        for done, indexed in enumerate(in_threads(lambda each: _index(*each, new), sorted(missing.items())), had + 1):
            outcome.count(indexed)
            progress(done, len(everything), "photos")
        for extra in EXTRAS.values():
            extra.carry_over(new, lambda done, total: progress(done, total, "features"))
        if not outcome.skipped and _matches_records(new):
            _embed_words(new, progress)
            generations.switch_to(new)
            outcome.switched = True
    return outcome


def _in_place(job: Job, progress: Progress) -> Outcome:
    outcome, after = Outcome(generations.serving().pk), (job.result or {}).get("after", 0)
    ids = sorted(kept_photos().filter(dataset=job.subject).values_list("pk", flat=True))
    todo, parts = [pk for pk in ids if pk > after], [part for part in PARTS if part.ready()]
    progress(len(ids) - len(todo), len(ids), "photos")
    results = zip(todo, in_threads(lambda pk: _index(pk, parts), todo), strict=True)
    for done, (pk, indexed) in enumerate(results, len(ids) - len(todo) + 1):
        outcome.count(indexed)
        if not outcome.skipped:  # A later run must meet that photo again.
            job.result = {"after": pk}
            leases.held(job).update(result=job.result)
        progress(done, len(ids), "photos")
    return outcome


def _index(pk: int, parts: Sequence[Part], new: Generation | None = None) -> bool | Skipped:
    """Into the `new` generation or, with none, over what the index has. False if the photo is not wanted."""
    if (photo := kept_photos().filter(pk=pk).first()) is None:
        return False
    try:
        image = pixels_of(photo)
    except BadPhotoError as error:
        if Photo.objects.filter(pk=pk).exists():
            return Skipped(photo.name, str(error))
        # What is in the bin does not hold a reindex up. If it is restored, it is queued like an upload.
        Photo.with_bin.filter(pk=pk).update(**_fields(part.undone for part in parts))
        return False
    for part in parts:
        if new:
            tagger(part.method, new).add({pk: image})
        else:
            for generation in generations.live():
                part.rewrite(pk, image, generation)
    if not new:
        for extra in EXTRAS.values():
            if not extra.index().lacking([pk]):
                with suppress(WeightsError):  # Without its network, what the photo has will do.
                    extra.add(pk, generations.live(), image)
        # So that other processes take up a photo that the index had lacked.
        if not mark_indexed(pk, **_fields(part.done for part in parts)):
            forget([pk])
    return True


def _fields(each: Iterable[dict[str, object]]) -> dict[str, object]:
    return {name: value for fields in each for name, value in fields.items()}


def _settled(part: Part) -> set[int]:
    """The photos in the part, and those that a job is putting there now, perhaps in the old generation only."""
    running = set(Job.objects.filter(kind=part.kind, state=State.RUNNING).values_list("subject", flat=True))
    return running | set(kept_photos().filter(**part.done).values_list("pk", flat=True))


def _matches_records(new: Generation) -> bool:
    """Takes out what was erased meanwhile, and tells whether anything is missing."""
    complete = True
    for part in PARTS:
        recorded = set(kept_photos().filter(**part.done).values_list("pk", flat=True))
        indexed = tagger(part.method, new).indexed()
        existing = set(kept_photos().values_list("pk", flat=True))
        tagger(part.method, new).remove(indexed - existing)
        complete &= recorded & existing <= indexed
    return complete


def _embed_words(new: Generation, progress: Progress) -> None:
    words = list(Label.objects.order_by("word").values_list("word", flat=True).distinct())
    for start in range(0, len(words) if EMBEDDINGS.ready() else 0, WORDS_AT_ONCE):
        progress(start, len(words), "words")
        warm_up(words[start : start + WORDS_AT_ONCE], new)
    progress(len(words), len(words), "words")
