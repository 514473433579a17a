"""Importing a collection: storing, indexing and labelling its photos."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from annor_web.exchange.importing.datasets import set_exhaustive
from annor_web.exchange.importing.labelling import Labeller
from annor_web.exchange.importing.sources import Sources
from annor_web.exchange.importing.storing import Storer, without_repeats
from annor_web.exchange.steps import Progress, unwatched
from annor_web.jobs import runner
from annor_web.jobs.models import Job
from annor_web.library.models import Dataset, Label, Origin, Photo
from annor_web.tagging.files import warm_up
from annor_web.tagging.parts import EMBEDDINGS, PARTS, Part
from annor_web.threads import in_threads
from annotation.formats.records import Collection, PhotoRecord, Skipped
from indexing.photos.decode import BadPhotoError

# Photos labelled in one transaction.
BATCH = 50


@dataclass
class Report:
    """`photos` and `regions` count those new or not. `duplicates` pairs a file with the photo it repeats.

    `repeated` counts the regions that are exact copies of another, and `withdrawn` the tags that label files gave
    before and no longer give. `namesakes` are the label files that were added beside an earlier one of their name.
    """

    photos: int = 0
    new: int = 0
    regions: int = 0
    repeated: int = 0
    words: int = 0
    withdrawn: int = 0
    unsupported: dict[str, int] = field(default_factory=dict)
    namesakes: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    duplicates: list[tuple[str, str]] = field(default_factory=list)

    @classmethod
    def of(cls, found: Collection) -> "Report":
        """Before any photo is stored."""
        return cls(
            words=len(found.words), unsupported=dict(found.unsupported), missing=found.missing, skipped=[*found.skipped]
        )


def import_photos(
    collection: Collection,
    dataset: Dataset,
    complete: bool,
    progress: Progress = unwatched,
    parts: Sequence[Part] = PARTS,
    in_place: bool = False,
    known: Mapping[Path, Photo] | None = None,
) -> Report:
    """Returns when every photo is in these `parts` of the index, or has failed. Run again, it goes on from there.

    The photos at the paths in `known` are in the dataset already, and are only labelled.
    """
    report = Report.of(collection)
    storer = Storer(dataset, () if known else collection.photos, in_place)
    sources = Sources(collection, dataset, labels_only=bool(known))
    labeller, seen = Labeller(collection, dataset, complete, sources), set()
    report.namesakes = sources.namesakes

    def store(record: PhotoRecord) -> tuple[Photo, bool] | Skipped:
        if known and record.path in known:
            return known[record.path], False
        try:
            taken = storer.take(record)
        except BadPhotoError as error:
            return Skipped(record.name, str(error))
        for part in parts:  # The pixels are at hand, so doing the jobs here saves decoding them again.
            if job := taken.jobs.get(part.kind):
                runner.run(job.pk, partial(part.run, image=taken.image))
        return taken.photo, not taken.duplicate

    def stored() -> Iterator[tuple[PhotoRecord, Photo | None]]:
        # Of files with the same bytes the first names the photo, so the others wait for their turn in this thread.
        results = in_threads(lambda first: store(first) if first else None, without_repeats(collection.photos))
        for done, (record, early) in enumerate(zip(collection.photos, results, strict=True), 1):
            result = early or store(record)
            progress("Importing", done, len(collection.photos))
            if isinstance(result, Skipped):
                report.skipped.append(result)
                yield record, None
                continue
            photo, new = result
            seen.add(photo.pk)
            report.new += new
            if photo.name != record.name and not known:
                report.duplicates.append((record.name, photo.name))
            yield record, photo

    if EMBEDDINGS in parts:
        progress("Learning the words", 0, 0)
        warm_up(collection.words)
    progress("Importing", 0, len(collection.photos))
    imported = Label.objects.filter(photo__dataset=dataset, origin=Origin.IMPORT)
    withdrawn = imported.exclude(withdrawn=None).count()
    if complete:
        set_exhaustive(dataset, lambda words: words.union(collection.complete_words))
    batch: list[tuple[PhotoRecord, Photo | None]] = []
    try:
        for each in stored():
            batch.append(each)
            if len(batch) == BATCH:
                full, batch = batch, []
                labeller.add(full)
    finally:  # An import that is stopped still labels what it has stored.
        labeller.add(batch)
    set_exhaustive(
        dataset, lambda words: words.intersection(imported.filter(withdrawn=None).values_list("word", flat=True))
    )
    report.withdrawn = imported.exclude(withdrawn=None).count() - withdrawn

    failed = _unindexed(dataset, seen, parts)
    report.skipped += [*labeller.skipped, *failed, *storer.troubles(but=seen)]
    report.photos, report.regions, report.repeated = len(seen) - len(failed), labeller.regions, labeller.repeated
    return report


def _unindexed(dataset: Dataset, photos: set[int], parts: Sequence[Part]) -> list[Skipped]:
    # A server's workers, or an import that was killed, may hold some of the jobs.
    runner.see_through(Job.objects.filter(kind__in=[p.kind for p in parts], subject__in=dataset.photos.values("pk")))
    failed = {photo for part in parts for photo in dataset.photos.exclude(**part.done) if photo.pk in photos}
    return [Skipped(photo.name, photo.error or "It could not be indexed.") for photo in failed]
