"""Making and changing a campaign."""

from collections.abc import Iterable
from typing import Any

from django.db import connection, transaction
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Random

from annor_web.accounts.models import User
from annor_web.failures import ForbiddenError
from annor_web.jobs import queue
from annor_web.labelling import foresight, regions, results
from annor_web.labelling.models import STARTED, Campaign, Participant, Task
from annor_web.library import vocabulary
from annor_web.library.models import Dataset, Photo, Status
from annotation.lexicon.words import clean_word
from indexing.errors import AnnorError

_PRIVATE = "That dataset is private to another member, so workers may not see it."


@transaction.atomic
def create(admin: User, dataset: Dataset, workers: Iterable[User] = (), gold_photos: int = 0, **rest: Any) -> Campaign:
    if dataset.owner_id not in (None, admin.pk):
        raise ForbiddenError(_PRIVATE)
    campaign = Campaign(dataset=dataset, **rest)
    campaign.words = vocabulary.respelled(campaign.words, vocabulary.rules().aliases)
    _check(campaign)
    campaign.save()
    if not (photos := add_photos(campaign)):
        raise AnnorError(f"“{dataset.name}” has no photos.")
    _hide_gold(campaign, gold_photos, photos)
    for worker in workers:
        add_worker(campaign, worker)
    return campaign


@transaction.atomic
def change(campaign: Campaign, **changes: Any) -> None:
    campaign.refresh_from_db()
    quota, state, proposed = campaign.workers_per_photo, campaign.state, campaign.proposals
    for name, value in changes.items():
        setattr(campaign, name, value)
    _check(campaign)
    campaign.save()
    if more := campaign.workers_per_photo - quota:
        campaign.tasks.update(free=F("free") + more)
    # Closing settles the photos that have some work but will now never get their quota.
    if more < 0 or campaign.state == Campaign.State.CLOSED != state:
        results.request_recompute(campaign, STARTED)
    if changes.get("order") == Campaign.Order.UNCERTAIN:
        queue.enqueue("rank", campaign.pk)
    if campaign.proposals and not proposed:
        foresight.get_ready(campaign.pk)
    if changes.get("words"):  # A word that is put back on the list is no longer an old spelling.
        campaign.renamed = {old: new for old, new in campaign.renamed.items() if old not in campaign.words}
        campaign.save(update_fields=["renamed"])


@transaction.atomic
def rename_word(campaign: Campaign, old: str, new: str) -> None:
    """Onto a word in use, it merges the two. Open assignments still accept the word that they showed."""
    old, new = clean_word(old), clean_word(new)
    _respell(campaign, old, new)
    if old != new:
        accepted = campaign.tasks.filter(accepted__isnull=False, photo__labels__word=old)
        for task in accepted.select_related("photo").distinct():
            if task.photo:
                regions.respell_accepted(task, task.photo, old, new)
    results.request_recompute(campaign)


@transaction.atomic
def follow_rename(campaign: Campaign, old: str, new: str) -> None:
    """For a word that has been renamed on the photos themselves."""
    _respell(campaign, old, new)
    if campaign.tasks.filter(result__verdicts__isnull=False, photo__labels__word=new).exists():
        results.request_recompute(campaign)


def _respell(campaign: Campaign, old: str, new: str) -> None:
    campaign.refresh_from_db()
    renamed = {word: new if to == old else to for word, to in campaign.renamed.items()} | {old: new}
    campaign.renamed = {word: to for word, to in renamed.items() if word != new}
    campaign.words = vocabulary.respelled(campaign.words, {old: new})
    campaign.save(update_fields=["renamed", "words"])


@transaction.atomic
def add_photos(campaign: Campaign) -> int:
    """Take in the photos that the dataset has gained."""
    if campaign.dataset is None or campaign.dataset.binned:
        raise AnnorError("This campaign's dataset has been deleted.")
    if campaign.dataset.owner and not campaign.dataset.owner.is_admin:
        raise ForbiddenError(_PRIVATE)
    added = _add_tasks(campaign, campaign.dataset.photos.exclude(status=Status.FAILED))
    if campaign.order == Campaign.Order.UNCERTAIN:
        queue.enqueue("rank", campaign.pk)
    else:
        foresight.get_ready(campaign.pk)
    return added


def add_worker(campaign: Campaign, user: User) -> Participant:
    # Anyone with the link and the id can become a platform's worker, so that account stays in its one campaign.
    if user.participations.exclude(platform_id="").exclude(campaign=campaign).exists():
        raise AnnorError(f"{user.name} came from a crowd platform, and can join only by a campaign's link.")
    return campaign.participants.get_or_create(user=user, defaults={"name": user.name})[0]


def _check(campaign: Campaign) -> None:
    if campaign.word_source == Campaign.Source.FIXED and not campaign.words:
        raise AnnorError("A fixed list needs at least one word.")


def _add_tasks(campaign: Campaign, photos: QuerySet[Photo]) -> int:
    """In one statement: row by row, a large dataset would keep every other writer waiting for seconds."""
    blank = Task(campaign=campaign, free=campaign.workers_per_photo)
    needed = (field for field in Task._meta.concrete_fields if not (field.null or field.primary_key))
    columns: dict[str, Any] = {field.attname: Value(getattr(blank, field.attname), field) for field in needed}
    columns |= {"photo_id": F("pk"), "width": F("width"), "height": F("height"), "position": Random()}
    rows, values = photos.exclude(tasks__campaign=campaign).values_list(*columns.values()).query.sql_with_params()
    names = ", ".join(map(connection.ops.quote_name, columns))
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {Task._meta.db_table} ({names}) {rows}", values)
        return int(cursor.rowcount)


def _hide_gold(campaign: Campaign, count: int, photos: int) -> None:
    if not count:
        return
    known = regions.gold().filter(photo__dataset=campaign.dataset)
    known = known.filter(word__in=campaign.words) if campaign.word_source == Campaign.Source.FIXED else known
    candidates = campaign.tasks.filter(photo__in=known.values("photo"))
    if count > (most := candidates.count()):
        raise AnnorError(f"Gold photos need imported or approved regions, and only {most:,} have them.")
    if count == photos:
        raise AnnorError("With every photo gold, none would be left to label.")
    # Drawn first, since PostgreSQL may run a subquery again for each row.
    chosen = list(candidates.order_by("?").values_list("pk", flat=True)[:count])
    Task.objects.filter(pk__in=chosen).update(gold=True)
