from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annor_web.accounts.models import User
from annor_web.api.requests import user_of, validated
from annor_web.library import access, files, intake, labels, removal, serializers
from annor_web.library.models import Photo
from annor_web.tagging.completion import complete_word
from annor_web.tagging.suggestions import tags_of
from indexing.photos.decode import naming

IMAGE = {(200, "image/*"): bytes}
TAGGED: dict[str, Any] = {
    "parameters": [serializers.MethodSerializer],
    "responses": {200: serializers.TaggedPhotoSerializer},
}


class PhotoViewSet(mixins.DestroyModelMixin, viewsets.GenericViewSet):
    queryset = Photo.objects.none()
    serializer_class = serializers.PhotoSerializer
    parser_classes = [MultiPartParser]
    lookup_value_regex = r"[0-9]+"

    def get_queryset(self) -> QuerySet[Photo]:
        return access.visible_photos(user_of(self.request))

    @extend_schema(parameters=[serializers.PhotoFilterSerializer])
    def list(self, request: Request) -> Response:
        """Photos, newest first."""
        user, wanted = user_of(request), validated(serializers.PhotoFilterSerializer, request.query_params)
        photos = self.get_queryset()
        if "dataset" in wanted:
            photos = photos.filter(dataset=access.dataset_named(user, wanted["dataset"]))
        elif not wanted.get("id"):
            photos = photos.filter(dataset__in=access.own_and_shared(user.pk))
        if wanted.get("id"):
            photos = photos.filter(pk__in=wanted["id"])
        page = self.paginate_queryset(photos.defer("dataset__exhaustive"))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(
        request=serializers.UploadSerializer,
        responses=dict.fromkeys([200, 201], serializers.UploadedSerializer),
    )
    def create(self, request: Request) -> Response:
        """Upload a photo. The answer is 200 instead of 201 if the dataset has the same bytes already."""
        user, given = user_of(request), validated(serializers.UploadSerializer, request.data)
        dataset = access.dataset_named(user, given["dataset"]) if "dataset" in given else intake.uploads_of(user)
        access.require_manager(user, dataset)
        with naming(given["file"].name):
            taken = intake.upload(dataset, given["file"].name, given["file"].file)
        answer = serializers.UploadedSerializer(taken.photo, context={"duplicate": taken.duplicate})
        return Response(answer.data, 200 if taken.duplicate else 201)

    @extend_schema(**TAGGED)
    def retrieve(self, request: Request, pk: str) -> Response:
        """A photo and its tags. Suggestions come once its status is `ready`, and follow every label."""
        return _tagged(self.get_object(), user_of(request), _method(request))

    def perform_destroy(self, instance: Any) -> None:
        access.require_manager(user_of(self.request), instance.dataset)
        removal.bin_photos([instance.pk])

    @extend_schema(request=None, **TAGGED)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Queue a photo whose status is `failed` again."""
        intake.request_tags(photo := self.get_object())
        return _tagged(photo, user_of(request), _method(request))

    @extend_schema(responses=IMAGE)
    @action(detail=True)
    def thumbnail(self, request: Request, pk: str) -> FileResponse:
        """An upright JPEG of up to 512 pixels."""
        return self._send("thumbnail")

    @extend_schema(responses=IMAGE)
    @action(detail=True)
    def preview(self, request: Request, pk: str) -> FileResponse:
        """An upright JPEG of up to 1,920 pixels."""
        return self._send("preview")

    @extend_schema(responses=IMAGE)
    @action(detail=True)
    def original(self, request: Request, pk: str) -> FileResponse:
        """The file as it arrived."""
        return self._send(files.ORIGINAL)

    def _send(self, kind: str) -> FileResponse:
        photo, is_original = self.get_object(), kind == files.ORIGINAL
        return FileResponse(
            files.open_file(photo, kind),
            as_attachment=is_original,
            filename="".join(filter(str.isprintable, photo.name)) if is_original else f"{photo.pk}.jpg",
            content_type=photo.media_type if is_original else "image/jpeg",
            headers={"Cache-Control": "private, max-age=3600"},
        )


class TagView(APIView):
    @extend_schema(request=serializers.AnswerSerializer, **TAGGED)
    def put(self, request: Request, pk: int, word: str) -> Response:
        """Confirm, add or reject a tag. The next answer about any photo learns from it."""
        user, method = user_of(request), _method(request)
        photo = get_object_or_404(access.visible_photos(user), pk=pk)
        labels.correct(photo, word, validated(serializers.AnswerSerializer, request.data)["present"], user)
        return _tagged(photo, user, method)

    @extend_schema(**TAGGED)
    def delete(self, request: Request, pk: int, word: str) -> Response:
        """Undo your latest correction of this tag."""
        user, method = user_of(request), _method(request)
        photo = get_object_or_404(access.visible_photos(user), pk=pk)
        labels.undo(photo, word, user)
        return _tagged(photo, user, method)


class WordsView(APIView):
    @extend_schema(parameters=[serializers.WordQuerySerializer], responses=serializers.WordListSerializer)
    def get(self, request: Request) -> Response:
        """Up to ten completions of `q`: words in use, then starter words."""
        start = validated(serializers.WordQuerySerializer, request.query_params)["q"]
        words = [{"tag": word, "photos": count} for word, count in complete_word(start, user_of(request).pk)]
        return Response({"results": words, "next": None})


def _method(request: Request) -> str:
    return str(validated(serializers.MethodSerializer, request.query_params)["method"])


def _tagged(photo: Photo, user: User, method: str) -> Response:
    vars(photo)["found"] = tags_of(photo, user, method)
    return Response(serializers.TaggedPhotoSerializer(photo).data)
