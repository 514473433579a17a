"""Moving photos to another dataset, with their labels and regions."""

from collections import Counter
from collections.abc import Collection

from django.db import transaction

from annor_web.accounts.models import User
from annor_web.jobs import queue, runner
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job
from annor_web.jobs.progress import in_batches
from annor_web.labelling import parking
from annor_web.library import access, changes, counts, datasets, merging, removal, respelling, vocabulary
from annor_web.library.models import Dataset, Photo
from indexing.errors import AnnorError

# Photos that moved, that were merged with the same bytes there, and that are no longer completely labelled.
OUTCOMES = ("moved", "merged", "incomplete")


@transaction.atomic
def move_some(user: User, photos: Collection[int], target: Dataset, confirm: bool = False) -> dict[str, int]:
    """Ids that the user cannot see, or that are there already, are passed over."""
    access.require_manager(user, target)
    grouped = removal.by_dataset(access.visible_photos(user).filter(pk__in=photos).exclude(dataset=target))
    total: Counter[str] = Counter()
    for source in Dataset.objects.filter(pk__in=grouped):
        _require_leave(user, source, target, confirm)
        total += _move(source.pk, grouped[source.pk], target.pk)
    return {name: total[name] for name in OUTCOMES}


def move_all(user: User, source: Dataset, target: Dataset, confirm: bool = False) -> Job:
    access.require_manager(user, target)
    if source == target:
        raise AnnorError("The photos are in that dataset already.")
    _require_leave(user, source, target, confirm)
    given = {"target": target.pk, "owners": [source.owner_id, target.owner_id]}
    with transaction.atomic():
        job = queue.enqueue("move", source.pk, queue.BULK, wake_workers=False, given=given)
    if job.given != given:
        raise AnnorError(f"The photos of “{source.name}” are being moved elsewhere.")
    return runner.finish_if_small(job, source.photos.all()[: runner.SMALL + 1].count())


class MoveAll(Handler):
    title, about = "Move photos", Dataset

    def run(self, job: Job) -> None:
        given, total = job.given or {}, Counter[str]()
        photos = Photo.objects.filter(dataset=job.subject)
        for batch in in_batches(job, sorted(photos.values_list("pk", flat=True))):
            with transaction.atomic():
                # What was allowed, or confirmed, was a move between these owners.
                owners = dict(Dataset.objects.values_list("pk", "owner"))
                if [owners.get(pk, "gone") for pk in (job.subject, given["target"])] != given["owners"]:
                    raise AnnorError("One of the datasets has since been deleted, shared or made private.")
                total += _move(job.subject, batch, given["target"])
        job.result = {name: total[name] for name in OUTCOMES}


def _require_leave(user: User, source: Dataset, target: Dataset, confirm: bool) -> None:
    access.require_manager(user, source)
    datasets.require_consent(user, source, target.owner, confirm)


def _move(source_id: int, photos: Collection[int], target_id: int) -> Counter[str]:
    source, target = Dataset.objects.get(pk=source_id), Dataset.objects.get(pk=target_id)
    rows = Photo.with_bin.filter(pk__in=photos).values_list("pk", "covered", "dataset", "binned")
    covered = {pk: is_covered for pk, is_covered, dataset, binned in rows if dataset == source.pk and not binned}
    changes.announce_departure(source.pk, covered)
    counts.adjust(source.pk, covered, -1)
    aliases = vocabulary.rules().aliases if source.owner_id and not target.owner_id else {}
    respelling.respell_photos(covered, aliases)

    moving = merging.merge_twins(covered, target.pk)
    complete = sum(covered[pk] for pk in moving) if source.exhaustive else 0
    stays_complete = complete and _answers_for(source, target, aliases)
    Photo.objects.filter(pk__in=moving).update(dataset=target, **({} if stays_complete else {"covered": False}))
    changes.announce_all(target.pk, moving)
    counts.adjust(target.pk, moving, 1)
    parking.follow(pk__in=moving)
    return Counter(moved=len(moving), merged=len(covered) - len(moving), incomplete=0 if stays_complete else complete)


def _answers_for(source: Dataset, target: Dataset, aliases: dict[str, str]) -> bool:
    """Whether a photo that is completely labelled in the source is so in the target: no "no" may be invented.

    A target with no complete words of its own takes the source's, unless they are someone else's private words.
    """
    words = sorted(vocabulary.respelled(source.exhaustive, aliases))
    if not target.exhaustive and source.owner_id in (None, target.owner_id):
        revision = changes.next_revision(target.pk)
        Photo.with_bin.filter(dataset=target, covered=True).update(covered=False, revision=revision)
        Dataset.objects.filter(pk=target.pk).update(exhaustive=words)
        return True
    return bool(target.exhaustive) and set(target.exhaustive) <= set(words)
