"""Text files, as editors and spreadsheets save them."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

from annotation.formats.records import FormatError

MAX_BYTES = 200_000_000


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise FormatError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for a text file.")
    # A byte order mark, or else these in order. Guessing by statistics misreads short UTF-8 files.
    return UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
