"""Unpacking a zip from outside."""

import shutil
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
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
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, struct.error)


def unpack(
    zip_path: Path, folder: Path, progress: Progress | None = None, code_page: str | None = None
) -> list[Skipped]:
    """Unpack into an empty folder, and return the entries left out. Past a limit, nothing is written."""
    skipped = []
    with open_zip(zip_path, printable(zip_path.name), code_page=code_page) as archive:
        entries = archive.infolist()
        folder.mkdir(parents=True, exist_ok=True)
        if (size := sum(entry.file_size for entry in entries)) > shutil.disk_usage(folder).free:
            raise FormatError(f"The zip unpacks to {size // 10**6:,} MB, which is more than the disk has free.")
        for done, entry in enumerate(entries, 1):
            name = entry.filename if code_page else _unicode_name(entry) or entry.filename
            if cause := _extract(archive, entry, name, folder):
                skipped.append(Skipped(name, cause))
            if progress:
                progress(done, len(entries))
    return skipped


def legacy_name(zip_path: Path, code_page: str | None) -> str:
    """The first name that is not in Unicode, as it comes out in this code page. Only a person can tell if rightly."""
    name = printable(zip_path.name)
    with open_zip(zip_path, name) as plain, open_zip(zip_path, name, code_page=code_page) as told:
        pairs = zip(plain.infolist(), told.infolist(), strict=True)
        return next((shown.filename for entry, shown in pairs if _unicode_name(entry) is None), "")


@contextmanager
def open_zip(
    path: Path, name: str, max_bytes: int = MAX_BYTES, code_page: str | None = None
) -> Iterator[zipfile.ZipFile]:
    """A zip that is within the limits by the sizes that it declares, beyond which `zipfile` does not read."""
    try:
        archive = zipfile.ZipFile(path, metadata_encoding=code_page)
        check_offsets(archive)
    except (OSError, *DAMAGE) as error:
        if code_page and isinstance(error, UnicodeDecodeError):
            raise FormatError(f"The names in {name} are not in the code page {code_page}.") from error
        raise FormatError(f"{name} is cut off, or is not what its name says ({error}).") from error
    with archive:
        entries = archive.infolist()
        size = sum(entry.file_size for entry in entries)
        unpacks = f"{name} unpacks to {size // 10**6:,} MB, over the limit of"
        if len(entries) > MAX_FILES:
            raise FormatError(f"{name} has {len(entries):,} files, over the limit of {MAX_FILES:,}.")
        if size > max_bytes:
            raise FormatError(f"{unpacks} {max_bytes // 10**6:,} MB.")
        if size > max(ALWAYS_BYTES, MAX_RATIO * path.stat().st_size):
            raise FormatError(f"{unpacks} {MAX_RATIO} times its own size.")
        if any(entry.flag_bits & _ENCRYPTED for entry in entries):
            raise FormatError(f"{name} needs a password. Unpack it yourself, and import the folder.")
        # `zipfile` unpacks bzip2 and LZMA a whole block at a time, whatever size was declared.
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise FormatError(f"{name} is packed by an unusual method. Unpack it yourself, and import the folder.")
        yield archive


def check_offsets(archive: zipfile.ZipFile) -> None:
    """`zipfile` would seek to whatever place an entry gives, and fail as if the disk had."""
    if any(not 0 <= entry.header_offset < archive.start_dir for entry in archive.infolist()):
        archive.close()
        raise zipfile.BadZipFile("its list of files points outside it")


def _extract(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str, folder: Path) -> str | None:
    """Why the entry is left out, if that is worth saying."""
    path = PureWindowsPath(name)  # Either slash separates.
    if path.root or ".." in path.parts or "\0" in name:
        return "Its path leads out of the zip."
    if name.endswith(("/", "\\")) or not path.parts or any(map(is_litter, path.parts)):
        return None
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "It is a link."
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
    except DAMAGE as error:
        target.unlink()
        return f"It is damaged ({error})."
    return None


def _unicode_name(entry: zipfile.ZipInfo) -> str | None:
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
        return None
