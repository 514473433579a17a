"""From a task's submissions to its photo's regions and tags."""

from dataclasses import replace
from itertools import zip_longest

from django.db import transaction
from django.db.models import F, Q, QuerySet

from annor_web.jobs import queue
from annor_web.labelling import quality, regions
from annor_web.labelling.models import Assignment, Campaign, Submission, Task
from annotation.regions.consensus import Consensus, merge
from annotation.regions.geometry import BadGeometryError

State = Assignment.State


def current_submissions(task_id: int) -> QuerySet[Submission]:
    """Each worker's latest, unless it has been sent back."""
    own = Submission.objects.filter(assignment__task=task_id, assignment__state=State.SUBMITTED)
    return own.filter(revision=F("assignment__revision")).select_related("assignment").defer("sent").order_by("pk")


def settle(campaign: Campaign, task_id: int) -> None:
    """Merge and publish the work on a photo, once it has its quota or the campaign has closed."""
    task = Task.objects.select_related("photo").get(pk=task_id)
    complete = task.submitted >= campaign.workers_per_photo or campaign.state == Campaign.State.CLOSED
    if task.gold or task.parked_id or task.settled == task.version or not (complete or task.result):
        return
    submissions = list(current_submissions(task_id))
    # Short of its quota only because that was raised, a photo keeps a result.
    waiting = not complete and task.assignments.filter(revision__gt=1).exclude(state=State.SUBMITTED).exists()
    consensus = Consensus([], {}) if waiting else _merge(campaign, submissions)
    agreed = [outline.to_json() for outline in consensus.outlines]
    result = None if waiting or not submissions else {"regions": agreed, "verdicts": consensus.verdicts}

    # The merge ran outside the transaction. If more work arrived meanwhile, its own call publishes.
    row = Task.objects.filter(pk=task_id, version=task.version, settled=task.settled)
    with transaction.atomic(savepoint=False):
        if not row.update(settled=task.version, result=result, agreement=consensus.agreement):
            return
        if len(submissions) > 1 or task.result:
            for submission, score in zip_longest(submissions, consensus.by_worker):
                Assignment.objects.filter(pk=submission.assignment_id).update(agreement=score)
        if task.photo and not task.accepted and result != task.result:
            label_ids = regions.publish(task, task.photo, agreed, consensus.verdicts)
            Task.objects.filter(pk=task_id).update(label_ids=label_ids)


@transaction.atomic
def request_recompute(campaign: Campaign, *only: Q) -> None:
    campaign.tasks.filter(*only, version__gt=0).update(version=F("version") + 1)
    queue.enqueue("consensus", campaign.pk)


def rescore_gold(campaign: Campaign, task: Task) -> None:
    """Against the photo's regions as they are now."""
    for submission in current_submissions(task.pk):
        asked, answer = submission.assignment.words or [], quality.answer_of(campaign, submission)
        score = quality.accuracy(campaign, task, asked, answer) if task.gold else None
        Assignment.objects.filter(pk=submission.assignment_id, revision=submission.revision).update(accuracy=score)


def _merge(campaign: Campaign, submissions: list[Submission]) -> Consensus:
    workers = [submission.assignment.participant_id for submission in submissions]
    trust = quality.reliabilities(workers) if len(workers) > 1 else dict.fromkeys(workers, 1.0)
    answers = {worker: quality.answer_of(campaign, each) for worker, each in zip(workers, submissions, strict=True)}
    voters = [worker for worker in workers if answers[worker].words]
    try:
        merged = merge([answers[each] for each in voters], [trust[each] for each in voters])
    except BadGeometryError:  # Scribbles too tangled to overlay go to the top of the review.
        return Consensus([], {}, agreement=0.0)
    if len(voters) in (0, len(workers)):
        return merged
    # An answer with no words has no vote, and agrees with nobody.
    scores = dict(zip_longest(voters, merged.by_worker))
    return replace(merged, agreement=merged.agreement or 0.0, by_worker=[scores.get(each, 0.0) for each in workers])
