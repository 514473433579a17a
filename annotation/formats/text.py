"""Text files, as editors and spreadsheets save them."""

import re
from pathlib import Path

from bs4.dammit import UnicodeDammit

from annotation.formats.records import FormatError
from indexing.photos.files import printable

MAX_BYTES = 1_000_000_000


def read_text(path: Path, name: str = "", limit: int = MAX_BYTES) -> str:
    """Messages call the file `name`."""
    name = name or printable(path)
    if path.stat().st_size > limit:
        raise FormatError(f"{name} is over the limit of {limit // 10**6:,} MB for such a file.")
    if not (content := path.read_bytes()):
        return ""
    # A byte order mark, or else these in order. Guessing by statistics misreads short UTF-8 files.
    read = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text, encoding = read.unicode_markup or "", read.original_encoding or "utf-8"
    # Any bytes pass for Windows-1252, but other scripts come out as runs of accents that no Western word has.
    foreign = not encoding.startswith("utf") and (encoding != "windows-1252" or re.search(r"[^\0-\x7f]{4}", text))
    if foreign or read.contains_replacement_characters:
        raise FormatError(f"{name} is not in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return text
