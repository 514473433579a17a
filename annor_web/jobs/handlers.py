"""What a kind of job does, and the registry of kinds."""

from functools import cache

from django.db.models import Model, QuerySet
from django.utils.module_loading import import_string

from annor_web.jobs import QUEUES
from annor_web.jobs.models import Job

HANDLERS = {
    "prepare": "annor_web.tagging.model.Prepare",
    "embed": "annor_web.tagging.parts.Embeddings",
    "describe": "annor_web.tagging.parts.Features",
    "import": "annor_web.exchange.importing.job.Importing",
    "export": "annor_web.exchange.exporting.job.Exporting",
    "consensus": "annor_web.labelling.jobs.Recompute",
    "rank": "annor_web.labelling.jobs.Rank",
    "reindex": "annor_web.tagging.reindex.Reindex",
    "tidy": "annor_web.tagging.tidying.Tidy",
    "quality": "annor_web.tagging.quality.Measure",
    "move": "annor_web.library.moving.MoveAll",
    "respell": "annor_web.library.respelling.Respell",
    "erase": "annor_web.library.erasure.Erase",
    "extract": "annor_web.tagging.extras.Extract",
    "foresee": "annor_web.labelling.foresight.Foresee",
    "encode": "annor_web.labelling.foresight.Encode",
    "propose": "annor_web.labelling.proposals.Propose",
}


def queue_of(kind: str) -> str:
    return kind if kind in QUEUES else QUEUES[-1]


class Handler:
    # For the jobs page: what it does, and the model whose id is its subject.
    title = ""
    about: type[Model] | None = None
    # Such jobs are brief and many. They are shown as one queue, and long jobs give way to them.
    per_photo = False

    def ready(self) -> bool:
        """While this is false, jobs of the kind wait and use up no attempts."""
        return True

    def run(self, job: Job) -> None:
        """The slow part, outside any transaction. It may run more than once, so it must be idempotent."""
        raise NotImplementedError

    def commit(self, job: Job) -> None:
        """Runs exactly once, in the transaction that marks the job done."""

    def fail(self, job: Job, cause: str) -> None:
        """Runs in the transaction that gives the job up."""

    def cancel(self, jobs: QuerySet[Job], cause: str) -> None:
        """Runs in the transaction that cancels these jobs."""
        for job in jobs:
            self.fail(job, cause)

    def retry(self, jobs: QuerySet[Job]) -> None:
        """Undoes `fail`, in the transaction that queues these jobs again."""


@cache
def handler(kind: str) -> Handler:
    made: Handler = import_string(HANDLERS[kind])()
    return made
