"""An export on the site: a job that leaves a zip in the storage."""

from dataclasses import asdict
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from annor_web.accounts.models import User
from annor_web.exchange import transfers
from annor_web.exchange.exporting.selection import Selection
from annor_web.exchange.exporting.writing import export
from annor_web.exchange.models import Export
from annor_web.exchange.scratch import scratch_folder
from annor_web.exchange.steps import Progress, reported
from annor_web.jobs import queue
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job
from indexing.errors import AnnorError
from indexing.photos.files import is_photo_name

# Each is a copy of its photos, so one person's exports must not fill the disk.
MAX_KEPT = 10


@transaction.atomic
def request(user: User, selection: Selection, format: str, suggestions: bool) -> Export:
    if Export.objects.filter(author=user).count() >= MAX_KEPT:
        raise AnnorError(f"You have {MAX_KEPT} exports already. Delete one first.")
    row = Export.objects.create(
        author=user, name=selection.title(user), selection=asdict(selection), format=format, suggestions=suggestions
    )
    transfers.start(row, queue.SOON + 1)
    return row


class Exporting(Handler):
    title, about = "Export", Export

    def run(self, job: Job) -> None:
        if (row := Export.objects.filter(pk=job.subject).first()) is None:
            return
        progress = reported(job)
        with scratch_folder() as scratch:
            folder, packed = scratch / "export", scratch / "export.zip"
            written = export(Selection(**row.selection), row.author, row.format, folder, row.suggestions, progress)
            _pack(folder, packed, progress)
            progress("Saving", 0, 0)
            with packed.open("rb") as file:
                default_storage.save(row.stored_as, File(file))
            if not transfers.record(row, report=transfers.shortened(asdict(written)), size=packed.stat().st_size):
                transfers.delete_files(row)


def _pack(folder: Path, packed: Path, progress: Progress) -> None:
    """Each file goes once it is in, so that the disk never holds them all twice."""
    files = sorted(filter(Path.is_file, folder.rglob("*")))
    with ZipFile(packed, "w", compresslevel=1, strict_timestamps=False) as archive:
        for done, file in enumerate(files):
            progress("Packing", done, len(files))
            archive.write(file, file.relative_to(folder), ZIP_STORED if is_photo_name(file.name) else ZIP_DEFLATED)
            file.unlink()
