from typing import Any

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import FileResponse
from django.utils.text import slugify
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annor_web.accounts.permissions import IsAdmin
from annor_web.api.requests import user_of, validated
from annor_web.exchange import serializers, transfers
from annor_web.exchange.exporting import job as exporting
from annor_web.exchange.exporting.selection import Selection
from annor_web.exchange.importing import job as importing
from annor_web.exchange.importing import uploads
from annor_web.exchange.models import Export, Import
from annor_web.library import access
from indexing.errors import AnnorError


class TransferViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    lookup_value_regex = r"[0-9]{1,18}"

    def perform_destroy(self, instance: Any) -> None:
        transfers.discard(instance)

    def answer(self, transfer: Import | Export, status: int) -> Response:
        return Response(self.get_serializer(transfer).data, status)


class ImportViewSet(TransferViewSet):
    """Imports into shared datasets. Deleting one stops it and drops its upload; the photos that it stored stay."""

    permission_classes = [IsAdmin]
    queryset = Import.objects.select_related("job")
    serializer_class = serializers.ImportSerializer

    @extend_schema(request=serializers.NewImportSerializer)
    def create(self, request: Request) -> Response:
        """Begin with a `path` or with files, which are then read for a preview. With neither, it waits for files."""
        given = validated(serializers.NewImportSerializer, request.data)
        options = {name: given[name] for name in serializers.OPTIONS if name in given}
        row = Import.objects.create(author=user_of(request), name=given["path"], path=given["path"], **options)
        if given["path"] or given["name"]:
            try:
                uploads.receive(row, given.get("file", []), given["name"])
                importing.request(row, given["start"], {})
            except Exception:
                transfers.discard(row)
                raise
        return self.answer(row, 201)

    @extend_schema(request=serializers.PiecesSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def files(self, request: Request, pk: str) -> Response:
        """Add up to 100 files, or a piece of a large one. It is safe to repeat."""
        importing.check_open(row := self.get_object())
        given = validated(serializers.PiecesSerializer, request.data)
        uploads.receive(row, given["file"], given["name"], given["offset"])
        return Response(status=204)

    @extend_schema(request=serializers.ImportOptionsSerializer, responses={202: serializers.ImportSerializer})
    @action(detail=True, methods=["post"])
    def preview(self, request: Request, pk: str) -> Response:
        """Read it, with these options, and store nothing."""
        return self._request(confirmed=False)

    @extend_schema(request=serializers.ImportOptionsSerializer, responses={202: serializers.ImportSerializer})
    @action(detail=True, methods=["post"])
    def start(self, request: Request, pk: str) -> Response:
        """Import it. One that was stopped or failed goes on from where it was."""
        return self._request(confirmed=True)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, pk: str) -> Response:
        """Stop it, and keep what it has stored."""
        transfers.stop(self.get_object())
        return self.answer(self.get_object(), 200)

    def _request(self, confirmed: bool) -> Response:
        row = self.get_object()
        importing.request(row, confirmed, validated(serializers.ImportOptionsSerializer, self.request.data))
        return self.answer(row, 202)


class ExportViewSet(TransferViewSet):
    """Your exports. Each is cleared away a day after it is made."""

    queryset = Export.objects.none()
    serializer_class = serializers.ExportSerializer

    def get_queryset(self) -> QuerySet[Export]:
        return Export.objects.filter(author=user_of(self.request)).select_related("job")

    @extend_schema(request=serializers.NewExportSerializer)
    def create(self, request: Request) -> Response:
        """Export a dataset, a campaign or a search; with none of them, your own and the shared photos."""
        user, given = user_of(request), validated(serializers.NewExportSerializer, request.data)
        dataset = access.dataset_named(user, given["dataset"]).pk if "dataset" in given else None
        selection = Selection(dataset, given.get("campaign"), given.get("search"))
        return self.answer(exporting.request(user, selection, given["format"], given["suggestions"]), 201)

    @extend_schema(responses={(200, "application/zip"): bytes})
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        """The zip."""
        if (row := self.get_object()).state != "done":
            raise AnnorError(row.error or "The export is not ready yet.")
        name = f"{slugify(row.name, allow_unicode=True) or 'photos'}-{row.format}.zip"
        return FileResponse(default_storage.open(row.stored_as), as_attachment=True, filename=name)
