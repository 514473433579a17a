"""For the page that compares the methods."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annor_web.api.requests import user_of, validated
from annor_web.library import access
from annor_web.library.serializers import MethodSerializer, TagSerializer
from annor_web.tagging.suggestions import best_tags


class BestQuerySerializer(MethodSerializer):
    top = serializers.IntegerField(min_value=1, max_value=100, default=5)


class BestSerializer(serializers.Serializer):
    method = serializers.CharField()
    results = TagSerializer(source="tags", many=True)
    next = serializers.CharField(allow_null=True)
    pending = serializers.BooleanField(help_text="The method awaits features. Ask again.")
    notice = serializers.CharField(help_text="Set while the method's index is incomplete.")
    error = serializers.CharField(help_text="Why there are none, such as too few labelled photos.")


class SuggestionsView(APIView):
    @extend_schema(parameters=[BestQuerySerializer], responses=BestSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A method's best tags, however unsure, and whatever people have said of the photo."""
        user, wanted = user_of(request), validated(BestQuerySerializer, request.query_params)
        photo = get_object_or_404(access.visible_photos(user), pk=pk)
        return Response(BestSerializer(best_tags(photo, user, wanted["method"], wanted["top"])).data)
