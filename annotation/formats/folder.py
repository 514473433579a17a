"""A folder of photos, each labelled by the `keywords.csv` beside or above it, if there is one."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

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
        listed = _apply(path, root, found)
        return Collection([photo for photo in found.photos if photo.name in listed], found.skipped)
    for table in tables:
        _apply(table, root, found)
    return found


def scan(root: Path) -> tuple[Collection, list[Path]]:
    """The photos under a folder, with no keywords yet, and its keyword tables."""
    found, tables = Collection(), []
    for file in walk(root, lambda e: found.skipped.append(Skipped(printable(e.filename), f"{e.strerror}."))):
        name = printable(file.relative_to(root))
        if is_photo_name(file.name):
            found.photos.append(PhotoRecord(file, name))
        elif file.stem.lower() == "keywords" and file.suffix.lower() in _TABLE_SUFFIXES:
            tables.append(file)
        else:
            found.passed_over.append(name)
    return found, tables


def _apply(table: Path, root: Path, found: Collection) -> set[str]:
    """Give the photos their keywords, and return the names of those that the table lists."""
    finder = _Finder([photo for photo in found.photos if photo.path.is_relative_to(table.parent)], table.parent)
    listed = set()
    for row in read_table(table):
        where = f"{printable(table.relative_to(root))}, line {row.line}"
        matches = finder.find(row.file)
        if len(matches) != 1:
            names = " or ".join(photo.name for photo in matches[:5])
            cause = f"it could be {names}; give its full name" if matches else "there is no such photo"
            found.skipped.append(Skipped(row.file or where, f"{where}: {cause if row.file else 'no file name'}."))
            continue
        listed.add(matches[0].name)
        for keyword in row.keywords:
            try:
                if (word := clean_word(keyword)) not in matches[0].keywords:
                    matches[0].keywords.append(word)
            except BadWordError as error:
                found.skipped.append(Skipped(row.file, f"{where}: {error} The other keywords are kept."))
    return listed


class _Finder:
    """Matches a name as it was typed to the photos that are really there, so none outside can be named."""

    def __init__(self, photos: list[PhotoRecord], folder: Path) -> None:
        self._photos: dict[tuple[str, str], list[PhotoRecord]] = defaultdict(list)
        for photo in photos:
            name = printable(photo.path.relative_to(folder))
            path = _loose(name)
            keys = [("exact", name), ("path", str(path)), ("name", path.name), ("stem", path.stem)]
            for key in [*keys, ("path without suffix", str(path.with_suffix("")))]:
                self._photos[key].append(photo)

    def find(self, name: str) -> list[PhotoRecord]:
        return next((self._photos[key] for key in self._keys(name) if key in self._photos), [])

    @staticmethod
    def _keys(name: str) -> Iterator[tuple[str, str]]:
        yield "exact", name
        path = _loose(name)
        # A path from another machine still ends in the path inside this folder.
        yield from (("path", "/".join(path.parts[start:])) for start in range(len(path.parts)))
        yield from ((kind, str(path)) for kind in ("name", "path without suffix", "stem"))


def _loose(name: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", name).casefold().replace("\\", "/"))
