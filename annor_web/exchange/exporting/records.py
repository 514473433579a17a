"""From stored photos to the records that a writer takes."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from annor_web.accounts.models import User
from annor_web.labelling import regions, review
from annor_web.labelling.models import Task
from annor_web.library import labels
from annor_web.library.details import details_of
from annor_web.library.models import Photo
from annor_web.tagging.suggestions import tags_of
from annotation.formats.records import PhotoRecord, RegionRecord
from annotation.methods import DEFAULT_METHOD
from annotation.regions.answers import Outline
from indexing.errors import AnnorError

# By photo: each word's yes or no, and the regions.
Labels = dict[int, tuple[dict[str, bool], list[Outline]]]


def standing_labels(photos: Sequence[int]) -> Labels:
    answers: dict[int, dict[str, bool]] = defaultdict(dict)
    for photo, word, present in labels.in_force().filter(photo__in=photos).values_list("photo", "word", "present"):
        answers[photo][word] = present
    rows = defaultdict(list)
    for row in regions.in_force().filter(photo__in=photos).order_by("id"):
        if answers[row.photo_id].get(row.word, True):
            rows[row.photo_id].append(row)
    return {photo: (answers[photo], [row.outline for row in regions.strongest(rows[photo])]) for photo in photos}


def campaign_labels(campaign: int, photos: Sequence[int]) -> Labels:
    """What its review page shows as each photo's outcome, whatever other sources say."""
    found: Labels = {photo: ({}, []) for photo in photos}
    for task in Task.objects.filter(campaign=campaign, photo__in=photos).select_related("photo__dataset"):
        outcome = review.outcome(task)
        # Workers may agree that a thing is there, and not on where.
        agreed = task.result["verdicts"] if task.result and not (task.accepted or task.gold) else {}
        answers = agreed | dict.fromkeys(sorted(outcome.absent), False) | dict.fromkeys(outcome.layers, True)
        found[task.photo_id or 0] = answers, list(outcome.outlines)
    return found


def record_of(photo: Photo, path: Path, answers: dict[str, bool], outlines: list[Outline]) -> PhotoRecord:
    return PhotoRecord(
        path,
        photo.name,
        keywords=[word for word, present in answers.items() if present],
        absent=[word for word, present in answers.items() if not present],
        regions=list(map(RegionRecord, outlines)),
        details=details_of(photo),
        size=(photo.width, photo.height),
    )


def suggestions_for(photo: Photo, user: User | None) -> dict[str, float]:
    """The confident ones, as the photo's page gives them. Someone with no account learns from shared datasets alone."""
    found = tags_of(photo, user or User(), DEFAULT_METHOD)
    if found.error and found.error != photo.error:
        raise AnnorError(found.error)
    return {each.tag: each.score for each in found.tags if each.origin == "suggestion"}
