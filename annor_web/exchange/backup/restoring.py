"""Restoring a backup into an installation that has no data."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import transaction

from annor_web.accounts.models import User
from annor_web.exchange.backup import index, records
from annor_web.exchange.backup.container import Manifest, open_backup
from annor_web.exchange.models import Export, Import
from annor_web.exchange.steps import Progress, unwatched
from annor_web.jobs.models import Job, State
from annor_web.labelling.models import Encoding
from annor_web.library import files
from annor_web.library.models import Dataset, Photo
from annor_web.services import probes
from annor_web.startup import records_place, setup_lock
from annor_web.tagging import drift, generations
from annor_web.tagging.models import INDEX_FORMAT, Generation
from annor_web.tagging.parts import forget
from annor_web.tagging.taggers import store_of
from annor_web.threads import in_threads
from indexing.errors import AnnorError

_FILE = re.compile(r"files/((?:original|thumbnail)s/[0-9a-f]{2}/[0-9a-f]{32})")


@dataclass(frozen=True)
class Outcome:
    """`queued` photos wait for a worker to index them. The storage lacks the originals of `without_original`."""

    photos: int
    users: int
    queued: int
    without_original: int


def restore(path: Path, progress: Progress = unwatched) -> Outcome:
    """If it fails before the records are in, the installation is left with no data, and it can be tried again."""
    with setup_lock(), open_backup(path) as (archive, manifest):
        if User.objects.exists() or Dataset.with_bin.exists():
            raise AnnorError(f"{records_place()} has data already. Restore into an empty home or database.")
        if has_index := manifest.index_format == INDEX_FORMAT:
            index.verify(archive)
        probes.index()  # A wrong setting must show before the records are in.
        try:
            then = records.rewind(manifest.migrations)
            with _undone_on_failure() as saved:
                _load_files(archive, saved, progress)
                with transaction.atomic():
                    records.load(archive, then, partial(progress, "Restoring records"))
        finally:
            call_command("migrate", verbosity=0)
        _settle(manifest)
        store = store_of(generations.serving())
        store.drop()
        try:
            if has_index:
                index.load(archive, store, partial(progress, "Restoring the index"))
                forget(manifest.deleted)
        finally:
            queued = drift.queue_unindexed()
    return Outcome(Photo.with_bin.count(), User.objects.count(), queued, len(files.lost_originals()))


@contextmanager
def _undone_on_failure() -> Iterator[list[str]]:
    saved: list[str] = []
    try:
        yield saved
    except BaseException:
        for name in saved:
            default_storage.delete(name)
        raise


def _load_files(archive: ZipFile, saved: list[str], progress: Progress) -> None:
    def save(member: str) -> None:
        if not (named := _FILE.fullmatch(member)):
            raise ValueError(f"it has a file named {member!r}")
        if not default_storage.exists(named[1]):
            with archive.open(member) as file:
                saved.append(default_storage.save(named[1], File(file)))

    members = [name for name in archive.namelist() if name.startswith("files/")]
    for done, _ in enumerate(in_threads(save, members)):
        progress("Restoring photos", done, len(members))


@transaction.atomic
def _settle(manifest: Manifest) -> None:
    """Drop what belonged to the old installation's machine, processes and storage."""
    for model in (Import, Export, Encoding, Generation):
        model.objects.all().delete()
    Photo.with_bin.filter(pk__in=manifest.deleted).delete()
    Job.objects.filter(kind="prepare").delete()
    Job.objects.filter(state=State.RUNNING).update(state=State.WAITING, attempts=0)
    # A backup may name any file on this machine, so each must match its checksum before it is served.
    Photo.with_bin.exclude(path="").update(modified=None)
