from typing import Any

from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, serializers, viewsets
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import UserRateThrottle
from rest_framework.views import APIView

from annor_web.accounts import invitations, users
from annor_web.accounts.models import Invitation, Role, Token, User
from annor_web.accounts.permissions import IsAdmin
from annor_web.api.requests import user_of, validated
from indexing.errors import AnnorError


class UserSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "name", "role", "is_active"]
        read_only_fields = ["name"]

    def update(self, instance: User, validated_data: dict[str, Any]) -> User:
        users.change_user(instance, **validated_data)
        return instance


class TokenSerializer(serializers.ModelSerializer):
    token = serializers.CharField(read_only=True, allow_null=True, help_text="Given once, when the token is made.")

    class Meta:
        model = Token
        fields = ["id", "name", "created", "token"]

    def create(self, validated_data: dict[str, Any]) -> Token:
        token, secret = users.add_token(user_of(self.context["request"]), validated_data["name"])
        vars(token)["token"] = secret
        return token


class InvitationSerializer(serializers.ModelSerializer):
    role = serializers.ChoiceField(Role.choices, default=Role.MEMBER)
    user = serializers.SlugRelatedField(
        "name",
        queryset=User.objects.all(),
        required=False,
        allow_null=True,
        help_text="An existing user, for whom the link sets a new password.",
    )
    url = serializers.CharField(read_only=True, allow_null=True, help_text="Given once, when the invitation is made.")

    class Meta:
        model = Invitation
        fields = ["id", "role", "user", "expires", "url"]
        read_only_fields = ["expires"]

    def create(self, validated_data: dict[str, Any]) -> Invitation:
        request, user = self.context["request"], validated_data.get("user")
        role = user.role if user else validated_data["role"]
        invitation, path = invitations.invite(role, user_of(request), user)
        vars(invitation)["url"] = request.build_absolute_uri(settings.SITE_URL + path)
        return invitation


class PasswordSerializer(serializers.Serializer):
    current = serializers.CharField(trim_whitespace=False)
    new = serializers.CharField(trim_whitespace=False)


class PasswordThrottle(UserRateThrottle):
    rate = "10/hour"


class Issued(mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    pass


class TokenViewSet(Issued):
    """Your own API tokens."""

    queryset = Token.objects.all()
    serializer_class = TokenSerializer
    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[Token]:
        return user_of(self.request).tokens.all()


class InvitationViewSet(Issued):
    """One-time links that have not been used yet."""

    serializer_class = InvitationSerializer
    permission_classes = [IsAdmin]

    def get_queryset(self) -> QuerySet[Invitation]:
        return invitations.open_invitations().select_related("user")


class UserViewSet(mixins.ListModelMixin, mixins.UpdateModelMixin, viewsets.GenericViewSet):
    """Accounts. An inactive one cannot sign in or use its tokens, and keeps its photos."""

    queryset = User.objects.all()
    serializer_class = UserSerializer
    permission_classes = [IsAdmin]
    http_method_names = ["get", "patch"]


class MeView(generics.RetrieveAPIView):
    """Who is calling."""

    serializer_class = UserSerializer
    permission_classes = [IsAuthenticated]

    def get_object(self) -> User:
        return user_of(self.request)


class PasswordView(APIView):
    permission_classes = [IsAuthenticated]
    throttle_classes = [PasswordThrottle]

    @extend_schema(request=PasswordSerializer, responses={204: None})
    def put(self, request: Request) -> Response:
        """Change your password, which signs out your other browsers."""
        user, given = user_of(request), validated(PasswordSerializer, request.data)
        if not user.check_password(given["current"]):
            raise AnnorError("The current password is wrong.")
        users.set_password(user, given["new"])
        if request.auth is None:
            update_session_auth_hash(request, user)
        return Response(status=204)
