"""What a site that is in use has besides photos, added to a home that `benchmarks.search_scale build` made.

Thirty workers have sent in 1,500 assignments of a campaign on every photo. Each photo has a finished job, a tenth have
a waiting one, and 200 have failed. 2,000 photos have imported regions, and 2,000 are in the bin. One shared photo is
real, and the others are given its file.
"""

import random
from itertools import cycle, islice

from django.db import transaction
from django.utils import timezone

from annor_web.accounts.invitations import invite
from annor_web.accounts.models import User
from annor_web.accounts.users import add_user
from annor_web.exchange.models import Export, Import
from annor_web.jobs import runner
from annor_web.jobs.models import Job, State
from annor_web.labelling import campaigns, joining, leases, submissions
from annor_web.labelling.models import Campaign, Region
from annor_web.library import changes, files, intake, labels, removal
from annor_web.library.models import Dataset, Origin, Photo
from annor_web.tagging.extras import KIND, PATCHES
from annor_web.tagging.parts import pixels_of
from indexing.photos.samples import sample_path
from tests.shapes import region

WORKERS, SUBMISSIONS, OUTLINED, BINNED, FAILED = 30, 1500, 2000, 2000, 200
REAL = "chelsea.png"


def parameters():
    """A value for each parameter of a route, by the part of the route before it. Furnishes the home if need be."""
    if not Campaign.objects.exists():
        furnish(Dataset.objects.get(name="archive"))
    campaign, admin = Campaign.objects.get(), User.objects.get(name="admin")
    participant = campaign.participants.get(name="worker 0")
    return {
        "photos": Photo.objects.get(name=REAL).pk,
        "bin_photos": removal.deleted_photos().last().pk,
        "datasets": campaign.dataset_id,
        "campaigns": campaign.pk,
        "work": campaign.pk,
        "workers": participant.pk,
        "tasks": campaign.tasks.filter(result__isnull=False, photo__isnull=False).first().pk,
        "assignments": leases.next_assignment(participant).pk,
        "imports": Import.objects.last().pk,
        "exports": Export.objects.last().pk,
        "jobs": Job.objects.last().pk,
        "users": admin.pk,
        "senses": "tiger",
        "parents": "tiger",
        "join": invite("member", admin)[1].rpartition("/")[2],
        "work_join": joining.make_link(campaign)[1].rpartition("/")[2],
    }


def furnish(archive):
    random.seed(0)
    admin, member = add_user("admin", "admin"), add_user("member", "member")
    with (path := sample_path(REAL)).open("rb") as file:
        archive.photos.update(width=451, height=300, size=path.stat().st_size, **files.lying_at(path, file))
    ids = list(archive.photos.values_list("pk", flat=True))
    for dataset, name in ((intake.uploads_of(member), "coffee.png"), (archive, REAL)):
        with sample_path(name).open("rb") as file:
            real = intake.upload(dataset, name, file).photo
    runner.drain()
    with transaction.atomic():
        _outline(archive)
        removal.bin_photos(random.sample(ids, min(BINNED, len(ids) // 10)))
        _run_campaign(admin, archive)
        _add_jobs(ids)
        for _ in range(20):
            Import.objects.create(author=admin, name="photos.zip")
            Export.objects.create(author=member, name="archive", format="coco", selection={})
    outlined = {real.pk, *Region.objects.values_list("photo", flat=True)}
    PATCHES.add(real.pk, [])  # Sets the network up.
    PATCHES.index().put(dict.fromkeys(outlined, PATCHES.index().measure(pixels_of(real))))


def measure_patches():
    """Those that a request has asked for, as a worker would."""
    for job in Job.objects.filter(kind=KIND, state=State.WAITING):
        runner.run(job.pk)


def _shape(word):
    left, top = random.gauss(80, 15), random.gauss(80, 15)
    return region(word, (left, top, left + 150, top + 150))


def _outline(archive):
    photos = list(archive.photos.filter(covered=True).values_list("pk", flat=True)[:OUTLINED])
    Region.objects.bulk_create(
        Region(photo_id=photo, word=word, geometry=_shape(word)["geometry"], origin=Origin.IMPORT)
        for photo, word in labels.in_force().filter(photo__in=photos).values_list("photo", "word")
    )
    changes.announce_all(archive.pk, photos)


def _run_campaign(admin, archive):
    workers, words = [add_user(f"worker {number}", "worker") for number in range(WORKERS)], ["sky", "water", "tree"]
    campaign = campaigns.create(admin, archive, workers, name="Outlines", word_source="fixed", words=words)
    for participant in islice(cycle(campaign.participants.all()), SUBMISSIONS):
        participant.refresh_from_db()
        if assignment := leases.next_assignment(participant):
            submissions.submit(assignment, {"regions": list(map(_shape, words[:2])), "absent": words[2:]})


def _add_jobs(ids):
    now = timezone.now()
    Job.objects.bulk_create(Job(kind="embed", subject=pk, state=State.DONE, finished=now) for pk in ids)
    Job.objects.bulk_create(Job(kind="describe", subject=pk) for pk in ids[::10])
    Job.objects.bulk_create(
        Job(kind="describe", subject=pk, state=State.FAILED, finished=now, error="Made up.")
        for pk in ids[1 : FAILED + 1]
    )
