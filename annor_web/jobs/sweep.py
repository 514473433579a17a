"""Brokers lose messages and workers die, so each worker also looks at the table now and then."""

import logging
import time
from datetime import timedelta
from itertools import count

from django.utils import timezone

from annor_web.exchange.transfers import clear_away
from annor_web.jobs import leases, queue, runner
from annor_web.jobs.models import Job, State

INTERVAL = 1
KEEP_DONE = timedelta(days=7)

log = logging.getLogger(__name__)


def sweep() -> None:
    leases.release_abandoned()
    if not runner.is_busy() and runner.next_job():
        queue.wake()


def forget_old_jobs() -> None:
    Job.objects.filter(state=State.DONE, created__lt=timezone.now() - KEEP_DONE).delete()


def sweep_for_ever() -> None:
    for turn in count():
        try:
            sweep()
            if turn % 600 == 0:
                clear_away()
        except Exception as error:
            log.warning("The sweep failed: %s", error)
        time.sleep(INTERVAL)
