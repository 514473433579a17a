from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annor_web.accounts.models import User
from annor_web.api.requests import user_of
from annor_web.library import access


def search(request: HttpRequest) -> HttpResponse:
    user = _member(request)
    datasets = access.for_choosing(user, access.visible_datasets(user))
    managed = [each for each in datasets if access.manages(user, each)]
    return render(request, "search/search.html", {"datasets": datasets, "managed": managed})


def review(request: HttpRequest) -> HttpResponse:
    _member(request)
    return render(request, "search/review.html")


def _member(request: HttpRequest) -> User:
    if not (user := user_of(request)).is_member:
        raise PermissionDenied
    return user
