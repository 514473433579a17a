"""A photo's regions, for members."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annor_web.api.requests import user_of, validated
from annor_web.failures import ForbiddenError
from annor_web.labelling import regions
from annor_web.labelling.api import fields
from annor_web.labelling.api.parsing import BoundedJson
from annor_web.library import access
from annor_web.library.models import Photo
from annotation.regions.answers import read_answer


class StoredRegionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    tag = serializers.CharField(source="word")
    geometry = serializers.JSONField(help_text=fields.GEOMETRY)
    box = serializers.BooleanField()
    made = serializers.CharField(help_text="`drawn`, `assisted` or `accepted`. Empty for an imported region.")
    origin = serializers.CharField(source="get_origin_display")
    author = serializers.CharField(allow_null=True)
    time = serializers.DateTimeField(source="created")


class RegionListSerializer(serializers.Serializer):
    results = StoredRegionSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    version = serializers.CharField()


class EditSerializer(fields.DrawingSerializer):
    version = serializers.CharField(required=False, help_text="The one that you edited. 409 if there is a newer.")


class RegionsView(APIView):
    parser_classes = [BoundedJson]

    @extend_schema(responses=RegionListSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The regions that stand."""
        return _listed(get_object_or_404(access.visible_photos(user_of(request)), pk=pk))

    @extend_schema(request=EditSerializer, responses={200: RegionListSerializer, 409: None})
    def put(self, request: Request, pk: int) -> Response:
        """Replace the regions of a photo that you manage. Their words become confirmed tags."""
        user = user_of(request)
        photo = get_object_or_404(access.visible_photos(user), pk=pk)
        if not access.manages(user, photo.dataset):
            raise ForbiddenError("Only admins can change the regions of a shared photo.")
        given = validated(EditSerializer, request.data)
        answer = read_answer(given["regions"], given["absent"], photo.width, photo.height)
        regions.edit(photo, answer, user, given.get("version"))
        return _listed(photo)


def _listed(photo: Photo) -> Response:
    rows = regions.standing(photo)
    return Response(RegionListSerializer({"results": rows, "next": None, "version": regions.version_of(rows)}).data)
