"""The pages of those who draw: joining, the editor, and the end."""

from datetime import timedelta

from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.encoding import iri_to_uri

from annor_web.api.requests import user_of
from annor_web.labelling import joining
from annor_web.labelling.models import Campaign, Link, Participant
from annor_web.library import access
from indexing.errors import AnnorError

# A worker who came by a link has no password, so the cookie is all that they have.
COOKIE_LIFETIME = timedelta(days=90)


def own_campaigns(request: HttpRequest) -> HttpResponse:
    return render(request, "library/worker.html")


@login_not_required
def work(request: HttpRequest, pk: int) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "labelling/signed_out.html", status=401)
    participant = get_object_or_404(user_of(request).participations, campaign=pk)
    if request.method == "POST":
        joining.record_consent(participant)
        return redirect("work", pk)
    campaign, standing = participant.campaign, joining.standing(participant)
    if standing.state == "consent":
        return render(request, "labelling/join.html", {"campaign": campaign})
    # The editor comes first even at the end, in case this browser holds work that was never sent.
    if standing.state == "working" or "end" not in request.GET:
        return render(request, "labelling/work.html", {"campaign": campaign, "standing": standing})
    return _end(request, campaign, standing)


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Joining takes a click, so that a chat program's link preview does not use up a place."""
    if (link := joining.find_link(secret)) is None:
        return render(request, "labelling/revoked.html", status=404)
    campaign, problem, platform_id = link.campaign, "", ""
    try:
        if link.parameter:
            platform_id = joining.clean_platform_id(link, request.GET.get(link.parameter, ""))
        own = campaign.participants.filter(user=request.user.pk or 0)
        if (own.filter(platform_id=platform_id) if platform_id else own).exists():
            return redirect("work", campaign.pk)
        if "decline" in request.POST:
            return _end(request, campaign, joining.Standing("declined"))
        if request.method == "POST":
            joining.record_consent(_enter(request, link, platform_id))
            return redirect("work", campaign.pk)
    except joining.NoPlaceError:
        return _end(request, campaign, joining.turned_away(campaign))
    except AnnorError as error:
        problem = str(error)
    context = {"campaign": campaign, "link": link, "platform_id": platform_id, "problem": problem}
    return render(request, "labelling/join.html", context, status=400 if problem else 200)


def draw(request: HttpRequest, pk: int) -> HttpResponse:
    photo = get_object_or_404(access.visible_photos(user_of(request)), pk=pk)
    if not access.manages(user_of(request), photo.dataset):
        raise PermissionDenied
    return render(request, "labelling/draw.html", {"photo": photo})


def _enter(request: HttpRequest, link: Link, platform_id: str) -> Participant:
    if platform_id:
        participant = joining.join_from_platform(link, platform_id)
    elif request.user.is_authenticated:
        return joining.join_as(link, user_of(request))
    else:
        participant = joining.join_by_name(link, request.POST.get("name", ""))
    auth.login(request, participant.user, "django.contrib.auth.backends.ModelBackend")
    request.session.set_expiry(COOKIE_LIFETIME)
    return participant


def _end(request: HttpRequest, campaign: Campaign, standing: joining.Standing) -> HttpResponse:
    response = render(request, "labelling/end.html", {"campaign": campaign, "standing": standing})
    # Not a 302: the security policy forbids that after a form, and the worker should see the code.
    if standing.redirect:
        response["Refresh"] = f"5; url={iri_to_uri(standing.redirect)}"
    elif standing.state == "paused":
        response["Refresh"] = "30"
    return response
