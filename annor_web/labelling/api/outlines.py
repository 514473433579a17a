"""Close-ups and click to outline: for members on the photos that they see, and for workers on those that they hold."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annor_web.api.requests import user_of, validated
from annor_web.labelling import closeups, encodings, foresight
from annor_web.labelling.api import fields
from annor_web.labelling.api.work import WorkerView
from annor_web.labelling.models import UNFINISHED, Assignment, Campaign
from annor_web.library import access
from annor_web.library.api import IMAGE
from annor_web.library.models import Photo
from annotation.regions.geometry import to_geojson
from annotation.regions.prompts import MAX_CLICKS, Box, Click, Prompt, checked, window_for
from indexing.networks.pretrained import SettingUpError
from indexing.networks.weights import WeightsError


class BoxField(serializers.ListField):
    def __init__(self, help_text: str) -> None:
        super().__init__(child=serializers.FloatField(), required=False, allow_null=True, help_text=help_text)

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, list) or len(data) != 4:
            raise serializers.ValidationError("Give four numbers: [x0, y0, x1, y1].")
        return Box(*super().to_internal_value(data))


class PointSerializer(serializers.Serializer):
    x = serializers.FloatField()
    y = serializers.FloatField()
    inside = serializers.BooleanField(default=True, help_text="False for a place to leave out.")


class ViewSerializer(serializers.Serializer):
    view = BoxField(help_text="The part that is zoomed in on. The outline is finer, and ends near this part's edge.")


class PromptSerializer(ViewSerializer):
    points = PointSerializer(many=True, default=list, max_length=MAX_CLICKS, help_text="In the order of clicking.")  # type: ignore[call-arg]
    box = BoxField(help_text="[x0, y0, x1, y1] around the object.")


class OutlineSerializer(serializers.Serializer):
    geometry = serializers.JSONField(help_text=fields.GEOMETRY)


class _PhotoView(WorkerView):
    def held(self, pk: int) -> QuerySet[Assignment]:
        own = Assignment.objects.filter(participant__user=user_of(self.request), state__in=UNFINISHED)
        return own.filter(task__photo=pk)

    def photo(self, pk: int) -> Photo:
        seen = access.visible_photos(user_of(self.request)).filter(pk=pk).first()
        return seen or get_object_or_404(Photo.objects.filter(pk__in=self.held(pk).values("task__photo")))


class CloseUpView(_PhotoView):
    @extend_schema(responses=IMAGE)
    def get(self, request: Request, pk: int) -> HttpResponse:
        """An upright JPEG of up to 6,000 pixels, with no metadata."""
        headers = {"Content-Type": "image/jpeg", "Cache-Control": "private, max-age=3600"}
        return HttpResponse(closeups.jpeg(self.photo(pk)), headers=headers)


class OutlineView(_PhotoView):
    @extend_schema(request=PromptSerializer, responses={200: OutlineSerializer, 503: None})
    def post(self, request: Request, pk: int) -> Response:
        """The outline of the object at some clicks or in a box. Nothing is stored. 503 without the model."""
        photo, given = self.photo(pk), validated(PromptSerializer, request.data)
        size, clicks = (photo.width, photo.height), tuple(Click(**each) for each in given["points"])
        prompt = checked(Prompt(clicks, given.get("box")), *size)
        with _explaining(request):
            outliner = encodings.outliner_of(photo, window_for(*size, given.get("view"), prompt))
        return Response({"geometry": to_geojson(outliner.outline(prompt))})


class PrepareView(_PhotoView):
    @extend_schema(request=ViewSerializer, responses={204: None, 503: None})
    def post(self, request: Request, pk: int) -> Response:
        """Make the first click on this photo quick, and on those that follow it in your campaign. It is optional."""
        photo, view = self.photo(pk), validated(ViewSerializer, request.data).get("view")
        with _explaining(request):
            encodings.warm(photo, window_for(photo.width, photo.height, view))
        if view is None:
            for campaign in Campaign.objects.filter(pk__in=self.held(pk).values("task__campaign")):
                foresight.look_ahead(campaign)
        return Response(status=204)


@contextmanager
def _explaining(request: Request) -> Iterator[None]:
    """Why a model is missing names the server's folders, which only an admin may see."""
    try:
        yield
    except SettingUpError:
        raise
    except WeightsError as error:
        cause = str(error) if user_of(request).is_admin else "An admin can see why in the editor."
        raise WeightsError(f"The model for outlines is not installed, so draw by hand. {cause}") from error
