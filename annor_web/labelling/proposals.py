"""Predicted outlines for a worker to start from, and telling which of them came back unchanged."""

from contextlib import suppress
from dataclasses import replace

from django.db.models import QuerySet

from annor_web.jobs import queue
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job
from annor_web.labelling import encodings
from annor_web.labelling.models import UNFINISHED, Assignment
from annor_web.library.models import Photo
from annor_web.tagging.places import places_of
from annotation.regions.answers import Answer, Made, Outline
from annotation.regions.geometry import fit, from_geojson
from annotation.regions.outlines import Outliner
from annotation.regions.prompts import window_for
from annotation.regions.proposals import objects_in
from indexing.networks.weights import WeightsError


class Propose(Handler):
    """For each assignment that awaits them, from all that is known by then. A gold photo is like any other."""

    title, about, per_photo = "Propose outlines", Photo, True

    def run(self, job: Job) -> None:
        for assignment in _awaiting(job.subject):
            photo, found = assignment.task.photo, []
            with suppress(WeightsError):  # The campaign's page says so once.
                found = proposed(photo, assignment.words or []) if photo else []
            _awaiting(job.subject).filter(pk=assignment.pk).update(proposals=[each.to_json() for each in found])

    def commit(self, job: Job) -> None:
        if _awaiting(job.subject).exists():  # Another worker took the photo while this ran.
            queue.enqueue(job.kind, job.subject)

    def fail(self, job: Job, cause: str) -> None:
        _awaiting(job.subject).update(proposals=[])


def proposed(photo: Photo, words: list[str]) -> list[Outline]:
    """They owe nothing to the photo's own regions."""
    places = places_of(photo, words, photo.dataset.owner_id)
    outliner = _outliner(photo) if places else None
    return [
        Outline(word, shape, made=Made.ACCEPTED.value)
        for word, area in places.items()
        for shape in objects_in(fit(from_geojson(area), photo.width, photo.height), outliner)
    ]


def credited(assignment: Assignment, answer: Answer) -> Answer:
    """A region is accepted exactly if it is one of the proposals, whatever the worker's client says."""
    offered = set(map(Outline.from_json, assignment.proposals or []))

    def made(outline: Outline) -> Made:
        if outline in offered:
            return Made.ACCEPTED
        return Made.ASSISTED if outline.made in (Made.ASSISTED, Made.ACCEPTED) else Made.DRAWN

    return Answer([replace(each, made=made(each).value) for each in answer.outlines], answer.absent)


def _awaiting(photo: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        task__photo=photo, state__in=UNFINISHED, words__isnull=False, proposals__isnull=True
    )


def _outliner(photo: Photo) -> Outliner | None:
    try:
        return encodings.outliner_of(photo, window_for(photo.width, photo.height))
    except WeightsError:  # A rough proposal is better than none.
        return None
