"""Reading a request."""

from typing import Any, cast

from django.http import HttpRequest
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from annor_web.accounts.models import User


def user_of(request: HttpRequest | Request) -> User:
    """Views are reached only by signed-in users, which the type checker cannot know."""
    return cast(User, request.user)


def validated(form: type[Serializer], data: Any) -> dict[str, Any]:
    serializer = form(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
