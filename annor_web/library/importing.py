"""Importing photos, with their keywords and regions, into a shared dataset."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from django.db import transaction

from annor_web.jobs import queue, runner
from annor_web.jobs.models import Job
from annor_web.labelling.regions import import_regions, imported_from
from annor_web.library import changes, intake, labels
from annor_web.library.models import Dataset, Origin, Photo
from annor_web.tagging.parts import PARTS, Part
from annor_web.threads import in_threads
from annotation.formats.frames import place_regions
from annotation.formats.records import Collection, PhotoRecord, RegionRecord, Skipped
from annotation.regions.answers import Outline
from indexing.errors import AnnorError
from indexing.photos.decode import BadPhotoError, open_photo
from indexing.photos.files import printable


@dataclass
class Report:
    """`photos` and `regions` count those new or not. `duplicates` pairs a file with the photo it repeats."""

    photos: int = 0
    new: int = 0
    regions: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    duplicates: list[tuple[str, str]] = field(default_factory=list)


def shared_dataset(name: str) -> Dataset:
    name = " ".join(name.split())
    if not 0 < len(name) <= 100:
        raise AnnorError("A dataset's name has from 1 to 100 characters.")
    with transaction.atomic():
        shared = Dataset.objects.filter(owner=None)
        return shared.filter(name__iexact=name).first() or shared.create(name=name)


def import_photos(
    collection: Collection,
    dataset: Dataset,
    complete: bool,
    tick: Callable[[], object] = lambda: None,
    parts: Sequence[Part] = PARTS,
) -> Report:
    """Returns when every photo is ready or has failed. Run again, it goes on from where it stopped."""
    if complete:
        _set_exhaustive(dataset, lambda words: words.union(collection.words))
    report, seen = Report(skipped=list(collection.skipped)), set()
    label_files = {file for record in collection.photos for file in _by_label_file(record)}
    # Copies of a photo each bring their regions, so a file's are known only when all have been read.
    outlined: dict[Photo, dict[str, list[Outline]]] = defaultdict(dict)
    results = in_threads(partial(_import, dataset, complete, parts), collection.photos)
    for record, result in zip(collection.photos, results, strict=True):
        tick()
        if isinstance(result, Skipped):
            report.skipped.append(result)
            continue
        seen.add(result.photo.pk)
        report.new += not result.duplicate
        for file in imported_from(result.photo) & label_files if label_files else ():
            outlined[result.photo].setdefault(file, [])
        for file, regions in _by_label_file(record).items():
            outlines, misfits = place_regions(replace(record, regions=regions), result.photo.width, result.photo.height)
            outlined[result.photo].setdefault(file, []).extend(outlines)
            report.regions += len(outlines)
            report.skipped += misfits
        if result.photo.name != record.name:
            report.duplicates.append((record.name, result.photo.name))
    for photo, by_file in outlined.items():
        for file, outlines in by_file.items():
            import_regions(photo, outlines, file)

    in_use = labels.in_force().filter(photo__dataset=dataset, origin=Origin.IMPORT).values_list("word", flat=True)
    _set_exhaustive(dataset, lambda words: words.intersection(in_use))
    # A server's workers, or an import that was killed, may hold some of the jobs.
    runner.see_through(Job.objects.filter(kind__in=[p.kind for p in parts], subject__in=dataset.photos.values("pk")))
    failed = {photo for part in parts for photo in dataset.photos.exclude(**part.done) if photo.pk in seen}
    report.skipped += [Skipped(photo.name, photo.error or "It could not be indexed.") for photo in failed]
    report.photos = len(seen) - len(failed)
    return report


def store_record(dataset: Dataset, complete: bool, record: PhotoRecord) -> intake.Intake:
    """Store a photo with its keywords, and queue it as bulk work."""

    def label(photo: Photo) -> intake.Jobs:
        # A row with no keywords is more likely not yet filled in than a photo of nothing.
        if record.keywords:
            labels.import_keywords(photo, record.keywords, complete, _source(record))
        return intake.request_tags(photo, queue.BULK, wake_workers=False)

    with open_photo(record.path) as file:
        return intake.take_in(dataset, record.name, file, label)


def _import(dataset: Dataset, complete: bool, parts: Sequence[Part], record: PhotoRecord) -> intake.Intake | Skipped:
    try:
        taken = store_record(dataset, complete, record)
    except BadPhotoError as error:
        return Skipped(record.name, str(error))
    for part in parts:  # The pixels are at hand, so doing the jobs here saves decoding them again.
        if job := taken.jobs.get(part.kind):
            runner.run(job.pk, partial(part.run, image=taken.image))
    return taken


def _by_label_file(record: PhotoRecord) -> dict[str, list[RegionRecord]]:
    by_file = defaultdict(list)
    for region in record.regions:
        by_file[printable(region.file)].append(region)
    return by_file


def _source(record: PhotoRecord) -> str:
    """Words that came with regions may be from several files, so they are only ever added."""
    return printable(f"{record.table.resolve()}#{record.name}") if record.table and not record.regions else ""


@transaction.atomic
def _set_exhaustive(dataset: Dataset, change: Callable[[set[str]], set[str]]) -> None:
    dataset.refresh_from_db()
    if (words := sorted(change(set(dataset.exhaustive)))) != dataset.exhaustive:
        dataset.exhaustive = words
        dataset.save(update_fields=["exhaustive"])
        changes.next_revision(dataset.pk)
