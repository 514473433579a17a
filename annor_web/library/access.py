"""Who may see, change and learn from what. Every read of the library starts here."""

from django.db.models import Case, Q, QuerySet, When
from django.shortcuts import get_list_or_404

from annor_web.accounts.models import User
from annor_web.failures import ForbiddenError
from annor_web.library.models import Dataset, Photo
from indexing.errors import AnnorError


def own_and_shared(user_id: int | None) -> QuerySet[Dataset]:
    """With no user, as on the command line, the shared datasets alone."""
    return Dataset.objects.filter(Q(owner=None) | Q(owner_id=user_id))


def visible_datasets(user: User) -> QuerySet[Dataset]:
    if user.is_admin:
        return Dataset.objects.all()
    return own_and_shared(user.pk) if user.is_member else Dataset.objects.none()


def dataset_named(user: User, name: str) -> Dataset:
    """Of several with the name, the user's own goes first, then a shared one."""
    nearness = Case(When(owner=user, then=0), When(owner=None, then=1), default=2)
    return get_list_or_404(visible_datasets(user).filter(name=name).order_by(nearness, "pk"))[0]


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
