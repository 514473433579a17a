from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annor_web.admin.api.base import AdminView
from annor_web.admin.words import words_of
from annor_web.api import fields
from annor_web.api.requests import user_of, validated
from annor_web.jobs.api import STARTED, job_response
from annor_web.library import respelling


class VocabularyQuerySerializer(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, max_length=100, help_text="Part of a word or an alias.")
    offset = serializers.IntegerField(default=0, min_value=0)
    limit = serializers.IntegerField(default=100, min_value=1, max_value=500)


class EntrySerializer(serializers.Serializer):
    word = serializers.CharField()
    photos = serializers.IntegerField()
    rejected = serializers.IntegerField(help_text="Photos on which someone has said no to it.")
    aliases = serializers.ListField(child=serializers.CharField())
    hidden = serializers.BooleanField()


class VocabularySerializer(serializers.Serializer):
    results = EntrySerializer(many=True)
    next = serializers.CharField(allow_null=True)


class RenameEverywhereSerializer(serializers.Serializer):
    word = serializers.CharField()
    to = serializers.CharField()
    confirm = fields.confirm("a merge with a word in use")


class AliasSerializer(serializers.Serializer):
    alias = serializers.CharField()
    word = serializers.CharField()
    confirm = fields.confirm("an alias that is a word in use")


def paged(request: Request, words: list, wanted: dict) -> dict:
    end = wanted["offset"] + wanted["limit"]
    more = replace_query_param(request.build_absolute_uri(), "offset", end) if end < len(words) else None
    return {"results": words[wanted["offset"] : end], "next": more}


class VocabularyView(AdminView):
    @extend_schema(parameters=[VocabularyQuerySerializer], responses=VocabularySerializer)
    def get(self, request: Request) -> Response:
        """The words of the shared datasets and your own, the most used first."""
        wanted = validated(VocabularyQuerySerializer, request.query_params)
        return Response(VocabularySerializer(paged(request, words_of(user_of(request).pk, wanted["q"]), wanted)).data)


class RenameView(AdminView):
    @extend_schema(request=RenameEverywhereSerializer, responses=STARTED | {409: None})
    def post(self, request: Request) -> Response:
        """Rename a word, or merge it into another. Its old spelling becomes an alias."""
        return job_response(respelling.rename(user_of(request), **validated(RenameEverywhereSerializer, request.data)))


class AliasesView(AdminView):
    @extend_schema(request=AliasSerializer, responses=STARTED | {409: None})
    def post(self, request: Request) -> Response:
        """Have a spelling stored as another word wherever it is typed or imported."""
        given = validated(AliasSerializer, request.data)
        job = respelling.rename(user_of(request), given["alias"], given["word"], given["confirm"], alias=True)
        return job_response(job)


class AliasView(AdminView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, alias: str) -> Response:
        """Let a spelling be a word of its own again. No label changes."""
        respelling.remove_alias(user_of(request), alias)
        return Response(status=204)


class HiddenView(AdminView):
    @extend_schema(request=None, responses={204: None})
    def put(self, request: Request, word: str) -> Response:
        """Never suggest or complete this word. Photos that have it keep it."""
        respelling.set_hidden(word, True)
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, word: str) -> Response:
        """Suggest it again."""
        respelling.set_hidden(word, False)
        return Response(status=204)
