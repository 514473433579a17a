from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annor_web.admin.api.base import AdminView
from annor_web.api.requests import user_of, validated
from annor_web.jobs.api import STARTED, job_response
from annor_web.library.access import dataset_named
from annor_web.tagging import quality, reindex
from annor_web.tagging.models import Measurement


class ReindexSerializer(serializers.Serializer):
    dataset = serializers.CharField(required=False, help_text="Its name, or `id:12`. By default, everything.")


class MeasurementSerializer(serializers.ModelSerializer):
    class Meta:
        model = Measurement
        fields = ["made", "report"]


class ReindexView(AdminView):
    @extend_schema(request=ReindexSerializer, responses=STARTED)
    def post(self, request: Request) -> Response:
        """Start a reindex, or resume one. Labels are never touched."""
        name = validated(ReindexSerializer, request.data).get("dataset")
        return job_response(reindex.request_reindex(dataset_named(user_of(request), name) if name else None))

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Give up an unfinished reindex of everything, and remove what it has built."""
        reindex.discard_reindex()
        return Response(status=204)


class QualityView(AdminView):
    @extend_schema(responses={200: MeasurementSerializer, 404: None})
    def get(self, request: Request) -> Response:
        """The latest measure of tagging on held-out photos of the shared datasets and your own."""
        return Response(MeasurementSerializer(get_object_or_404(Measurement, user=user_of(request))).data)

    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request) -> Response:
        """Measure it again, as a job."""
        return job_response(quality.request_measurement(user_of(request)))
