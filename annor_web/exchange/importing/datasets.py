"""The shared dataset that an import goes into."""

from collections.abc import Callable

from django.db import transaction

from annor_web.library import changes
from annor_web.library.datasets import clean_name, find_shared
from annor_web.library.models import Dataset


@transaction.atomic
def shared_dataset(name: str) -> Dataset:
    return find_shared(name) or Dataset.objects.create(name=clean_name(name))


@transaction.atomic
def set_exhaustive(dataset: Dataset, change: Callable[[set[str]], set[str]]) -> None:
    dataset.refresh_from_db()
    if (words := sorted(change(set(dataset.exhaustive)))) != dataset.exhaustive:
        dataset.exhaustive = words
        dataset.save(update_fields=["exhaustive"])
        changes.next_revision(dataset.pk)
