"""A table of file names and keywords, such as `keywords.csv`."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from annotation.formats.records import FormatError
from annotation.formats.text import read_text
from annotation.lexicon.words import split_words
from indexing.photos.files import is_photo_name

_FILE = re.compile(r"(source|image|photo|picture|img)?(file|image|photo|picture|img|path)s?(name|path)?|name")
_KEYWORDS = re.compile(r"(keyword|tag|label|word|subject)s?\d*")
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50


@dataclass(frozen=True)
class Row:
    line: int
    file: str
    keywords: list[str]


@dataclass(frozen=True)
class _Layout:
    """`keywords` are the columns that hold them, and `width` is the header's."""

    delimiter: str
    first_line: int
    file: int = 0
    keywords: tuple[int, ...] = ()
    width: int = 1


def read_table(path: Path) -> Iterator[Row]:
    text = read_text(path)
    layout = _find_layout(text, path)
    for line, cells in _rows(text, layout.delimiter, path):
        if line < layout.first_line or not any(cells) or _header(cells, path):
            continue
        held = [cells[column] for column in layout.keywords if column < len(cells)]
        # Keywords typed without quotes spill over past the header, which is clear only if they come last.
        if any(cells[layout.width :]) and layout.keywords and layout.width - 1 not in layout.keywords:
            raise FormatError(f"{path}, line {line}: more cells than headings. Put quotation marks round the keywords.")
        held += cells[layout.width :]
        if any(is_photo_name(piece) for cell in held if "\n" in cell for piece in split_words([cell])):
            raise FormatError(f"{path}, line {line}: a quotation mark is not closed.")
        yield Row(line, cells[layout.file] if layout.file < len(cells) else "", split_words(held))


def _rows(text: str, delimiter: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line on which it starts."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise FormatError(f"{path}, line {line}: {error}. Is a quotation mark not closed?") from error


def _find_layout(text: str, path: Path) -> _Layout:
    start = text[:100_000]
    tables = {each: list(islice(_rows(start, each, path), _HEADER_WITHIN)) for each in _DELIMITERS}
    for delimiter, rows in tables.items():
        for line, cells in rows:
            if header := _header(cells, path):
                file, keywords = header
                return _Layout(delimiter, line + 1, file, keywords, len(cells))
    for delimiter, rows in tables.items():
        line, cells = next((row for row in rows if any(row[1])), (0, [""]))
        if is_photo_name(cells[0]):
            return _Layout(delimiter, line)
    raise FormatError(f"{path} has no header row with a “file” column and a “keywords” column.")


def _header(cells: list[str], path: Path) -> tuple[int, tuple[int, ...]] | None:
    """The file column and the keyword columns, if this row is a header."""
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    files = [column for column, name in enumerate(names) if _FILE.fullmatch(name)]
    keywords = [column for column, name in enumerate(names) if _KEYWORDS.fullmatch(name)]
    if not files or not keywords or any(map(is_photo_name, cells)):
        return None
    files = [column for column in files if names[column] == "file"] or files
    # ExifTool writes the same list as Keywords and as Subject, and a photo may have only one of them.
    named = [column for column in keywords if names[column] == "keywords"]
    if named:
        keywords = named + [column for column in keywords if names[column] == "subject"]
    for columns, wanted in ((files, "file"), (named or keywords, "keywords")):
        if len({names[column].rstrip("s0123456789") for column in columns}) > 1:
            choices = " or ".join(f"“{cells[column]}”" for column in columns)
            raise FormatError(f"{path}: the {wanted} column could be {choices}. Name the right one “{wanted}”.")
    return files[0], tuple(keywords)
