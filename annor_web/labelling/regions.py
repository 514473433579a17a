"""A photo's regions: which of them stand, and the three ways in which they arrive."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annor_web.accounts.models import User
from annor_web.labelling.errors import ConflictError
from annor_web.labelling.models import Region, Task
from annor_web.library import changes, labels, vocabulary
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


@transaction.atomic
def import_all(given: Mapping[tuple[Photo, str], Sequence[Outline]]) -> None:
    """By photo and source, for photos of one dataset. What a source with a name no longer gives is withdrawn.

    Repeating it changes nothing, and does not bring back a region that someone has since removed.
    """
    if not given:
        return
    some, _ = next(iter(given))
    aliases = vocabulary.aliases_on(some, {each.word for outlines in given.values() for each in outlines})
    imported = Region.objects.filter(photo__in={photo.pk for photo, _ in given}, origin=Origin.IMPORT)
    earlier = defaultdict(list)
    for row in imported.filter(Q(withdrawn=None) | Q(overruled=True)):
        earlier[row.photo_id].append(row)
    new: list[Region] = []
    dropped: list[Region] = []
    for (photo, source), outlines in given.items():
        spelled = (each.to_json() | {"tag": aliases.get(each.word, each.word)} for each in outlines)
        said = {_key(each): each for each in spelled}
        had = {row: _row_key(row) for row in earlier[photo.pk] if row.overruled or row.source == source}
        known = set(had.values())
        new += _rows(
            photo, (each for key, each in said.items() if key not in known), origin=Origin.IMPORT, source=source
        )
        dropped += [row for row, key in had.items() if source and not row.overruled and key not in said]
    if new or dropped:
        in_force().filter(pk__in=[row.pk for row in dropped]).update(withdrawn=timezone.now())
        Region.objects.bulk_create(new)
        changes.announce_all(some.dataset_id, {row.photo_id for row in (*new, *dropped)})


@transaction.atomic
def edit(photo: Photo, answer: Answer, author: User, version: str | None = None) -> None:
    """Make these the photo's regions. Words whose regions are unchanged keep their origin."""
    rows, answer = standing(photo), replace(answer, outlines=_spelled(photo, answer.outlines))
    had, given = {_row_key(row): row.word for row in rows}, {_key(o.to_json()): o.word for o in answer.outlines}
    changed = {(had | given)[key] for key in had.keys() ^ given.keys()}
    if changed and version not in (None, version_of(rows)):
        raise ConflictError("This photo's regions were changed elsewhere while you were drawing.")
    approve(photo, Answer([each for each in answer.outlines if each.word in changed], answer.absent), author, changed)


def approve(photo: Photo, answer: Answer, author: User, cleared: Iterable[str] = ()) -> None:
    """Replace the regions of the answer's words and the `cleared` ones. Call it in a transaction."""
    answer = replace(answer, outlines=_spelled(photo, answer.outlines))
    if words := {*answer.words, *cleared}:
        changes.announce(photo)
        in_force().filter(photo=photo, word__in=words).update(withdrawn=timezone.now(), overruled=True)
        _add(photo, (each.to_json() for each in answer.outlines), origin=Origin.CORRECTION, author=author)
        for word in sorted(answer.words, key=lambda word: (word in answer.layers, word)):  # A yes has the last word.
            labels.correct(photo, word, word in answer.layers, author)


def publish(task: Task, photo: Photo, regions: Sequence[Mapping[str, Any]], verdicts: Mapping[str, bool]) -> list[int]:
    """Replace what a task's consensus said before. Returns its labels' ids. Call it in a transaction."""
    aliases = vocabulary.aliases_on(photo, verdicts)
    regions = [{**each, "tag": aliases.get(each["tag"], each["tag"])} for each in regions]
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


def _spelled(photo: Photo, outlines: Sequence[Outline]) -> list[Outline]:
    aliases = vocabulary.aliases_on(photo, {each.word for each in outlines})
    return [replace(each, word=aliases.get(each.word, each.word)) for each in outlines]


def _voice(row: Region) -> tuple[int, str]:
    """Each campaign speaks for itself, and all label files together."""
    return row.origin, row.source if row.origin == Origin.CROWD else ""


def _add(photo: Photo, regions: Iterable[Mapping[str, Any]], **source: Any) -> None:
    Region.objects.bulk_create(_rows(photo, regions, **source))


def _rows(photo: Photo, regions: Iterable[Mapping[str, Any]], **source: Any) -> list[Region]:
    return [
        Region(photo=photo, word=each["tag"], geometry=each["geometry"], box=each["box"], made=each["made"], **source)
        for each in regions
    ]


def _key(region: Mapping[str, Any]) -> str:
    return json.dumps([region["tag"], region["geometry"]["coordinates"], region["box"]])


def _row_key(row: Region) -> str:
    return _key({"tag": row.word, "geometry": row.geometry, "box": row.box})
