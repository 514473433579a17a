"""Which label file an imported keyword or region is from.

A source is `label file/photo`, both by their bare names. So a corrected file replaces what it said before, wherever
it lies and however it arrives, and the same bytes under another name keep their own keywords. A keyword that any of
several files could have given names them all, and is replaced only when they all come again.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from annotation.formats.finder import loose
from annotation.formats.folder_names import folder_keywords
from annotation.formats.records import Collection, PhotoRecord
from indexing.photos.files import printable

# What has no source is only ever added.
NONE = ""
MAX_FILES = 5
_FILE_FOR_EACH_PHOTO = {"labelme", "voc", "yolo", "xmp"}


class Sources:
    def __init__(self, collection: Collection) -> None:
        # A file that could not be read must not be taken for silent because another of its name was read.
        self._files = set(map(bare, collection.formats)) - {bare(each.file) for each in collection.skipped}
        self._tables = {bare(name) for name, kind in collection.formats.items() if kind == "table"}
        self._lists = {bare(name) for name, kind in collection.formats.items() if kind not in _FILE_FOR_EACH_PHOTO}
        self._sidecars: dict[str, set[str]] = defaultdict(set)
        self._own: dict[str, set[str]] = defaultdict(set)
        for name, kind in collection.formats.items():
            if kind in _FILE_FOR_EACH_PHOTO:
                (self._sidecars if kind == "xmp" else self._own)[_stem(name)].add(bare(name))

    def of_region(self, record: PhotoRecord, file: Path) -> str:
        return _source([printable(file.name)], record)

    def of_keyword(self, record: PhotoRecord, word: str) -> str:
        """Or of a "no"."""
        if word in record.partial:
            in_folder = word in folder_keywords(record.name, set())
            return NONE if in_folder else _source(self._sidecars_of(record), record)
        if record.table:
            return _source(self._tables, record)
        return _source(
            (self._lists - self._tables) | self._own[_stem(record.name)] or self._sidecars_of(record), record
        )

    def speak_again(self, source: str, record: PhotoRecord) -> bool:
        """Whether this import holds all that an earlier source now says of the photo."""
        *files, photo = source.split("/")
        return photo == bare(record.name) and self._files.issuperset(files)

    def _sidecars_of(self, record: PhotoRecord) -> set[str]:
        return self._sidecars[loose(bare(record.name))] | self._sidecars[_stem(record.name)]


def files_of(source: str) -> list[str]:
    return source.split("/")[:-1]


def bare(name: str) -> str:
    return name.rpartition("/")[2]


def _source(files: Iterable[str], record: PhotoRecord) -> str:
    named = sorted(files)
    return "/".join([*named, bare(record.name)]) if 0 < len(named) <= MAX_FILES else NONE


def _stem(name: str) -> str:
    return loose(PurePosixPath(name).stem)
