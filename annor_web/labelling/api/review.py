"""What an admin calls to review the work."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annor_web.api.paging import Paging
from annor_web.api.requests import user_of, validated
from annor_web.labelling import review
from annor_web.labelling.api import serializers
from annor_web.labelling.api.campaigns import AdminViewSet
from annor_web.labelling.models import Assignment, Task
from annotation.regions.answers import read_answer


class WorstFirst(Paging):
    ordering = ("rank", "id")  # type: ignore[assignment]
    offset_cutoff = 10**6  # With one worker a photo, every rank is the same.


@extend_schema(parameters=[serializers.QueueSerializer])
class QueueViewSet(AdminViewSet, mixins.ListModelMixin):
    """A campaign's photos to review, worst agreement first."""

    queryset = Task.objects.none()
    serializer_class = serializers.TaskSerializer
    pagination_class = WorstFirst

    def get_queryset(self) -> QuerySet[Task]:
        wanted = validated(serializers.QueueSerializer, self.request.query_params)
        return review.queue(self.campaign(), wanted["queue"], wanted.get("worker"))


class TaskViewSet(AdminViewSet):
    queryset = Task.objects.select_related("campaign", "photo")
    serializer_class = serializers.ReviewedTaskSerializer

    def retrieve(self, request: Request, pk: str) -> Response:
        """One photo of a campaign, with each worker's regions and the outcome."""
        task = self.get_object()
        vars(task).update(review.details(task))
        return Response(self.get_serializer(task).data)

    @extend_schema(request=serializers.GoldSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Make a photo with imported or accepted regions gold, or ordinary again."""
        review.set_gold(self.get_object(), **validated(serializers.GoldSerializer, request.data))
        return self.retrieve(request, pk)

    @extend_schema(request=serializers.AcceptSerializer)
    @action(detail=True, methods=["post"])
    def accept(self, request: Request, pk: str) -> Response:
        """Approve the outcome, or your edit of it. 409 if the task is no longer at `version`."""
        task, given = self.get_object(), validated(serializers.AcceptSerializer, request.data)
        edited = read_answer(given["regions"], given["absent"], task.width, task.height) if "regions" in given else None
        review.accept(task, user_of(request), edited, given.get("version"))
        return self.retrieve(request, pk)


class SendBackViewSet(AdminViewSet):
    queryset = Assignment.objects.select_related("participant__campaign")

    @extend_schema(request=serializers.SendBackSerializer, responses={204: None})
    @action(detail=True, methods=["post"], url_path="send-back")
    def send_back(self, request: Request, pk: str) -> Response:
        """Have the worker redo it, as a new revision. The first submission is kept."""
        review.send_back(self.get_object(), **validated(serializers.SendBackSerializer, request.data))
        return Response(status=204)
