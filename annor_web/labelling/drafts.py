"""Keeping, for the export, work that the worker will not be shown again."""

from typing import Any

from django.db import transaction

from annor_web.labelling.models import Assignment

MAX_SET_ASIDE = 10


@transaction.atomic
def set_aside(assignment_id: int, work: dict[str, Any]) -> None:
    row = Assignment.objects.filter(pk=assignment_id)
    earlier = row.values_list("set_aside", flat=True).get()
    if work not in earlier:
        row.update(set_aside=[*earlier, work][-MAX_SET_ASIDE:])


@transaction.atomic
def replace(assignment_id: int, draft: dict[str, Any] | None) -> None:
    """The draft that it had is set aside."""
    row = Assignment.objects.filter(pk=assignment_id)
    earlier = row.values_list("draft", flat=True).get()
    if earlier and earlier != draft:
        set_aside(assignment_id, earlier)
    row.update(draft=draft)
