"""Making a backup, while the site goes on."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.core.files.storage import default_storage
from django.utils import timezone

from annor_web.exchange.backup import index, records
from annor_web.exchange.backup.container import FORMAT, Manifest
from annor_web.exchange.steps import Progress, unwatched
from annor_web.library import files
from annor_web.library.models import Photo
from annor_web.tagging import generations
from annor_web.tagging.taggers import store_of
from annotation.formats.records import Skipped


@dataclass
class Outcome:
    """`in_place` counts the photos whose originals are in the owner's own folders, and so not in the backup."""

    photos: int
    in_place: int
    skipped: list[Skipped] = field(default_factory=list)


def back_up(path: Path, with_photos: bool = True, progress: Progress = unwatched) -> Outcome:
    """Records come first. A photo's files and features are written before its record, and never change."""
    generation, deleted = generations.serving(), []
    with _new_zip(path) as archive:
        progress("Copying records", 0, 0)
        with records.snapshot():
            state = records.migration_state()
            records.dump(archive)
            photos = list(Photo.with_bin.order_by("pk").values_list("pk", "key", "name", "path"))
        outcome = Outcome(len(photos), sum(bool(lies_at) for *_, lies_at in photos))
        ids = [pk for pk, *_ in photos]
        index.dump(archive, store_of(generation), ids, partial(progress, "Copying the index"))
        for done, (pk, key, name, lies_at) in enumerate(photos if with_photos else ()):
            progress("Copying photos", done, len(photos))
            _copy(archive, files.name_of(key, "thumbnail"))
            if lies_at or _copy(archive, files.name_of(key, files.ORIGINAL)):
                continue
            if Photo.with_bin.filter(pk=pk).exists():
                outcome.skipped.append(Skipped(name, f"{files.LOST} Its labels are in the backup."))
            else:
                deleted.append(pk)
        outcome.photos -= len(deleted)
        Manifest(FORMAT, version("annor"), timezone.now().isoformat(), state, generation.format, deleted).write(archive)
    return outcome


def _copy(archive: ZipFile, name: str) -> bool:
    try:
        source = default_storage.open(name)
    except FileNotFoundError:
        return False
    with source, archive.open(ZipInfo(f"files/{name}"), "w") as target:
        shutil.copyfileobj(source, target, 2**20)
    return True


@contextmanager
def _new_zip(path: Path) -> Iterator[ZipFile]:
    """It takes its name only when it is whole, and only its owner can read it."""
    with tempfile.TemporaryDirectory(".partial", f".{path.name}.", path.parent) as folder:
        partial = Path(folder, "backup")
        partial.touch(0o600)
        with partial.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                yield archive
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
