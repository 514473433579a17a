"""Changing photos whose dataset may be in the bin."""

from collections.abc import Collection
from typing import Any

from annor_web.library.changes import announce_all
from annor_web.library.models import Dataset, Photo


def announce_anywhere(dataset: Dataset, photos: Collection[int], **fields: Any) -> None:
    """As `announce_all`. In the bin, photos take the revision that restoring their dataset will announce."""
    if dataset.binned:
        Photo.with_bin.filter(pk__in=photos, dataset=dataset).update(revision=dataset.revision + 1, **fields)
    else:
        announce_all(dataset.pk, photos, **fields)
