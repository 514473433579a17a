"""Encoding a campaign's photos before its workers reach them."""

from django.db import transaction
from django.utils import timezone

from annor_web.jobs import queue
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job
from annor_web.labelling import encodings
from annor_web.labelling.models import Assignment, Campaign, Encoding
from annor_web.library.models import Photo
from indexing.networks.dino import shared_dino
from indexing.networks.pretrained import require
from indexing.networks.sam import shared_sam

AHEAD = 12


def get_ready(campaign_id: int) -> None:
    queue.enqueue("foresee", campaign_id, queue.SOON)


@transaction.atomic
def look_ahead(campaign: Campaign) -> None:
    """Gives each photo a job of its own, so that an upload never waits for more than one."""
    wanted = _coming(campaign) if campaign.state == Campaign.State.OPEN else []
    encoded = Encoding.objects.filter(photo__in=wanted)
    encoded.update(used=timezone.now())
    done = set(encoded.values_list("photo", flat=True))
    for photo in wanted:
        if photo not in done:
            queue.enqueue("encode", photo, queue.SOON)


class Foresee(Handler):
    """Sets the models up first, so that without them there is one failure and not one for each photo."""

    title, about = "Get ready to outline", Campaign

    def run(self, job: Job) -> None:
        if Campaign.objects.filter(pk=job.subject, proposals=True).exists():
            require(shared_dino)
        require(shared_sam)

    def commit(self, job: Job) -> None:
        if campaign := Campaign.objects.filter(pk=job.subject).first():
            look_ahead(campaign)


class Encode(Handler):
    title, about, per_photo = "Preparing for the editor", Photo, True

    def run(self, job: Job) -> None:
        if photo := Photo.objects.filter(pk=job.subject, encoding=None).first():
            require(shared_sam)
            encodings.store(photo)


def _coming(campaign: Campaign) -> list[int]:
    """The photos that are leased, then those next for the slowest worker, for the quickest, and as gold."""
    tasks = campaign.tasks.filter(photo__isnull=False).order_by("position")
    offered = tasks.filter(free__gt=0, gold=False)
    leased = Assignment.objects.filter(participant__campaign=campaign, state=Assignment.State.LEASED).order_by("pk")
    coming = (offered, offered.filter(free__gte=campaign.workers_per_photo), tasks.filter(gold=True))
    photos = [*leased.values_list("task__photo", flat=True)[: encodings.STORED // 2]]
    photos += [photo for each in coming for photo in each.values_list("photo", flat=True)[:AHEAD]]
    return list(dict.fromkeys(filter(None, photos)))
