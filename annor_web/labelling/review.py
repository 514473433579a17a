"""An admin's look at the work: accept it, edit it, send it back, or make it gold."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, IntegerField, Q, QuerySet
from django.db.models.functions import Cast, Coalesce, Floor
from django.utils import timezone

from annor_web.accounts.models import User
from annor_web.labelling import drafts, quality, regions, results
from annor_web.labelling.errors import ConflictError
from annor_web.labelling.models import ACCEPTED, MERGED, STARTED, Assignment, Campaign, Task
from annotation.regions.answers import Answer, Outline
from indexing.errors import AnnorError

State = Assignment.State
QUEUES = {"open": "To review", "started": "Under way", "accepted": "Accepted", "gold": "Gold", "skipped": "Skipped"}
# Agreement is ranked in millionths, since a page's cursor holds a whole number.
RANKS = 10**6
# A worker may not look in again for days.
SENT_BACK_LEASE = timedelta(days=3)


def queue(campaign: Campaign, name: str, worker: int | None = None) -> QuerySet[Task]:
    """Worst agreement first."""
    work = Assignment.objects.filter(participant__campaign=campaign)
    chosen = campaign.tasks.exclude(photo=None).filter(
        {
            "open": MERGED & Q(gold=False, accepted=None),
            "started": STARTED & Q(gold=False, accepted=None),
            "accepted": ACCEPTED,
            "gold": Q(gold=True),
            "skipped": Q(pk__in=work.filter(state=State.SKIPPED).values("task")),
        }[name]
    )
    if worker is not None:
        chosen = chosen.filter(pk__in=work.filter(participant=worker).values("task"))
    rank = Cast(Floor(Coalesce("agreement", 1.0) * RANKS), IntegerField())
    return chosen.annotate(rank=rank).order_by("rank", "pk")


def around(tasks: QuerySet[Task], task: Task, count: int) -> list[Task]:
    """A stretch of a queue that starts a little before one of its tasks."""
    earlier = list(tasks.filter(_before(task)).reverse()[:5])
    return [*reversed(earlier), *tasks.exclude(_before(task))[: count - len(earlier)]]


def resume_at(tasks: QuerySet[Task], task: Task | None) -> Task | None:
    """The task or, if it has left the queue by being accepted, the one that followed it."""
    return (task and tasks.exclude(_before(task)).first()) or tasks.first()


def _before(task: Task) -> Q:
    rank = RANKS if task.agreement is None else int(task.agreement * RANKS)
    return Q(rank__lt=rank) | Q(rank=rank, pk__lt=task.pk)


def details(task: Task) -> dict[str, Any]:
    """The outcome, and each worker's latest submission or reason for skipping."""
    work = []
    for each in task.assignments.select_related("participant").defer("draft", "set_aside").order_by("pk"):
        last = each.submissions.defer("sent").order_by("revision").last()
        if last or each.state == State.SKIPPED:
            row = {name: getattr(each, name) for name in ("state", "revision", "note", "accuracy", "agreement")}
            empty: dict[str, Any] = {"regions": [], "absent": [], "seconds": None, "late": False}
            row |= {name: getattr(last, name) for name in empty} if last else empty
            work.append({"assignment": each.pk, "worker": each.participant.name, **row})
    given = outcome(task)
    return {"outcome": {"regions": [o.to_json() for o in given.outlines], "absent": sorted(given.absent)}, "work": work}


def outcome(task: Task) -> Answer:
    """What the photo has been given: the accepted or gold regions, or else the consensus under any drawn by hand."""
    if task.photo and (task.accepted or task.gold):
        known = quality.truth(task.photo)
        asked = {word for each in task.assignments.all() for word in each.words or ()}
        return Answer(known.outlines, known.absent & asked)
    result = task.result or {"regions": [], "verdicts": {}}
    drawn = regions.drawn(task.photo) if task.photo else Answer()
    absent = frozenset(word for word, present in result["verdicts"].items() if not present) - drawn.words
    agreed = [Outline.from_json(each) for each in result["regions"] if each["tag"] not in drawn.words]
    return Answer([*agreed, *drawn.outlines], absent)


@transaction.atomic
def accept(task: Task, admin: User, edited: Answer | None = None, version: int | None = None) -> None:
    """Approve the outcome, or an edit of it. Consensus never changes approved regions."""
    if task.photo is None:
        raise AnnorError("This photo has been deleted.")
    if edited is None and not (task.result or task.gold or task.accepted):
        raise AnnorError("This photo has no consensus yet. Edit it to give it regions now.")
    before = outcome(task)
    row = Task.objects.filter(pk=task.pk, version=task.version if version is None else version)
    if not row.update(accepted=timezone.now(), version=F("version") + 1):
        raise ConflictError("The work on this photo has changed since you opened it. Look again.")
    # What the admin took out was wrong, which is a "no" and not just silence.
    answer = (
        before if edited is None else Answer(edited.outlines, frozenset(before.words - edited.words) | edited.absent)
    )
    kept = {word for word, layer in regions.drawn(task.photo).layers.items() if answer.layers.get(word) == layer}
    regions.approve(task.photo, Answer([o for o in answer.outlines if o.word not in kept], answer.absent), admin)
    if task.gold:
        results.rescore_gold(task.campaign, task)


def set_gold(task: Task, gold: bool) -> None:
    if gold and not regions.gold().filter(photo=task.photo_id).exists():
        raise AnnorError("A gold photo needs imported or accepted regions. Accept it first.")
    task.gold = gold
    Task.objects.filter(pk=task.pk).update(gold=gold, version=F("version") + 1)
    results.rescore_gold(task.campaign, task)
    results.settle(task.campaign, task.pk)


def send_back(assignment: Assignment, note: str) -> None:
    """The worker starts from what they submitted, and a photo left short of its quota has no result meanwhile."""
    participant, now = assignment.participant, timezone.now()
    if participant.campaign.state == Campaign.State.CLOSED or participant.paused:
        raise AnnorError("The campaign is closed or the worker is paused, so they could not redo it.")
    last = assignment.submissions.filter(revision=assignment.revision).first()
    visible = last is not None and not (participant.rejoined and last.created < participant.rejoined)
    row = Assignment.objects.filter(pk=assignment.pk, state=State.SUBMITTED, revision=assignment.revision)
    with transaction.atomic():
        if not row.update(
            state=State.LEASED,
            revision=F("revision") + 1,
            note=note,
            started=now,
            until=now + SENT_BACK_LEASE,
            draft_version=F("draft_version") + 1,
            agreement=None,
        ):
            raise ConflictError("Only submitted work can be sent back.")
        drafts.replace(assignment.pk, {"regions": last.regions, "absent": last.absent} if last and visible else None)
        Task.objects.filter(pk=assignment.task_id).update(submitted=F("submitted") - 1, version=F("version") + 1)
    results.settle(participant.campaign, assignment.task_id)
