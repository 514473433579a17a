"""Text files, as editors and spreadsheets save them."""

from pathlib import Path

from charset_normalizer import from_bytes

from annotation.formats.records import FormatError

MAX_BYTES = 200_000_000


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise FormatError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for a text file.")
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise FormatError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(text)
