"""XMP sidecars, named `a.jpg.xmp` as digiKam and darktable do, or `a.xmp` as Lightroom does."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from annotation.formats.embedded import typed_keywords, without_file_names
from annotation.formats.label_file import LabelFile
from annotation.formats.packet import MAX_BYTES, Packet
from annotation.formats.records import Details, FormatError, PhotoRecord
from annotation.formats.text import read_text
from annotation.formats.writing import Export
from indexing.atomic import write_whole
from indexing.photos.decode import naming
from indexing.photos.files import RAW_SUFFIXES, SUFFIXES, is_photo_name, printable
from indexing.photos.header import read_header


def read_xmp(file: LabelFile) -> bool:
    """A short name speaks for every photo of that stem."""
    name = file.name[: -len(".xmp")]
    finder = file.reading.finder
    photos = finder.at(name) if is_photo_name(name) else finder.with_stem(name)
    if not photos:
        if is_photo_name(name):
            file.lacks(name, [], file.name)
        return is_photo_name(name)
    packet = Packet(read_text(file.path, file.name, MAX_BYTES), file.name)
    for photo in photos:
        file.lists(photo)
        photo.stated = photo.stated.over(packet.details)
        for keyword in without_file_names(packet.keywords):
            with file.at(photo, "a keyword"):
                file.tag(keyword, partial=True)
        for keyword in packet.absent:
            with file.at(photo, "an absent word"):
                file.deny(keyword)
    return True


def write_xmp(photos: Iterable[PhotoRecord], export: Export) -> None:
    for photo in photos:
        packet = Packet()
        packet.describe(photo.keywords, photo.absent, photo.details)
        packet.set_machine_tags(photo.suggestions)
        export.save(f"{photo.name}.xmp", packet.to_bytes())


def add_machine_tags(photo: Path, scores: Mapping[str, float], short_name: bool = False) -> Path:
    """Put these in place of the sidecar's earlier machine tags, and return its path.

    A new sidecar is `a.jpg.xmp`, or with `short_name`, `a.xmp`. One that cannot be read is left as it is.
    """
    sidecar = _sidecar(photo, short_name)
    name = printable(sidecar)
    try:
        exists = sidecar.exists()
        packet = Packet(read_text(sidecar, name, MAX_BYTES) if exists else "", name)
        if not exists:  # A sidecar's list hides the photo's own from some managers, so it starts as a copy.
            with naming(printable(photo)):
                packet.describe(dict.fromkeys(typed_keywords(read_header(photo))), [], Details())
        packet.set_machine_tags(scores)
        mode = sidecar.stat().st_mode if exists else photo.stat().st_mode & 0o666 | 0o200
        write_whole(sidecar.resolve(), [packet.to_bytes()])
        sidecar.chmod(mode)
    except OSError as error:
        raise FormatError(f"{name} cannot be written: {error.strerror}.") from error
    return sidecar


def _sidecar(photo: Path, short_name: bool) -> Path:
    long = [photo.with_name(photo.name + suffix) for suffix in (".xmp", ".XMP")]
    short = [photo.with_suffix(suffix) for suffix in (".xmp", ".XMP")]
    # `a.xmp` beside `a.jpg` and `a.cr2` is not the JPEG's to change.
    suffixes = {each for suffix in SUFFIXES + RAW_SUFFIXES for each in (suffix, suffix.upper())}
    if any(other.exists() and not other.samefile(photo) for other in map(photo.with_suffix, suffixes)):
        short = []
    return next(filter(Path.exists, long + short), short[0] if short and short_name else long[0])
