"""What a worker does with an assignment: save a draft, submit it or skip it."""

from collections import Counter
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annor_web.labelling import drafts, leases, proposals, quality, results
from annor_web.labelling.errors import ConflictError
from annor_web.labelling.models import UNFINISHED, Assignment, Submission, Task
from annotation.lexicon.words import BadWordError
from annotation.regions.answers import Answer, Made, read_answer

State = Assignment.State
NEWER_DRAFT = "A newer draft of this photo was saved from another tab."


def save_draft(assignment: Assignment, draft: dict[str, Any], version: int) -> int:
    """`version` is the one that the draft grew from. Saving renews the lease. Returns the new version."""
    row = Assignment.objects.filter(pk=assignment.pk)
    with transaction.atomic():
        if assignment.state == State.EXPIRED:
            leases.resume(assignment.participant, assignment)
        if row.filter(state__in=UNFINISHED, draft_version=version).update(draft=draft, draft_version=version + 1):
            until = leases.lease_end(assignment.participant.campaign)
            row.filter(until__lt=until).update(until=until)
            return version + 1
    assignment.refresh_from_db(fields=["state", "draft", "draft_version"])
    if assignment.state not in UNFINISHED:
        drafts.replace(assignment.pk, draft)  # Too late to count, but the export still has it.
        raise ConflictError(f"This photo was {assignment.state} in another tab.")
    if assignment.draft != draft:
        raise ConflictError(NEWER_DRAFT)
    return assignment.draft_version  # The answer to the first try was lost on the way.


def submit(assignment: Assignment, sent: dict[str, Any]) -> Submission:
    """Store the work once, even if its lease has expired or its campaign has closed."""
    task, campaign = assignment.task, assignment.participant.campaign
    revision = sent.get("revision", assignment.revision)
    answer = proposals.credited(assignment, read_answer(sent["regions"], sent["absent"], task.width, task.height))
    made = Counter(outline.made for outline in answer.outlines)
    _check_words(assignment, answer)
    now = timezone.now()
    elapsed = (now - assignment.started).total_seconds()
    submission = Submission(
        assignment=assignment,
        participant_id=assignment.participant_id,
        revision=revision,
        sent=sent,
        regions=[outline.to_json() for outline in answer.outlines],
        absent=sorted(answer.absent),
        region_count=len(answer.outlines),
        assisted_count=made[Made.ASSISTED],
        accepted_count=made[Made.ACCEPTED],
        seconds=min(sent.get("seconds", campaign.lease_minutes * 60), elapsed),
        started=assignment.started,
    )
    accuracy = quality.accuracy(campaign, task, assignment.words or [], answer) if task.gold else None
    done = {"state": State.SUBMITTED, "until": None, "draft": None, "accuracy": accuracy}
    row = Assignment.objects.filter(pk=assignment.pk, revision=revision)
    # A vote may be slow, so it waits for the commit. A sole answer needs none, and saves a second write to the disk.
    sole = campaign.workers_per_photo == 1 and not task.submitted
    with transaction.atomic():
        if "draft_version" in sent:
            _check_draft(row, sent)
        held = row.filter(state=State.LEASED).update(**done)
        if is_new := held or row.filter(state=State.EXPIRED).update(**done):
            submission.late = not held or (assignment.until or now) < now
            submission.save()
            Task.objects.filter(pk=task.pk).update(
                submitted=F("submitted") + 1, version=F("version") + 1, free=F("free") - int(not held)
            )
        if sole:
            results.settle(campaign, task.pk)
    if not is_new:
        submission = _repeated(submission)
    if task.gold:
        quality.screen(assignment.participant)
    if not sole:
        results.settle(campaign, task.pk)
    return submission


def skip(assignment: Assignment, reason: str) -> None:
    row = Assignment.objects.filter(pk=assignment.pk)
    leases.release(row, State.SKIPPED, note=reason)
    if not row.filter(state__in=[State.EXPIRED, State.SKIPPED]).update(state=State.SKIPPED, note=reason):
        raise ConflictError("This photo has been submitted already.")


def _check_words(assignment: Assignment, answer: Answer) -> None:
    asked = assignment.words or []
    if not assignment.add_words and (unknown := answer.words - {*asked}):
        word = min(unknown)
        number = next((n for n, outline in enumerate(answer.outlines, 1) if outline.word == word), None)
        where = f"Region {number}: " if number else ""
        raise BadWordError(f"{where}“{word}” is not one of this photo's words ({', '.join(asked)}).")


def _check_draft(row: QuerySet[Assignment], sent: dict[str, Any]) -> None:
    """Submitting ends the draft, so it must hold nothing that the sender has not seen."""
    found = row.filter(state__in=UNFINISHED).values_list("draft", "draft_version").first()
    draft, version = found or (None, 0)
    if not draft or version <= sent["draft_version"]:
        return
    if draft.get("pending") or any(draft.get(key, []) != sent[key] for key in ("regions", "absent")):
        raise ConflictError(NEWER_DRAFT)


def _repeated(again: Submission) -> Submission:
    """The submission that this one repeats. If there is none, it is refused, but the export has it."""
    first = Submission.objects.filter(assignment=again.assignment, revision=again.revision).first()
    if first and (first.regions, first.absent) == (again.regions, again.absent):
        return first
    with transaction.atomic():
        now = Assignment.objects.get(pk=again.assignment_id)
        if now.state in UNFINISHED:  # The draft belongs to another revision.
            drafts.set_aside(now.pk, again.sent)
        else:
            drafts.replace(now.pk, again.sent)
    if first and now.revision > first.revision:
        raise ConflictError("This photo was submitted already, and has been sent back since.")
    if first:
        raise ConflictError("This photo was submitted already, with other regions. That submission stands.")
    if now.state == State.SKIPPED:
        raise ConflictError("This photo was skipped, so it cannot be submitted.")
    raise ConflictError(f"This assignment has no revision {again.revision}.")
