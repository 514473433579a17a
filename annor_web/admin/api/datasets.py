from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annor_web.api import fields
from annor_web.api.requests import user_of, validated
from annor_web.jobs.api import STARTED, job_response
from annor_web.library import access, datasets, moving, removal
from annor_web.library.counts import with_counts
from annor_web.library.models import Dataset
from annor_web.library.serializers import DatasetSerializer

EXPOSING = "showing another member's private photos to others"


class NewDatasetSerializer(serializers.Serializer):
    name = serializers.CharField()
    # A form that leaves a boolean out would otherwise be read as false.
    shared = serializers.BooleanField(required=False, allow_null=True, help_text="For admins. By default, false.")
    teaches = serializers.BooleanField(required=False, allow_null=True)
    note = serializers.CharField(required=False, allow_blank=True, max_length=2000)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value is not None}


class ChangeDatasetSerializer(NewDatasetSerializer):
    name = serializers.CharField(required=False)
    confirm = fields.confirm(EXPOSING)


class MoveSerializer(serializers.Serializer):
    photos = fields.ids()
    confirm = fields.confirm(EXPOSING)


class MoveAllSerializer(serializers.Serializer):
    to = fields.an_id(help_text="A dataset's id.")
    confirm = fields.confirm(EXPOSING)


class MovedSerializer(serializers.Serializer):
    moved = serializers.IntegerField()
    merged = serializers.IntegerField(help_text="Their bytes were there already; that photo took their tags.")
    incomplete = serializers.IntegerField(help_text="Of the moved, those whose missing tags no longer mean no.")


class DatasetViewSet(viewsets.ReadOnlyModelViewSet):
    """Datasets. Members manage their own, and admins all."""

    queryset = Dataset.objects.none()
    serializer_class = DatasetSerializer
    lookup_value_regex = r"[0-9]{1,18}"

    def get_queryset(self) -> QuerySet[Dataset]:
        return with_counts(access.visible_datasets(user_of(self.request))).select_related("owner")

    @extend_schema(request=NewDatasetSerializer, responses={201: DatasetSerializer})
    def create(self, request: Request) -> Response:
        """Make an empty dataset."""
        made = datasets.create(user_of(request), **validated(NewDatasetSerializer, request.data))
        return Response(self.get_serializer(self.get_queryset().get(pk=made.pk)).data, 201)

    @extend_schema(request=ChangeDatasetSerializer, responses={200: DatasetSerializer, 409: None})
    def partial_update(self, request: Request, pk: str) -> Response:
        """Rename it, share it or make it private again, or say whether its labels teach."""
        datasets.change(user_of(request), self.get_object(), **validated(ChangeDatasetSerializer, request.data))
        return self.retrieve(request, pk)

    def destroy(self, request: Request, pk: str) -> Response:
        """Put it in the bin, with its photos."""
        access.require_manager(user_of(request), dataset := self.get_object())
        removal.bin_dataset(dataset)
        return Response(status=204)

    @extend_schema(request=MoveSerializer, responses={200: MovedSerializer, 409: None})
    @action(detail=True, methods=["post"])
    def photos(self, request: Request, pk: str) -> Response:
        """Move photos into it, with their tags and regions."""
        target, given = self.get_object(), validated(MoveSerializer, request.data)
        return Response(moving.move_some(user_of(request), given["photos"], target, given["confirm"]))

    @extend_schema(request=MoveAllSerializer, responses=STARTED | {409: None})
    @action(detail=True, methods=["post"])
    def move(self, request: Request, pk: str) -> Response:
        """Move all of its photos to another dataset, as a job."""
        user, source, given = user_of(request), self.get_object(), validated(MoveAllSerializer, request.data)
        target = get_object_or_404(access.visible_datasets(user), pk=given["to"])
        return job_response(moving.move_all(user, source, target, given["confirm"]))
