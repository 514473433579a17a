"""Giving imported photos their keywords, regions and details."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from django.db import transaction
from django.db.models import QuerySet

from annor_web.exchange.importing.sources import NONE, Sources, bare
from annor_web.labelling import regions
from annor_web.labelling.models import Region
from annor_web.library import changes, labels
from annor_web.library.details import details_of, set_details
from annor_web.library.imported import import_keywords
from annor_web.library.models import Dataset, Label, Origin, Photo
from annotation.formats.frames import place_regions
from annotation.formats.records import Collection, PhotoRecord, Skipped
from annotation.regions.answers import Outline


@dataclass
class _Said:
    """By one source, of one photo."""

    answers: dict[str, bool] = field(default_factory=dict)
    outlines: list[Outline] = field(default_factory=list)


class Labeller:
    """Takes a collection's records as their photos are stored.

    `regions` counts those that fit their photos, and `repeated` those of them that are exact copies of another.
    """

    def __init__(self, collection: Collection, dataset: Dataset, complete: bool, sources: Sources) -> None:
        self.regions = self.repeated = 0
        self.skipped: list[Skipped] = []
        self._dataset, self._complete, self._sources = dataset, complete, sources
        # Records of one name may be one photo, with one source, so they are held until the last has come.
        self._to_come = Counter(bare(record.name) for record in collection.photos)
        self._held: dict[str, dict[Photo, list[PhotoRecord]]] = defaultdict(lambda: defaultdict(list))
        self._seen: set[int] = set()

    def add(self, stored: Iterable[tuple[PhotoRecord, Photo | None]]) -> None:
        """One transaction for them all. A record whose photo was refused comes with None."""
        ready: list[tuple[Photo, list[PhotoRecord]]] = []
        for record, photo in stored:
            name = bare(record.name)
            if photo:
                self._held[name][photo].append(record)
            self._to_come[name] -= 1
            if not self._to_come[name]:
                ready += self._held.pop(name, {}).items()
        if ready:
            self._write([(photo, records, self._said(photo, records)) for photo, records in ready])

    def _said(self, photo: Photo, records: list[PhotoRecord]) -> dict[str, _Said]:
        said: dict[str, _Said] = defaultdict(_Said)
        for record in records:
            by_file = defaultdict(list)
            for region in record.regions:
                by_file[region.file].append(region)
            for file, own in by_file.items():
                outlines, misfits = place_regions(replace(record, regions=own), photo.width, photo.height)
                drawn = said[self._sources.of(file, record)]
                drawn.outlines += outlines
                drawn.answers |= dict.fromkeys((each.word for each in outlines), True)
                self.regions += len(outlines)
                self.skipped += misfits
            for word in (*record.keywords, *record.absent):
                files = [file for file, words in record.said.items() if word in words]
                for source in [self._sources.of(file, record) for file in files] or [NONE]:
                    said[source].answers[word] = said[source].answers.get(word) or word not in record.absent
            for file in record.said:  # One that lists the photo and says nothing withdraws what it said.
                said.setdefault(self._sources.of(file, record), _Said())
        every = [(each.word, each.box, each.shape.wkb) for own in said.values() for each in own.outlines]
        self.repeated += len(every) - len(set(every))
        return said

    @transaction.atomic
    def _write(self, placed: list[tuple[Photo, list[PhotoRecord], dict[str, _Said]]]) -> None:
        ids = [photo.pk for photo, _, _ in placed]
        current = Photo.objects.filter(dataset=self._dataset).in_bulk(ids)
        had_words = _sources(labels.in_force().filter(photo__in=ids))
        had_regions = _sources(regions.in_force().filter(photo__in=ids))
        answers, outlines, covered = {}, {}, {}
        for stored, records, said in placed:
            if (photo := current.get(stored.pk)) is None:  # It was deleted or moved meanwhile.
                continue
            words, drawn = had_words[photo.pk], had_regions[photo.pk]
            replaced = {
                source
                for source in (words | drawn) - {NONE}
                if source in said or self._sources.speak_again(source, records[0])
            }
            for source in sorted({*said, *replaced}):
                answers[photo, source] = said[source].answers
                if said[source].outlines or source in drawn:
                    outlines[photo, source] = said[source].outlines
            # A row with no keywords is more likely not yet filled in than a photo of nothing.
            if any(record.complete_keywords for record in records):
                covered[photo] = self._complete
            elif replaced and words - {NONE} <= replaced:
                covered.setdefault(photo, False)
            self._describe(photo, records)
        import_keywords(answers)
        regions.import_all(outlines)
        for now in (True, False):
            if changed := [photo.pk for photo, value in covered.items() if value == now != photo.covered]:
                changes.announce_all(self._dataset.pk, changed, covered=now)

    def _describe(self, photo: Photo, records: list[PhotoRecord]) -> None:
        """The photo's own metadata only fills gaps, or every import would undo what an earlier table corrected."""
        details = details_of(photo)
        for record in records:  # Of a photo's copies the first speaks, and the others fill its gaps.
            details = (details if photo.pk in self._seen else record.stated.over(details)).over(record.details)
            self._seen.add(photo.pk)
        set_details(photo, details)


def _sources(rows: QuerySet[Label] | QuerySet[Region]) -> dict[int, set[str]]:
    found = defaultdict(set)
    for photo, source in rows.filter(origin=Origin.IMPORT).order_by().values_list("photo", "source").distinct():
        found[photo].add(source)
    return found
