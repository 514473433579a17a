"""A folder of photos, each labelled by the `keywords.csv` beside or above it, if there is one."""

from pathlib import Path

from annotation.formats.finder import Finder, why_not
from annotation.formats.keyword_table import read_table
from annotation.formats.records import Collection, FormatError, PhotoRecord, Skipped
from annotation.lexicon.words import BadWordError, clean_word
from indexing.photos.files import is_photo_name, printable, walk

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def read_folder(path: Path) -> Collection:
    """Read a folder, a keyword table of any name together with the photos that it lists, or one photo."""
    if not path.exists():
        raise FormatError(f"{printable(path)} does not exist.")
    if path.is_file() and path.suffix.lower() not in _TABLE_SUFFIXES:
        return Collection([PhotoRecord(path, printable(path.name))])

    root = path if path.is_dir() else path.parent
    found, tables = scan(root)
    if path.is_file():
        listed = _apply(path, root, found.photos, found.skipped)
        return Collection([photo for photo in found.photos if photo.name in listed], found.skipped)
    below: dict[Path, list[PhotoRecord]] = {table.parent: [] for table in tables}
    for photo in found.photos:
        for folder in filter(below.__contains__, photo.path.parents):
            below[folder].append(photo)
    for table in tables:
        _apply(table, root, below[table.parent], found.skipped)
    return found


def scan(root: Path) -> tuple[Collection, list[Path]]:
    """The photos under a folder, with no keywords yet, and its keyword tables."""
    found, tables = Collection(), []
    for file in walk(root, lambda e: found.skipped.append(Skipped(printable(e.filename), f"{e.strerror}."))):
        name = printable(file.relative_to(root))
        if is_photo_name(file.name):
            found.photos.append(PhotoRecord(file, name))
        elif file.name.lower() in ("keywords.csv", "keywords.tsv"):
            tables.append(file)
        else:
            found.passed_over.append(name)
    return found, tables


def _apply(table: Path, root: Path, photos: list[PhotoRecord], skipped: list[Skipped]) -> set[str]:
    """Give the photos their keywords, and return the names of those that the table lists."""
    finder, rows, listed = Finder(photos, table.parent), list(read_table(table)), set()
    named_in_full = {photo.name for row in rows for photo in finder.find(row.file, shorten=False)}
    for row in rows:
        where = f"{printable(table.relative_to(root))}, line {row.line}"
        # "trip/a.jpg" may mean a.jpg, but not if a.jpg has a row of its own.
        matches = finder.find(row.file, shorten=False) or [
            photo for photo in finder.find(row.file) if photo.name not in named_in_full
        ]
        if len(matches) != 1:
            skipped.append(Skipped(row.file or where, f"{where}: {why_not(row.file, matches)}."))
            continue
        listed.add(matches[0].name)
        matches[0].table = table
        for keyword in row.keywords:
            try:
                if (word := clean_word(keyword)) not in matches[0].keywords:
                    matches[0].keywords.append(word)
            except BadWordError as error:
                skipped.append(Skipped(row.file, f"{where}: {error} The other keywords are kept."))
    return listed
