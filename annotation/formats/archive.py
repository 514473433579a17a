"""Unpacking a zip from outside."""

import shutil
import stat
import struct
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from annotation.formats.records import FormatError, Progress, Skipped
from indexing.photos.files import is_litter, printable

MAX_FILES = 500_000
MAX_BYTES = 200 * 10**9
# Photos hardly shrink, and label files about tenfold. A small zip may expand to `ALWAYS_BYTES` whatever its ratio.
MAX_RATIO = 100
ALWAYS_BYTES = 50 * 10**6

_ENCRYPTED, _UTF8 = 0x1, 0x800
_UNICODE_PATH = 0x7075
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, struct.error)


def unpack(zip_path: Path, folder: Path, progress: Progress | None = None) -> list[Skipped]:
    """Unpack into an empty folder, and return the entries left out. Past a limit, nothing is written."""
    try:
        archive = zipfile.ZipFile(zip_path)
    except (OSError, *_DAMAGE) as error:
        raise FormatError(f"{printable(zip_path.name)} is not a zip, or is cut off ({error}).") from error
    folder.mkdir(parents=True, exist_ok=True)
    skipped = []
    with archive:
        entries = archive.infolist()
        _check_limits(entries, zip_path, folder)
        for done, entry in enumerate(entries, 1):
            name = _name(entry)
            if cause := _extract(archive, entry, name, folder):
                skipped.append(Skipped(name, cause))
            if progress:
                progress(done, len(entries))
    return skipped


def _check_limits(entries: list[zipfile.ZipInfo], zip_path: Path, folder: Path) -> None:
    """By the sizes that the zip declares, beyond which `zipfile` does not read."""
    name, size = printable(zip_path.name), sum(entry.file_size for entry in entries)
    if len(entries) > MAX_FILES:
        raise FormatError(f"{name} has {len(entries):,} files, over the limit of {MAX_FILES:,}.")
    if size > MAX_BYTES:
        raise FormatError(f"{name} unpacks to {size / 10**9:,.0f} GB, over the limit of {MAX_BYTES // 10**9} GB.")
    if size > max(ALWAYS_BYTES, MAX_RATIO * zip_path.stat().st_size):
        raise FormatError(f"{name} unpacks to {size // 10**6:,} MB, over the limit of {MAX_RATIO} times its own size.")
    if size > shutil.disk_usage(folder).free:
        raise FormatError(f"{name} unpacks to {size // 10**6:,} MB, which is more than the disk has free.")
    if any(entry.flag_bits & _ENCRYPTED for entry in entries):
        raise FormatError(f"{name} needs a password. Unpack it yourself, and import the folder.")


def _extract(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str, folder: Path) -> str | None:
    """Why the entry is left out, if that is worth saying."""
    path = PureWindowsPath(name)  # Either slash separates.
    if path.root or ".." in path.parts or "\0" in name:
        return "Its path leads out of the zip."
    if name.endswith(("/", "\\")) or not path.parts or any(map(is_litter, path.parts)):
        return None
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "It is a link."
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # `zipfile` unpacks bzip2 and LZMA a whole block at a time, whatever size was declared.
        return "It is packed by an unusual method. Unpack the zip yourself, and import the folder."
    target = folder.joinpath(*path.parts)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        copy = target.open("xb")
    except (FileExistsError, NotADirectoryError):
        return "The zip has another file of the same name."
    except (OSError, RecursionError):
        return "Its name is too long, or cannot be used on this disk."
    try:
        with copy, archive.open(entry) as packed:
            shutil.copyfileobj(packed, copy)
    except _DAMAGE as error:
        target.unlink()
        return f"It is damaged ({error})."
    return None


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so; Windows tools put it in an extra field, beside a local code page."""
    if entry.flag_bits & _UTF8:
        return entry.filename
    raw, extra = entry.orig_filename.encode("cp437"), entry.extra
    while len(extra) >= 4:
        kind, length = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH and length > 5:
            raw = extra[9 : 4 + length]
        extra = extra[4 + length :]
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return entry.filename
