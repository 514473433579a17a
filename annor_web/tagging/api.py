from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annor_web.accounts.permissions import IsAdmin
from annor_web.api.requests import user_of
from annor_web.library import access
from annor_web.library.models import Photo, Status
from annor_web.tagging.model import model_state, request_model


class ModelSerializer(serializers.Serializer):
    state = serializers.ChoiceField(["starting", "downloading", "tuning", "ready", "failed"])
    done = serializers.IntegerField(help_text="Bytes downloaded.")
    total = serializers.IntegerField()
    error = serializers.CharField()


class StatusSerializer(serializers.Serializer):
    model = ModelSerializer()
    waiting = serializers.IntegerField(help_text="Your own and shared photos that are not ready yet.")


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


def _status(request: Request) -> Response:
    waiting = Photo.objects.filter(dataset__in=access.own_and_shared(user_of(request).pk), status=Status.WAITING)
    return Response(StatusSerializer({"model": model_state(), "waiting": waiting.count()}).data)
