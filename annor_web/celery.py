"""The Celery app. Its one task carries no data: it sends a worker to the job table, which sets the order."""

from celery import Celery
from celery.worker import state
from django.conf import settings

from indexing.memory import give_back

_folder = settings.HOME / "broker"
(_folder / "messages").mkdir(parents=True, exist_ok=True)

app = Celery("annor", broker="filesystem://localhost", fixups=[])
app.conf.update(
    broker_transport="annor_web.jobs.broker:Transport",
    broker_transport_options={
        "data_folder_in": str(_folder / "messages"),
        "data_folder_out": str(_folder / "messages"),
        "control_folder": str(_folder / "control"),
        "polling_interval": 0.025,
    },
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
)


@app.task(name="annor.work")
def work() -> None:
    from annor_web.jobs.runner import drain

    drain(lambda: state.should_stop is not None or state.should_terminate is not None)
    give_back()
