from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annor_web.accounts.permissions import admins_only, members_only
from annor_web.api.requests import user_of
from annor_web.exchange.exporting.selection import Selection
from annor_web.exchange.models import Export, Import
from annor_web.labelling.models import Campaign
from annor_web.library import access
from annotation.formats.records import CODE_PAGES
from annotation.formats.registry import WRITERS

RECENT = 50


@admins_only
def exchange(request: HttpRequest) -> HttpResponse:
    imports = Import.objects.select_related("job").order_by("-pk")[:RECENT]
    return render(request, "exchange/exchange.html", {"imports": imports})


@admins_only
def one_import(request: HttpRequest, pk: int) -> HttpResponse:
    row = get_object_or_404(Import.objects.select_related("job"), pk=pk)
    datasets = access.own_and_shared(None).order_by("name").values_list("name", flat=True)
    return render(request, "exchange/import.html", {"row": row, "datasets": datasets, "code_pages": CODE_PAGES})


@members_only
def export(request: HttpRequest) -> HttpResponse:
    """`dataset`, `campaign` or `search` in the address says what is chosen at first."""
    user, search = user_of(request), request.GET.get("search")
    datasets = access.visible_datasets(user)
    campaigns = Campaign.objects.filter(dataset__in=datasets) if user.is_admin else Campaign.objects.none()
    context = {
        "search": search,
        "search_title": Selection(search=search).title(user),
        "datasets": access.for_choosing(user, datasets),
        "campaigns": campaigns.order_by("-pk").values("pk", "name"),
        "formats": WRITERS,
        "exports": Export.objects.filter(author=user).select_related("job").order_by("-pk"),
    }
    return render(request, "exchange/export.html", context)
