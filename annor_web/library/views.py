import json

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annor_web.api.requests import user_of
from annor_web.library import access, files
from annor_web.library.counts import with_counts
from annor_web.library.labels import standing
from annor_web.library.models import Photo
from annotation.methods import METHODS
from indexing.photos.decode import MAX_BYTES
from indexing.photos.files import LITTER, SUFFIXES


def library(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if not user.is_member:
        return render(request, "library/worker.html")
    chosen = access.dataset_named(user, request.GET["dataset"]) if request.GET.get("dataset") else None
    context = {
        "datasets": access.for_choosing(user, with_counts(access.visible_datasets(user), "count")),
        "chosen": chosen,
        "reference": request.GET.get("dataset", ""),
        "manages": chosen and access.manages(user, chosen),
        "suffixes": ",".join(SUFFIXES),
        "litter": ",".join(sorted(LITTER)),
        "max_bytes": MAX_BYTES,
    }
    return render(request, "library/library.html", context)


def photo(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    shown = get_object_or_404(access.visible_photos(user), pk=pk)
    # The arrow keys walk the grid that the photo was opened from.
    whole = "dataset" not in request.GET and shown.dataset.owner_id in (None, user.pk)
    grid = Photo.objects.filter(dataset__in=access.own_and_shared(user.pk) if whole else [shown.dataset])
    context = {
        "photo": shown,
        "trouble": files.trouble(shown),
        "whole": whole,
        "reference": None if whole else access.references(user).get(shown.dataset_id),
        "methods": list(METHODS),
        "newer": grid.filter(pk__gt=pk).order_by("pk").first(),
        "older": grid.filter(pk__lt=pk).order_by("-pk").first(),
        "manages": access.manages(user, shown.dataset),
    }
    return render(request, "library/photo.html", context)


def methods(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(access.visible_photos(user_of(request)), pk=pk)
    said = {word: label.present for word, label in standing(shown).items()}
    context = {
        "photo": shown,
        "trouble": files.trouble(shown),
        "methods": list(METHODS),
        "words": [word for word in said if said[word]],
        "said": json.dumps(said),
    }
    return render(request, "library/methods.html", context)
