"""Shapes that several parts of the labelling API share."""

import json
import re
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotation.lexicon.words import clean_word, split_words
from annotation.regions.answers import MAX_REGIONS, Made

MAX_INT = 2**31 - 1
MAX_SECONDS = 10**7
MAX_NESTING = 20
ID = r"[0-9]{1,18}"
GEOMETRY = "A GeoJSON Polygon or MultiPolygon, in pixels of the upright, full-size photo."
MADE = "By hand, which is the default; from clicks or a changed proposal; or a proposal as it was."


class ShallowJsonField(serializers.JSONField):
    """What only just parses would fail later, when it is written out from deeper in the stack."""

    def to_internal_value(self, data: Any) -> Any:
        level = [data]
        for _ in range(MAX_NESTING):
            nested = (each for each in level if isinstance(each, (dict, list)))
            level = [item for each in nested for item in (each.values() if isinstance(each, dict) else each)]
        if level:
            raise serializers.ValidationError(f"It is nested more than {MAX_NESTING} deep.")
        return super().to_internal_value(data)


class RegionSerializer(serializers.Serializer):
    tag = serializers.CharField(max_length=300)
    geometry = ShallowJsonField(help_text=GEOMETRY)
    box = serializers.BooleanField(required=False, help_text="It was drawn as a rectangle.")
    made = serializers.ChoiceField([each.value for each in Made], required=False, allow_blank=True, help_text=MADE)
    seconds = serializers.FloatField(required=False, min_value=0, max_value=MAX_SECONDS, help_text="Time to draw it.")


class DrawingSerializer(serializers.Serializer):
    regions = RegionSerializer(many=True, max_length=MAX_REGIONS)  # type: ignore[call-arg]
    absent = serializers.ListField(
        child=serializers.CharField(max_length=300),
        default=list,
        max_length=MAX_REGIONS,
        help_text="Words that are not visible.",
    )

    def to_internal_value(self, data: Any) -> Any:
        try:
            return super().to_internal_value(data)
        except serializers.ValidationError as error:
            raise _naming_the_region(error) from None


def _naming_the_region(error: serializers.ValidationError) -> serializers.ValidationError:
    """DRF reports a list's problems by position, with an empty entry for each sound item."""
    detail: Any = error.detail
    problems = detail.get("regions")
    for index, fields in problems.items() if isinstance(problems, dict) else enumerate(problems or ()):
        if isinstance(index, int) and isinstance(fields, dict) and fields:
            field, (cause, *_) = next(iter(fields.items()))
            return serializers.ValidationError({f"Region {index + 1}, {field}": [cause]})
    return error


@extend_schema_field({"type": "object"})
class StoredJsonField(ShallowJsonField):
    """An object that any database holds and gives back as it was, which rules out NUL and lone surrogates."""

    def to_internal_value(self, data: Any) -> Any:
        text = json.dumps(super().to_internal_value(data), ensure_ascii=False)
        if not isinstance(data, dict) or re.search(r"\\u0000|[\ud800-\udfff]", text):
            self.fail("invalid")
        return data


class TypedListField(serializers.ListField):
    """A list, or one string of items that are separated as a person would type them."""

    def to_internal_value(self, data: Any) -> list[Any]:
        return super().to_internal_value(split_words([data]) if isinstance(data, str) else data)


class WordField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        return clean_word(super().to_internal_value(data))
