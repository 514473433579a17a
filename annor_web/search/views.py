from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annor_web.accounts.permissions import members_only
from annor_web.api.requests import user_of
from annor_web.library import access


@members_only
def search(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    datasets = access.for_choosing(user, access.visible_datasets(user))
    managed = [each for each in datasets if access.manages(user, each)]
    return render(request, "search/search.html", {"datasets": datasets, "managed": managed})


@members_only
def review(request: HttpRequest) -> HttpResponse:
    return render(request, "search/review.html")
