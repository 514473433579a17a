"""Finding the photo that a label file names. Only photos that the scan found can match, so none outside can."""

import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from annotation.formats.records import PhotoRecord

LABEL_FOLDERS = {"annotation", "annotations", "ann", "anns", "json", "jsons", "label", "labels", "txt", "xml", "xmls"}
MASK_FOLDERS = ("segmentationclass", "segmentationobject")
PHOTO_FOLDERS = ("images", "jpegimages", "image", "img", "imgs", "photos")

Matches = list[PhotoRecord]


class Finder:
    """Names and folders are paths inside the import, with forward slashes; the top folder is ""."""

    def __init__(self, photos: list[PhotoRecord]) -> None:
        self._stems: dict[str, Matches] = defaultdict(list)
        self._below: dict[str, Matches] = defaultdict(list)
        self._indexes: dict[str, _Index] = {}
        for photo in photos:
            self._stems[_stem(loose(photo.name))].append(photo)
            for folder in folders_above(photo.name):
                self._below[folder].append(photo)

    def with_stem(self, stem: str) -> Matches:
        """The photos whose path is this and a suffix."""
        matches = self._stems.get(loose(stem), [])
        return [photo for photo in matches if _stem(photo.name) == stem] or matches

    def at(self, path: str) -> Matches:
        matches = [photo for photo in self.with_stem(_stem(path)) if loose(photo.name) == loose(path)]
        return [photo for photo in matches if photo.name == path] or matches

    def find(self, name: str, folder: str, shorten: bool = True) -> Matches:
        """A name as someone typed it, in or below a folder."""
        if folder not in self._indexes:
            self._indexes[folder] = _Index(self._below.get(folder, []), folder)
        return self._indexes[folder].find(name, shorten) if name else []

    def find_all(self, names: Iterable[str], label_file: str) -> dict[str, Matches]:
        """For a file that lists many photos.

        Splits reuse names, so a name is sought in the folder that the file is named for, and then in the nearest
        one with any photos. Only a whole path reaches further.
        """
        above, split = folders_above(label_file), _stem(posixpath.basename(label_file)).rpartition("_")[2]
        splits = [posixpath.join(folder, each) for folder in above[:2] for each in (split, f"images/{split}")]
        near = [*filter(self._below.get, splits), next(filter(self._below.get, above), "")]

        def attempts(name: str) -> Iterator[Matches]:
            if "/" in (path := name.replace("\\", "/")):
                yield from (self.at(posixpath.normpath(posixpath.join(folder, path))) for folder in above)
            yield from (self.find(name, folder) for folder in near)

        found = {name: next(filter(None, attempts(name)), []) for name in {*names}}
        # `a/1.jpg` and `b/1.jpg` must not both land on the one `1.jpg` that is there.
        claims = Counter(photo for photo, _ in {(one[0].name, loose(name)) for name, one in found.items() if one})
        for name, matches in found.items():
            if len(matches) == 1 and claims[matches[0].name] > 1 and not _ends_in(matches[0].name, name):
                found[name] = []
        return found

    def own(self, label_file: str, declared: str = "") -> Matches:
        """The photo of a label file that has just one: by its stem, or else by the name that it declares.

        Files are renamed and copied more often than their contents are corrected, so the stem goes first.
        """
        folder, stem = posixpath.split(_stem(label_file))
        declared = declared.strip().replace("\\", "/")
        base = posixpath.basename(declared)
        places = [folder, *_twins(folder)]
        for place in places:
            if matches := self.with_stem(posixpath.join(place, stem)):
                return [photo for photo in matches if _ends_in(photo.name, base)] or matches
        paths = [posixpath.normpath(posixpath.join(folder, declared)), *(posixpath.join(at, base) for at in places)]
        if matches := next(filter(None, map(self.at, paths)), []) if base else []:
            return matches
        # Splits reuse names, so the whole import is searched only if the labels are kept apart from any photos.
        apart = (len(places) > 1 or not folder) and self._photo_folders.isdisjoint(map(loose, places))
        return self.find(base or stem, "") if apart else []

    @cached_property
    def _photo_folders(self) -> set[str]:
        return {posixpath.dirname(stem) for stem in self._stems}


class _Index:
    def __init__(self, photos: Matches, folder: str) -> None:
        self._photos: dict[tuple[str, str], Matches] = defaultdict(list)
        for photo in photos:
            name = photo.name.removeprefix(f"{folder}/")
            path = loose(name)
            base = posixpath.basename(path)
            keys = [("exact", name), ("path", path), ("name", base), ("stem", _stem(base))]
            for key in [*keys, ("path without suffix", _stem(path))]:
                self._photos[key].append(photo)

    def find(self, name: str, shorten: bool) -> Matches:
        return next((self._photos[key] for key in self._keys(name, shorten) if key in self._photos), [])

    @staticmethod
    def _keys(name: str, shorten: bool) -> Iterator[tuple[str, str]]:
        yield "exact", name
        parts = [part for part in loose(name[-4096:]).split("/") if part not in ("", ".")]
        # A path from another machine still ends in the path inside this folder.
        yield from (("path", "/".join(parts[start:])) for start in range(len(parts) if shorten else 1))
        yield from ((kind, "/".join(parts)) for kind in ("name", "path without suffix", "stem"))
        if shorten and parts and (name.startswith(("/", "\\")) or parts[0].endswith(":")):
            yield "name", parts[-1]


def folders_above(name: str) -> list[str]:
    """From the nearest to the top."""
    parts = name.split("/")
    return ["/".join(parts[:end]) for end in reversed(range(len(parts)))]


def loose(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")


def is_label_folder(name: str) -> bool:
    return name.lower() in LABEL_FOLDERS or name.lower().startswith(MASK_FOLDERS)


def _twins(folder: str) -> Iterator[str]:
    """Where tools put the photos of `labels/train` or `Annotations`."""
    parts = folder.split("/")
    for index in reversed(range(len(parts))):
        if is_label_folder(parts[index]):
            for twin in (*PHOTO_FOLDERS, ""):
                yield "/".join(filter(None, [*parts[:index], twin, *parts[index + 1 :]]))


def _stem(path: str) -> str:
    return posixpath.splitext(path)[0]


def _ends_in(path: str, end: str) -> bool:
    return f"/{loose(path)}".endswith("/" + re.sub(r"^(\.\.?/)+", "", loose(end)))
