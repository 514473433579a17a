"""One export: the folder, the photos that go into it, and what its format could not hold."""

import shutil
from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from annotation.formats.names import Names
from annotation.formats.records import PhotoRecord, Size
from indexing.photos.decode import decode, open_photo
from indexing.photos.files import is_photo_name
from indexing.photos.header import read_header

# What labelling tools and training code cannot be counted on to open.
_UNUSUAL = (".avif", ".gif", ".heic", ".heif", ".hif")
_WAITING = 6


@dataclass(frozen=True)
class Writer:
    """`write` is given photos that are already in place, each with its new name, its new path and its size.

    regions   it holds regions, so its photos must open in labelling tools
    table     a `keywords.csv` goes with it, for the labels and details that it has no place for
    folder    where the photos go
    by_stem   label files are named for their photos' stems, so no two of those may be the same
    """

    title: str
    summary: str
    write: Callable[[Iterable[PhotoRecord], "Export"], None]
    regions: bool = True
    table: bool = True
    folder: str = ""
    by_stem: bool = False


class Export:
    def __init__(self, folder: Path, writer: Writer) -> None:
        self.folder, self._writer = folder, writer
        self._names = Names(writer.by_stem)
        self._losses: Counter[str] = Counter()
        self._folders: set[Path] = set()
        self._packers = ThreadPoolExecutor(1)
        self._packing: deque[Future[int]] = deque()

    def place(self, photo: PhotoRecord) -> PhotoRecord:
        """Copy a photo in, with its bytes and so its orientation tag unchanged. Raises `BadPhotoError`."""
        name, size = photo.name, photo.size or read_header(photo.path).size
        if not is_photo_name(name):
            name += "." + read_header(photo.path).format.lower().replace("mpo", "jpeg")
        if self._writer.regions and name.strip().lower().endswith(_UNUSUAL):
            image = decode(photo.path, None).image
            name = self._claim(f"{name.strip()}.jpg")
            image.save(self.path(name), quality=95, subsampling=0)
            self.lose("HEIC, AVIF and GIF photos written as upright JPEG, which labelling tools can open")
        else:
            with open_photo(photo.path) as original:
                name = self._claim(name)
                with self.path(name).open("xb") as copy:
                    shutil.copyfileobj(original, copy)
        # A region's word is a yes, whether or not the caller lists it.
        words = [*photo.keywords, *(region.outline.word for region in photo.regions if region.score is None)]
        return replace(photo, name=name, path=self.folder / name, size=size, keywords=list(dict.fromkeys(words)))

    def path(self, name: str) -> Path:
        """Where a file goes, with its folder made."""
        path = self.folder / name
        if path.parent not in self._folders:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._folders.add(path.parent)
        return path

    def save(self, name: str, content: str | bytes) -> None:
        self.path(name).write_bytes(content.encode() if isinstance(content, str) else content)

    def save_later(self, name: str, pack: Callable[[], bytes]) -> None:
        """Packed in the background, while the next is drawn."""
        path = self.path(name)
        self._packing.append(self._packers.submit(lambda: path.write_bytes(pack())))
        if len(self._packing) > _WAITING:
            self._packing.popleft().result()

    def close(self) -> None:
        self._packers.shutdown()
        for each in self._packing:
            each.result()

    def lose(self, what: str, count: int = 1) -> None:
        self._losses[what] += count

    @property
    def losses(self) -> list[str]:
        return [f"{what}: {count:,}." for what, count in self._losses.items() if count]

    def _claim(self, name: str) -> str:
        claimed = self._names.claim(name)
        self.lose("Photos renamed, as the name was taken or cannot be used on every disk", claimed != name)
        return f"{self._writer.folder}/{claimed}".lstrip("/")


def size_of(photo: PhotoRecord) -> Size:
    assert photo.size, "`Export.place` gives every photo its size."
    return photo.size


def stem_of(photo: PhotoRecord) -> str:
    return photo.name.rpartition(".")[0]
