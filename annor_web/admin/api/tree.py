from pathlib import Path
from tempfile import TemporaryDirectory

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annor_web.admin import tree
from annor_web.admin.api.base import AdminView
from annor_web.admin.api.words import VocabularyQuerySerializer, paged
from annor_web.api.requests import user_of, validated
from annor_web.tagging.api import QueryFileSerializer


class BranchSerializer(serializers.Serializer):
    word = serializers.CharField()
    parent = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    depth = serializers.IntegerField()
    photos = serializers.IntegerField(help_text="With this very tag.")
    sense = serializers.CharField(allow_null=True)
    moved = serializers.BooleanField()


class TreeSerializer(serializers.Serializer):
    results = BranchSerializer(many=True)
    next = serializers.CharField(allow_null=True)


class SenseSerializer(serializers.Serializer):
    sense = serializers.CharField()
    words = serializers.ListField(child=serializers.CharField())
    kind_of = serializers.ListField(child=serializers.CharField())
    chance = serializers.FloatField()


class WordPlaceSerializer(serializers.Serializer):
    word = serializers.CharField()
    sense = serializers.CharField(allow_null=True)
    chosen = serializers.BooleanField(help_text="An admin gave the sense.")
    moved = serializers.BooleanField(help_text="An admin gave the parent.")
    broader = serializers.ListField(child=serializers.CharField())
    senses = SenseSerializer(many=True)


class ChooseSenseSerializer(serializers.Serializer):
    sense = serializers.CharField(allow_blank=True, max_length=100, help_text="Such as tiger.n.02, or empty for none.")


class MoveWordSerializer(serializers.Serializer):
    under = serializers.CharField(allow_blank=True, help_text="Any word, or empty for the top.")


class MovedWordsSerializer(serializers.Serializer):
    words = serializers.IntegerField()
    moved = serializers.IntegerField(help_text="How many had not been given that parent before.")


class TreeView(AdminView):
    parser_classes = [MultiPartParser]

    @extend_schema(parameters=[VocabularyQuerySerializer], responses=TreeSerializer)
    def get(self, request: Request) -> Response:
        """Each word, then the words under it."""
        wanted = validated(VocabularyQuerySerializer, request.query_params)
        return Response(TreeSerializer(paged(request, tree.tree_of(user_of(request).pk, wanted["q"]), wanted)).data)

    @extend_schema(request=QueryFileSerializer, responses=MovedWordsSerializer)
    def post(self, request: Request) -> Response:
        """Import a hierarchy from a CSV, text or xlsx file: all of it or none."""
        from annotation.formats.hierarchy import MAX_BYTES, read_hierarchy

        file = validated(QueryFileSerializer, request.data)["file"]
        with TemporaryDirectory() as folder:
            (path := Path(folder, "table")).write_bytes(file.read(MAX_BYTES + 1))
            parents = read_hierarchy(path, file.name)
        return Response({"words": len(parents), "moved": tree.move(user_of(request).pk, parents)})


class SenseView(AdminView):
    @extend_schema(responses=WordPlaceSerializer)
    def get(self, request: Request, word: str) -> Response:
        """A word's sense, the others that it could have, and the words above it."""
        return Response(WordPlaceSerializer(tree.place_of(user_of(request).pk, word)).data)

    @extend_schema(request=ChooseSenseSerializer, responses=WordPlaceSerializer)
    def put(self, request: Request, word: str) -> Response:
        """Give a word a sense."""
        tree.choose_sense(user_of(request).pk, word, validated(ChooseSenseSerializer, request.data)["sense"])
        return self.get(request, word)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, word: str) -> Response:
        """Leave its sense to Annor again."""
        tree.choose_sense(user_of(request).pk, word, None)
        return Response(status=204)


class ParentView(AdminView):
    @extend_schema(request=MoveWordSerializer, responses={204: None})
    def put(self, request: Request, word: str) -> Response:
        """Move a word, with all that lies under it."""
        tree.move(user_of(request).pk, {word: validated(MoveWordSerializer, request.data)["under"]})
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, word: str) -> Response:
        """Put it back where its sense belongs."""
        tree.move(user_of(request).pk, {word: None})
        return Response(status=204)
