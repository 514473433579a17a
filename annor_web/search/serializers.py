"""The shapes of the search API, apart from the address."""

from typing import Any

from rest_framework import serializers

from annor_web.api.fields import MAX_IDS, an_id, ids
from annor_web.library.serializers import PhotoSerializer, file_url
from annor_web.search.found import Found
from annotation.search.shelf import Match


class ReasonSerializer(serializers.Serializer):
    text = serializers.CharField(help_text="The word or words of the query; empty for a photo.")
    by = serializers.ChoiceField(
        [match.name.lower() for match in Match if match > 0]
        + ["suggestion", "description", "likeness", "regions", "layout"]
    )
    score = serializers.FloatField()
    via = serializers.CharField(help_text="The narrower word or the synonym by which it matched, or empty.")
    note = serializers.CharField(help_text="Such as “tiger is a kind of animal”, or empty.")


class FoundSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    file = serializers.CharField()
    score = serializers.FloatField(help_text="1 where people's tags settle it, and at most 0.99 for a guess.")
    why = ReasonSerializer(many=True)
    private = serializers.BooleanField()
    photo = PhotoSerializer()

    def to_representation(self, found: Found) -> dict[str, Any]:
        """Going through the fields would take a third of a search's time."""
        pk, name, status, width, height, created, dataset, owner = found.photo
        photo = {"id": pk, "status": status, "file": name, "dataset": dataset, "width": width, "height": height}
        photo |= {"created": created, "url": file_url(pk, "preview"), "thumbnail": file_url(pk, "thumbnail")}
        why = list(map(vars, found.why))
        return {"id": pk, "file": name, "score": found.score, "why": why, "private": bool(owner), "photo": photo}


class HitsSerializer(serializers.Serializer):
    results = FoundSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    tagged = serializers.IntegerField(help_text="How many photos match by people's tags, on all pages.")
    word = serializers.CharField(allow_null=True, help_text="The tag that was searched for, if it is one.")
    like = serializers.CharField(allow_null=True, help_text="Put it in the address to repeat a search by photo.")
    notice = serializers.CharField(help_text="Set while some photos are not in the index.")


class RelatedSerializer(serializers.Serializer):
    results = serializers.ListField(child=serializers.CharField())
    next = serializers.CharField(allow_null=True)


class TurnQuerySerializer(serializers.Serializer):
    start = serializers.IntegerField(min_value=0, max_value=10**6, default=0)
    word = serializers.CharField(default=None, max_length=100, help_text="Ask about this word alone.")
    past = serializers.CharField(default=None, max_length=100, help_text="The word of the turn before.")


class TurnSerializer(serializers.Serializer):
    word = serializers.CharField(allow_null=True)
    results = FoundSerializer(many=True)
    next = serializers.CharField(allow_null=True)


class LessonSerializer(serializers.Serializer):
    tag = serializers.CharField(max_length=300)
    present = ids(default=list, help_text="Photos that have the tag.")
    absent = ids(default=list, help_text="Photos that do not.")

    def validate(self, lesson: dict) -> dict:
        if set(lesson["present"]) & set(lesson["absent"]):
            raise serializers.ValidationError({"absent": "A photo cannot both have the tag and lack it."})
        return lesson


class LabelsSerializer(serializers.Serializer):
    labels = serializers.ListField(child=an_id(), max_length=2 * MAX_IDS)


class TaughtSerializer(LabelsSerializer):
    tag = serializers.CharField(help_text="As it is stored.")
