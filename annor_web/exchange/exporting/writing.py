"""Writing a selection into a folder."""

from collections.abc import Iterator
from pathlib import Path

from annor_web.accounts.models import User
from annor_web.exchange.exporting import records
from annor_web.exchange.exporting.selection import Selection
from annor_web.exchange.scratch import fetch_original, scratch_folder
from annor_web.exchange.steps import Progress, unwatched
from annotation.formats.records import PhotoRecord, Skipped, Written
from annotation.formats.registry import write_collection
from indexing.batches import batches
from indexing.errors import AnnorError
from indexing.photos.decode import BadPhotoError

BATCH = 500


def export(
    selection: Selection,
    user: User | None,
    format: str,
    folder: Path,
    suggestions: bool = False,
    progress: Progress = unwatched,
) -> Written:
    if not (ids := selection.ids(user)):
        raise AnnorError("There are no photos to export.")
    lost = []

    def each_record(original: Path) -> Iterator[PhotoRecord]:
        for number, batch in enumerate(batches(ids, BATCH)):
            photos = selection.photos(user).select_related("dataset").in_bulk(batch)
            campaign = selection.campaign
            labels = records.campaign_labels(campaign, batch) if campaign else records.standing_labels(batch)
            for done, photo in enumerate(filter(None, map(photos.get, batch)), number * BATCH):
                progress("Exporting", done, len(ids))
                try:
                    fetch_original(photo, original)
                except BadPhotoError as error:
                    lost.append(Skipped(photo.name, str(error)))
                    continue
                record = records.record_of(photo, original, *labels[photo.pk])
                if suggestions:
                    record.suggestions = records.suggestions_for(photo, user)
                yield record
                original.unlink()

    with scratch_folder() as scratch:
        written = write_collection(each_record(scratch / "original"), format, folder)
    written.skipped += lost
    return written
