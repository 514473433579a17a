from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from PIL import Image
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annor_web.accounts.permissions import IsAdmin
from annor_web.api.requests import user_of, validated
from annor_web.jobs import overview
from annor_web.library import access, files
from annor_web.library.models import Photo, Status
from annor_web.library.serializers import PhotoSerializer
from annor_web.tagging.copies import find_copies
from annor_web.tagging.model import model_state, request_model
from annor_web.tagging.parts import EMBEDDINGS, FEATURES, incompleteness, pixels_of
from annor_web.tagging.readiness import WAITING
from annor_web.tagging.suggestions import learner_for
from indexing.photos.decode import decode, naming


class ModelSerializer(serializers.Serializer):
    state = serializers.ChoiceField(["starting", "downloading", "tuning", "ready", "failed"])
    done = serializers.IntegerField(help_text="Bytes downloaded.")
    total = serializers.IntegerField()
    error = serializers.CharField()


class StatusSerializer(serializers.Serializer):
    model = ModelSerializer()
    waiting = serializers.IntegerField(help_text="Your own and shared photos that are not ready yet.")
    notice = serializers.CharField(help_text="Set while they wait for a server that is down.")


class HitSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="photo.pk")
    file = serializers.CharField(source="photo.name")
    score = serializers.FloatField(help_text="How well the pixels agree, up to 1.")
    overlap = serializers.JSONField(help_text="The part of the copy that the query shows too, as GeoJSON.")
    photo = PhotoSerializer()


class CopiesSerializer(serializers.Serializer):
    results = HitSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    notice = serializers.CharField(help_text="Set while the index is incomplete.")


class TopSerializer(serializers.Serializer):
    top = serializers.IntegerField(min_value=1, max_value=500, default=20)


class QueryFileSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)


class CopiesOfPhotoView(APIView):
    @extend_schema(parameters=[TopSerializer], responses=CopiesSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """Cropped, turned, scaled or filtered copies of a photo, best first."""
        photo = get_object_or_404(access.visible_photos(user_of(request)), pk=pk)
        # Until its features are stored, they are measured afresh.
        query = photo.pk if photo.described else pixels_of(photo)
        return _copies(request, query, learner_for(photo, user_of(request)), photo.pk)


class CopiesOfFileView(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(parameters=[TopSerializer], request=QueryFileSerializer, responses=CopiesSerializer)
    def post(self, request: Request) -> Response:
        """Copies of a file, among your own and the shared photos. The file is not stored."""
        return _copies(request, posted_image(request), user_of(request).pk)


class StatusView(APIView):
    @extend_schema(responses=StatusSerializer)
    def get(self, request: Request) -> Response:
        """Whether the model is ready, and how many photos are waiting for it."""
        return _status(request)


class RetryView(APIView):
    permission_classes = [IsAdmin]

    @extend_schema(request=None, responses=StatusSerializer)
    def post(self, request: Request) -> Response:
        """Try a failed download of the model again."""
        request_model()
        return _status(request)


def posted_image(request: Request) -> Image.Image:
    file = validated(QueryFileSerializer, request.data)["file"]
    with naming(file.name), files.decoding:
        return decode(file.file).image


def _status(request: Request) -> Response:
    waiting = Photo.objects.filter(dataset__in=access.own_and_shared(user_of(request).pk), status=Status.WAITING)
    notice = WAITING if (count := waiting.count()) and overview.is_stalled(EMBEDDINGS.kind) else ""
    return Response(StatusSerializer({"model": model_state(), "waiting": count, "notice": notice}).data)


def _copies(request: Request, query: Image.Image | int, user_id: int, itself: int | None = None) -> Response:
    top, datasets = validated(TopSerializer, request.query_params)["top"], access.own_and_shared(user_id)
    hits = [hit for hit in find_copies(query, datasets, top + 1) if hit.photo.pk != itself][:top]
    return Response(
        CopiesSerializer({"results": hits, "next": None, "notice": incompleteness(FEATURES, datasets)}).data
    )
