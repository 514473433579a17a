"""Room on this process's own disk, for readers and writers that need real files."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from filelock import FileLock, Timeout

from annor_web.library import files
from annor_web.library.models import Photo
from indexing.photos.decode import BadPhotoError


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """In the home, since the system's temporary folder is often small, or in memory."""
    root = settings.HOME / "scratch"
    root.mkdir(0o700, exist_ok=True)
    for other in filter(Path.is_dir, root.iterdir()):
        with suppress(Timeout), _holding(other):
            pass  # Its process was killed.
    with _holding(folder := root / uuid.uuid4().hex):
        folder.mkdir()
        yield folder


def fetch(name: str, target: Path) -> None:
    """Make a stored file appear at `target`: as a hard link where that can be, or else as a copy."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(default_storage.path(name))
    except (NotImplementedError, OSError):
        with default_storage.open(name) as source, target.open("xb") as copy:
            shutil.copyfileobj(source, copy)


def fetch_original(photo: Photo, target: Path) -> None:
    """Raises `BadPhotoError` if it is missing or has changed."""
    if cause := files.trouble(photo):
        raise BadPhotoError(cause)
    if photo.path:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.symlink_to(files.location(photo))
        return
    try:
        fetch(files.name_of(photo.key, files.ORIGINAL), target)
    except FileNotFoundError:
        raise BadPhotoError(files.LOST) from None


@contextmanager
def _holding(folder: Path) -> Iterator[None]:
    lock = folder.with_suffix(".lock")
    with FileLock(lock, timeout=0):
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            lock.unlink(missing_ok=True)
