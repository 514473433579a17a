"""A task lets go of a photo that its workers may no longer see, and takes it back if that changes.

Meanwhile it is like the task of a deleted photo: never handed out, and what was submitted is kept and paid.
"""

from typing import Any

from django.db.models import F, Q, QuerySet

from annor_web.accounts.models import Role
from annor_web.jobs import queue
from annor_web.labelling.models import Task


def follow(**photos: Any) -> None:
    """`photos` are the lookups of those that were binned, restored, moved or made private. Call it in a transaction."""
    held, parked = (
        Task.objects.filter(**{f"{field}__{lookup}": value for lookup, value in photos.items()})
        for field in ("photo", "parked")
    )
    held.exclude(pk__in=_fit_to_show(held, "photo")).update(parked=F("photo"), photo=None)
    back = _fit_to_show(parked, "parked")
    for campaign in back.exclude(settled=F("version")).values_list("campaign", flat=True).distinct():
        queue.enqueue("consensus", campaign)  # Work arrived while it was away.
    back.update(photo=F("parked"), parked=None)


def _fit_to_show(tasks: QuerySet[Task], photo: str) -> QuerySet[Task]:
    """A shared photo, or a private one of the admin whose dataset the campaign is on."""
    owner = f"{photo}__dataset__owner"
    own = Q(**{owner: F("campaign__dataset__owner"), f"{owner}__role": Role.ADMIN})
    return tasks.filter(Q(**{owner: None}) | own, **{f"{photo}__binned": None, f"{photo}__dataset__binned": None})
