"""Reading whatever the user points at. A new format is one reader and one line in `READERS`."""

from collections.abc import Callable, Iterable
from pathlib import Path

from annotation.formats.coco import read_coco
from annotation.formats.folder import read_folder, scan
from annotation.formats.records import Collection, FormatError, PhotoRecord, Progress, ReadOptions, Skipped, Written
from indexing.photos.files import printable

# Given a label file, the folder that was scanned and what it holds, a reader labels the photos and returns the
# names of those that the file lists. It returns None, and changes nothing, if the file is not in its format.
Reader = Callable[[Path, Path, Collection], set[str] | None]

READERS: dict[str, tuple[str, Reader]] = {
    "coco": (".json", read_coco),
}


# By name. Each value will have `.title` and `.summary` for pages and help.
WRITERS: dict[str, str] = {
    name: name for name in ("csv", "xmp", "coco", "labelme", "cvat", "yolo", "voc", "visterms")
}


def write_collection(
    photos: Iterable[PhotoRecord], format: str, folder: Path, progress: Progress | None = None
) -> Written:
    """Write photos and labels into a new or empty folder. Each photo is copied before the next is asked for."""
    raise NotImplementedError


def read_collection(path: Path, options: ReadOptions = ReadOptions(), progress: Progress | None = None) -> Collection:
    """A folder with every label file in it, one label file with the photos that it lists, or one photo."""
    if path.is_file() and (readers := _readers(path.name)):
        return _read_file(path.absolute(), readers)
    found = read_folder(path)
    for name in [name for name in found.passed_over if _readers(name)]:
        try:
            if _apply(path / name, path, found) is None:
                continue
        except FormatError as error:
            found.skipped.append(Skipped(name, str(error)))
        except OSError as error:
            found.skipped.append(Skipped(name, f"{error.strerror}."))
        found.passed_over.remove(name)
    return found


def _read_file(file: Path, readers: dict[str, Reader]) -> Collection:
    root = file.parent.parent if file.parent.name.lower() == "annotations" else file.parent
    found, _ = scan(root)
    if (listed := _apply(file, root, found)) is None:
        raise FormatError(f"{printable(file)} is not a label file in a known format ({', '.join(readers)}).")
    return Collection([photo for photo in found.photos if photo.name in listed], found.skipped)


def _apply(file: Path, root: Path, found: Collection) -> set[str] | None:
    results = (read(file, root, found) for read in _readers(file.name).values())
    return next((listed for listed in results if listed is not None), None)


def _readers(name: str) -> dict[str, Reader]:
    return {kind: read for kind, (suffix, read) in READERS.items() if name.lower().endswith(suffix)}
