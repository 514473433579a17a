"""Who may see, change and learn from what. Every read of the library starts here."""

from django.db.models import F, Q, QuerySet
from django.shortcuts import get_list_or_404

from annor_web.accounts.models import User
from annor_web.library.models import Dataset, Photo


def own_and_shared(user_id: int | None) -> QuerySet[Dataset]:
    """With no user, as on the command line, the shared datasets alone."""
    return Dataset.objects.filter(Q(owner=None) | Q(owner_id=user_id))


def visible_datasets(user: User) -> QuerySet[Dataset]:
    if user.is_admin:
        return Dataset.objects.all()
    return own_and_shared(user.pk) if user.is_member else Dataset.objects.none()


def dataset_named(user: User, name: str) -> Dataset:
    """A private dataset goes before a shared one of the same name."""
    named = visible_datasets(user).filter(name=name).order_by(F("owner").asc(nulls_last=True))
    return get_list_or_404(named)[0]


def visible_photos(user: User) -> QuerySet[Photo]:
    return Photo.objects.filter(dataset__in=visible_datasets(user)).select_related("dataset")


def teaching_datasets(user_id: int | None) -> QuerySet[Dataset]:
    """Not even an admin's suggestions learn from another member's private labels."""
    return own_and_shared(user_id).filter(teaches=True)


def manages(user: User, dataset: Dataset) -> bool:
    """Whether the user may add photos to the dataset, and delete them."""
    return user.is_admin or dataset.owner_id == user.pk
