"""One worker process."""

import os
import sys
import threading
import warnings
from collections.abc import Collection
from pathlib import Path

from celery.exceptions import SecurityWarning

from annor_web.celery import app, turn
from annor_web.jobs import runner
from annor_web.jobs.sweep import sweep_for_ever
from annor_web.services import probes
from annor_web.tagging.model import await_model
from annor_web.tagging.taggers import tagger
from indexing.networks.siglip import shared_siglip


def run_worker(queues: Collection[str], heartbeat: Path | None, supervised: bool) -> None:
    if supervised:
        threading.Thread(target=_exit_with_supervisor, daemon=True).start()
    else:
        probes.check_at_start()
    runner.limit_to(queues)
    threading.Thread(target=sweep_for_ever, args=[heartbeat], daemon=True).start()
    if set(queues) != {"describe"}:  # That needs no network.
        threading.Thread(target=_warm_up, daemon=True).start()
    # Celery objects to root, for fear of pickled messages. Only JSON is accepted here.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # One job at a time in a process of its own: if a photo exhausts memory, no other job goes down with it.
    app.Worker(
        pool="solo",
        concurrency=1,
        queues=list(queues),
        quiet=True,
        loglevel="ERROR",
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
    turn.acquire()  # A job that the sweep began ends first, as Celery's own does.


def _warm_up() -> None:
    """Load the network as soon as it exists, so that the first upload does not wait for that."""
    await_model()
    shared_siglip().image_tower.load()
    tagger()


def _exit_with_supervisor() -> None:
    """The supervisor holds the other end of stdin, which closes however the supervisor ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
