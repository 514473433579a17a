"""The job that removes generations of the index that are no longer in use."""

import time

from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job
from annor_web.jobs.progress import report
from annor_web.tagging.models import Generation, Stage
from annor_web.tagging.taggers import store_of

# Answers that began on the old generation have this many seconds to finish before it is dropped.
GRACE = 2


class Tidy(Handler):
    title = "Remove the old index"

    def run(self, job: Job) -> None:
        dropped: list[int] = []
        while retired := list(Generation.objects.filter(stage=Stage.RETIRED).exclude(pk__in=dropped)):
            for _ in range(20):
                time.sleep(GRACE / 20)
                report(job, 0, 0)
            for generation in retired:
                store_of(generation).drop(pause=lambda: report(job, 0, 0))
                dropped.append(generation.pk)
