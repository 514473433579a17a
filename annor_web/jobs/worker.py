"""One worker process."""

import os
import sys
import threading
import time
import warnings

from celery.exceptions import SecurityWarning

from annor_web.celery import app
from annor_web.jobs.sweep import sweep_for_ever
from annor_web.tagging.taggers import tagger
from indexing.networks.siglip import shared_siglip


def run_worker(supervised: bool) -> None:
    threading.Thread(target=sweep_for_ever, daemon=True).start()
    threading.Thread(target=_warm_up, daemon=True).start()
    if supervised:
        threading.Thread(target=_exit_with_supervisor, daemon=True).start()
    # Celery objects to root, for fear of pickled messages. Only JSON is accepted here.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # One job at a time in a process of its own: if a photo exhausts memory, no other job goes down with it.
    app.Worker(
        pool="solo",
        concurrency=1,
        quiet=True,
        loglevel="ERROR",
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _warm_up() -> None:
    """Load the network as soon as it exists, so that the first upload does not wait for that."""
    network = shared_siglip()
    while not network.is_compiled():
        time.sleep(1)
    network.image_tower.load()
    tagger()


def _exit_with_supervisor() -> None:
    """The supervisor holds the other end of stdin, which closes however the supervisor ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
