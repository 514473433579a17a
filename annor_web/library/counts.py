"""How many photos each dataset has, without counting a million for every page.

A dataset keeps a tally of its photos up to some id, and only the newer are counted. So adding a photo needs no
bookkeeping; binning, restoring or moving one must `adjust` the tally.
"""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import F, Func, IntegerField, OuterRef, QuerySet, Subquery

from annor_web.library.models import LIVE, Dataset, Photo

# The tally stays this many ids behind, where no photo can still be uncommitted, and catches up at twice as many.
LAG = 1000


def with_counts(datasets: QuerySet[Dataset], name: str = "photo_count") -> QuerySet[Dataset]:
    """Annotates each with the number of its photos that are not in the bin."""
    mark = (Photo.with_bin.values_list("pk", flat=True).last() or 0) - LAG
    behind = Dataset.with_bin.filter(tallied_to__lt=mark - LAG)
    if behind.exists():
        with transaction.atomic():  # So that no photo is binned or moved while it counts.
            behind.update(tally=F("tally") + _untallied(pk__lte=mark), tallied_to=mark)
    counted: QuerySet[Dataset] = datasets.annotate(**{name: F("tally") + _untallied()})
    return counted


def adjust(dataset_id: int, photos: Collection[int], sign: int) -> None:
    """For photos that have come (1) or gone (-1). Call it after announcing that, which locks the dataset's row."""
    row = Dataset.with_bin.filter(pk=dataset_id)
    mark = row.values_list("tallied_to", flat=True).get()
    row.update(tally=F("tally") + sign * sum(pk <= mark for pk in photos))


def _untallied(**limits: Any) -> Subquery:
    photos = Photo.with_bin.filter(LIVE, dataset=OuterRef("pk"), pk__gt=OuterRef("tallied_to"), **limits)
    return Subquery(photos.values(count=Func("pk", function="COUNT", output_field=IntegerField())))
