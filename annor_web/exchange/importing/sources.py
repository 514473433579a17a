"""Whether a label file is new to a dataset, or a corrected copy of one that it has labels from.

A label's source is `file/photo`: the label file's path, from the name of the imported folder down, and the photo's
bare name. A corrected copy takes the source of the file that it corrects, and so replaces what that said. The same
bytes under another name keep their own labels.
"""

from collections import defaultdict
from itertools import chain, count, product

from django.db.models import QuerySet

from annor_web.library import labels, vocabulary
from annor_web.library.models import Dataset, Label, Origin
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
        named = defaultdict(list)
        for file, photos in self._earlier.items():
            if not photos.isdisjoint(self._here):
                named[bare(file)].append(file)

        paths = {name: f"{collection.folder}/{name}".lstrip("/") for name in collection.formats}
        self._renamed = self._renamed_folders(dataset, collection, paths) if dataset and named else set()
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

    def _renamed_folders(self, dataset: Dataset, collection: Collection, paths: dict[str, str]) -> set[tuple[str, str]]:
        """Pairs of an earlier folder and one of this import's: with mostly the same photos, and the same labels.

        Whole folders are compared, since albums that share a photo each have a sidecar for it.
        """
        photos: dict[str, set[str]] = defaultdict(set)
        for file, own in self._earlier.items():
            photos[_top(file)] |= own
        labelled = {bare(record.name) for record in collection.photos if any(record.said.values())}
        before: dict[str, set[tuple[str, str]]] = {
            folder: set()
            for folder, own in photos.items()
            if 2 * len(own & self._here) > len(own) and 2 * len(own & labelled) >= len(labelled)
        }
        tops = {name: _top(path) for name, path in paths.items() if "/" in path}
        now: dict[str, set[tuple[str, str]]] = {folder: set() for folder in tops.values()}
        if not before or before.keys() == now.keys() == {collection.folder}:
            return set()
        for source, word in _imported(dataset).values_list("source", "word").iterator():
            if _top(source) in before:
                before[_top(source)].add((bare(source), word))
        aliases = vocabulary.rules().aliases
        for record in collection.photos:
            for name in record.said.keys() & tops.keys():
                now[tops[name]] |= {(bare(record.name), aliases.get(word, word)) for word in record.said[name]}
        # A correction keeps as much as it takes away, unless it mends a single label.
        return {
            (old, new)
            for (old, said), (new, says) in product(before.items(), now.items())
            if len(said) - (kept := len(said & says)) <= max(kept, 1)
        }

    def _corrected_by(self, path: str, files: list[str]) -> str | None:
        """The earlier file that fits best. None if two fit alike."""
        fits = {}
        for file in files:
            before, photos = file.rpartition(_NUMBERED)[2], self._earlier[file]
            same_place = f"/{path}".endswith(f"/{before}") or f"/{before}".endswith(f"/{path}")
            renamed = (_top(file), _top(path)) in self._renamed and before.partition("/")[2] == path.partition("/")[2]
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


def _imported(dataset: Dataset) -> QuerySet[Label]:
    return labels.in_force().filter(photo__dataset=dataset, origin=Origin.IMPORT).exclude(source=NONE).order_by()


def _photos_by_file(dataset: Dataset) -> dict[str, set[str]]:
    found = defaultdict(set)
    for source in _imported(dataset).values_list("source", flat=True).distinct().iterator():
        file, _, photo = source.rpartition("/")
        found[file].add(photo)
    return found
