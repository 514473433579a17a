"""A search as its address holds it. The site, the API, the command line and exports all go through this."""

import base64
import re
from typing import Any

import numpy as np
from rest_framework import serializers

from annotation.search.catalogue import ORIGINS
from annotation.search.ranking import START, Cursor
from indexing.arrays import unit
from indexing.networks.siglip import DIMENSIONS

MAX_HITS = 500


def like_token(embedding: np.ndarray) -> str:
    """Stands for a photo that is not in the library, so that nothing of it need be stored."""
    return base64.urlsafe_b64encode(np.round(127 * embedding / np.abs(embedding).max()).astype(np.int8)).decode()


def cursor_text(cursor: Cursor) -> str:
    return "-".join(str(int(part)) for part in cursor)


class AddressSerializer(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, help_text='Words, "a tag", -word, OR, or a description.')
    like = serializers.CharField(default=None, help_text="A photo's id, or the `like` that posting a file gave.")
    dataset = serializers.CharField(default=None, help_text="A name. By default, your own and the shared.")
    origin = serializers.ChoiceField(list(ORIGINS), default=None, help_text="Who gave the tags that match.")
    after = serializers.DateField(default=None, help_text="Taken on this day or later.")
    before = serializers.DateField(default=None, help_text="Taken on this day or earlier.")
    regions = serializers.BooleanField(default=None, allow_null=True, help_text="Whether the photo has regions.")
    closest = serializers.BooleanField(default=False, help_text="Go on past the cut-off, to unlikely hits.")

    def validate_like(self, like: str | None) -> int | np.ndarray | None:
        if like is None or re.fullmatch(r"[0-9]{1,18}", like):
            return int(like) if like else None
        if not re.fullmatch(rf"[A-Za-z0-9_-]{{{DIMENSIONS * 4 // 3}}}", like):
            raise serializers.ValidationError("This is neither a photo's id nor a whole `like` of a file.")
        return unit(np.frombuffer(base64.urlsafe_b64decode(like), np.int8).astype(np.float32))

    def validate(self, address: dict[str, Any]) -> dict[str, Any]:
        if address["after"] and address["before"] and address["after"] > address["before"]:
            raise serializers.ValidationError({"before": "This day is earlier than the first one."})
        return address


class PageSerializer(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_HITS, default=60)
    cursor = serializers.RegexField(r"^[01]-[0-9]{1,4}-[0-9]{1,5}$", default=cursor_text(START))

    def validate_cursor(self, text: str) -> Cursor:
        guessing, number, place = map(int, text.split("-"))
        return Cursor(bool(guessing), number, place)
