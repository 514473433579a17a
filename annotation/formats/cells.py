"""Rows of text cells, out of CSV and xlsx files and into CSV."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from annotation.formats.archive import DAMAGE, open_zip
from annotation.formats.records import FormatError
from annotation.lexicon.words import split_words
from indexing.photos.files import is_photo_name

MAX_XLSX_BYTES = 1_000_000_000
MAX_XLSX_CELLS = 20_000_000
# What programs, and then people too, put in a cell that has no value.
MISSING = {"", "n/a", "#n/a", "nan", "null"}
BLANKS = MISSING | {"-"}

# Where the list separator is a semicolon, a spreadsheet starts a new cell there too, even inside quotation marks.
_START = r"(^|[;\t\r\n])"
# A long run of blanks is guarded whatever follows it, since looking to its end from each would take for ever.
_FORMULA = r"""(?=['"\s]{0,40}+['"\s=+\-@＝＋－＠])"""
_DANGEROUS, _GUARDED = re.compile(_START + _FORMULA), re.compile(f"{_START}'{_FORMULA}")


class Row(NamedTuple):
    """A row with an `error` has no cells."""

    line: int
    cells: list[str]
    error: str = ""


def text_rows(text: str, delimiter: str) -> Iterator[Row]:
    """After a quotation mark that is not closed, reading starts again on the next line."""
    lines, start = io.StringIO(text, newline=None).readlines(), 0
    while start < len(lines):
        first = start
        reader = csv.reader(
            map(lines.__getitem__, range(first, len(lines))), delimiter=delimiter, skipinitialspace=True
        )
        try:
            for cells in reader:
                end = first + reader.line_num
                if end > start + 1:
                    _check_closed(lines[start:end], delimiter)
                yield Row(start + 1, [_unguard(cell).strip() for cell in cells])
                start = end
            return
        except csv.Error:
            start += 1
            yield Row(start, [], "a quotation mark is not closed, or a cell is too long")


def xlsx_sheets(path: Path, name: str) -> Iterator[tuple[str, list[Row]]]:
    """Each visible sheet's title and its rows that are not empty. A formula gives its last result."""
    import openpyxl  # Slow to load, and seldom needed.

    with open_zip(path, name, MAX_XLSX_BYTES) as archive:
        for entry in archive.infolist():
            with _explaining(name), archive.open(entry) as part:
                if b"<!DOCTYPE" in part.read(100_000).replace(b"\0", b""):
                    raise FormatError(f"{name} declares XML entities, which could expand without limit.")
    cells = 0
    with _explaining(name), warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        sheets = []
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets:
            sheet.reset_dimensions()  # Some programs state them wrongly.
            rows = []
            for line, values in zip(count(1), sheet.iter_rows(values_only=True)):
                if (cells := cells + len(values) + 1) > MAX_XLSX_CELLS:
                    raise FormatError(f"{name} has more than the limit of {MAX_XLSX_CELLS:,} cells.")
                if any(value is not None for value in values):
                    rows.append(Row(line, [*map(_as_text, values)]))
            if sheet.sheet_state == "visible":
                sheets.append((sheet.title, rows))
    yield from sheets


@contextmanager
def csv_writer(path: Path, header: list[str]) -> Iterator[Callable[[Iterable[object]], None]]:
    """With the mark by which Excel knows UTF-8."""
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        yield lambda cells: writer.writerow([guarded(str(cell)) for cell in cells])


def guarded(cell: str) -> str:
    """With an apostrophe before whatever a spreadsheet could run as a formula."""
    return _DANGEROUS.sub(r"\1'", cell)


def _check_closed(lines: list[str], delimiter: str) -> None:
    """A cell may hold line breaks, but one that swallows the rows after it is a mistake."""
    if "".join(lines).count('"') % 2 or any(map(is_photo_name, split_words(lines[1:]))):
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))


def _unguard(cell: str) -> str:
    return _GUARDED.sub(r"\1", cell) if "'" in cell else cell


def _as_text(value: Any) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else _unguard(str(value)).strip()


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, OSError, KeyError, IndexError, TypeError, AttributeError, SyntaxError, OverflowError) as error:
        raise FormatError(f"{name} is damaged, or is not an Excel workbook ({error}).") from error
