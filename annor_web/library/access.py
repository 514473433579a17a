"""Who may see, change and learn from what. Every read of the library starts here."""

import re

from django.db.models import Case, Q, QuerySet, When
from django.shortcuts import get_list_or_404

from annor_web.accounts.models import User
from annor_web.failures import ForbiddenError
from annor_web.library.models import Dataset, Photo
from indexing.errors import AnnorError

_BY_ID = re.compile(r"id:([0-9]{1,18})")


def own_and_shared(user_id: int | None) -> QuerySet[Dataset]:
    """With no user, as on the command line, the shared datasets alone."""
    return Dataset.objects.filter(Q(owner=None) | Q(owner_id=user_id))


def visible_datasets(user: User) -> QuerySet[Dataset]:
    if user.is_admin:
        return Dataset.objects.all()
    return own_and_shared(user.pk) if user.is_member else Dataset.objects.none()


def dataset_named(user: User, reference: str) -> Dataset:
    """By its name, or as `id:12`."""
    which = Q(pk=found[1]) if (found := _BY_ID.fullmatch(reference)) else Q(name=reference)
    return get_list_or_404(_nearest_first(user).filter(which))[0]


def references(user: User) -> dict[int, str]:
    """By id, what an address calls each dataset: its name, unless that would lead this user to another."""
    first: dict[str, int] = {}
    return {
        pk: name if first.setdefault(name, pk) == pk and not _BY_ID.fullmatch(name) else f"id:{pk}"
        for pk, name in _nearest_first(user).values_list("pk", "name")
    }


def for_choosing(user: User, datasets: QuerySet[Dataset]) -> list[Dataset]:
    """In order of name, each with its `owner` and its `reference`."""
    listed = list(datasets.select_related("owner").defer("exhaustive").order_by("name", "pk"))
    known = references(user)
    for each in listed:
        vars(each)["reference"] = known.get(each.pk)
    return listed


def any_dataset_named(name: str) -> Dataset:
    """For commands that reach private datasets too. A shared one goes first."""
    named = list(Dataset.objects.filter(name__iexact=" ".join(name.split())))
    found = [each for each in named if each.owner_id is None] or named
    if len(found) != 1:
        raise AnnorError(f"There {'are several private datasets' if found else 'is no dataset'} named “{name}”.")
    return found[0]


def visible_photos(user: User) -> QuerySet[Photo]:
    return Photo.objects.filter(dataset__in=visible_datasets(user)).select_related("dataset")


def teaching_datasets(user_id: int | None) -> QuerySet[Dataset]:
    """Not even an admin's suggestions learn from another member's private labels."""
    return own_and_shared(user_id).filter(teaches=True)


def manages(user: User, dataset: Dataset) -> bool:
    """Whether the user may add photos to the dataset, and delete them."""
    return user.is_admin or dataset.owner_id == user.pk


def require_manager(user: User, dataset: Dataset) -> None:
    if not manages(user, dataset):
        raise ForbiddenError("Only admins can add to, change or delete from a shared dataset.")


def _nearest_first(user: User) -> QuerySet[Dataset]:
    """Of several with one name, the user's own goes first, then a shared one."""
    return visible_datasets(user).order_by(Case(When(owner=user, then=0), When(owner=None, then=1), default=2), "pk")
