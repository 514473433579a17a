"""Having ready the patches that `auto` needs for its closer look. Without regions, none of this does any work."""

from annor_web.library.models import Photo
from annor_web.tagging.extras import PATCHES
from annor_web.tagging.knowledge import current_labels
from annor_web.tagging.taggers import auto
from annotation.places.teachers import Candidates, outlined_words
from indexing.networks.dino import shared_dino

# The cause names the server's folders, so it is left to the failed job, which only admins see.
NO_MODEL = "The model that reads regions is not installed. An admin can see why under Jobs."


def request_patches(photos: list[int]) -> tuple[int, str]:
    """`PATCHES.request`, with a cause of failure that any member may read."""
    coming, failure = PATCHES.request(photos)
    return coming, NO_MODEL if failure and not shared_dino().is_compiled() else failure


def all_teachers() -> list[int]:
    """The shared photos whose regions may teach some answer."""
    with current_labels(None) as labels:
        words = outlined_words(labels)
        return Candidates(labels, words).with_regions() if words else []


def prepare_for(photo: Photo, learner: int) -> str:
    """Call it before asking `auto` about a stored photo. Gives what to say beside the answer; usually nothing."""
    with current_labels(learner) as labels:
        if not any(len(each.outlined) > (photo.pk in each.outlined) for each in labels):
            return ""
        teachers = Candidates(labels, auto().sought(photo.pk, labels)).with_regions()
    coming, failure = request_patches([photo.pk, *teachers])
    if failure:
        return f"Some regions teach nothing yet. {failure}"
    return "Regions are still being read, so these suggestions may improve." if coming else ""
