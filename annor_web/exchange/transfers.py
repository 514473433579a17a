"""The life of an import or an export on the site: queued, stopped, and in the end cleared away."""

from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annor_web.exchange.models import Export, Import, Transfer
from annor_web.jobs import control, queue
from annor_web.jobs.models import UNFINISHED, Job

# A report keeps this many of each list of files, and says how many there were.
MAX_LISTED = 1000


@transaction.atomic
def start(transfer: Transfer, priority: int) -> None:
    transfer.job, transfer.touched = queue.enqueue(transfer.KIND, transfer.pk, priority), timezone.now()
    transfer.save()


def record(transfer: Transfer, **fields: Any) -> bool:
    """For its job to say what came of it. False if it has been discarded meanwhile."""
    return bool(type(transfer)._default_manager.filter(pk=transfer.pk).update(touched=timezone.now(), **fields))


def shortened(report: dict[str, Any]) -> dict[str, Any]:
    lists = {name: value for name, value in report.items() if isinstance(value, list)}
    counts = {name: len(value) for name, value in lists.items()}
    return report | {name: value[:MAX_LISTED] for name, value in lists.items()} | {"counts": counts}


def stop(transfer: Transfer) -> None:
    if transfer.job_id:
        control.cancel(transfer.KIND, transfer.job_id)


def delete_files(transfer: Transfer) -> None:
    for name in transfer.stored_files():
        default_storage.delete(name)


def discard(transfer: Transfer) -> None:
    """A job that is running stops at its next report. What an import has stored stays."""
    Job.objects.filter(kind=transfer.KIND, subject=transfer.pk).delete()
    delete_files(transfer)
    transfer.delete()


def clear_away() -> None:
    for model in (Import, Export):
        for transfer in model.objects.filter(touched__lt=timezone.now() - model.KEPT).exclude(
            job__state__in=UNFINISHED
        ):
            discard(transfer)
