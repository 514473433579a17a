"""A photo's regions: which of them stand, and the three ways in which they arrive."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annor_web.accounts.models import User
from annor_web.labelling.errors import ConflictError
from annor_web.labelling.models import Region, Task
from annor_web.library import changes, labels
from annor_web.library.models import Label, Origin, Photo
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
    rows = in_force().filter(photo=photo).exclude(word__in=rejected).select_related("author").order_by("id")
    return strongest(list(rows))


def strongest(rows: list[Region]) -> list[Region]:
    """Of one photo's regions, oldest first."""
    voices = {row.word: _voice(row) for row in sorted(rows, key=lambda row: _RANK[row.origin])}
    rows = [row for row in rows if voices[row.word] == _voice(row)]
    # Several label files may hold the same region.
    return list({_row_key(row) if row.origin == Origin.IMPORT else row.pk: row for row in rows}.values())


def drawn(photo: Photo) -> Answer:
    """The standing regions that someone who manages the photo drew or approved."""
    return Answer([row.outline for row in standing(photo) if row.origin == Origin.CORRECTION])


def version_of(rows: Iterable[Region]) -> str:
    return hashlib.sha256(str([row.pk for row in rows]).encode()).hexdigest()[:16]


def import_regions(photo: Photo, outlines: Sequence[Outline], source: str = "") -> None:
    """Regions that a named `source` gave before, and no longer gives, are withdrawn.

    Repeating it changes nothing, and does not bring back a region that someone has since removed.
    """
    given = {_key(each): each for each in (outline.to_json() for outline in outlines)}
    with transaction.atomic():
        changes.lock(photo)
        rows = list(photo.regions.filter(Q(source=source, withdrawn=None) | Q(overruled=True), origin=Origin.IMPORT))
        had = {_row_key(row) for row in rows}
        new = [each for key, each in given.items() if key not in had]
        dropped = [row.pk for row in rows if source and not row.overruled and _row_key(row) not in given]
        if new or dropped:
            in_force().filter(pk__in=dropped).update(withdrawn=timezone.now())
            _add(photo, new, origin=Origin.IMPORT, source=source)
            changes.announce(photo)


def imported_from(photo: Photo) -> set[str]:
    return set(in_force().filter(photo=photo, origin=Origin.IMPORT).values_list("source", flat=True))


@transaction.atomic
def edit(photo: Photo, answer: Answer, author: User, version: str | None = None) -> None:
    """Make these the photo's regions. Words whose regions are unchanged keep their origin."""
    changes.lock(photo)
    rows = standing(photo)
    had, given = {_row_key(row): row.word for row in rows}, {_key(o.to_json()): o.word for o in answer.outlines}
    changed = {(had | given)[key] for key in had.keys() ^ given.keys()}
    if changed and version not in (None, version_of(rows)):
        raise ConflictError("This photo's regions were changed elsewhere while you were drawing.")
    approve(photo, Answer([each for each in answer.outlines if each.word in changed], answer.absent), author, changed)


def approve(photo: Photo, answer: Answer, author: User, cleared: Iterable[str] = ()) -> None:
    """Replace the regions of the answer's words and the `cleared` ones. Call it in a transaction."""
    if words := {*answer.words, *cleared}:
        changes.announce(photo)
        in_force().filter(photo=photo, word__in=words).update(withdrawn=timezone.now(), overruled=True)
        _add(photo, (each.to_json() for each in answer.outlines), origin=Origin.CORRECTION, author=author)
        for word in sorted(answer.words):
            labels.correct(photo, word, word in answer.layers, author)


def publish(task: Task, photo: Photo, regions: Sequence[Mapping[str, Any]], verdicts: Mapping[str, bool]) -> list[int]:
    """Replace what a task's consensus said before. Returns its labels' ids. Call it in a transaction."""
    if not all(verdicts.values()):
        certain = set(gold().filter(photo=photo).values_list("word", flat=True))
        verdicts = {word: present for word, present in verdicts.items() if present or word not in certain}
    if task.settled:
        in_force().filter(task=task).update(withdrawn=timezone.now())
        overruled = task.regions.filter(overruled=True).values_list("word", flat=True)
        cleared = {task.campaign.renamed.get(word, word) for word in overruled}
        regions = [each for each in regions if each["tag"] not in cleared]
    _add(photo, regions, origin=Origin.CROWD, task=task, source=str(task.pk))
    return labels.replace_crowd(photo, task.label_ids, verdicts)


def respell_accepted(task: Task, photo: Photo, old: str, new: str) -> None:
    """Move what was approved for a word to another, which consensus will not do. Call it in a transaction."""
    changes.announce(photo)
    for row in in_force().filter(photo=photo, word=old, origin=Origin.CORRECTION).order_by("id"):
        _add(photo, [row.outline.to_json() | {"tag": new}], origin=row.origin, author_id=row.author_id)
    own = Q(origin=Origin.CORRECTION)
    in_force().filter(own | Q(task=task), photo=photo, word=old).update(withdrawn=timezone.now())

    about, own = labels.in_force().filter(photo=photo, word=old), own | Q(pk__in=task.label_ids)
    if (last := about.filter(own).last()) is None:
        return
    # Where two words merge, a yes to either is a yes.
    if last.origin == Origin.CORRECTION and (last.present or new not in labels.standing(photo)):
        Label.objects.create(photo=photo, word=new, present=last.present, origin=last.origin, author=last.author)
    if last.present or not about.exclude(own).exists():  # A "no" stays while it overrules another source.
        about.filter(own).update(withdrawn=timezone.now())


def _voice(row: Region) -> tuple[int, str]:
    """Each campaign speaks for itself, and all label files together."""
    return row.origin, row.source if row.origin == Origin.CROWD else ""


def _add(photo: Photo, regions: Iterable[Mapping[str, Any]], **source: Any) -> None:
    Region.objects.bulk_create(
        Region(
            photo=photo,
            word=each["tag"],
            geometry=each["geometry"],
            box=each["box"],
            made=each["made"],
            **source,
        )
        for each in regions
    )


def _key(region: Mapping[str, Any]) -> str:
    return json.dumps([region["tag"], region["geometry"]["coordinates"], region["box"]])


def _row_key(row: Region) -> str:
    return _key({"tag": row.word, "geometry": row.geometry, "box": row.box})
