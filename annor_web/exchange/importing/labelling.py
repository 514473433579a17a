"""Giving imported photos their keywords, regions and details.

A label's source is `label file/photo`, both by their bare names. So a corrected file replaces what it said before,
wherever it lies and however it arrives, and the same bytes under another name keep their own keywords.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from django.db import transaction
from django.db.models import QuerySet

from annor_web.labelling import regions
from annor_web.labelling.models import Region
from annor_web.library import labels
from annor_web.library.details import details_of, set_details
from annor_web.library.models import Dataset, Label, Origin, Photo
from annotation.formats.frames import place_regions
from annotation.formats.records import Collection, PhotoRecord, Skipped
from annotation.regions.answers import Outline
from indexing.photos.files import printable

# What is embedded in a photo, or taken from its folders, is only ever added.
NO_FILE = ""


@dataclass
class _Said:
    """By one source, of one photo."""

    present: dict[str, None] = field(default_factory=dict)
    absent: dict[str, None] = field(default_factory=dict)
    outlines: list[Outline] = field(default_factory=list)


class Labeller:
    """Takes a collection's records as their photos are stored. `regions` counts those that fit their photos."""

    def __init__(self, collection: Collection, complete: bool) -> None:
        self.regions = 0
        self.skipped: list[Skipped] = []
        self._complete = complete
        self._files = {_bare(name) for name in collection.formats}
        # Records of one name may be one photo, with one source, so they are held until the last has come.
        self._to_come = Counter(_bare(record.name) for record in collection.photos)
        self._held: dict[str, dict[Photo, list[PhotoRecord]]] = defaultdict(lambda: defaultdict(list))
        self._seen: set[int] = set()

    def add(self, stored: Iterable[tuple[PhotoRecord, Photo | None]]) -> None:
        """One transaction for them all. A record whose photo was refused comes with None."""
        ready: list[tuple[Photo, list[PhotoRecord]]] = []
        for record, photo in stored:
            name = _bare(record.name)
            if photo:
                self._held[name][photo].append(record)
            self._to_come[name] -= 1
            if not self._to_come[name]:
                ready += self._held.pop(name, {}).items()
        placed = [(photo, records, self._said(photo, records)) for photo, records in ready]
        with transaction.atomic():
            ids = [photo.pk for photo, _ in ready]
            current = Photo.objects.in_bulk(ids)
            had_words = _sources(labels.in_force().filter(photo__in=ids))
            had_regions = _sources(regions.in_force().filter(photo__in=ids))
            for photo, records, said in placed:
                if photo.pk in current:  # Or it has been deleted meanwhile.
                    self._write(current[photo.pk], records, said, had_words[photo.pk], had_regions[photo.pk])

    def _said(self, photo: Photo, records: list[PhotoRecord]) -> dict[str, _Said]:
        said: dict[str, _Said] = defaultdict(_Said)
        for record in records:
            by_file = defaultdict(list)
            for region in record.regions:
                by_file[region.file].append(region)
            for file, own in by_file.items():
                outlines, misfits = place_regions(replace(record, regions=own), photo.width, photo.height)
                said[_source(file, record)].outlines += outlines
                said[_source(file, record)].present |= dict.fromkeys(each.outline.word for each in own)
                self.regions += len(outlines)
                self.skipped += misfits
            outlined = {region.outline.word for region in record.regions}
            listed = _source(record.table, record) if record.table else NO_FILE
            for word in record.keywords:
                if word in record.partial:
                    said[NO_FILE].present[word] = None
                elif record.table or word not in outlined:
                    said[listed].present[word] = None
            if record.absent:
                said[listed].absent |= dict.fromkeys(record.absent)
        return said

    def _write(
        self, photo: Photo, records: list[PhotoRecord], said: dict[str, _Said], words: set[str], drawn: set[str]
    ) -> None:
        name = _bare(records[0].name)
        silent = {each for each in words | drawn if each.endswith(f"/{name}") and _file_of(each) in self._files}
        # A row with no keywords is more likely not yet filled in than a photo of nothing.
        if any(record.complete_keywords for record in records):
            covered = self._complete
        else:
            covered = photo.covered and not (words and words - {NO_FILE} <= silent)
        for source in sorted({*said, *silent}):
            own = said[source]
            if own.absent or source in words:
                labels.import_keywords(photo, own.absent, photo.covered, source, present=False)
            labels.import_keywords(photo, own.present, covered, source)
            photo.covered = covered
            if own.outlines or source in drawn:
                regions.import_regions(photo, own.outlines, source)
        for record in records:  # Of a photo's copies the first speaks, and the others fill its gaps.
            had = details_of(photo)
            set_details(photo, had.over(record.details) if photo.pk in self._seen else record.details.over(had))
            self._seen.add(photo.pk)


def files_imported(dataset: Dataset) -> set[str]:
    """The bare names of the label files that the dataset has labels from."""
    imported = labels.in_force().filter(photo__dataset=dataset, origin=Origin.IMPORT).order_by()
    return set(map(_file_of, imported.values_list("source", flat=True).distinct()))


def _sources(rows: QuerySet[Label] | QuerySet[Region]) -> dict[int, set[str]]:
    found = defaultdict(set)
    for photo, source in rows.filter(origin=Origin.IMPORT).order_by().values_list("photo", "source").distinct():
        found[photo].add(source)
    return found


def _source(file: Path, record: PhotoRecord) -> str:
    return f"{printable(file.name)}/{_bare(record.name)}"


def _file_of(source: str) -> str:
    return source.partition("/")[0]


def _bare(name: str) -> str:
    return PurePosixPath(name).name
