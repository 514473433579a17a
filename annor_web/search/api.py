from urllib.parse import urlencode

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from annor_web.api.requests import user_of, validated
from annor_web.library import access, labels
from annor_web.search import finding, review, serializers
from annor_web.search.address import AddressSerializer, PageSerializer, cursor_text
from annor_web.tagging.api import QueryFileSerializer, posted_image


class SearchView(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(parameters=[AddressSerializer, PageSerializer], responses=serializers.HitsSerializer)
    def get(self, request: Request) -> Response:
        """Hits, best first: people's tags, then names and captions, then suggestions down to a cut-off."""
        return _hits(request, request.query_params.get("like") or None)

    @extend_schema(
        parameters=[AddressSerializer, PageSerializer],
        request=QueryFileSerializer,
        responses=serializers.HitsSerializer,
    )
    def post(self, request: Request) -> Response:
        """Photos like a file, which is not stored. `next` is an ordinary GET."""
        return _hits(request, finding.token_of(posted_image(request)))


class RelatedView(APIView):
    @extend_schema(parameters=[AddressSerializer], responses=serializers.RelatedSerializer)
    def get(self, request: Request) -> Response:
        """Words that would narrow a search."""
        words = finding.related(user_of(request), validated(AddressSerializer, request.query_params))
        return Response({"results": words, "next": None})


class ReviewView(APIView):
    @extend_schema(parameters=[serializers.TurnQuerySerializer], responses=serializers.TurnSerializer)
    def get(self, request: Request) -> Response:
        """One word's suggestions that are most worth an answer. `next` goes on to another word."""
        turn = review.turn(user_of(request), **validated(serializers.TurnQuerySerializer, request.query_params))
        onward = urlencode({"start": turn.following} | ({"past": turn.word} if turn.word else {}))
        following = turn.following and request.build_absolute_uri(f"{request.path}?{onward}")
        return Response(serializers.TurnSerializer(vars(turn) | {"next": following}).data)


class LabelsView(APIView):
    @extend_schema(request=serializers.LessonSerializer, responses=serializers.TaughtSerializer)
    def post(self, request: Request) -> Response:
        """Say of many photos at once whether they have a tag. Gives the ids of the labels that this made."""
        user, lesson = user_of(request), validated(serializers.LessonSerializer, request.data)
        answers = dict.fromkeys(lesson["present"], True) | dict.fromkeys(lesson["absent"], False)
        photos = access.visible_photos(user).defer("dataset__exhaustive").in_bulk(answers)
        if len(photos) < len(answers):
            raise Http404
        word, made = labels.correct_all({photos[pk]: present for pk, present in answers.items()}, lesson["tag"], user)
        return Response({"tag": word, "labels": made})


class UndoView(APIView):
    @extend_schema(request=serializers.LabelsSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Withdraw corrections of your own, so that whatever stood before them stands again."""
        user, wanted = user_of(request), validated(serializers.LabelsSerializer, request.data)["labels"]
        labels.withdraw(labels.corrections_by(user).filter(pk__in=wanted, photo__in=access.visible_photos(user)))
        return Response(status=204)


def _hits(request: Request, like: str | None) -> Response:
    given = request.query_params.dict() | {"like": like}
    address = validated(AddressSerializer, {name: value for name, value in given.items() if value})
    page = finding.search(user_of(request), address, **validated(PageSerializer, request.query_params))
    url = replace_query_param(request.build_absolute_uri(), "like", like) if like else request.build_absolute_uri()
    following = page.cursor and replace_query_param(url, "cursor", cursor_text(page.cursor))
    return Response(serializers.HitsSerializer(vars(page) | {"next": following, "like": like}).data)
