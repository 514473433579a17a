"""The shapes of the admin's side of the labelling API."""

from typing import Any

from django.core.validators import URLValidator
from django.http import Http404
from rest_framework import serializers

from annor_web.accounts.models import User
from annor_web.api.fields import an_id
from annor_web.api.requests import user_of
from annor_web.labelling import campaigns, review
from annor_web.labelling.api import fields
from annor_web.labelling.models import Campaign, Link, Participant, Task
from annor_web.labelling.words import MAX_WORDS
from annor_web.library import access

MAX_WORKERS_PER_PHOTO = 30


class UserNameField(serializers.CharField):
    def run_validation(self, data: Any = serializers.empty) -> Any:
        name = super().run_validation(data)
        if user := User.objects.filter(key=User.key_of(name), is_active=True).first():
            return user
        raise serializers.ValidationError(f"There is no active user “{name}”.")


class CampaignSerializer(serializers.ModelSerializer):
    dataset = serializers.CharField(read_only=True, allow_null=True)
    words = fields.TypedListField(child=fields.WordField(), required=False, max_length=MAX_WORDS)

    class Meta:
        model = Campaign
        fields = [
            *("id", "name", "dataset", "state", "word_source", "words", "add_words", "instructions", "consent"),
            *("order", "workers_per_photo", "photos_per_worker", "lease_minutes", "gold_every", "min_accuracy"),
            *("completion_code", "screened_code", "no_work_code", "redirect_url", "proposals", "created"),
        ]
        extra_kwargs = {
            "word_source": {"help_text": "`fixed` if `words` are given, and otherwise `own`."},
            "proposals": {"help_text": "Start each word from its predicted outline."},
            "workers_per_photo": {"min_value": 1, "max_value": MAX_WORKERS_PER_PHOTO},
            "photos_per_worker": {"min_value": 1, "max_value": 10**6},
            "lease_minutes": {"min_value": 1, "max_value": 7 * 24 * 60},
            "gold_every": {"min_value": 2, "max_value": 1000, "help_text": "One assignment in this many is gold."},
            "min_accuracy": {"min_value": 0, "max_value": 1, "help_text": "Mean IoU on gold photos."},
            "redirect_url": {"help_text": "Where workers go at the end. `{code}` stands for their code."},
        }

    def validate_words(self, words: list[str]) -> list[str]:
        return list(dict.fromkeys(words))

    def validate_redirect_url(self, url: str) -> str:
        if url:
            URLValidator(["http", "https"])(url)
        return url

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {"word_source": Campaign.Source.FIXED} | attrs if attrs.get("words") else attrs

    def update(self, instance: Campaign, validated_data: dict[str, Any]) -> Campaign:
        campaigns.change(instance, **validated_data)
        return instance


class NewCampaignSerializer(CampaignSerializer):
    dataset = serializers.CharField(help_text="The name of a shared dataset, or of your own.")
    workers = fields.TypedListField(child=UserNameField(), write_only=True, required=False, max_length=1000)
    gold_photos = serializers.IntegerField(
        write_only=True, required=False, min_value=0, help_text="How many photos with known regions to hide as gold."
    )

    class Meta(CampaignSerializer.Meta):
        fields = [*CampaignSerializer.Meta.fields, "workers", "gold_photos"]

    def create(self, validated_data: dict[str, Any]) -> Campaign:
        admin, name = user_of(self.context["request"]), validated_data.pop("dataset")
        try:
            dataset = access.dataset_named(admin, name)
        except Http404:
            raise serializers.ValidationError({"dataset": [f"There is no dataset “{name}”."]}) from None
        return campaigns.create(admin, dataset, **validated_data)


class RenameSerializer(serializers.Serializer):
    old = fields.WordField()
    new = fields.WordField()


class AddedSerializer(serializers.Serializer):
    added = serializers.IntegerField()


class LinkSerializer(serializers.ModelSerializer):
    parameter = serializers.RegexField(
        r"\A[A-Za-z0-9_.-]{1,50}\Z",
        required=False,
        allow_blank=True,
        help_text="The query parameter with the worker's id, such as PROLIFIC_PID. Empty for an invitation.",
    )
    url = serializers.CharField(read_only=True, allow_null=True, help_text="Given once, when the link is made.")

    class Meta:
        model = Link
        fields = ["id", "parameter", "max_joins", "joins", "created", "url"]
        read_only_fields = ["joins"]
        extra_kwargs = {"max_joins": {"min_value": 1, "max_value": 100_000}}


class NewWorkerSerializer(serializers.Serializer):
    name = UserNameField()


class PauseSerializer(serializers.Serializer):
    paused = serializers.BooleanField()


class WorkerSerializer(serializers.ModelSerializer):
    photos = serializers.IntegerField(help_text="Photos submitted, late ones included.")
    regions = serializers.IntegerField()
    assisted = serializers.IntegerField(help_text="Regions from clicks or a box, and proposals that were fixed.")
    accepted = serializers.IntegerField(help_text="Proposals that were submitted unchanged.")
    minutes = serializers.FloatField()
    late = serializers.IntegerField()
    skipped = serializers.IntegerField()
    sent_back = serializers.IntegerField()
    gold_photos = serializers.IntegerField()
    accuracy = serializers.FloatField(allow_null=True, help_text="Mean IoU on gold photos.")
    agreement = serializers.FloatField(allow_null=True, help_text="Mean IoU with other workers.")

    class Meta:
        model = Participant
        fields = [
            *("id", "name", "platform_id", "paused", "rejoins", "joined", "consented", "photos", "regions"),
            *(
                "assisted",
                "accepted",
                "minutes",
                "late",
                "skipped",
                "sent_back",
                "gold_photos",
                "accuracy",
                "agreement",
            ),
        ]


class QueueSerializer(serializers.Serializer):
    queue = serializers.ChoiceField(list(review.QUEUES), default="open")
    worker = an_id(required=False)


class TaskSerializer(serializers.ModelSerializer):
    class Meta:
        model = Task
        fields = ["id", "campaign", "photo", "width", "height", "gold", "submitted", "agreement", "accepted", "version"]


class WorkSerializer(fields.DrawingSerializer):
    assignment = serializers.IntegerField()
    worker = serializers.CharField()
    state = serializers.CharField()
    revision = serializers.IntegerField()
    note = serializers.CharField()
    seconds = serializers.FloatField(allow_null=True)
    late = serializers.BooleanField()
    accuracy = serializers.FloatField(allow_null=True)
    agreement = serializers.FloatField(allow_null=True)


class ReviewedTaskSerializer(TaskSerializer):
    outcome = fields.DrawingSerializer(help_text="The accepted or gold regions, or else the consensus.")
    work = WorkSerializer(many=True)

    class Meta(TaskSerializer.Meta):
        fields = [*TaskSerializer.Meta.fields, "outcome", "work"]


class AcceptSerializer(fields.DrawingSerializer):
    regions = fields.RegionSerializer(
        many=True, required=False, help_text="Left out, the outcome is accepted as it is."
    )
    version = serializers.IntegerField(required=False, min_value=0, max_value=fields.MAX_INT)


class GoldSerializer(serializers.Serializer):
    gold = serializers.BooleanField()


class SendBackSerializer(serializers.Serializer):
    note = serializers.CharField(max_length=2000, help_text="What the worker should fix.")
