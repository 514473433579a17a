"""A campaign in numbers, and its raw work."""

import csv
import io
import json
from collections.abc import Iterator
from datetime import timedelta
from statistics import median
from typing import Any

import numpy as np
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Avg, Count, Max, Q, QuerySet, Sum
from django.db.models.functions import Least
from django.utils import timezone

from annor_web.jobs.models import UNFINISHED, Job, State
from annor_web.labelling.models import Assignment, Campaign, Participant, Submission

SECONDS_BINS = (0, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180)
PACE_BARS = 24
PACE_STEPS = (1, 5, 15, 60, 180, 360, 1440, 10_080)
PAYMENT_COLUMNS = (
    *("name", "platform_id", "photos", "regions", "minutes", "late", "skipped", "sent_back"),
    *("gold_photos", "accuracy", "agreement", "paused", "rejoins", "joined", "consented", "last_submission"),
    *("assisted", "accepted"),
)


def progress(campaign: Campaign) -> dict[str, int]:
    quota, plain = campaign.workers_per_photo, Q(gold=False)
    counts = campaign.tasks.filter(photo__isnull=False).aggregate(
        photos=Count("pk", filter=plain),
        complete=Count("pk", filter=plain & Q(submitted__gte=quota)),
        answers=Sum(Least("submitted", quota), filter=plain, default=0),
        approved=Count("accepted"),
        gold_photos=Count("pk", filter=~plain),
    )
    return counts | {"wanted": counts["photos"] * quota}


def statistics(campaign: Campaign) -> dict[str, Any]:
    rows = list(_submissions(campaign).values_list("created", "seconds", "region_count"))
    per_region = [seconds / count for _, seconds, count in rows if count]
    agreements: list[Any] = list(campaign.tasks.exclude(agreement=None).values_list("agreement", flat=True))
    now, done = timezone.now(), progress(campaign)
    ages = np.array([(now - created).total_seconds() / 60 for created, *_ in rows])
    oldest = ages.max(initial=0)
    step = next((each for each in PACE_STEPS if oldest < each * PACE_BARS), PACE_STEPS[-1])
    recent = np.bincount((ages // step).astype(int).clip(0), minlength=PACE_BARS)[:PACE_BARS]
    per_hour = float((ages < 60).sum() * 60 / np.clip(oldest, 5, 60))
    helped = _submissions(campaign).aggregate(**_helped())
    jobs = Job.objects.filter(kind__in=["consensus", "rank"], subject=campaign.pk)
    last = jobs.order_by("pk").last()
    setting_up = (
        Job.objects.filter(kind="foresee", subject=campaign.pk).exclude(state__in=UNFINISHED).order_by("pk").last()
    )
    return done | {
        "submissions": len(rows),
        "made": {"drawn": sum(count for *_, count in rows) - sum(helped.values()), **helped},
        "per_hour": per_hour,
        "hours_left": (done["wanted"] - done["answers"]) / per_hour if per_hour else None,
        "agreement": float(np.mean(agreements)) if agreements else None,
        "seconds_per_region": median(per_region) if per_region else None,
        "pace_minutes": step,
        "pace": [
            {"start": now - timedelta(minutes=step * (ago + 1)), "count": int(recent[ago])}
            for ago in reversed(range(PACE_BARS))
        ],
        "agreement_histogram": _histogram(agreements, [each / 10 for each in range(10)]),
        "seconds_histogram": _histogram(per_region, list(SECONDS_BINS)),
        "jobs": list(jobs.filter(state__in=UNFINISHED).values("kind", "done", "total")),
        "error": last.error if last and last.state == State.FAILED else "",
        "model_error": setting_up.error if setting_up else "",
    }


def workers(campaign: Campaign) -> QuerySet[Participant]:
    """With their scores. `add_totals` gives the rest, which one query cannot without counting rows twice."""
    return campaign.participants.select_related("user").annotate(
        accuracy=Avg("assignments__accuracy"),
        gold_photos=Count("assignments__accuracy"),
        agreement=Avg("assignments__agreement"),
        skipped=Count("assignments", filter=Q(assignments__state=Assignment.State.SKIPPED)),
        sent_back=Count("assignments", filter=Q(assignments__revision__gt=1)),
    )


def add_totals(campaign: Campaign, participants: list[Participant]) -> list[Participant]:
    """A photo counts once for payment, however late it came and however often it was sent back."""
    first = Q(revision=1)
    totals: Any = _submissions(campaign).values("assignment__participant")
    totals = totals.annotate(
        photos=Count("pk", filter=first),
        drawn=Sum("region_count", filter=first, default=0),
        total=Sum("seconds"),
        overdue=Count("pk", filter=Q(late=True)),
        last=Max("created"),
        **_helped(first),
    )
    by_worker = {row["assignment__participant"]: row for row in totals}
    for participant in participants:
        row = by_worker.get(participant.pk, {})
        vars(participant).update(
            photos=row.get("photos", 0),
            regions=row.get("drawn", 0),
            assisted=row.get("assisted", 0),
            accepted=row.get("accepted", 0),
            minutes=row.get("total", 0) / 60,
            late=row.get("overdue", 0),
            last_submission=row.get("last"),
        )
    return participants


def payment_csv(campaign: Campaign) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(PAYMENT_COLUMNS)
    for participant in add_totals(campaign, list(workers(campaign).order_by("pk"))):
        writer.writerow(_cell(getattr(participant, column)) for column in PAYMENT_COLUMNS)
    return text.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a byte order mark.


def raw_lines(campaign: Campaign) -> Iterator[str]:
    """A JSON line for each assignment that has any work: every revision as it was sent, or the reason for a skip."""
    assignments = Assignment.objects.filter(participant__campaign=campaign).order_by("pk")
    for each in assignments.select_related("task__photo", "participant").prefetch_related("submissions").iterator(200):
        submissions, task = sorted(each.submissions.all(), key=lambda one: one.revision), each.task
        if not (submissions or each.draft or each.set_aside or each.state == Assignment.State.SKIPPED):
            continue
        file = task.photo.name if task.photo else None
        line = {
            "assignment": each.pk,
            "worker": {"id": each.participant_id, "name": each.participant.name},
            "photo": {"id": task.photo_id, "file": file, "width": task.width, "height": task.height},
            "gold": task.gold,
            "tags": each.words,
            **{
                name: getattr(each, name)
                for name in ("state", "note", "accuracy", "agreement", "draft", "set_aside", "proposals")
            },
            "submissions": [
                {name: getattr(one, name) for name in ("revision", "started", "created", "seconds", "late", "sent")}
                for one in submissions
            ],
        }
        yield json.dumps(line, cls=DjangoJSONEncoder) + "\n"


def _submissions(campaign: Campaign) -> QuerySet[Submission]:
    return Submission.objects.filter(assignment__participant__campaign=campaign)


def _helped(among: Q | None = None) -> dict[str, Sum]:
    """Counts of the regions that were not drawn by hand."""
    return {way: Sum(f"{way}_count", filter=among, default=0) for way in ("assisted", "accepted")}


def _histogram(values: list[Any], starts: list[float]) -> list[dict[str, float]]:
    """The last bin has no upper end."""
    counts, _ = np.histogram(values, [*starts, np.inf])
    return [{"start": start, "count": int(count)} for start, count in zip(starts, counts, strict=True)]


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 3)
    if hasattr(value, "isoformat"):
        return value.isoformat(timespec="seconds")
    # A spreadsheet would run these as formulas.
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
