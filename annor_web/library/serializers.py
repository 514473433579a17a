"""The shapes of the library's API."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annor_web.library.models import Dataset, Origin, Photo

MAX_ID = 2**63 - 1


class DatasetSerializer(serializers.ModelSerializer):
    owner: serializers.Field = serializers.SlugRelatedField(
        "name", read_only=True, allow_null=True, help_text="Null if the dataset is shared."
    )
    photos = serializers.IntegerField(source="photo_count")
    complete = serializers.SerializerMethodField()

    class Meta:
        model = Dataset
        fields = ["id", "name", "owner", "note", "teaches", "complete", "photos"]

    def get_complete(self, dataset: Dataset) -> bool:
        return bool(dataset.exhaustive)


class PhotoSerializer(serializers.ModelSerializer):
    file = serializers.CharField(source="name", help_text="Its name when it first arrived.")
    dataset = serializers.CharField(source="dataset.name")
    url = serializers.SerializerMethodField(help_text="An upright JPEG of up to 1,920 pixels.")
    thumbnail = serializers.SerializerMethodField()

    class Meta:
        model = Photo
        fields = ["id", "status", "file", "dataset", "width", "height", "created", "url", "thumbnail"]

    def get_url(self, photo: Photo) -> str:
        return f"/api/v1/photos/{photo.pk}/preview"

    def get_thumbnail(self, photo: Photo) -> str:
        return f"/api/v1/photos/{photo.pk}/thumbnail"


class UploadedSerializer(PhotoSerializer):
    duplicate = serializers.SerializerMethodField(help_text="The dataset had the same bytes already.")

    class Meta(PhotoSerializer.Meta):
        fields = [*PhotoSerializer.Meta.fields, "duplicate"]

    def get_duplicate(self, photo: Photo) -> bool:
        return bool(self.context["duplicate"])


class EvidenceSerializer(serializers.Serializer):
    photo = serializers.IntegerField()
    weight = serializers.FloatField()
    present = serializers.BooleanField(help_text="False if that photo is known not to have the tag.")


class TagSerializer(serializers.Serializer):
    tag = serializers.CharField()
    score = serializers.FloatField(help_text="A probability; 1 or 0 where a person has answered.")
    origin = serializers.ChoiceField(["suggestion", *Origin.labels])
    author = serializers.CharField(allow_null=True)
    time = serializers.DateTimeField(allow_null=True)
    evidence = EvidenceSerializer(many=True)


class TaggedPhotoSerializer(PhotoSerializer):
    """Takes the photo's `PhotoTags` as `tags` in its context."""

    tags = serializers.SerializerMethodField(help_text="People's tags, then the confident suggestions.")
    maybe = serializers.SerializerMethodField(help_text="Less certain suggestions, worth a person's look.")
    rejected = serializers.SerializerMethodField()
    error = serializers.SerializerMethodField(help_text="Why there are no suggestions, if something failed.")

    class Meta(PhotoSerializer.Meta):
        fields = [*PhotoSerializer.Meta.fields, "other_names", "size", "error", "tags", "maybe", "rejected"]

    def get_error(self, photo: Photo) -> str:
        return str(self.context["tags"].error)

    @extend_schema_field(TagSerializer(many=True))
    def get_tags(self, photo: Photo) -> Any:
        return TagSerializer(self.context["tags"].tags, many=True).data

    @extend_schema_field(TagSerializer(many=True))
    def get_maybe(self, photo: Photo) -> Any:
        return TagSerializer(self.context["tags"].maybe, many=True).data

    @extend_schema_field(TagSerializer(many=True))
    def get_rejected(self, photo: Photo) -> Any:
        return TagSerializer(self.context["tags"].rejected, many=True).data


class UploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    dataset = serializers.CharField(required=False, help_text="A name. By default, your private uploads.")


class PhotoFilterSerializer(serializers.Serializer):
    dataset = serializers.CharField(required=False, help_text="A name. By default, your own and the shared.")
    id = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_ID), required=False, max_length=500
    )


class AnswerSerializer(serializers.Serializer):
    present = serializers.BooleanField(allow_null=True)

    def validate_present(self, present: bool | None) -> bool:
        # A form that leaves a boolean out would otherwise be read as a rejection.
        if present is None:
            raise serializers.ValidationError("Give true or false.")
        return present


class WordQuerySerializer(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, max_length=100)


class WordSerializer(serializers.Serializer):
    tag = serializers.CharField()
    photos = serializers.IntegerField(help_text="How many photos that teach you have it.")


class WordListSerializer(serializers.Serializer):
    results = WordSerializer(many=True)
    next = serializers.CharField(allow_null=True)
