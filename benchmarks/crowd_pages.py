"""The pages of a campaign with 100,000 photos, 500 workers and 45,000 submissions, over HTTP.

python -m benchmarks.crowd_pages

The work is written straight into the records: three workers and three 20-point polygons for each finished photo.
"""

import random
from collections import defaultdict
from datetime import timedelta

from benchmarks.crowd_speed import WORDS, Annor, report, rings, scratch_site, timed
from indexing.batches import batches
from tests.shapes import polygon

PHOTOS, FINISHED, WORKERS, QUOTA, ROUNDS = 100_000, 15_000, 500, 3, 20


def fill(campaign):
    from django.db import transaction
    from django.utils import timezone

    from annor_web.labelling.models import Assignment, Submission, Task

    drawn = zip(WORDS, rings(), strict=True)
    regions = [{"tag": word, "geometry": polygon(ring), "box": False, "made": "drawn"} for word, ring in drawn]
    result, workers = {"regions": regions, "verdicts": dict.fromkeys(WORDS, True)}, list(campaign.participants.all())
    work = {"revision": 1, "sent": {"regions": regions}, "regions": regions, "absent": [], "region_count": 3}
    work |= {"late": False, "started": timezone.now()}
    asked = {"state": "submitted", "words": WORDS, "add_words": False, "proposals": [], "started": timezone.now()}
    for tasks in batches(campaign.tasks.order_by("position")[:FINISHED], 100):
        with transaction.atomic():
            for task in tasks:
                done = {"submitted": QUOTA, "version": QUOTA, "settled": QUOTA, "agreement": random.betavariate(8, 2)}
                Task.objects.filter(pk=task.pk).update(free=0, result=result, **done)
            assignments = Assignment.objects.bulk_create(
                Assignment(task=task, participant=worker, agreement=random.betavariate(8, 2), **asked)
                for task in tasks
                for worker in random.sample(workers, QUOTA)
            )
            made = Submission.objects.bulk_create(
                Submission(assignment=each, participant=each.participant, seconds=random.uniform(20, 200), **work)
                for each in assignments
            )
            when = timezone.now() - timedelta(days=random.uniform(0, 5))
            Submission.objects.filter(pk__gte=made[0].pk).update(created=when)


def paths(campaign):
    """For an admin who takes part."""
    root, worker = f"/campaigns/{campaign.pk}", campaign.participants.last().pk
    last = campaign.tasks.exclude(agreement=None).order_by("agreement").last().pk
    pages = ["/campaigns", "/campaigns/new", root, "/work", f"/work/{campaign.pk}"]
    pages += [f"{root}/review{query}" for query in ("", f"?task={last}", f"?worker={worker}")]
    return pages + [f"/api/v1{root}/{each}" for each in ("statistics", "workers", "tasks", "payments")]


def main(site):
    from django.test import Client

    from annor_web.accounts.models import User
    from annor_web.labelling.campaigns import add_worker
    from annor_web.labelling.models import Campaign

    api = Annor(site, PHOTOS, WORKERS, QUOTA).admin
    campaign, admin, browser = Campaign.objects.get(), User.objects.get(role="admin"), Client()
    add_worker(campaign, admin)
    fill(campaign)
    browser.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    api.root, times = site.url, defaultdict(list)
    api.cookies.update({name: each.value for name, each in browser.cookies.items()})
    for path in paths(campaign) * (ROUNDS + 1):
        timed(times[path], api.get, path)
    for path, values in times.items():
        report(path, values[1:])


if __name__ == "__main__":
    with scratch_site(0) as running:
        main(running)
