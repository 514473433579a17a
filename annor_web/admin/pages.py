"""The pages under "Admin". Members have the first two, for their own datasets and bin."""

from contextlib import suppress
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Case, F, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annor_web.accounts.models import User
from annor_web.accounts.permissions import admins_only, members_only
from annor_web.admin import bins, plots, tree
from annor_web.admin.words import words_of
from annor_web.api.requests import user_of
from annor_web.jobs import overview
from annor_web.jobs.models import GIVEN_UP, UNFINISHED, Job, State
from annor_web.library import access
from annor_web.library.counts import with_counts
from annor_web.library.models import Dataset, Photo
from annor_web.tagging import generations
from annor_web.tagging.models import Measurement
from annotation.lexicon.words import BadWordError

PAGE = 100
GLIMPSE = 12
LATEST = 30
BRANCHES = 1000


@members_only
def datasets(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    listed = with_counts(access.visible_datasets(user)).select_related("owner").order_by("name")
    groups = [
        ("Shared", [each for each in listed if each.owner is None]),
        ("Private to you", [each for each in listed if each.owner == user]),
        ("Private to other members", [each for each in listed if each.owner not in (None, user)]),
    ]
    return render(request, "admin/datasets.html", {"groups": [group for group in groups if group[1]]})


@members_only
def dataset(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    managed = Dataset.objects.all() if user.is_admin else user.datasets.all()
    shown = get_object_or_404(with_counts(managed), pk=pk)
    targets = managed.exclude(pk=pk).select_related("owner").defer("exhaustive")
    jobs = Job.objects.filter(kind__in=["move", "reindex"], subject=pk, state__in=[*UNFINISHED, State.FAILED])
    context = {
        "dataset": shown,
        "reference": access.references(user).get(pk),
        "photos": shown.photos.order_by("-pk")[:GLIMPSE],
        "targets": targets.order_by(F("owner__key").asc(nulls_first=True), "name"),
        "jobs": overview.described(jobs),
    }
    return render(request, "admin/dataset.html", context)


@members_only
def bin_page(request: HttpRequest) -> HttpResponse:
    user, owner = user_of(request), request.GET.get("owner", "")
    held = bins.bin_of(user, owner if user.is_admin else "")
    # Ids alone are sorted, since the bin may hold as many photos as the library.
    page = _page(request, held.photos.order_by("-binned", "-pk").values_list("pk", flat=True))
    shown = Photo.with_bin.filter(pk__in=list(page)).select_related("dataset").defer("dataset__exhaustive")
    everyones = bins.within_reach(user)
    owners = {*everyones.photos.values_list("dataset__owner").distinct(), *everyones.datasets.values_list("owner")}
    context = {
        "page": page,
        "photos": shown.order_by("-binned", "-pk"),
        "datasets": with_counts(held.datasets).select_related("owner").order_by("-binned"),
        "owner": owner if user.is_admin else "",
        "others": User.objects.filter(pk__in=[pk for (pk,) in owners if pk]).exclude(pk=user.pk).order_by("key"),
    }
    return render(request, "admin/bin.html", context)


@admins_only
def words(request: HttpRequest) -> HttpResponse:
    part = request.GET.get("q", "")[:100]
    context = {
        "q": part,
        "page": _page(request, words_of(user_of(request).pk, part)),
        "jobs": overview.described(Job.objects.filter(kind="respell").exclude(state=State.DONE)),
    }
    return render(request, "admin/words.html", context)


@admins_only
def word_tree(request: HttpRequest) -> HttpResponse:
    user, part, place = user_of(request).pk, request.GET.get("q", "")[:100], None
    with suppress(BadWordError):
        place = tree.place_of(user, request.GET.get("word", ""))
    page = _page(request, tree.tree_of(user, part), BRANCHES)
    return render(request, "admin/tree.html", {"q": part, "page": page, "place": place})


@admins_only
def jobs(request: HttpRequest) -> HttpResponse:
    urgency = Case(When(state=State.RUNNING, then=0), When(state=State.DONE, then=2), default=1)
    failures = Job.objects.filter(kind__in=overview.photo_kinds(), state=State.FAILED)
    latest = overview.described(overview.long_jobs().order_by(urgency, "-pk")[:PAGE])
    page = _page(request, failures.order_by("-kind", "-finished", "-pk"), LATEST)  # The order of an index.
    rebuilding = any(job.kind == "reindex" and not job.subject and job.state in UNFINISHED for job in latest)
    context = {
        "queues": [each for each in overview.queues() if each.left or each.failed or each.cancelled],
        "jobs": [job for number, job in enumerate(latest) if number < LATEST or job.state != State.DONE],
        "page": page,
        "failures": overview.described(page),
        "datasets": Dataset.objects.select_related("owner").defer("exhaustive").order_by("name"),
        "half_built": generations.is_half_built() and not rebuilding,
    }
    return render(request, "admin/jobs.html", context)


@admins_only
def quality(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    measured = Measurement.objects.filter(user=user).first()
    found = measured.report["words"] if measured else []
    worst_first = request.GET.get("order") == "worst"
    context = {
        "measured": measured,
        "plots": plots.quality_plots(found),
        "worst_first": worst_first,
        # The worst word is the one with the most mistakes, not a rare one that missed its only photo.
        "words": sorted(found, key=lambda w: w["right"] - w["photos"] - w["wrong"]) if worst_first else found,
        "jobs": overview.described(
            Job.objects.filter(kind="quality", subject=user.pk, state__in=[*UNFINISHED, *GIVEN_UP])
        ),
    }
    return render(request, "admin/quality.html", context)


def _page(request: HttpRequest, rows: Any, size: int = PAGE) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))
