"""Brokers lose messages and workers die, so each worker also looks at the table now and then."""

import logging
import threading
import time
from datetime import timedelta
from itertools import count
from pathlib import Path

from django.utils import timezone

from annor_web.celery import work
from annor_web.exchange.transfers import clear_away
from annor_web.failures import plain_message
from annor_web.jobs import leases, queue, runner
from annor_web.jobs.handlers import HANDLERS
from annor_web.jobs.models import Job, State

INTERVAL = 1
# If a job is still waiting after this many sweeps have sent for an idle worker, the broker is done without.
UNANSWERED = 2
KEEP_DONE = timedelta(days=7)
FORGOTTEN_AT_ONCE = 2000

log = logging.getLogger(__name__)
# By the wall clock, which goes on while the machine sleeps.
_swept = 0.0


def sweep() -> bool:
    """Whether a job is waiting that this worker is free to do."""
    global _swept
    if time.time() - _swept > leases.RENEWAL.total_seconds():  # The database was down, or the machine asleep.
        leases.give_grace()
    leases.release_abandoned()
    _swept = time.time()
    if runner.is_busy() or (job := Job.objects.filter(pk=runner.next_job() or 0).first()) is None:
        return False
    queue.wake(job.kind)
    return True


def forget_old_jobs() -> None:
    """Some of them. A large import leaves millions, and one transaction for all would keep uploads waiting."""
    old = Job.objects.filter(state=State.DONE, kind__in=HANDLERS, finished__lt=timezone.now() - KEEP_DONE)
    Job.objects.filter(pk__in=list(old.values_list("pk", flat=True)[:FORGOTTEN_AT_ONCE])).delete()


def sweep_for_ever(heartbeat: Path | None) -> None:
    unanswered, said = 0, ""
    for turn in count():
        try:
            unanswered = unanswered + 1 if sweep() else 0
            if unanswered > UNANSWERED:
                threading.Thread(target=work, daemon=True).start()
            if heartbeat:
                heartbeat.touch()
            if turn % 600 == 0:
                clear_away()
            if turn % 10 == 0:
                forget_old_jobs()
            said = ""
        except Exception as error:
            if said != (said := plain_message(error) or repr(error)):  # Once, not every second.
                log.warning("The sweep failed: %s", said)
        time.sleep(INTERVAL)
