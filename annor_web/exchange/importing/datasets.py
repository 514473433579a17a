"""The shared dataset that an import goes into."""

from collections.abc import Callable

from django.db import transaction

from annor_web.library import changes
from annor_web.library.models import Dataset
from indexing.errors import AnnorError


def clean_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= 100:
        raise AnnorError("A dataset's name has from 1 to 100 characters.")
    return name


def find_dataset(name: str) -> Dataset | None:
    return Dataset.objects.filter(owner=None, name__iexact=clean_name(name)).first()


@transaction.atomic
def shared_dataset(name: str) -> Dataset:
    return find_dataset(name) or Dataset.objects.create(name=clean_name(name))


@transaction.atomic
def set_exhaustive(dataset: Dataset, change: Callable[[set[str]], set[str]]) -> None:
    dataset.refresh_from_db()
    if (words := sorted(change(set(dataset.exhaustive)))) != dataset.exhaustive:
        dataset.exhaustive = words
        dataset.save(update_fields=["exhaustive"])
        changes.next_revision(dataset.pk)
