"""Working out where a table's header is, and which columns hold the file names, the keywords and the details."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from annotation.formats import headings
from annotation.formats.cells import Row
from annotation.formats.headings import plain
from annotation.formats.records import AmbiguousColumnError
from indexing.photos.files import is_photo_name

HEADER_WITHIN = 50
# Offered beside a table's headings when it is asked which column holds the keywords.
WORD_COLUMNS, NO_COLUMN = "one column a word", "no keywords"

_YES = {"x", "y", "yes", "true", "✓", "✔", "ja", "wahr", "oui", "vrai"}
_NO = {"", "-", "n", "no", "false", "nein", "falsch", "non", "faux", "na", "n/a", "nan"}
_SAMPLE = 200
_NUMBER = re.compile(r"[-+\d.,:/ %e]*")

IsPhoto = Callable[[str], bool]


@dataclass
class Layout:
    """`keywords` are columns of lists, and `flags` columns that are each headed by a word. `header` may be empty."""

    header: list[str]
    body: Sequence[Row]
    file: int
    keywords: list[int] = field(default_factory=list)
    flags: list[int] = field(default_factory=list)
    absent: list[int] = field(default_factory=list)
    verdict: int | None = None
    details: dict[str, int] = field(default_factory=dict)
    asked_for: bool = False


def fitness(rows: Sequence[Row], is_photo: IsPhoto) -> tuple[bool, int, int]:
    """How much these first rows look like a table of photos: for choosing a delimiter."""
    split = [row.cells for row in rows if len(row.cells) > 1]
    return (
        any(map(_is_header, split[:HEADER_WITHIN])),
        sum(any(map(is_photo, cells[:HEADER_WITHIN])) for cells in split),
        sum(any(map(is_photo_name, cells)) for cells in split),
    )


def find_layout(rows: Sequence[Row], is_photo: IsPhoto, wanted: str | None, name: str) -> Layout | None:
    """None if no column names photos. `wanted` is the heading of the keyword column, if the user has said."""
    rows = [row for row in rows if any(row.cells) or row.error]
    if (start := _body_start(rows, is_photo)) is None:
        return None
    titles = [row.cells for row in rows[:start] if len(row.cells) > 1]
    header = max(reversed(titles), key=lambda cells: (_is_header(cells), sum(map(bool, cells))), default=[])
    # Tables that were pasted together repeat their header.
    body = [row for row in rows[start:] if row.error or not (row.cells == header or _is_header(row.cells, strict=True))]
    layout = Layout(header, body, _file_column(header, body[:_SAMPLE], is_photo))
    if header:
        # A row of totals or of units says nothing about the columns.
        named = [row for row in body if is_photo_name(text := cell(row.cells, layout.file)) or is_photo(text)]
        _assign(layout, named or body, wanted, name)
    return layout


def cell(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


@lru_cache(maxsize=1024)
def mark(text: str) -> bool | None:
    """What a cell of a 0/1 column says. None if it is neither."""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = None
    if text.casefold() in _YES or number == 1:
        return True
    return False if text.casefold() in _NO or number in (0, -1) else None


def _is_header(cells: list[str], strict: bool = False) -> bool:
    """Only what nobody would take for anything else. Other headers are known by the rows below them."""
    if any(map(is_photo_name, cells)) or not any(headings.FILE.fullmatch(plain(each)) for each in cells):
        return False
    return any(headings.is_keywords(each) or (not strict and headings.is_detail(each)) for each in cells)


def _body_start(rows: Sequence[Row], is_photo: IsPhoto) -> int | None:
    top = [row.cells for row in rows[: HEADER_WITHIN + 1]]
    named = next((index for index, cells in enumerate(top) if any(map(is_photo_name, cells))), None)
    if (header := next((index for index, cells in enumerate(top) if _is_header(cells)), None)) is not None:
        return header + 1 if named is None or header < named or len(top[named]) < 2 else named
    if named is not None:
        return named
    return next((index for index, cells in enumerate(top) if any(map(is_photo, cells))), None)


def _file_column(header: list[str], sample: Sequence[Row], is_photo: IsPhoto) -> int:
    def evidence(column: int) -> tuple[bool, bool, bool, int, bool]:
        values = [value for row in sample if (value := cell(row.cells, column))]
        found, heading = len({*filter(is_photo, values)}), plain(cell(header, column))
        named = 2 * sum(map(is_photo_name, values)) > len(values)
        return named and found > 0, named, bool(headings.FILE.fullmatch(heading)), found, heading == "file"

    return max(range(max([len(header), 1, *(len(row.cells) for row in sample)])), key=evidence)


def _assign(layout: Layout, rows: list[Row], wanted: str | None, name: str) -> None:
    header = layout.header
    columns = [column for column, heading in enumerate(header) if heading and column != layout.file]
    values = {column: Counter(cell(row.cells, column) for row in rows) for column in columns}
    binary = [column for column in columns if _holds_marks(header[column], values[column])]
    # Among such columns, "date" is a fruit and "label" a thing in the photo.
    lists = (each for each in columns if each not in binary or plain(header[each]) == "keywords")
    wide = len(binary) > 1 and not any(headings.is_keywords(header[each]) for each in lists)
    others = [column for column in columns if not (wide and column in binary)]
    names = {plain(header[column]): column for column in reversed(others)}
    for detail, known in headings.DETAILS.items():
        if found := [names[each] for each in known if each in names]:
            layout.details[detail] = found[0]
    layout.absent = [column for each, column in names.items() if headings.ABSENT.fullmatch(each)]
    flags = [column for column in binary if column not in layout.details.values() and not _is_index(header[column])]

    chosen = [column for column in columns if wanted and _same(header[column], wanted)]
    layout.asked_for = bool(chosen) or wanted == NO_COLUMN or (wanted == WORD_COLUMNS and bool(flags))
    if layout.asked_for:
        layout.keywords, layout.flags = chosen, flags if wanted == WORD_COLUMNS and not chosen else []
        layout.details = {detail: column for detail, column in layout.details.items() if column not in chosen}
    elif known_columns := [column for column in others if headings.is_keywords(header[column])]:
        layout.keywords = _settle(header, known_columns, name)
    else:
        texts = [
            column
            for column in others
            if column not in binary
            and not headings.is_never_keywords(header[column])
            and not all(_NUMBER.fullmatch(value) or is_photo_name(value) for value in values[column])
        ]
        # A lone column is there to be read. Beside details it may as well be a place or a person.
        if len(texts) + bool(flags) > 1 or (texts and layout.details):
            raise _question([header[column] for column in texts] + [WORD_COLUMNS] * bool(flags) + [NO_COLUMN], name)
        layout.keywords, layout.flags = texts, flags
    if layout.keywords:
        layout.verdict = next((each for each in binary if headings.VERDICT.fullmatch(plain(header[each]))), None)


def _holds_marks(heading: str, values: Counter[str]) -> bool:
    """A few strays do not stop a column from being one of noughts and ones; their rows are reported."""
    filled = [value for value in values if value]
    figures = any(_NUMBER.fullmatch(value) and mark(value) is not None for value in filled)
    if not (strays := sum(values[value] for value in filled if mark(value) is None)):
        return bool(filled) and (figures or not headings.is_keywords(heading))
    has_other_use = headings.is_keywords(heading) or headings.is_never_keywords(heading)
    return figures and not has_other_use and 3 * strays <= values.total()


def _is_index(heading: str) -> bool:
    return bool(re.fullmatch(r"|id|index|no|unnamed\d*", plain(heading)))


def _same(heading: str, wanted: str) -> bool:
    return heading.casefold().split() == wanted.casefold().split()


def _settle(header: list[str], columns: list[int], name: str) -> list[int]:
    """Numbered columns are one list. ExifTool writes the same list as Keywords and as Subject, or as either."""
    names = {column: plain(header[column]).rstrip("0123456789").removesuffix("s") for column in columns}
    if "keyword" in names.values():
        return [column for column in columns if names[column] in ("keyword", "subject")]
    if len({*names.values()}) > 1:
        raise _question([header[column] for column in columns], name)
    return columns


def _question(choices: list[str], name: str) -> AmbiguousColumnError:
    listed = " or ".join(f"“{choice}”" for choice in choices[:12])
    return AmbiguousColumnError(f"{name}: the keyword column could be {listed}.", choices)
