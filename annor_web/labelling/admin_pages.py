"""The pages of those who run campaigns."""

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annor_web.accounts.models import User
from annor_web.accounts.permissions import admins_only
from annor_web.api.requests import user_of
from annor_web.labelling import pictures, quality, reports, review, statistics
from annor_web.labelling.api.serializers import QueueSerializer
from annor_web.labelling.models import Campaign, Participant, Task
from annor_web.library import access
from annor_web.library.counts import with_counts

STRIP, WORKERS_A_PAGE = 60, 50
# So many are offered as one types. Any other can be typed in full.
ACCOUNTS = 200


@admins_only
def campaigns(request: HttpRequest) -> HttpResponse:
    found = Campaign.objects.select_related("dataset").annotate(workers=Count("participants")).order_by("-id")
    return render(request, "labelling/campaigns.html", {"campaigns": statistics.progress(found).items()})


@admins_only
def settings(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    datasets = with_counts(access.own_and_shared(user_of(request).pk), "count")
    context = {
        "campaign": Campaign() if pk is None else get_object_or_404(Campaign, pk=pk),
        "datasets": [each for each in access.for_choosing(user_of(request), datasets) if vars(each)["count"]],
    }
    return render(request, "labelling/settings.html", context)


@admins_only
def campaign(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Campaign, pk=pk)
    numbers = statistics.statistics(shown)
    # Those who need a look come first.
    workers = shown.participants.select_related("user").order_by("-paused", "-rejoins", "pk")
    page = Paginator(workers, WORKERS_A_PAGE).get_page(request.GET.get("workers"))
    taken = Participant.objects.filter(Q(campaign=shown) | ~Q(platform_id=""))
    context = {
        "campaign": shown,
        "numbers": numbers,
        "charts": pictures.charts(numbers),
        "workers": reports.with_totals(page),
        "page": page,
        "links": shown.links.order_by("-id"),
        "accounts": User.objects.filter(is_active=True).exclude(pk__in=taken.values("user")).order_by("key")[:ACCOUNTS],
        "to_review": review.queue(shown, "open").count(),
        "photos_to_screen": quality.MIN_GOLDS * shown.gold_every,
        "takes_part": shown.participants.filter(user=user_of(request)).exists(),
    }
    return render(request, "labelling/campaign.html", context)


@admins_only
def review_page(request: HttpRequest, pk: int) -> HttpResponse:
    shown, wanted = get_object_or_404(Campaign, pk=pk), QueueSerializer(data=request.GET)
    chosen = request.GET.get("task", "")
    if not wanted.is_valid() or (chosen and not (chosen.isdecimal() and len(chosen) < 19)):
        raise Http404
    name, worker = wanted.validated_data["queue"], wanted.validated_data.get("worker")
    queue = review.queue(shown, name, worker).defer("result")
    task = review.resume_at(queue, shown.tasks.filter(pk=chosen or 0).first())
    context = {
        "campaign": shown,
        "queue": name,
        "queues": [(key, title, review.queue(shown, key, worker).count()) for key, title in review.QUEUES.items()],
        "worker": worker and get_object_or_404(shown.participants, pk=worker),
        "task": task,
    }
    if task:
        context |= {"strip": review.around(queue, task, STRIP), **pictures.overlay(review.details(task))}
    return render(request, "labelling/review.html", context)


@admins_only
def edit_task(request: HttpRequest, pk: int) -> HttpResponse:
    task = get_object_or_404(Task, pk=pk, photo__isnull=False)
    return render(request, "labelling/draw.html", {"photo": task.photo, "task": task})
