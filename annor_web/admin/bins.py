"""Whose bin is whose. A member's has their own photos; an admin's has theirs and the shared."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from annor_web.accounts.models import User
from annor_web.failures import ForbiddenError
from annor_web.jobs.progress import restfully
from annor_web.library import removal
from annor_web.library.models import Dataset, Photo


@dataclass(frozen=True)
class Bin:
    photos: QuerySet[Photo]
    datasets: QuerySet[Dataset]

    def only(self, photos: Collection[int], datasets: Collection[int]) -> "Bin":
        return Bin(self.photos.filter(pk__in=photos), self.datasets.filter(pk__in=datasets))

    def restore(self) -> dict[str, list[int]]:
        """Gives the ids. Datasets go first, since a photo cannot come back into one that is in the bin."""
        datasets = list(self.datasets)
        for dataset in datasets:
            removal.restore_dataset(dataset)
        photos = list(self.photos.values_list("pk", flat=True))
        for batch in restfully(photos):
            removal.restore_photos(batch)
        return {"photos": photos, "datasets": [dataset.pk for dataset in datasets]}


def bin_of(user: User, owner: str = "") -> Bin:
    """An admin may name another member, so that emptying their own bin never empties anyone else's."""
    if not owner:
        return _bin(Q(owner=user) | Q(owner=None) if user.is_admin else Q(owner=user))
    if not user.is_admin:
        raise ForbiddenError("Only admins can open another member's bin.")
    return _bin(Q(owner=get_object_or_404(User, key=User.key_of(owner))))


def shared_bin() -> Bin:
    return _bin(Q(owner=None))


def within_reach(user: User) -> Bin:
    """All that the user could have deleted, and so may restore or erase by id."""
    return _bin(Q() if user.is_admin else Q(owner=user))


def _bin(whose: Q) -> Bin:
    photos = removal.binned_photos(Dataset.objects.filter(whose))
    return Bin(photos, removal.binned_datasets().filter(whose))
