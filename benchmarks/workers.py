"""Embedding jobs a second with one worker and with two, and what a photo costs the records.

With the four settings naming empty places, as `python -m scripts.servers` prints them, the workers share no disk.
With none they share a home. `idle` is the share of the processors' time that the workers left unused.

python -m benchmarks.workers corel5k/test
"""

import argparse
import json
import os
import statistics
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from annor_web.startup import set_up
from benchmarks import SERVERS
from benchmarks.paper import Photos, load
from tests.support import Home, Worker

# Of a round's jobs, this share is left out at the start, while the workers load.
SETTLING = 0.25


def store(photos: Photos) -> dict[str, float]:
    """Write every record of each photo, with its jobs ended but not run, and time the transactions."""
    from django.db import connection, transaction

    from annor_web.exchange.importing.datasets import shared_dataset
    from annor_web.jobs import runner
    from annor_web.library import intake
    from annor_web.library.imported import import_keywords

    def size() -> int:
        with connection.cursor() as cursor:
            in_file = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            cursor.execute("SELECT pg_database_size(current_database())" if SERVERS else in_file)
            return int(cursor.fetchone()[0])

    held: list[float] = []

    def watch(execute: Any, *arguments: Any) -> Any:
        if connection.in_atomic_block and not connection.run_on_commit:
            began = time.perf_counter()
            transaction.on_commit(lambda: held.append(time.perf_counter() - began))
        return execute(*arguments)

    dataset, empty = shared_dataset("benchmark"), size()
    with connection.execute_wrapper(watch):
        for path, words in photos:

            def then(photo: Any, words: list[str] = words) -> intake.Jobs:
                import_keywords({(photo, ""): dict.fromkeys(words, True)})
                return intake.request_tags(photo, wake_workers=False)

            with path.open("rb") as file:
                for job in intake.take_in(dataset, path.name, file, then).jobs.values():
                    runner.run(job.pk, lambda job: None)
    return {
        "turn_ms_a_photo": round(1000 * sum(held) / len(photos), 1),
        "kb_a_photo": round((size() - empty) / 1000 / len(photos), 1),
    }


def rate(folder: Path, workers: int, count: int) -> dict[str, float]:
    from annor_web.jobs.models import UNFINISHED, Job

    jobs = Job.objects.filter(pk__in=list(Job.objects.filter(kind="embed").values_list("pk", flat=True)[:count]))
    jobs.update(state="waiting")
    with ExitStack() as running:
        for number in range(workers):
            running.enter_context(Worker(Home(folder / str(number) if SERVERS else folder), "--queue", "embed"))
        idle = []
        while left := jobs.filter(state__in=UNFINISHED).count():
            idle.append((left, psutil.cpu_times_percent(1).idle / 100))
    ends = sorted(jobs.filter(state="done").values_list("finished", flat=True))[int(SETTLING * count) :]
    steady = statistics.mean(share for left, share in idle[:-1] if left < (1 - SETTLING) * count)
    return {"rate": round((len(ends) - 1) / (ends[-1] - ends[0]).total_seconds(), 2), "idle": round(steady, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with a keywords.csv")
    parser.add_argument("--count", type=int, default=100, help="jobs a worker, in each round")
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ.update(SERVERS, ANNOR_HOME=scratch)
        set_up()
        print(json.dumps(store(load(options.data)[: 2 * options.count])), flush=True)
        rounds = [[rate(Path(scratch), n, n * options.count) for n in (1, 2)] for _ in range(options.rounds)]
    one, two = (statistics.mean(run["rate"] for run in runs) for runs in zip(*rounds, strict=True))
    print(json.dumps({"one": round(one, 1), "two": round(two, 1), "ratio": round(two / one, 2), "rounds": rounds}))


if __name__ == "__main__":
    main()
