"""The backup file: a zip with a manifest, `records/`, `index/` and `files/`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from zipfile import ZipFile

from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.db import DataError, IntegrityError

from annor_web.exchange.backup.records import are_known
from annotation.formats.archive import DAMAGE, check_offsets
from indexing.errors import AnnorError
from indexing.photos.files import printable

# Raise this when the layout changes. A change to the models needs only its migration.
FORMAT = 1
MANIFEST = "annor-backup.json"
MAX_MANIFEST = 10**7
# Only records are compressed, and they shrink about tenfold.
MAX_EXPANSION = 100

# What reading raises when the bytes are not what a backup wrote.
_DAMAGE = (
    *(*DAMAGE, RuntimeError, LookupError, TypeError, OverflowError),
    *(FieldDoesNotExist, ValidationError, DataError, IntegrityError),
)


@dataclass(frozen=True)
class Manifest:
    """`migrations` is the state of the records. `deleted` lists the photos that went while files were copied."""

    format: int
    release: str
    created: str
    migrations: list[list[str]]
    index_format: int
    deleted: list[int]

    def __post_init__(self) -> None:
        if not isinstance(self.deleted, list) or {*map(type, self.deleted)} - {int}:
            raise ValueError("its list of deleted photos")

    def write(self, archive: ZipFile) -> None:
        archive.writestr(MANIFEST, json.dumps(asdict(self), indent=1))


@contextmanager
def open_backup(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Whatever the block cannot make sense of is reported as damage."""
    try:
        with ZipFile(path) as archive:
            check_offsets(archive)
            if MANIFEST not in archive.namelist():
                raise AnnorError(f"{printable(path)} is not a backup. For a zip of photos, use `annor import`.")
            if sum(each.file_size for each in archive.infolist()) > MAX_EXPANSION * path.stat().st_size:
                raise ValueError(f"it expands over {MAX_EXPANSION} times")
            with archive.open(MANIFEST) as file:
                fields = json.loads(file.read(MAX_MANIFEST))
            if fields["format"] > FORMAT or not are_known(fields["migrations"]):
                raise AnnorError(f"{printable(path)} was written by a newer Annor. Upgrade to restore it.")
            yield archive, Manifest(**fields)
    except _DAMAGE as error:
        cause = str(error)[:200]
        raise AnnorError(f"{printable(path)} is cut off, damaged or not a backup ({cause}).") from error
