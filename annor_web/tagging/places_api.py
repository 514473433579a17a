from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annor_web.accounts.models import User
from annor_web.api.requests import user_of, validated
from annor_web.library import access
from annor_web.library.models import Photo
from annor_web.library.serializers import MethodSerializer
from annor_web.tagging.places import tag_places, tag_relations
from annotation.regions.relations import RELATIONS


class PlaceSerializer(serializers.Serializer):
    tag = serializers.CharField()
    geometry = serializers.JSONField(help_text="A GeoJSON Polygon or MultiPolygon, in the photo's pixels.")
    drawn = serializers.BooleanField(help_text="True for the photo's own regions, and false for a prediction.")


class PlacesSerializer(serializers.Serializer):
    results = PlaceSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    pending = serializers.BooleanField(help_text="Labelled photos are still being read. Ask again for better outlines.")
    notice = serializers.CharField(help_text="Why outlines are missing, if something failed.")


class RelationSerializer(serializers.Serializer):
    tag = serializers.CharField()
    other = serializers.CharField()
    relations = serializers.ListField(child=serializers.ChoiceField(RELATIONS), help_text="Of `tag` to `other`.")
    drawn = serializers.BooleanField(help_text="True if both are the photo's own regions.")


class RelationsSerializer(PlacesSerializer):
    results = RelationSerializer(many=True)  # type: ignore[assignment]


class PlacesView(APIView):
    @extend_schema(parameters=[MethodSerializer], responses=PlacesSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """Where the photo's tags and suggestions are. A tag with no particular place is left out."""
        return Response(PlacesSerializer(tag_places(*_asked(request, pk))).data)


class RelationsView(APIView):
    @extend_schema(parameters=[MethodSerializer], responses=RelationsSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """Where each of the photo's tags lies to each other one: by its own regions, or else by predicted outlines."""
        photo, user, method = _asked(request, pk)
        places = tag_places(photo, user, method, doubtful=False)
        return Response(RelationsSerializer(vars(places) | {"results": tag_relations(photo, places)}).data)


def _asked(request: Request, pk: int) -> tuple[Photo, User, str]:
    user, method = user_of(request), validated(MethodSerializer, request.query_params)["method"]
    return get_object_or_404(access.visible_photos(user), pk=pk), user, method
