"""Each worker's totals, for payment, and a campaign's raw work."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Avg, Count, F, Max, Prefetch, Q, Sum

from annor_web.labelling.models import Assignment, Campaign, Participant, Submission
from annotation.formats.cells import guarded

PAYMENT_COLUMNS = (
    *("name", "platform_id", "photos", "regions", "minutes", "late", "skipped", "sent_back"),
    *("gold_photos", "accuracy", "agreement", "paused", "rejoins", "joined", "consented", "last_submission"),
    *("assisted", "accepted"),
)


def with_totals(participants: Iterable[Participant]) -> list[Participant]:
    """A photo counts once for payment, however late it came and however often it was sent back."""
    listed, first = list(participants), Q(revision=1)
    scores = {
        "gold_photos": Count("accuracy"),
        "accuracy": Avg("accuracy"),
        "agreement": Avg("agreement"),
        "skipped": Count("pk", filter=Q(state=Assignment.State.SKIPPED)),
        "sent_back": Count("pk", filter=Q(revision__gt=1)),
    }
    totals = {
        "photos": Count("pk", filter=first),
        "regions": Sum("region_count", filter=first, default=0),
        "assisted": Sum("assisted_count", filter=first, default=0),
        "accepted": Sum("accepted_count", filter=first, default=0),
        "minutes": Sum(F("seconds") / 60, default=0),
        "late": Count("pk", filter=Q(late=True)),
        "last_submission": Max("created"),
    }
    for rows, columns in ((Assignment.objects, scores), (Submission.objects, totals)):
        grouped = rows.filter(participant__in=listed).values_list("participant")
        # Some are named like a field, which an annotation may not be.
        found = {pk: values for pk, *values in grouped.annotate(**{f"{n}_": each for n, each in columns.items()})}
        none = [0 if isinstance(each, Count | Sum) else None for each in columns.values()]
        for participant in listed:
            vars(participant).update(zip(columns, found.get(participant.pk, none), strict=True))
    return listed


def payment_csv(campaign: Campaign) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(PAYMENT_COLUMNS)
    for participant in with_totals(campaign.participants.order_by("pk")):
        writer.writerow(_cell(getattr(participant, column)) for column in PAYMENT_COLUMNS)
    return text.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a byte order mark.


def raw_lines(campaign: Campaign) -> Iterator[str]:
    """A JSON line for each assignment that has any work: every revision as it was sent, or the reason for a skip."""
    assignments = Assignment.objects.filter(participant__campaign=campaign).order_by("pk")
    revisions = Prefetch("submissions", Submission.objects.defer("regions").order_by("revision"), "revisions")
    assignments = assignments.select_related("task__photo", "participant").defer("task__result")
    for each in assignments.prefetch_related(revisions).iterator(200):
        submissions, task = vars(each)["revisions"], each.task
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


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 3)
    if hasattr(value, "isoformat"):
        return value.isoformat(timespec="seconds")
    return guarded(value) if isinstance(value, str) else value
