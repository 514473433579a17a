"""Which generations of the index are in use. Asked afresh each time, so every process sees a switch at once."""

from django.db import transaction
from django.db.models import F

from annor_web.jobs import queue
from annor_web.tagging.models import INDEX_FORMAT, Generation, Stage


def serving() -> Generation:
    return _at(Stage.SERVING)


def building() -> Generation:
    """The one that a reindex left unfinished, or else a new one."""
    serving()
    Generation.objects.filter(stage=Stage.BUILDING).exclude(format=INDEX_FORMAT).update(stage=Stage.RETIRED)
    return _at(Stage.BUILDING)


def live() -> list[Generation]:
    """Those that a new photo goes into. One query, so that a switch cannot fall between two."""
    return list(Generation.objects.exclude(stage=Stage.RETIRED)) or [serving()]


@transaction.atomic
def switch_to(generation: Generation) -> None:
    if Generation.objects.filter(pk=generation.pk, stage=Stage.BUILDING).exists():
        Generation.objects.filter(stage=Stage.SERVING).exclude(pk=generation.pk).update(stage=Stage.RETIRED)
        Generation.objects.filter(pk=generation.pk).update(stage=Stage.SERVING)
        queue.enqueue("tidy", priority=queue.UPKEEP)


def note_altered(generation: Generation) -> None:
    Generation.objects.filter(pk=generation.pk).update(altered=True)


def publish_alterations() -> None:
    Generation.objects.filter(altered=True).update(altered=False, edition=F("edition") + 1)


def is_half_built() -> bool:
    return Generation.objects.filter(stage=Stage.BUILDING).exists()


@transaction.atomic
def discard_half_built() -> None:
    if Generation.objects.filter(stage=Stage.BUILDING).update(stage=Stage.RETIRED):
        queue.enqueue("tidy", priority=queue.UPKEEP)


def _at(stage: Stage) -> Generation:
    return Generation.objects.get_or_create(stage=stage, defaults={"format": INDEX_FORMAT})[0]
