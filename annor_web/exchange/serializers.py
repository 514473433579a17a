"""The shapes of the API for imports and exports."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annor_web.api.fields import MAX_ID, an_id
from annor_web.exchange.importing.uploads import check_names
from annor_web.exchange.models import Export, Import, Transfer
from annotation.formats.records import CODE_PAGES
from annotation.formats.registry import WRITERS

OPTIONS = ["dataset", "partial", "in_place", "folder_names", "keyword_column", "code_page"]
_SHARED = ["id", "name", "state", "progress", "error", "report", "created", "expires"]
_LISTS = "Its lists end after 1,000 entries, and `counts` has their full lengths."


class StepSerializer(serializers.Serializer):
    step = serializers.CharField(help_text="Empty while it waits for a worker.")
    done = serializers.IntegerField()
    total = serializers.IntegerField(help_text="0 where it is not known.")
    seconds_left = serializers.FloatField(allow_null=True, help_text="Of this step.")


class TransferSerializer(serializers.ModelSerializer):
    progress = serializers.SerializerMethodField()
    error = serializers.CharField()
    report = serializers.JSONField(allow_null=True, help_text=f"Set once it is done. {_LISTS}")
    expires = serializers.DateTimeField(help_text="When it is cleared away.")

    @extend_schema_field(StepSerializer(allow_null=True))
    def get_progress(self, transfer: Transfer) -> Any:
        return StepSerializer(transfer.job).data if transfer.busy else None


class ImportSerializer(TransferSerializer):
    state = serializers.CharField(help_text="uploading, reading, asking, previewed, importing, done or failed.")
    preview = serializers.JSONField(allow_null=True, help_text=f"What was found. {_LISTS}")
    choices = serializers.ListField(child=serializers.CharField(), help_text="While asking: for `keyword_column`.")

    class Meta:
        model = Import
        fields = [*_SHARED, "path", *OPTIONS, "preview", "question", "choices"]


class Switch(serializers.BooleanField):
    """A form that leaves it out says nothing, where DRF would read "no"."""

    default_empty_html = serializers.empty


class ImportOptionsSerializer(serializers.Serializer):
    dataset = serializers.CharField(
        required=False, allow_blank=True, max_length=100, help_text="A shared dataset. By default, the folder's name."
    )
    partial = Switch(required=False, help_text="A photo may show words that its labels leave out.")  # type: ignore[assignment]
    in_place = Switch(required=False, help_text="Leave the photos at `path`, and only read them.")
    folder_names = Switch(required=False, help_text="Take the folders that a photo lies in as keywords.")
    keyword_column = serializers.CharField(required=False, allow_blank=True, max_length=1000)
    code_page = serializers.ChoiceField(
        list(CODE_PAGES.items()), required=False, allow_blank=True, help_text="Of a zip's names, if not Unicode."
    )


class FilesSerializer(serializers.Serializer):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    name = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False), required=False, help_text="Each file's path in the folder."
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        files = given.get("file", [])
        given["name"] = given.get("name") or [file.name for file in files]
        if len(given["name"]) != len(files):
            raise serializers.ValidationError({"name": "Give one for each file."})
        check_names(given["name"])
        return given


class PiecesSerializer(FilesSerializer):
    offset = serializers.IntegerField(default=0, min_value=0, max_value=MAX_ID, help_text="Where this piece starts.")


class NewImportSerializer(ImportOptionsSerializer, FilesSerializer):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), required=False)
    path = serializers.CharField(default="", max_length=4000, help_text="A folder, zip or label file on the server.")
    start = Switch(default=False, help_text="Import at once, without waiting at the preview.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if given["path"] and given.get("file"):
            raise serializers.ValidationError({"path": "Give a path or files, not both."})
        return super().validate(given)


class ExportSerializer(TransferSerializer):
    state = serializers.CharField(help_text="exporting, done or failed.")
    url = serializers.SerializerMethodField(help_text="The zip, once it is done.")

    class Meta:
        model = Export
        fields = [*_SHARED, "format", "suggestions", "size", "url"]

    def get_url(self, export: Export) -> str | None:
        return f"/api/v1/exports/{export.pk}/download" if export.state == "done" else None


class SelectionSerializer(serializers.Serializer):
    dataset = serializers.CharField(required=False, help_text="A name.")
    campaign = an_id(required=False, help_text="An id.")
    search = serializers.CharField(
        required=False, allow_blank=True, max_length=20_000, help_text="A search's query string, such as `q=beach`."
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if len(given.keys() & {"dataset", "campaign", "search"}) > 1:
            raise serializers.ValidationError({"dataset": "Give only one of dataset, campaign and search."})
        return given


class NewExportSerializer(SelectionSerializer):
    format = serializers.ChoiceField(list(WRITERS))
    suggestions = Switch(default=False, help_text="Add Annor's confident tags, marked as suggestions.")
