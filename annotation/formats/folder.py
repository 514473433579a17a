"""What a folder holds."""

from pathlib import Path

from annotation.formats.finder import MASK_FOLDERS
from annotation.formats.records import Collection, PhotoRecord, Skipped
from indexing.photos.files import is_photo_name, printable, walk

_USUAL_ENDINGS = (".xmp", "keywords.csv", "keywords.tsv")


def scan(root: Path, endings: tuple[str, ...] = _USUAL_ENDINGS) -> tuple[Collection, dict[str, Path]]:
    """The photos under a folder, with no labels yet, and by name the files that may label them."""
    found, labels = Collection(folder=printable(root.resolve().name)), {}
    for file in walk(root, lambda e: found.skipped.append(Skipped(printable(e.filename), f"{e.strerror}."))):
        name = printable("/".join(file.parts[len(root.parts) :]))
        if is_photo_name(name) and not _is_mask(name):
            found.photos.append(PhotoRecord(file, name))
        elif name.lower().endswith(endings) and file.is_file():  # Reading a pipe would wait for ever.
            labels[name] = file
        else:
            found.passed_over.append(name)
    return found, labels


def _is_mask(name: str) -> bool:
    return any(part.startswith(MASK_FOLDERS) for part in name.lower().split("/")[:-1])
