"""Finding photo files in folders."""

import os
from collections.abc import Callable, Iterator
from itertools import filterfalse
from pathlib import Path

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".avif"),
    *(".heic", ".heif", ".hif", ".tif", ".tiff", ".gif", ".bmp"),
)
RAW_SUFFIXES = (".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2")
LITTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir"}


def is_photo_name(name: str) -> bool:
    return name.strip().lower().endswith(SUFFIXES)


def is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in LITTER


def walk(folder: Path, on_error: Callable[[OSError], object]) -> Iterator[Path]:
    """Every file under a folder, in order, less hidden files and what operating systems leave about."""
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:  # A link may lead in a circle.
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(filterfalse(is_litter, folders))
        yield from (Path(parent, name) for name in sorted(filterfalse(is_litter, names)))


def printable(path: str | os.PathLike[str]) -> str:
    """A name that can be stored and shown, even if the file system's bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")
