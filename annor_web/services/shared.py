"""What processes agree on through the database, since they may share no disk."""

from annor_web.services.models import SharedValue


def agreed(name: str, proposal: str) -> str:
    """The first proposal stands."""
    return SharedValue.objects.get_or_create(name=name, defaults={"value": proposal})[0].value


def remember(name: str, value: str) -> None:
    if recalled(name) != value:
        SharedValue.objects.update_or_create(name=name, defaults={"value": value})


def recalled(name: str) -> str | None:
    return SharedValue.objects.filter(name=name).values_list("value", flat=True).first()
