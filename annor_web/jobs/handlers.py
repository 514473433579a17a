"""What a kind of job does, and the registry of kinds."""

from functools import cache

from django.utils.module_loading import import_string

from annor_web.jobs.models import Job

HANDLERS = {
    "prepare": "annor_web.tagging.model.Prepare",
    "embed": "annor_web.tagging.parts.Embeddings",
    "describe": "annor_web.tagging.parts.Features",
    "patches": "annor_web.tagging.patches.Patches",
    "consensus": "annor_web.labelling.jobs.Recompute",
    "rank": "annor_web.labelling.jobs.Rank",
    "foresee": "annor_web.labelling.foresight.Foresee",
    "encode": "annor_web.labelling.foresight.Encode",
    "propose": "annor_web.labelling.proposals.Propose",
}


class Handler:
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


@cache
def handler(kind: str) -> Handler:
    made: Handler = import_string(HANDLERS[kind])()
    return made
