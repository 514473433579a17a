"""Coming into a campaign by a link, and leaving it with a code."""

import re
import secrets
from dataclasses import dataclass
from urllib.parse import quote

from django.db import IntegrityError, transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from annor_web.accounts.models import Role, User
from annor_web.accounts.secrets import digest, new_secret
from annor_web.accounts.users import add_user
from annor_web.failures import ForbiddenError
from annor_web.labelling import campaigns, drafts, leases
from annor_web.labelling.models import UNFINISHED, Assignment, Campaign, Link, Participant
from indexing.errors import AnnorError


class NoPlaceError(AnnorError):
    """The link has reached its cap, or the campaign has closed."""


@dataclass(frozen=True)
class Standing:
    """Where a worker is. Only the last three states have a code or a redirect."""

    STATES = ("consent", "working", "paused", "finished", "screened", "no_work")

    state: str
    done: int = 0
    limit: int | None = None
    code: str = ""
    redirect: str = ""


def make_link(campaign: Campaign, parameter: str = "", max_joins: int = 1) -> tuple[Link, str]:
    """The link, and its path, which is returned this once."""
    secret = new_secret()
    link = campaign.links.create(digest=digest(secret), parameter=parameter, max_joins=max_joins)
    return link, reverse("campaign-join", args=[secret])


def find_link(secret: str) -> Link | None:
    return Link.objects.select_related("campaign").filter(digest=digest(secret)).first()


def clean_platform_id(link: Link, text: str) -> str:
    # A placeholder that the platform did not fill in would make every worker the same person.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.@+=-]{0,99}", text := text.strip()):
        raise AnnorError(f"This link should carry your worker id as {link.parameter}. Open it from your platform.")
    return text


def join_from_platform(link: Link, platform_id: str) -> Participant:
    known = link.campaign.participants.filter(platform_id=platform_id).select_related("user")
    if participant := known.first():
        return _rejoin(participant)
    try:
        return _join_new(link, platform_id, platform_id)
    except IntegrityError:  # A double click: the other request made the worker.
        return known.get()


def join_by_name(link: Link, name: str) -> Participant:
    name = " ".join(name.split())
    if not (0 < len(name) <= 60 and name.isprintable()):
        raise AnnorError("Give a name of up to 60 characters.")
    return _join_new(link, name)


@transaction.atomic
def join_as(link: Link, user: User) -> Participant:
    _count_join(link)
    return campaigns.add_worker(link.campaign, user)


def record_consent(participant: Participant) -> None:
    if participant.campaign.consent:
        Participant.objects.filter(pk=participant.pk, consented=None).update(consented=timezone.now())
        participant.refresh_from_db(fields=["consented"])


def standing(participant: Participant) -> Standing:
    campaign = participant.campaign
    done = participant.assignments.filter(state=Assignment.State.SUBMITTED).count()
    limit = campaign.photos_per_worker
    if participant.paused:
        state = "screened"
    elif leases.needs_consent(participant):
        state = "consent"
    elif campaign.state != Campaign.State.CLOSED and leases.has_work(participant):
        state = "working" if campaign.state == Campaign.State.OPEN else "paused"
    else:
        state = "finished" if done else "no_work"
    codes = {"finished": "", "screened": campaign.screened_code, "no_work": campaign.no_work_code}
    if state not in codes:
        return Standing(state, done, limit)
    return _ending(campaign, state, codes[state] or campaign.completion_code, done)


def turned_away(campaign: Campaign) -> Standing:
    """Nothing records this visitor, so they never get the code for finished work."""
    return _ending(campaign, "no_work", campaign.no_work_code, 0) if campaign.no_work_code else Standing("no_work")


def _ending(campaign: Campaign, state: str, code: str, done: int) -> Standing:
    redirect = campaign.redirect_url.replace("{code}", quote(code, safe=""))
    return Standing(state, done, campaign.photos_per_worker, code, redirect)


def _count_join(link: Link) -> None:
    room = Link.objects.filter(pk=link.pk, joins__lt=F("max_joins"))
    if link.campaign.state == Campaign.State.CLOSED or not room.update(joins=F("joins") + 1):
        raise NoPlaceError("This campaign has no more places.")


@transaction.atomic
def _join_new(link: Link, name: str, platform_id: str = "") -> Participant:
    _count_join(link)
    # The name is for the site's bar and the list of people. Those who give the same one still get an account each.
    plain = "" if platform_id else " ".join(re.findall(r"\w+", name))[:40]
    user = add_user(f"{plain or 'worker'} {secrets.token_hex(4)}", Role.WORKER)
    return link.campaign.participants.create(user=user, name=name, platform_id=platform_id)


@transaction.atomic
def _rejoin(participant: Participant) -> Participant:
    """An id is no secret, so whoever brings it sees none of the work that the earlier browser did."""
    user = participant.user
    if user.role != Role.WORKER or not user.is_active or user.participations.count() > 1:
        raise ForbiddenError("This worker cannot join by a link. Ask the campaign's owner.")
    user.set_unusable_password()  # A new value, which ends the earlier sessions.
    user.save(update_fields=["password"])
    user.tokens.all().delete()
    for pk in participant.assignments.filter(state__in=UNFINISHED).values_list("pk", flat=True):
        drafts.replace(pk, None)
    Participant.objects.filter(pk=participant.pk).update(rejoins=F("rejoins") + 1, rejoined=timezone.now())
    return participant
