"""Handing out tasks. A photo's `free` places are taken and given back only by conditional updates."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annor_web.failures import ForbiddenError
from annor_web.jobs import queue
from annor_web.labelling import words
from annor_web.labelling.models import UNFINISHED, Assignment, Campaign, Participant, Task

State = Assignment.State
# The photo on the screen and the one preloaded, in two tabs at most.
MAX_LEASES = 3
_COUNTED = Q(state=State.SUBMITTED) | Q(state__in=UNFINISHED, task__photo__isnull=False)


def next_assignment(participant: Participant, holding: Collection[int] = ()) -> Assignment | None:
    """The worker's oldest lease that is not among those `holding`, or else a new one."""
    campaign = participant.campaign
    if needs_consent(participant):
        raise ForbiddenError("Agree to the campaign's consent page first.")
    if campaign.state != Campaign.State.OPEN or participant.paused:
        return None
    release(Assignment.objects.filter(until__lt=timezone.now()), State.EXPIRED)
    with transaction.atomic():
        found = _find(participant, holding)
    if found and found.words is None:
        found.words = words.suggested_words(campaign, found.task)
        found.add_words |= not found.words  # With no words at all, the worker names what they see.
        found.save(update_fields=["words", "add_words"])
    if found and found.proposals is None and found.task.photo_id:
        queue.enqueue("propose", found.task.photo_id)
    return found


def resume(participant: Participant, assignment: Assignment) -> None:
    """Lease an expired assignment again, if its photo and its worker have room. Call it in a transaction."""
    if not participant.paused and _unfinished(participant).filter(state=State.LEASED).count() < MAX_LEASES:
        _lease_again(participant.campaign, assignment)


def has_work(participant: Participant) -> bool:
    """Whether `next_assignment` would give something, campaign and worker being active."""
    unfinished = list(_unfinished(participant))
    if not _may_take_more(participant):
        return bool(unfinished)
    reclaimable = any(each.state == State.LEASED or _has_room(each.task) for each in unfinished)
    return reclaimable or _on_offer(participant).exists()


def needs_consent(participant: Participant) -> bool:
    return bool(participant.campaign.consent) and participant.consented is None


def lease_end(campaign: Campaign) -> datetime:
    return timezone.now() + timedelta(minutes=campaign.lease_minutes)


def release(assignments: QuerySet[Assignment], state: str, **changes: str) -> None:
    """End those that are leased, and offer their places to others."""
    for pk, task_id in assignments.filter(state=State.LEASED).values_list("pk", "task"):
        with transaction.atomic():
            if not assignments.filter(pk=pk, state=State.LEASED).update(state=state, until=None, **changes):
                continue
            Task.objects.filter(pk=task_id).update(free=F("free") + 1)
        task = Task.objects.get(pk=task_id)
        rewind(task.campaign_id, task.position)


def rewind(campaign_id: int, position: float) -> None:
    """Have workers look again from a position that they have passed."""
    Participant.objects.filter(campaign=campaign_id, cursor__gt=position).update(cursor=position)


def _find(participant: Participant, holding: Collection[int]) -> Assignment | None:
    unfinished = list(_unfinished(participant))
    for each in unfinished:
        if each.state == State.EXPIRED and each.pk in holding:
            resume(participant, each)
    others = [each for each in unfinished if each.pk not in holding]
    found = next((each for each in others if each.state == State.LEASED), None)
    if found or sum(each.state == State.LEASED for each in unfinished) >= MAX_LEASES:
        return found
    if found := next((each for each in others if _lease_again(participant.campaign, each)), None):
        return found
    # A worker who may take no more still gets to finish one whose place has gone to someone else.
    return _lease_new(participant) if _may_take_more(participant) else next(iter(others), None)


def _unfinished(participant: Participant) -> QuerySet[Assignment]:
    own = Assignment.objects.filter(participant=participant, state__in=UNFINISHED, task__photo__isnull=False)
    return own.select_related("task").order_by("pk")


def _may_take_more(participant: Participant) -> bool:
    """An expired assignment counts, since it can still be submitted and is then paid."""
    limit = participant.campaign.photos_per_worker
    return limit is None or participant.assignments.filter(_COUNTED).count() < limit


def _unseen(participant: Participant) -> QuerySet[Task]:
    seen = Exists(Assignment.objects.filter(task=OuterRef("pk"), participant=participant))
    return Task.objects.filter(~seen, campaign=participant.campaign_id, photo__isnull=False).order_by("position")


def _on_offer(participant: Participant) -> QuerySet[Task]:
    return _unseen(participant).filter(free__gt=0, gold=False)


def _has_room(task: Task) -> bool:
    """When it was read."""
    return task.free > 0 or task.gold


def _take_place(task: Task) -> bool:
    """A gold photo has no quota."""
    place = Task.objects.filter(pk=task.pk) if task.gold else Task.objects.filter(pk=task.pk, free__gt=0)
    return bool(place.update(free=F("free") - 1))


def _lease_again(campaign: Campaign, assignment: Assignment) -> bool:
    """Call it in a transaction."""
    row, until = Assignment.objects.filter(pk=assignment.pk, state=State.EXPIRED), lease_end(campaign)
    if not (_has_room(assignment.task) and row.exists() and _take_place(assignment.task)):
        return False
    row.update(state=State.LEASED, until=until)
    assignment.state, assignment.until = State.LEASED, until
    return True


def _lease_new(participant: Participant) -> Assignment | None:
    campaign, offered = participant.campaign, _on_offer(participant)
    # The cursor spares a quick worker from stepping over all that they have done and others have not.
    while task := offered.filter(position__gte=participant.cursor).first() or offered.first():
        cursor = task.position
        if _gold_is_due(participant):
            task = _unseen(participant).filter(gold=True).first() or task
        if _take_place(task):
            Participant.objects.filter(pk=participant.pk).update(taken=F("taken") + 1, cursor=cursor)
            return Assignment.objects.create(
                task=task,
                participant=participant,
                words=words.known_words(campaign, task),
                add_words=campaign.add_words,
                proposals=None if campaign.proposals else [],
                started=timezone.now(),
                until=lease_end(campaign),
            )
    return None


def _gold_is_due(participant: Participant) -> bool:
    """Once in each run of `gold_every` photos, at a place that the worker cannot work out."""
    run, place = divmod(participant.taken, participant.campaign.gold_every)
    secret = int.from_bytes(salted_hmac("gold", f"{participant.pk}:{run}").digest())
    return place == secret % participant.campaign.gold_every
