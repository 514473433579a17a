"""Finding the photo that a label file names."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from annotation.formats.records import PhotoRecord
from indexing.photos.files import printable


class Finder:
    """Matches a name as it was typed to the photos that are really there, so none outside can be named."""

    def __init__(self, photos: list[PhotoRecord], folder: Path) -> None:
        self._photos: dict[tuple[str, str], list[PhotoRecord]] = defaultdict(list)
        for photo in photos:
            name = printable(photo.path.relative_to(folder))
            path = _loose(name)
            keys = [("exact", name), ("path", str(path)), ("name", path.name), ("stem", path.stem)]
            for key in [*keys, ("path without suffix", str(path.with_suffix("")))]:
                self._photos[key].append(photo)

    def find(self, name: str, shorten: bool = True) -> list[PhotoRecord]:
        return next((self._photos[key] for key in self._keys(name, shorten) if key in self._photos), [])

    @staticmethod
    def _keys(name: str, shorten: bool) -> Iterator[tuple[str, str]]:
        yield "exact", name
        path = _loose(name)
        # A path from another machine still ends in the path inside this folder.
        yield from (("path", "/".join(path.parts[start:])) for start in range(len(path.parts) if shorten else 1))
        yield from ((kind, str(path)) for kind in ("name", "path without suffix", "stem"))


def why_not(name: str, matches: list[PhotoRecord]) -> str:
    """Why a name that matches no photo, or several, cannot be used."""
    if not name:
        return "no file name"
    names = " or ".join(photo.name for photo in matches[:5])
    return f"it could be {names}; give its full name" if matches else "there is no such photo"


def _loose(name: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", name).casefold().replace("\\", "/"))
