"""An import on the site: one job reads it for a preview, and another, once it is confirmed, stores it."""

import os
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

from django.db import transaction

from annor_web.exchange import transfers
from annor_web.exchange.importing import uploads
from annor_web.exchange.importing.datasets import shared_dataset
from annor_web.exchange.importing.opening import Opened, check_in_place, open_import
from annor_web.exchange.importing.photos import import_photos
from annor_web.exchange.importing.preview import preview
from annor_web.exchange.models import Import
from annor_web.exchange.scratch import scratch_folder
from annor_web.exchange.steps import Progress, reported
from annor_web.jobs import queue
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job
from annor_web.tagging.parts import PARTS
from annotation.formats.records import AmbiguousColumnError, ReadOptions
from indexing.errors import AnnorError


def check_open(row: Import) -> None:
    if row.busy or row.report:
        raise AnnorError("This import is running. Stop it first." if row.busy else "This import is done.")


@transaction.atomic
def request(row: Import, confirmed: bool, options: dict[str, Any]) -> None:
    """Queue a preview or, if `confirmed`, the import itself. One that was stopped goes on from where it was."""
    check_open(row)
    vars(row).update(options, confirmed=confirmed, question="", choices=[])
    if row.path:
        if not Path(row.path).is_absolute() or not os.path.exists(row.path):  # noqa: PTH110  It never raises.
            raise AnnorError(
                f"The server has no {row.path}. Give the full path of a folder or file that Annor can read."
            )
        if row.in_place:
            check_in_place(Path(row.path))
    elif row.in_place:
        raise AnnorError("Only photos that are on the server can be left in place.")
    elif first := row.pieces.order_by("name").first():
        row.name = row.name or PurePosixPath(first.name).parts[0]
    else:
        raise AnnorError("Send the files first.")
    transfers.start(row, queue.BULK - 1 if confirmed else queue.SOON)


class Importing(Handler):
    title, about = "Import", Import

    def run(self, job: Job) -> None:
        if (row := Import.objects.filter(pk=job.subject, report__isnull=True).first()) is None:
            return
        progress = reported(job)
        with scratch_folder() as scratch:
            try:
                opened = _open(row, scratch, progress)
            except AmbiguousColumnError as error:
                transfers.record(row, choices=error.choices, question=str(error))
                return
            found = preview(opened)
            transfers.record(row, preview=transfers.shortened(found), dataset=found["dataset"])
            if not row.confirmed:
                return
            if not opened.collection.photos:
                raise AnnorError("There is no photo to import, or to label.")
            # Until the model is there, photos wait for their first tags in the queue.
            parts = [part for part in PARTS if part.ready()]
            dataset = shared_dataset(opened.dataset)
            report = import_photos(
                opened.collection, dataset, not row.partial, progress, parts, row.in_place, opened.known
            )
        transfers.record(row, report=transfers.shortened(asdict(report) | {"dataset_id": dataset.pk}))
        transfers.delete_files(row)
        row.pieces.all().delete()


def _open(row: Import, scratch: Path, progress: Progress) -> Opened:
    # Loose files lie in a folder of this name, which is then the dataset's by default.
    path = Path(row.path) if row.path else uploads.assemble(row, scratch / "Imported", progress)
    options = ReadOptions(row.folder_names, row.keyword_column or None, row.code_page or None)
    return open_import(path, row.dataset, options, scratch, progress)
