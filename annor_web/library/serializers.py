"""The shapes of the library's API."""

from rest_framework import serializers

from annor_web.api.fields import ids
from annor_web.library import details, files
from annor_web.library.models import Dataset, Origin, Photo
from annotation.methods import DEFAULT_METHOD, METHODS


def file_url(photo: int, kind: str) -> str:
    return f"/api/v1/photos/{photo}/{kind}"


class DatasetSerializer(serializers.ModelSerializer):
    owner: serializers.Field = serializers.SlugRelatedField(
        "name", read_only=True, allow_null=True, help_text="Null if the dataset is shared."
    )
    photos = serializers.IntegerField(source="photo_count")
    complete = serializers.SerializerMethodField()

    class Meta:
        model = Dataset
        fields = ["id", "name", "owner", "note", "teaches", "complete", "photos", "binned"]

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
        return file_url(photo.pk, "preview")

    def get_thumbnail(self, photo: Photo) -> str:
        return file_url(photo.pk, "thumbnail")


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
    geometry = serializers.JSONField(allow_null=True, help_text="The visterms or tiles it came from, as GeoJSON.")


class TaggedPhotoSerializer(PhotoSerializer):
    """Of a photo that has been given its `PhotoTags` as `found`."""

    method = serializers.CharField(source="found.method")
    tags = TagSerializer(source="found.tags", many=True, help_text="People's tags, then confident suggestions.")
    maybe = TagSerializer(source="found.maybe", many=True, help_text="Less certain suggestions.")
    rejected = TagSerializer(source="found.rejected", many=True)
    error = serializers.CharField(source="found.error", help_text="Why there are no suggestions, if something failed.")
    notice = serializers.CharField(source="found.notice", help_text="Set while the method's index is incomplete.")
    pending = serializers.BooleanField(source="found.pending", help_text="The method awaits features. Ask again.")
    taken = serializers.DateTimeField(format="%Y-%m-%dT%H:%M:%S", allow_null=True, help_text="On the camera's clock.")
    trouble = serializers.SerializerMethodField(help_text="Set if an original left in place is missing or has changed.")

    class Meta(PhotoSerializer.Meta):
        fields = [
            *PhotoSerializer.Meta.fields,
            *("other_names", "size", "described", "method", "error", "notice", "pending", "tags", "maybe", "rejected"),
            *(*details.FIELDS, "trouble"),
        ]

    def get_trouble(self, photo: Photo) -> str:
        return files.trouble(photo)


class MethodSerializer(serializers.Serializer):
    method = serializers.ChoiceField(list(METHODS), default=DEFAULT_METHOD)


class UploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    dataset = serializers.CharField(required=False, help_text="A name. By default, your private uploads.")


class PhotoFilterSerializer(serializers.Serializer):
    dataset = serializers.CharField(required=False, help_text="A name. By default, your own and the shared.")
    id = ids(required=False)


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
    photos = serializers.IntegerField(help_text="How many of your own and the shared photos have it.")


class WordListSerializer(serializers.Serializer):
    results = WordSerializer(many=True)
    next = serializers.CharField(allow_null=True)
