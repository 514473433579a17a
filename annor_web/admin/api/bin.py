from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annor_web.admin import bins
from annor_web.api import fields
from annor_web.api.requests import user_of, validated
from annor_web.library import access, erasure, files, removal
from annor_web.library.api import IMAGE
from annor_web.library.counts import with_counts
from annor_web.library.models import Dataset, Photo
from annor_web.library.serializers import DatasetSerializer, PhotoSerializer


class BinnedPhotoSerializer(PhotoSerializer):
    url = None  # type: ignore[assignment]

    class Meta(PhotoSerializer.Meta):
        fields = ["id", "file", "dataset", "width", "height", "binned", "thumbnail"]

    def get_thumbnail(self, photo: Photo) -> str:
        return f"/api/v1/bin/photos/{photo.pk}/thumbnail"


class WhoseSerializer(serializers.Serializer):
    owner = serializers.CharField(default="", allow_blank=True, help_text="For admins: another member's name.")


class ToBinSerializer(serializers.Serializer):
    photos = fields.ids()


class FromBinSerializer(serializers.Serializer):
    photos = fields.ids(default=list)
    datasets = fields.ids(default=list)


@extend_schema(methods=["GET", "DELETE"], parameters=[WhoseSerializer])
class BinView(generics.ListAPIView):
    """The photos in your bin. An admin's has the shared datasets' too."""

    queryset = Photo.objects.none()
    serializer_class = BinnedPhotoSerializer

    def get_queryset(self) -> QuerySet[Photo]:
        return _asked_for(self.request).photos.select_related("dataset").defer("dataset__exhaustive")

    @extend_schema(request=ToBinSerializer, responses=ToBinSerializer)
    def post(self, request: Request) -> Response:
        """Put photos in the bin. The answer lists those that were found, which `/bin/restore` takes to undo it."""
        user, ids = user_of(request), validated(ToBinSerializer, request.data)["photos"]
        with transaction.atomic():
            grouped = removal.by_dataset(access.visible_photos(user).filter(pk__in=ids))
            for dataset in Dataset.objects.filter(pk__in=grouped):
                access.require_manager(user, dataset)
            removal.bin_photos(found := sorted(pk for some in grouped.values() for pk in some))
        return Response({"photos": found})

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Empty your bin, for good. A job removes the files and index entries of a large one."""
        held = _asked_for(request)
        erasure.erase(held.photos, held.datasets)
        return Response(status=204)


@extend_schema(parameters=[WhoseSerializer])
class DatasetsView(generics.ListAPIView):
    """The datasets in your bin."""

    queryset = Dataset.objects.none()
    serializer_class = DatasetSerializer

    def get_queryset(self) -> QuerySet[Dataset]:
        return with_counts(_asked_for(self.request).datasets).select_related("owner")


class RestoreView(APIView):
    @extend_schema(request=FromBinSerializer, responses=FromBinSerializer)
    def post(self, request: Request) -> Response:
        """Take photos and datasets out of the bin. The answer lists those that were in it."""
        return Response(_named(request).restore())


class RestoreAllView(APIView):
    @extend_schema(parameters=[WhoseSerializer], request=None, responses=FromBinSerializer)
    def post(self, request: Request) -> Response:
        """Take everything out of your bin."""
        return Response(_asked_for(request).restore())


class EraseView(APIView):
    @extend_schema(request=FromBinSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Remove these photos and datasets, which are in the bin, for good."""
        named = _named(request)
        erasure.erase(named.photos, named.datasets)
        return Response(status=204)


class ThumbnailView(APIView):
    @extend_schema(responses=IMAGE)
    def get(self, request: Request, pk: int) -> FileResponse:
        """The only file that a photo in the bin still gives."""
        photo = get_object_or_404(bins.within_reach(user_of(request)).photos, pk=pk)
        return FileResponse(files.open_file(photo, "thumbnail"), filename=f"{pk}.jpg")


def _asked_for(request: Request) -> bins.Bin:
    return bins.bin_of(user_of(request), validated(WhoseSerializer, request.query_params)["owner"])


def _named(request: Request) -> bins.Bin:
    return bins.within_reach(user_of(request)).only(**validated(FromBinSerializer, request.data))
