"""The job that makes a photo ready for tags."""

from PIL import Image

from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job
from annor_web.library.files import open_file
from annor_web.library.models import Photo, Status
from annor_web.tagging.taggers import forget, tagger
from indexing.networks.siglip import shared_siglip
from indexing.photos.decode import decode


class Embed(Handler):
    def ready(self) -> bool:
        return shared_siglip().is_compiled()

    def run(self, job: Job) -> None:
        embed(job)

    def commit(self, job: Job) -> None:
        if not Photo.objects.filter(pk=job.subject).update(status=Status.READY, error=""):
            forget([job.subject])  # It was deleted meanwhile.

    def fail(self, job: Job, cause: str) -> None:
        Photo.objects.filter(pk=job.subject).update(status=Status.FAILED, error=cause)


def embed(job: Job, image: Image.Image | None = None) -> None:
    if image is None:
        if (photo := Photo.objects.filter(pk=job.subject).first()) is None:
            return
        with open_file(photo) as file:
            image = decode(file).image
    tagger().add({job.subject: image})
