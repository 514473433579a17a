from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

View = Callable[..., HttpResponse]


class IsMember(BasePermission):
    message = "Only members and admins can do this."

    def has_permission(self, request: Request, view: object) -> bool:
        return getattr(request.user, "is_member", False)


class IsAdmin(BasePermission):
    message = "Only admins can do this."

    def has_permission(self, request: Request, view: object) -> bool:
        return getattr(request.user, "is_admin", False)


def _only(standing: str) -> Callable[[View], View]:
    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if not getattr(request.user, standing, False):
                raise PermissionDenied
            return view(request, **arguments)

        return guarded

    return guard


# The same two, for pages.
members_only, admins_only = _only("is_member"), _only("is_admin")
