"""A dataset's regions, in the forms that a `LabelSet` takes."""

import sys
from collections import defaultdict
from collections.abc import Collection

from django.db.models import Max, QuerySet

from annor_web.labelling import regions
from annor_web.labelling.models import Region
from annor_web.library.models import Dataset, Origin, Photo
from annotation.labels import Drawing


def outlined_words(photos: QuerySet[Photo]) -> dict[int, dict[str, int]]:
    """Each photo's outlined words, with the id of the latest region of each. No shape is read."""
    found: dict[int, dict[str, int]] = defaultdict(dict)
    for photo, word, latest in (
        regions.in_force().filter(photo__in=photos).values_list("photo", "word").annotate(Max("id"))
    ):
        found[photo][sys.intern(word)] = latest
    return found


def drawings(dataset_id: int, photos: Collection[int]) -> dict[int, Drawing]:
    """Workers are asked for every instance of a word, and a complete label file has them all.

    Accepting or editing the workers' regions replaces them with an admin's, which are as complete.
    """
    rows: dict[int, list[Region]] = defaultdict(list)
    for row in regions.in_force().filter(photo__in=photos, photo__dataset=dataset_id).order_by("id"):
        rows[row.photo_id].append(row)
    exhaustive = set(Dataset.objects.filter(pk=dataset_id).values_list("exhaustive", flat=True).first() or ())
    replaced = Region.objects.filter(photo__in=rows, origin=Origin.CROWD, overruled=True)
    reviewed = set(replaced.values_list("photo", "word"))
    found = {}
    for pk, width, height, covered in Photo.objects.filter(pk__in=rows).values_list("pk", "width", "height", "covered"):
        standing = regions.strongest(rows[pk])
        whole = {row.word for row in standing if row.origin == Origin.CROWD or (covered and row.word in exhaustive)}
        whole |= {row.word for row in standing if (pk, row.word) in reviewed}
        found[pk] = Drawing(width, height, [row.outline for row in standing], whole)
    return found


def any_drawings(photos: Collection[int]) -> dict[int, Drawing]:
    datasets = set(Photo.objects.filter(pk__in=photos).values_list("dataset", flat=True))
    return {photo: drawing for each in datasets for photo, drawing in drawings(each, photos).items()}
