"""From whatever was pointed at, to photos on this disk and their labels. Nothing is stored."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

from annor_web.exchange.scratch import fetch_original
from annor_web.exchange.steps import Progress, unwatched
from annor_web.library.datasets import clean_name, find_shared, name_after
from annor_web.library.models import Dataset, Photo
from annotation.formats.archive import legacy_name, unpack
from annotation.formats.finder import is_label_folder, loose
from annotation.formats.records import Collection, ReadOptions, Skipped
from annotation.formats.registry import read_collection
from indexing.errors import AnnorError
from indexing.photos.decode import BadPhotoError
from indexing.photos.files import is_photo_name, printable, walk


@dataclass(frozen=True)
class Opened:
    """`dataset` is a name. `known` gives, by path, the photos that the dataset had and that came without files.

    `legacy_name` is one of a zip's names, if they are in a code page that it does not state.
    """

    collection: Collection
    dataset: str
    known: dict[Path, Photo] = field(default_factory=dict)
    legacy_name: str = ""


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def check_in_place(path: Path) -> None:
    if is_zip(path):
        raise AnnorError("Photos in a zip cannot be left in place. Unpack it where they are to stay.")


def open_import(
    path: Path, dataset: str | None, options: ReadOptions, scratch: Path, progress: Progress = unwatched
) -> Opened:
    """By default the dataset is named after the folder or the zip."""
    shown, archive = printable(path.name or path), path if is_zip(path) else None
    name = clean_name(dataset or name_after(printable(_default_name(path))) or "Imported")
    if archive:
        left_out = unpack(archive, scratch / "unpacked", partial(progress, "Unpacking"), options.code_page)
        path = unwrapped(scratch / "unpacked")
    opened = Opened(read_collection(path, options, partial(progress, "Reading")), name)
    if _folder_of(path).parent == scratch:  # Loose files, in a folder of our own making.
        opened.collection.folder = ""
    if not opened.collection.photos and (existing := find_shared(name)):
        opened = _beside_photos(path, opened, existing, options, scratch / "together", progress)
    if archive:
        opened.collection.skipped[:0] = left_out
        opened = replace(opened, legacy_name=legacy_name(archive, options.code_page))
    if not opened.collection.photos and not opened.collection.skipped:
        raise AnnorError(f"{shown} has no photos, and no labels for those in a dataset “{name}”.")
    return opened


def unwrapped(folder: Path) -> Path:
    """What a zip or an upload holds, if that is one folder or one file."""
    inside = list(folder.iterdir())
    return inside[0] if len(inside) == 1 else folder


def _default_name(path: Path) -> str:
    if is_zip(path):
        return path.stem
    folder = _folder_of(path).resolve()
    return folder.parent.name if path.is_file() and is_label_folder(folder.name) else folder.name


def _folder_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def _beside_photos(
    path: Path, alone: Opened, dataset: Dataset, options: ReadOptions, folder: Path, progress: Progress
) -> Opened:
    """Read label files again, in a folder where the dataset's photos that they may mean lie under their names."""
    wanted = set(map(_gist, (*alone.collection.missing, *alone.collection.passed_over)))
    named = [
        (name, photo)
        for photo in dataset.photos.iterator()
        for name in (photo.name, *photo.other_names)
        if _gist(name) in wanted and is_photo_name(name) and is_inside(name)
    ]
    if not named:
        return alone
    for file in walk(path, lambda error: None) if path.is_dir() else [path]:
        link = folder / file.relative_to(_folder_of(path))
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(file.absolute())
    uses, known, lost = Counter(name.casefold() for name, _ in named), {}, []
    for done, (name, photo) in enumerate(named):
        progress("Finding the photos", done, len(named))
        # Two photos of one name lie apart, so that the reader says that it cannot tell which is meant.
        target = folder / (name if uses[name.casefold()] == 1 else f"photo {photo.pk}/{name}")
        try:
            fetch_original(photo, target)
            known[target] = photo
        except (BadPhotoError, FileExistsError, NotADirectoryError) as error:
            lost.append(Skipped(name, str(error)))
    chosen = folder if path.is_dir() else folder / path.name
    collection = read_collection(chosen, replace(options, folder_names=False), partial(progress, "Reading"))
    collection.skipped += lost
    collection.folder = alone.collection.folder
    return Opened(collection, alone.dataset, known)


def is_inside(name: str) -> bool:
    """Whether a file of this name can be made within a folder."""
    path = PurePosixPath(name)
    fits = all(len(part.encode(errors="replace")) <= 255 for part in path.parts)
    return bool(path.parts) and fits and not path.is_absolute() and ".." not in path.parts and "\0" not in name


def _gist(name: str) -> str:
    """What is left of a photo's name however a label file spells it."""
    return loose(name).rpartition("/")[2].partition(".")[0].strip()
