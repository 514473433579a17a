"""The job that downloads the model and tunes it to this machine, and its state for the site to show.

Tagging needs no other network. Whoever needs one calls `indexing.networks.pretrained.require`.
"""

import logging
import time
from dataclasses import dataclass

from django.db import transaction

from annor_web.failures import plain_message
from annor_web.jobs import leases, queue
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import GIVEN_UP, Job, State
from annor_web.jobs.progress import report
from indexing.networks.pretrained import compile_apart, require
from indexing.networks.siglip import shared_siglip

# Seconds before a machine tries again to set up the model for itself.
RETRY = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelState:
    """`done` and `total` are bytes, while it is downloading."""

    state: str
    done: int = 0
    total: int = 0
    error: str = ""


class Prepare(Handler):
    title = "Set up the model"

    def run(self, job: Job) -> None:
        network = shared_siglip()
        network.download(lambda done, total: report(job, done, total, "downloading"))
        if not network.is_compiled():
            report(job, 0, 0, "tuning")
            compile_apart(shared_siglip)


@transaction.atomic
def request_model() -> None:
    leases.release_abandoned()  # A download that restarts have used up gives way to a fresh one.
    queue.enqueue("prepare", priority=queue.URGENT - 1)


def await_model() -> None:
    """Return when this machine has the model. Only one machine runs the job, so each other then sets up its own."""
    while not shared_siglip().is_compiled():
        try:
            if model_state().state == "ready":
                require(shared_siglip)
            else:
                time.sleep(1)
        except Exception as error:
            log.warning("Could not set up the model on this machine: %s", plain_message(error) or repr(error))
            time.sleep(RETRY)


def model_state() -> ModelState:
    job = Job.objects.filter(kind="prepare").order_by("pk").last()
    if job is None or job.state == State.DONE or (job.state == State.WAITING and shared_siglip().is_compiled()):
        return ModelState("ready")
    if job.state in GIVEN_UP:
        return ModelState("failed", error=job.error)
    return ModelState(job.step or "starting", job.done, job.total)
