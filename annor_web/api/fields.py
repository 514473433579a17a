"""Fields that several parts of the API take."""

from typing import Any

from rest_framework import serializers

MAX_ID = 2**63 - 1
MAX_IDS = 500


def an_id(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=MAX_ID, **options)


def ids(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=an_id(), max_length=MAX_IDS, **options)


def confirm(what: str) -> serializers.BooleanField:
    return serializers.BooleanField(default=False, help_text=f"Without it, {what} is refused with 409.")
