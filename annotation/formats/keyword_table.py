"""A table of photos, such as `keywords.csv`: a list of keywords a row, a row a keyword, or a 0/1 column a word."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice

from annotation.formats.cells import BLANKS, MISSING, Row, csv_writer, text_rows, xlsx_sheets
from annotation.formats.dates import is_day_first, parse_date
from annotation.formats.finder import folders_above
from annotation.formats.label_file import LabelFile
from annotation.formats.records import Details, FormatError, PhotoRecord
from annotation.formats.table_layout import IsPhoto, Layout, cell, find_layout, fitness, mark
from annotation.formats.writing import Export
from annotation.lexicon.words import BadWordError, split_words

_DELIMITERS = ",;\t|"
_HEADER = ["file", "keywords", "absent", "title", "caption", "identifier", "date", "rights", "suggested"]


def read_table(file: LabelFile) -> bool:
    """Any table that has labels for photos. One that is named `keywords`, or that the user chose, must have."""
    expected = file.chosen or file.path.stem.lower() == "keywords"
    if file.name.lower().endswith(".txt") and not expected:
        return False
    finder, folder = file.reading.finder, folders_above(file.name)[0]
    is_photo = cache(lambda name: len(name) < 1000 and len(finder.find(name, folder)) == 1)
    layouts = {}
    for sheet, rows in _sheets(file, is_photo):
        layout = find_layout(rows, is_photo, file.reading.options.keyword_column, file.name)
        if layout and _holds_labels(layout, expected):
            layouts[sheet] = layout
    if expected and not layouts:
        raise FormatError(f"{file.name} has no header row with a “file” column and a “keywords” column.")
    for sheet, layout in layouts.items():
        file.reading.column_found |= layout.asked_for
        _apply(file, layout, f"sheet “{sheet}”, row" if sheet else "line")
    return bool(layouts)


def write_table(photos: Iterable[PhotoRecord], export: Export, only_undrawn: bool = False) -> Iterator[PhotoRecord]:
    """Passes each photo on once its row is written, so that the table can go beside any other format."""
    with csv_writer(export.path("keywords.csv"), _HEADER) as write:
        for photo in photos:
            said = photo.details
            details = [said.title, said.caption, said.identifier, said.taken or "", said.rights]
            suggested = join_words([f"{word} ({score:.3f})" for word, score in photo.suggestions.items()])
            keywords = photo.undrawn if only_undrawn else photo.keywords
            write([photo.name, join_words(keywords), join_words(photo.absent), *details, suggested])
            yield photo


def write_csv(photos: Iterable[PhotoRecord], export: Export) -> None:
    for _ in write_table(photos, export):
        pass


def join_words(words: list[str]) -> str:
    """As a JSON list only if a word holds a separator itself."""
    joined = ";".join(words)
    return joined if _split(joined) == words else json.dumps(words, ensure_ascii=False)


def _split(text: str) -> list[str]:
    if text.startswith('["'):
        with suppress(ValueError, RecursionError):
            return [word for word in json.loads(text) if word != ""]
    return split_words([text]) if text.casefold() not in BLANKS else []


def _sheets(file: LabelFile, is_photo: IsPhoto) -> Iterable[tuple[str, list[Row]]]:
    if file.name.lower().endswith(".xlsx"):
        return [] if file.path.name.startswith("~$") else xlsx_sheets(file.path, file.name)  # Excel's lock file.
    start = file.text[:200_000]
    delimiter = max(_DELIMITERS, key=lambda each: fitness(list(islice(text_rows(start, each), 200)), is_photo))
    return [("", list(text_rows(file.text, delimiter)))]


def _holds_labels(layout: Layout, expected: bool) -> bool:
    if not layout.header:
        return expected
    return bool(layout.keywords or layout.flags or layout.details or layout.absent or layout.asked_for)


def _apply(file: LabelFile, layout: Layout, unit: str) -> None:
    finder, folder = file.reading.finder, folders_above(file.name)[0]
    names = {cell(row.cells, layout.file) for row in layout.body}
    matches = {name: finder.find(name, folder, shorten=False) for name in names}
    # "trip/a.jpg" may mean a.jpg, but not if a.jpg has a row of its own.
    named_in_full = {photo.name for found in matches.values() for photo in found}
    shortened = file.find_all(name for name in names if not matches[name])
    matches |= {name: [each for each in found if each.name not in named_in_full] for name, found in shortened.items()}
    dates = layout.details.get("taken")
    day_first = None if dates is None else is_day_first(cell(row.cells, dates) for row in layout.body)
    width = len(layout.header) or layout.file + 1
    for row in layout.body:
        name, place, error = cell(row.cells, layout.file), f"{unit} {row.line}", row.error
        # Keywords typed without quotes spill over past the header, which is clear only if they come last.
        if any(row.cells[width:]) and layout.header and width - 1 not in layout.keywords:
            error = "more cells than headings. Put quotation marks round the keywords"
        if error:
            file.skip(name or file.name, f"{file.name}, {place}: {error}.")
        elif photo := file.photo(name, matches[name], place):
            lists = [cell(row.cells, column) for column in layout.keywords] + row.cells[width:]
            _apply_words(file.at(photo, place), layout, row.cells, lists)
            _apply_details(file, photo, layout, row.cells, day_first)


def _apply_words(file: LabelFile, layout: Layout, cells: list[str], lists: list[str]) -> None:
    verdict = "" if layout.verdict is None else cell(cells, layout.verdict)
    denied = verdict.casefold() not in MISSING and mark(verdict) is False
    for word in (word for text in lists for word in _split(text)):
        with file:
            (file.deny if denied else file.tag)(word)
    for word in (word for column in layout.absent for word in _split(cell(cells, column))):
        with file:
            file.deny(word)
    for column in layout.flags:
        if (said := mark(text := cell(cells, column))) is not False:
            with file:
                if not said:
                    raise BadWordError(f"“{text[:40]}”, under “{layout.header[column]}”, is neither 0 nor 1.")
                file.tag(layout.header[column])


def _apply_details(
    file: LabelFile, photo: PhotoRecord, layout: Layout, cells: list[str], day_first: bool | None
) -> None:
    texts = {detail: cell(cells, column).replace("\0", "") for detail, column in layout.details.items()}
    date, taken = texts.pop("taken", ""), None
    if date.casefold() not in BLANKS:
        with file:
            taken = parse_date(date, day_first)
    photo.stated = photo.stated.over(Details(**texts, taken=taken))
