"""Saying how far long work is, to a terminal or to a job's row."""

import time
from collections.abc import Callable

from annor_web.jobs.models import Job
from annor_web.jobs.progress import report

INTERVAL = 0.25

# Takes the step, how much of it is done, and its total, which is 0 where it is not known.
Progress = Callable[[str, int, int], object]


def unwatched(step: str, done: int, total: int) -> None:
    pass


def reported(job: Job) -> Progress:
    """It may be called for every file. It raises `StoppedError` once the job has been cancelled."""
    last_step, last_time = "", 0.0

    def progress(step: str, done: int, total: int) -> None:
        nonlocal last_step, last_time
        if step != last_step or time.monotonic() > last_time + INTERVAL:
            report(job, done, total, step)
            last_step, last_time = step, time.monotonic()

    return progress
