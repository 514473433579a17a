"""What an admin calls to run a campaign."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from annor_web.accounts.api import Issued
from annor_web.accounts.permissions import IsAdmin
from annor_web.api.requests import validated
from annor_web.labelling import campaigns, joining, quality, reports, results, statistics
from annor_web.labelling.api import fields, serializers
from annor_web.labelling.api.parsing import BoundedJson
from annor_web.labelling.models import Campaign, Link, Participant
from indexing.errors import AnnorError


class AdminViewSet(viewsets.GenericViewSet):
    permission_classes = [IsAdmin]
    parser_classes = [BoundedJson]
    lookup_value_regex = fields.ID
    http_method_names = ["get", "post", "patch", "delete"]

    def campaign(self) -> Campaign:
        """The one that the address is under."""
        return get_object_or_404(Campaign, pk=self.kwargs["campaign"])


class CampaignViewSet(AdminViewSet, viewsets.ModelViewSet):
    """Campaigns. Set `state` to pause, resume or close one. Deleting one keeps the regions and tags that it gave."""

    queryset = Campaign.objects.select_related("dataset")

    def get_serializer_class(self) -> type[BaseSerializer]:
        return serializers.NewCampaignSerializer if self.action == "create" else serializers.CampaignSerializer

    def perform_destroy(self, instance: Any) -> None:
        if instance.state != Campaign.State.CLOSED:
            raise AnnorError("Close the campaign first. Deleting it also deletes the record of who is owed what.")
        instance.delete()

    @extend_schema(responses={200: dict})
    @action(detail=True)
    def statistics(self, request: Request, pk: str) -> Response:
        """Progress, pace, agreement and time per region."""
        return Response(statistics.statistics(self.get_object()))

    @extend_schema(request=None, responses={202: None})
    @action(detail=True, methods=["post"])
    def recompute(self, request: Request, pk: str) -> Response:
        """Score the gold photos and merge every photo again, in a job, with the workers' latest reliability."""
        results.request_recompute(self.get_object())
        return Response(status=202)

    @extend_schema(request=serializers.RenameSerializer)
    @action(detail=True, methods=["post"])
    def rename(self, request: Request, pk: str) -> Response:
        """Respell a word in this campaign's assignments and results, or merge it into another."""
        campaigns.rename_word(campaign := self.get_object(), **validated(serializers.RenameSerializer, request.data))
        return Response(self.get_serializer(campaign).data)

    @extend_schema(request=None, responses=serializers.AddedSerializer)
    @action(detail=True, methods=["post"])
    def photos(self, request: Request, pk: str) -> Response:
        """Take in the photos that the dataset has gained since the campaign began."""
        return Response({"added": campaigns.add_photos(self.get_object())})

    @extend_schema(responses={(200, "text/csv"): str})
    @action(detail=True)
    def payments(self, request: Request, pk: str) -> HttpResponse:
        """A row for each worker."""
        return HttpResponse(reports.payment_csv(self.get_object()), headers=_download(pk, "payments.csv", "text/csv"))

    @extend_schema(responses={(200, "application/x-ndjson"): str})
    @action(detail=True)
    def submissions(self, request: Request, pk: str) -> StreamingHttpResponse:
        """Every submission as it was sent, with its timings: one assignment a line."""
        headers = _download(pk, "submissions.jsonl", "application/x-ndjson")
        return StreamingHttpResponse(reports.raw_lines(self.get_object()), headers=headers)


class LinkViewSet(AdminViewSet, Issued):
    """A campaign's links. Revoking one stops new joins, and leaves its workers at work."""

    queryset = Link.objects.none()
    serializer_class = serializers.LinkSerializer

    def get_queryset(self) -> QuerySet[Link]:
        return self.campaign().links.all()

    def perform_create(self, serializer: BaseSerializer) -> None:
        serializer.instance, path = joining.make_link(self.campaign(), **serializer.validated_data)
        url = self.request.build_absolute_uri(settings.SITE_URL + path)
        # Prolific fills this placeholder in. Other platforms add their parameter themselves.
        prolific = serializer.validated_data.get("parameter") == "PROLIFIC_PID"
        vars(serializer.instance)["url"] = url + "?PROLIFIC_PID={{%PROLIFIC_PID%}}" * prolific


class WorkerViewSet(AdminViewSet, mixins.ListModelMixin):
    """A campaign's workers, with their totals and scores."""

    queryset = Participant.objects.none()
    serializer_class = serializers.WorkerSerializer

    def get_queryset(self) -> QuerySet[Participant]:
        return self.campaign().participants.all()

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        return reports.with_totals(super().paginate_queryset(queryset) or ())

    @extend_schema(request=serializers.NewWorkerSerializer)
    def create(self, request: Request, campaign: str) -> Response:
        """Add someone who has an account."""
        user = validated(serializers.NewWorkerSerializer, request.data)["name"]
        return self._show(campaigns.add_worker(self.campaign(), user), 201)

    @extend_schema(request=serializers.PauseSerializer)
    def partial_update(self, request: Request, campaign: str, pk: str) -> Response:
        """Pause or resume a worker. One whom you resume is not paused for accuracy again."""
        quality.set_paused(worker := self.get_object(), **validated(serializers.PauseSerializer, request.data))
        return self._show(worker, 200)

    def _show(self, worker: Participant, status: int) -> Response:
        return Response(self.get_serializer(reports.with_totals([worker])[0]).data, status)


def _download(campaign: str, name: str, kind: str) -> dict[str, str]:
    disposition = f'attachment; filename="campaign-{campaign}-{name}"'
    return {"Content-Type": f"{kind}; charset=utf-8", "Content-Disposition": disposition}
