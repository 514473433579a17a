"""Whether a label file is new to a dataset, or a corrected copy of one that it has labels from.

A label's source is `file/photo`: the label file's path, from the name of the imported folder down, and the photo's
bare name. A corrected copy takes the source of the file that it corrects, and so replaces what that said. The same
bytes under another name keep their own labels.
"""

from collections import defaultdict
from itertools import chain, count

from annor_web.library import labels
from annor_web.library.models import Dataset, Origin
from annotation.formats.records import Collection, PhotoRecord

# What has no source is only ever added.
NONE = ""
# Comes before the number that tells two files of the same path apart.
_NUMBERED = "//"


class Sources:
    """Of this import's files, `replacing` correct an earlier one, and `namesakes` look like one and do not."""

    def __init__(self, collection: Collection, dataset: Dataset | None, labels_only: bool) -> None:
        self._labels_only = labels_only
        self._here = {bare(record.name) for record in collection.photos}
        self._troubled = {bare(each.file) for each in collection.skipped}
        self._earlier = _photos_by_file(dataset) if dataset and collection.formats else {}
        self._renamed = _renamed_folders(self._earlier, collection)
        named = defaultdict(list)
        for file, photos in self._earlier.items():
            if not photos.isdisjoint(self._here):
                named[bare(file)].append(file)

        paths = {name: f"{collection.folder}/{name}".lstrip("/") for name in collection.formats}
        corrected = {name: self._corrected_by(path, named[bare(name)]) for name, path in paths.items()}
        self._files = {name: corrected[name] or self._unused(path) for name, path in paths.items()}
        self._again = {*corrected.values()}
        left = {bare(file) for file in self._earlier.keys() - self._again if self._may_be_meant(file)}
        self.replacing = [name for name in paths if corrected[name]]
        self.namesakes = [name for name in paths if not corrected[name] and bare(name) in left]

    def of(self, name: str, record: PhotoRecord) -> str:
        """Of what this import's file of that name says. A file that broke off half read replaces nothing."""
        return f"{self._files[name]}/{bare(record.name)}" if name in self._files else NONE

    def speak_again(self, source: str, record: PhotoRecord) -> bool:
        """Whether an earlier source is here again, so that if it says nothing of the photo, it means that."""
        file, _, photo = source.rpartition("/")
        # A row that could not be read is not silence.
        if bare(file) in self._troubled or photo in self._troubled:
            return False
        return photo == bare(record.name) and file in self._again

    def _corrected_by(self, path: str, files: list[str]) -> str | None:
        """The earlier file that fits best. None if two fit alike."""
        fits = {}
        for file in files:
            before, photos = file.rpartition(_NUMBERED)[2], self._earlier[file]
            same_place = f"/{path}".endswith(f"/{before}") or f"/{before}".endswith(f"/{path}")
            renamed = _top(file) in self._renamed and before.partition("/")[2] == path.partition("/")[2]
            if not (same_place or renamed or self._labels_only):
                continue
            # Many folders are called "photos", and a zip may have none, so the photos must be the same too.
            if self._may_be_meant(file) or ("/" in path and "/" in before and self._here <= photos):
                # A lone file's bare name says nothing of which folder's it corrects.
                exact = before == path and ("/" in path or not self._labels_only)
                fits[file] = same_place, exact, len(photos & self._here), photos <= self._here, before == path
        best = max(fits.values(), default=None)
        chosen = [file for file, fit in fits.items() if fit == best]
        return chosen[0] if len(chosen) == 1 else None

    def _may_be_meant(self, file: str) -> bool:
        """Whether most of an earlier file's photos are here. Labels that come alone may correct just one."""
        photos = self._earlier[file]
        return len(photos & self._here) > (0 if self._labels_only else len(photos) / 2)

    def _unused(self, path: str) -> str:
        numbered = (f"{number}{_NUMBERED}{path}" for number in count(2))
        return next(each for each in chain([path], numbered) if each not in self._earlier)


def bare(name: str) -> str:
    return name.rpartition("/")[2]


def _top(file: str) -> str:
    return file.rpartition(_NUMBERED)[2].partition("/")[0]


def _renamed_folders(earlier: dict[str, set[str]], collection: Collection) -> set[str]:
    """The earlier folders that this one may be under a new name: most of the labelled photos of each are the other's.

    One file's photos would not show it, since albums that share a photo each have a sidecar for it.
    """
    folders: dict[str, set[str]] = defaultdict(set)
    for file, photos in earlier.items():
        folders[_top(file)] |= photos
    here = {bare(record.name) for record in collection.photos}
    labelled = {bare(record.name) for record in collection.photos if any(record.said.values())}
    return {
        folder
        for folder, photos in folders.items()
        if 2 * len(photos & here) > len(photos) and 2 * len(photos & labelled) >= len(labelled)
    }


def _photos_by_file(dataset: Dataset) -> dict[str, set[str]]:
    imported = labels.in_force().filter(photo__dataset=dataset, origin=Origin.IMPORT).exclude(source=NONE).order_by()
    found = defaultdict(set)
    for source in imported.values_list("source", flat=True).distinct().iterator():
        file, _, photo = source.rpartition("/")
        found[file].add(photo)
    return found
