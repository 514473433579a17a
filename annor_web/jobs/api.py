from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_serializer, inline_serializer
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annor_web.accounts.permissions import IsAdmin
from annor_web.api.requests import validated
from annor_web.jobs import control, overview
from annor_web.jobs.handlers import HANDLERS
from annor_web.jobs.models import Job, State
from indexing.errors import AnnorError


class JobSerializer(serializers.ModelSerializer):
    """Of a job that has been `described`."""

    state = serializers.CharField(help_text=", ".join(State.values))
    title = serializers.CharField()
    about = serializers.CharField(help_text="The name of the photo, dataset or campaign.")
    seconds_left = serializers.FloatField(allow_null=True, help_text="Of the current step.")

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "title", "subject", "about", "state", "step", "done", "total", "seconds_left"),
            *("error", "result", "created", "finished"),
        ]


class JobFilterSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(list(HANDLERS), required=False, help_text="By default, all but single photos'.")
    state = serializers.ChoiceField(State.values, required=False)


class QueueSerializer(serializers.Serializer):
    kind = serializers.CharField()
    title = serializers.CharField()
    left = serializers.IntegerField()
    done = serializers.IntegerField(help_text="Since the oldest of those left was added.")
    failed = serializers.IntegerField()
    cancelled = serializers.IntegerField()
    seconds_left = serializers.FloatField(allow_null=True)
    ready = serializers.BooleanField(help_text="False while it waits for the model.")
    outage = serializers.CharField(help_text="Set while it waits for a server that is down.")

    class Meta:
        ref_name = "JobQueue"


@extend_schema_serializer(many=False)  # Or the answer of a `list` is taken for an array.
class JobQueuesSerializer(serializers.Serializer):
    results = QueueSerializer(many=True)
    next = serializers.CharField(allow_null=True)


COUNT = inline_serializer("JobCount", {"jobs": serializers.IntegerField()})


def job_data(job: Job) -> dict[str, Any]:
    job.refresh_from_db()
    return dict(JobSerializer(overview.described([job])[0]).data)


def job_response(job: Job) -> Response:
    """202 if the work goes on in the background."""
    data = job_data(job)
    return Response(data, 200 if job.state == State.DONE else 202)


STARTED = dict.fromkeys([200, 202], JobSerializer)


class JobViewSet(viewsets.GenericViewSet):
    queryset = Job.objects.filter(kind__in=HANDLERS)
    serializer_class = JobSerializer
    permission_classes = [IsAdmin]
    lookup_value_regex = r"[0-9]{1,18}"

    @extend_schema(parameters=[JobFilterSerializer])
    def list(self, request: Request) -> Response:
        """Background work, newest first."""
        wanted = validated(JobFilterSerializer, request.query_params)
        jobs: QuerySet[Job] = Job.objects.all() if "kind" in wanted else overview.long_jobs()
        page = overview.described(self.paginate_queryset(jobs.filter(**wanted)) or [])
        return self.get_paginated_response(JobSerializer(page, many=True).data)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(job_data(self.get_object()))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a job. What it has done so far is kept."""
        return self._apply(control.cancel, "This job has ended already.")

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Queue a failed or cancelled job again."""
        return self._apply(control.retry, "Only a job that failed or was cancelled can be tried again.")

    def _apply(self, change: Callable[[str, int], int], refusal: str) -> Response:
        job = self.get_object()
        if not change(job.kind, job.pk):
            raise AnnorError(refusal)
        return Response(job_data(job))


@extend_schema(methods=["POST"], parameters=[OpenApiParameter("kind", str, OpenApiParameter.PATH)])
class QueueViewSet(viewsets.ViewSet):
    permission_classes = [IsAdmin]
    lookup_field = "kind"

    @extend_schema(responses=JobQueuesSerializer)
    def list(self, request: Request) -> Response:
        """The jobs of single photos, summed up by kind."""
        return Response({"results": QueueSerializer(overview.queues(), many=True).data, "next": None})

    @extend_schema(request=None, responses=COUNT)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, kind: str) -> Response:
        """Cancel every unfinished job of a kind."""
        return Response({"jobs": control.cancel(_known(kind))})

    @extend_schema(request=None, responses=COUNT)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, kind: str) -> Response:
        """Queue every failed or cancelled job of a kind again."""
        return Response({"jobs": control.retry(_known(kind))})


def _known(kind: str) -> str:
    if kind not in overview.photo_kinds():
        raise Http404
    return kind
