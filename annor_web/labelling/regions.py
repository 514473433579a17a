"""A photo's regions: which of them stand, and the three ways in which they arrive."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annor_web.accounts.models import User
from annor_web.labelling.errors import ConflictError
from annor_web.labelling.models import Region, Task
from annor_web.library import labels
from annor_web.library.models import Origin, Photo
from annotation.regions.answers import Answer, Outline

# Unlike tags, imported regions outrank the crowd's: they are what the crowd is measured against.
_RANK: dict[int, int] = {Origin.CROWD: 0, Origin.IMPORT: 1, Origin.CORRECTION: 2}


def in_force() -> QuerySet[Region]:
    return Region.objects.filter(withdrawn=None)


def gold() -> QuerySet[Region]:
    """Imported, or drawn or approved by someone who manages the photo."""
    return in_force().exclude(origin=Origin.CROWD)


def standing(photo: Photo) -> list[Region]:
    """For each word that is not rejected, the regions of its strongest source, or of its latest campaign."""
    rejected = [word for word, label in labels.standing(photo).items() if not label.present]
    rows = list(in_force().filter(photo=photo).exclude(word__in=rejected).select_related("author").order_by("id"))
    source = {row.word: (row.origin, row.task_id) for row in sorted(rows, key=lambda row: _RANK[row.origin])}
    return [row for row in rows if source[row.word] == (row.origin, row.task_id)]


def version_of(rows: Iterable[Region]) -> str:
    return hashlib.sha256(str([row.pk for row in rows]).encode()).hexdigest()[:16]


def import_regions(photo: Photo, outlines: Sequence[Outline]) -> None:
    """Repeating it changes nothing, and does not bring back a region that someone has since removed."""
    new = {_key(each): each for each in (outline.to_json() for outline in outlines)}
    with transaction.atomic():
        labels.lock(photo)
        for row in photo.regions.filter(origin=Origin.IMPORT):
            new.pop(_row_key(row), None)
        if new:
            _add(photo, new.values(), origin=Origin.IMPORT)
            labels.announce(photo)


@transaction.atomic
def edit(photo: Photo, answer: Answer, author: User, version: str | None = None) -> None:
    """Make these the photo's regions. Words whose regions are unchanged keep their origin."""
    labels.lock(photo)
    rows = standing(photo)
    had, given = {_row_key(row): row.word for row in rows}, {_key(o.to_json()): o.word for o in answer.outlines}
    changed = {(had | given)[key] for key in had.keys() ^ given.keys()}
    if changed and version not in (None, version_of(rows)):
        raise ConflictError("This photo's regions were changed elsewhere while you were drawing.")
    approve(photo, Answer([each for each in answer.outlines if each.word in changed], answer.absent), author, changed)


def approve(photo: Photo, answer: Answer, author: User, cleared: Iterable[str] = ()) -> None:
    """Replace the regions of the answer's words and the `cleared` ones. Call it in a transaction."""
    if words := {*answer.words, *cleared}:
        labels.announce(photo)
        in_force().filter(photo=photo, word__in=words).update(withdrawn=timezone.now())
        _add(photo, (each.to_json() for each in answer.outlines), origin=Origin.CORRECTION, author=author)
        for word in sorted(answer.words):
            labels.correct(photo, word, word in answer.layers, author)


def publish(task: Task, photo: Photo, regions: Sequence[Mapping[str, Any]], verdicts: Mapping[str, bool]) -> list[int]:
    """Replace what a task's consensus said before. Returns its labels' ids. Call it in a transaction."""
    if not all(verdicts.values()):
        certain = set(gold().filter(photo=photo).values_list("word", flat=True))
        verdicts = {word: present for word, present in verdicts.items() if present or word not in certain}
    if task.result:
        in_force().filter(task=task).update(withdrawn=timezone.now())
    _add(photo, regions, origin=Origin.CROWD, task=task)
    return labels.replace_crowd(photo, task.label_ids, verdicts)


def _add(photo: Photo, regions: Iterable[Mapping[str, Any]], **source: Any) -> None:
    Region.objects.bulk_create(
        Region(photo=photo, word=each["tag"], geometry=each["geometry"], box=each["box"], **source) for each in regions
    )


def _key(region: Mapping[str, Any]) -> str:
    return json.dumps([region["tag"], region["geometry"]["coordinates"], region["box"]])


def _row_key(row: Region) -> str:
    return _key({"tag": row.word, "geometry": row.geometry, "box": row.box})
