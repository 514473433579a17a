"""A campaign's background work."""

import random

from django.db.models import F

from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job
from annor_web.jobs.progress import in_batches, report
from annor_web.labelling import foresight, leases, results, words
from annor_web.labelling.models import START, Campaign, Task
from indexing.networks.siglip import shared_siglip

BATCH = 200


class Recompute(Handler):
    """Scores gold photos first, so that every vote uses the workers' latest accuracy."""

    title, about = "Merge workers’ regions", Campaign

    def run(self, job: Job) -> None:
        stale = Task.objects.filter(campaign=job.subject).exclude(settled=F("version")).order_by("-gold", "pk")
        seen: set[tuple[int, int]] = set()
        # A second request while this one runs makes no second job, so look again until nothing is new.
        while todo := [each for each in stale.values_list("pk", "version") if each not in seen]:
            seen.update(todo)
            for done, (pk, _) in enumerate(todo):
                if (task := Task.objects.select_related("campaign").filter(pk=pk).first()) is None:
                    return
                if task.gold:
                    results.rescore_gold(task.campaign, task)
                results.settle(task.campaign, pk)
                if not done % 20:
                    report(job, done, len(todo))


class Rank(Handler):
    """Moves what the tagger is least sure of to the front. Until a photo's turn comes, its place is random."""

    title, about = "Order photos by doubt", Campaign

    def ready(self) -> bool:
        return shared_siglip().is_compiled()

    def run(self, job: Job) -> None:
        if (campaign := Campaign.objects.filter(pk=job.subject).first()) is None:
            return
        todo = list(campaign.tasks.filter(free__gt=0, gold=False).values_list("pk", flat=True))
        for batch in in_batches(job, todo, BATCH):
            tasks = list(Task.objects.filter(pk__in=batch).prefetch_related("photo__dataset"))
            for task in tasks:
                task.position = words.sureness(campaign, task) - 1 - random.random() / 1e6
            Task.objects.bulk_update(tasks, ["position"])
            leases.rewind(campaign.pk, START)

    def commit(self, job: Job) -> None:
        foresight.get_ready(job.subject)
