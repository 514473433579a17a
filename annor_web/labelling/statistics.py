"""A campaign in numbers. Its pages ask every few seconds, so the counts come from indexes alone."""

from collections.abc import Collection
from datetime import timedelta
from itertools import pairwise
from typing import Any

import numpy as np
from django.db.models import Count, F, Min, QuerySet, Sum
from django.utils import timezone

from annor_web.jobs.models import UNFINISHED, Job, State
from annor_web.labelling import review
from annor_web.labelling.models import MERGED, Campaign, Submission, Task

SECONDS_BINS = (0, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180)
PACE_BARS = 24
PACE_STEPS = (1, 5, 15, 60, 180, 360, 1440, 10_080)


def progress(campaigns: Collection[Campaign]) -> dict[Campaign, dict[str, int]]:
    found = {each: dict.fromkeys(("photos", "complete", "answers", "wanted", "gold_photos"), 0) for each in campaigns}
    by_id, tasks = {each.pk: each for each in campaigns}, Task.objects.filter(campaign__in=campaigns)
    for pk, gold, submitted, photos in tasks.values_list("campaign", "gold", "submitted").annotate(Count("photo")):
        counts, quota = found[by_id[pk]], by_id[pk].workers_per_photo
        counts["gold_photos" if gold else "photos"] += photos
        if not gold:
            counts["complete"] += photos * (submitted >= quota)
            counts["answers"] += photos * min(submitted, quota)
            counts["wanted"] += photos * quota
    return found


def statistics(campaign: Campaign) -> dict[str, Any]:
    done, work = progress([campaign])[campaign], Submission.objects.filter(participant__campaign=campaign)
    made = {way: Sum(f"{way}_count", default=0) for way in ("region", "assisted", "accepted")}
    totals = work.aggregate(submissions=Count("pk"), **made)
    helped = {way: totals[way] for way in ("assisted", "accepted")}
    per_region = _column(work.filter(region_count__gt=0), F("seconds") / F("region_count"))
    agreements = _column(campaign.tasks.filter(MERGED, agreement__isnull=False), F("agreement"))
    pace = _pace(work)
    return {
        **done,
        **pace,
        **_background(campaign),
        "approved": review.queue(campaign, "accepted").count(),
        "submissions": totals["submissions"],
        "made": {"drawn": totals["region"] - sum(helped.values()), **helped},
        "hours_left": (done["wanted"] - done["answers"]) / pace["per_hour"] if pace["per_hour"] else None,
        "agreement": float(agreements.mean()) if agreements.size else None,
        "seconds_per_region": float(np.median(per_region)) if per_region.size else None,
        "agreement_histogram": _histogram(agreements, [each / 10 for each in range(10)]),
        "seconds_histogram": _histogram(per_region, list(SECONDS_BINS)),
    }


def _pace(work: QuerySet[Submission]) -> dict[str, Any]:
    now, minute = timezone.now(), timedelta(minutes=1)
    oldest = (now - work.aggregate(first=Min("created", default=now))["first"]) / minute
    step = next((each for each in PACE_STEPS if oldest < each * PACE_BARS), PACE_STEPS[-1])
    edges = [now - ago * step * minute for ago in range(PACE_BARS, -1, -1)]
    return {
        "per_hour": work.filter(created__gt=now - 60 * minute).count() * 60 / min(max(oldest, 5), 60),
        "pace_minutes": step,
        "pace": [
            {"start": start, "count": work.filter(created__gt=start, created__lte=end).count()}
            for start, end in pairwise(edges)
        ],
    }


def _background(campaign: Campaign) -> dict[str, Any]:
    own = Job.objects.filter(subject=campaign.pk).order_by("pk")
    jobs = own.filter(kind__in=["consensus", "rank"])
    last, setting_up = jobs.last(), own.filter(kind="foresee").exclude(state__in=UNFINISHED).last()
    return {
        "jobs": list(jobs.filter(state__in=UNFINISHED).values("kind", "done", "total")),
        "error": last.error if last and last.state == State.FAILED else "",
        "model_error": setting_up.error if setting_up else "",
    }


def _column(rows: QuerySet[Any], value: Any) -> np.ndarray:
    return np.fromiter(rows.values_list(value, flat=True), float)


def _histogram(values: np.ndarray, starts: list[float]) -> list[dict[str, float]]:
    """The last bin has no upper end."""
    counts, _ = np.histogram(values, [*starts, np.inf])
    return [{"start": start, "count": int(count)} for start, count in zip(starts, counts, strict=True)]
