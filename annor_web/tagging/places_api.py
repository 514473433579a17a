from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annor_web.api.requests import user_of, validated
from annor_web.library import access
from annor_web.library.serializers import MethodSerializer
from annor_web.tagging.places import tag_places


class PlaceSerializer(serializers.Serializer):
    tag = serializers.CharField()
    geometry = serializers.JSONField(help_text="A GeoJSON Polygon or MultiPolygon, in the photo's pixels.")
    drawn = serializers.BooleanField(help_text="True for the photo's own regions, and false for a prediction.")


class PlacesSerializer(serializers.Serializer):
    results = PlaceSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    pending = serializers.BooleanField(help_text="Labelled photos are still being read. Ask again for better outlines.")
    notice = serializers.CharField(help_text="Why outlines are missing, if something failed.")


class PlacesView(APIView):
    @extend_schema(parameters=[MethodSerializer], responses=PlacesSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """Where the photo's tags and suggestions are. A tag with no particular place is left out."""
        user, method = user_of(request), validated(MethodSerializer, request.query_params)["method"]
        photo = get_object_or_404(access.visible_photos(user), pk=pk)
        return Response(PlacesSerializer(tag_places(photo, user, method)).data)
