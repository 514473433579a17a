from rest_framework.permissions import BasePermission
from rest_framework.request import Request


class IsMember(BasePermission):
    message = "Only members and admins can do this."

    def has_permission(self, request: Request, view: object) -> bool:
        return getattr(request.user, "is_member", False)


class IsAdmin(BasePermission):
    message = "Only admins can do this."

    def has_permission(self, request: Request, view: object) -> bool:
        return getattr(request.user, "is_admin", False)
