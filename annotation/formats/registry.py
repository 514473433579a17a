"""Reading whatever the user points at, and writing any format. A new one is a file, and a line in a table here."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from operator import length_hint
from pathlib import Path

import numpy as np

from annotation.formats.coco import read_coco, write_coco
from annotation.formats.cvat import read_cvat, write_cvat
from annotation.formats.finder import is_label_folder
from annotation.formats.folder import scan
from annotation.formats.folder_names import folder_keywords, split_parents
from annotation.formats.keyword_table import read_table, write_csv, write_table
from annotation.formats.label_file import MISSHAPEN, LabelFile, explain
from annotation.formats.label_studio import read_label_studio
from annotation.formats.labelme import read_labelme, write_labelme
from annotation.formats.reading import Reading
from annotation.formats.records import (
    AmbiguousColumnError,
    Collection,
    FormatError,
    PhotoRecord,
    Progress,
    ReadOptions,
    Skipped,
    Written,
)
from annotation.formats.via import read_via_csv, read_via_json
from annotation.formats.visterms import write_visterms
from annotation.formats.voc import read_voc, read_voc_mask, write_voc
from annotation.formats.writing import Export, Writer
from annotation.formats.xmp import read_xmp, write_xmp
from annotation.formats.yolo import CLASS_ENDINGS, read_yolo, write_yolo
from indexing.photos.decode import BadPhotoError
from indexing.photos.files import is_photo_name, printable

# A reader labels the photos that a file names. It returns False, and changes nothing, for a file in another format.
Reader = Callable[[LabelFile], bool]

# Files are read in the order of these endings, so a table's details outrank a sidecar's.
READERS: list[tuple[str, tuple[str, ...], Reader]] = [
    ("coco", (".json",), read_coco),
    ("labelme", (".json",), read_labelme),
    ("label studio", (".json",), read_label_studio),
    ("via", (".json",), read_via_json),
    ("cvat", (".xml",), read_cvat),
    ("voc", (".xml",), read_voc),
    ("voc", (".png",), read_voc_mask),
    ("yolo", (".txt",), read_yolo),
    ("via", (".csv",), read_via_csv),
    ("table", (".csv", ".tsv", ".xlsx", ".txt"), read_table),
    ("xmp", (".xmp",), read_xmp),
]

WRITERS: dict[str, Writer] = {
    "csv": Writer("CSV", "A table of keywords and details, for spreadsheets", write_csv, regions=False, table=False),
    "xmp": Writer("XMP", "Sidecars for digiKam, darktable and Lightroom", write_xmp, regions=False, table=False),
    "coco": Writer("COCO", "One JSON file of polygons, boxes and masks", write_coco),
    "labelme": Writer("labelme", "A JSON file beside each photo", write_labelme, by_stem=True),
    "cvat": Writer("CVAT", "One XML file, as “CVAT for images 1.1”", write_cvat),
    "yolo": Writer("YOLO", "A text file of boxes or polygons a photo", write_yolo, folder="images", by_stem=True),
    "voc": Writer("Pascal VOC", "XML boxes and PNG masks", write_voc, folder="JPEGImages", by_stem=True),
    "visterms": Writer("Visterms", "Each region cut out, in a folder for its word", write_visterms, folder="photos"),
}

_ENDINGS = tuple(dict.fromkeys(ending for _, endings, _ in READERS for ending in endings))
_SCANNED = _ENDINGS + CLASS_ENDINGS


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A large file is millions of objects and no cycles, which the garbage collector would walk again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
@np.errstate(all="ignore")  # A shape with an infinite number is reported by its place.
def read_collection(path: Path, options: ReadOptions | None = None, progress: Progress | None = None) -> Collection:
    """A folder with every label file in it, one label file with the photos that it lists, or one photo.

    In a folder, a file that cannot be read is reported and the rest are kept.
    """
    if not path.exists():
        raise FormatError(f"{printable(path)} does not exist.")
    options = options or ReadOptions()
    if path.is_file() and path.name.lower().endswith((*CLASS_ENDINGS, "classes.txt")):
        path = path.parent
    if path.is_dir():
        reading = Reading(*scan(path, _SCANNED), options)
        _read_all(reading, progress)
    elif path.name.lower().endswith(_ENDINGS) and not is_photo_name(path.name):
        reading = _read_chosen(path.absolute(), options)
    else:
        sidecars = [file for file in (path.with_name(f"{path.name}.xmp"), path.with_suffix(".xmp")) if file.is_file()]
        found = Collection([PhotoRecord(path, printable(path.name))])
        reading = Reading(found, {printable(file.name): file for file in sidecars}, options)
        _read_all(reading, progress)
    _finish(reading, progress)
    return reading.found


def write_collection(
    photos: Iterable[PhotoRecord], format: str, folder: Path, progress: Progress | None = None
) -> Written:
    """Write photos and labels into a new or empty folder. Each photo is copied before the next is asked for."""
    if format not in WRITERS:
        raise FormatError(f"“{format}” is not a format that can be written ({', '.join(WRITERS)}).")
    writer, written = WRITERS[format], Written()
    export = Export(folder, writer)

    def placed() -> Iterator[PhotoRecord]:
        total = length_hint(photos)
        for done, photo in enumerate(photos, 1):
            try:
                photo = export.place(photo)
            except BadPhotoError as error:
                written.skipped.append(Skipped(photo.name, str(error)))
            else:
                _count(photo, writer, export, written)
                yield photo
            if progress:
                progress(done, total)

    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise FormatError(f"{printable(folder)} is not empty. Export into a new or empty folder.")
        with closing(export):
            # A region that is taken out of the file must take its tag with it, so the table does not repeat that.
            read_back = any(kind == format for kind, _, _ in READERS)
            writer.write(write_table(placed(), export, read_back) if writer.table else placed(), export)
    except OSError as error:
        raise FormatError(f"{printable(error.filename or folder)} cannot be written: {error.strerror}.") from error
    written.losses = export.losses
    return written


def _count(photo: PhotoRecord, writer: Writer, export: Export, written: Written) -> None:
    written.photos += 1
    written.keywords += len(photo.keywords)
    written.suggestions += len(photo.suggestions)
    if writer.regions:
        people = sum(region.score is None for region in photo.regions)
        written.regions += people
        written.suggestions += len(photo.regions) - people
    else:
        export.lose("Regions left out, as this format holds only their words", len(photo.regions))


def _read_all(reading: Reading, progress: Progress | None) -> None:
    found, unread = reading.found, []
    ranks = {ending: rank for rank, ending in enumerate(_ENDINGS)}
    names = sorted(reading.files, key=lambda name: ranks.get(name[name.rfind(".") :].lower(), 0))
    for done, name in enumerate(names, 1):
        try:
            if name not in reading.used and not _read(LabelFile(reading, name)):
                unread.append(name)
        except AmbiguousColumnError as error:
            if not reading.options.keyword_column:
                raise
            reading.question = reading.question or error
            found.skipped.append(Skipped(name, str(error)))
        except FormatError as error:
            found.skipped.append(Skipped(name, str(error)))
        if progress:
            progress(done, len(names) + len(found.photos))
    found.passed_over = sorted({*found.passed_over, *unread} - reading.used)


def _read_chosen(path: Path, options: ReadOptions) -> Reading:
    """Its photos, and the list of its classes, may lie beside the folder of labels that it is in."""
    found, files = scan(root := path.parent, _SCANNED)
    above = [folder.parent for folder in path.parents[:2] if is_label_folder(folder.name)]
    if above and not found.photos:
        found, files = scan(root := above[0], _SCANNED)
    name = printable(path.relative_to(root))
    reading = Reading(Collection(found.photos, folder=found.folder), files | {name: path}, options)
    if not _read(LabelFile(reading, name, chosen=True)):
        kinds = dict.fromkeys(kind for kind, endings, _ in READERS if name.lower().endswith(endings))
        raise FormatError(f"{printable(path)} is not a label file in a known format ({', '.join(kinds)}).")
    reading.found.photos = [photo for photo in found.photos if photo.said]
    return reading


def _read(file: LabelFile) -> bool:
    reading = file.reading
    if file.name.lower().endswith((".json", ".xml", ".csv", ".tsv", ".xmp")) and not file.path.stat().st_size:
        raise FormatError(f"{file.name} is empty.")
    for kind, endings, read in READERS:
        try:
            if file.name.lower().endswith(endings) and read(file):
                reading.found.formats[file.name] = kind
                for key, count in file.unsupported.items():
                    reading.unsupported[key] = max(count, reading.unsupported[key])
                reading.build_regions()
                return True
        except OSError as error:
            raise FormatError(f"{file.name} cannot be read: {error.strerror}.") from error
        except MISSHAPEN as error:
            raise FormatError(f"{file.name} is not laid out as {kind} files are. {explain(error)}") from error
    return False


def _finish(reading: Reading, progress: Progress | None) -> None:
    """Add what the photos and their folders say, below what the label files said."""
    found, options = reading.found, reading.options
    if options.keyword_column and not reading.column_found:
        raise reading.question or FormatError(f"No table has a column headed “{options.keyword_column}”.")
    reading.build_regions(least=1)
    for (_, kind), count in reading.unsupported.items():
        found.unsupported[kind] += count
    found.missing = list(dict.fromkeys(found.missing))
    splits = split_parents([photo.name for photo in found.photos]) if options.folder_names else set()
    for done, photo in enumerate(found.photos, len(reading.files) + 1):
        words, details = reading.embedded(photo)
        photo.details = photo.stated.over(details)
        for word in words + (folder_keywords(photo.name, splits) if options.folder_names else []):
            if word not in photo.keywords:
                photo.keywords.append(word)
                photo.partial.add(word)
        # A "no" outranks what the photo file has always said, but not a label file's "yes".
        photo.absent = [word for word in photo.absent if word in photo.partial or word not in photo.keywords]
        photo.keywords = [word for word in photo.keywords if word not in photo.absent]
        photo.partial.difference_update(photo.absent)
        if progress:
            progress(done, len(reading.files) + len(found.photos))
