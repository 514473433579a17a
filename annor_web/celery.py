"""The Celery app. Its one task carries no data: it sends a worker to the job table, which sets the order."""

import threading

from celery import Celery
from celery.worker import state
from django.conf import settings

from indexing.memory import give_back

app = Celery("annor", fixups=[])
app.conf.update(
    settings.BROKER,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
)
# Held while this process works. The sweep calls `work` itself if the broker brings no message.
turn = threading.Lock()


@app.task(name="annor.work")
def work() -> None:
    from annor_web.jobs.runner import drain

    if turn.acquire(blocking=False):
        try:
            drain(lambda: state.should_stop is not None or state.should_terminate is not None)
        finally:
            turn.release()
        give_back()
