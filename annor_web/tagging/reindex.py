"""Building the next generation of the index from the originals, while the current one serves.

Progress is the new generation's own content, so a reindex that was killed goes on from where it stopped.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from annor_web.jobs.models import Job, State
from annor_web.library.labels import in_force
from annor_web.library.models import Photo
from annor_web.tagging import generations, patches
from annor_web.tagging.files import warm_up
from annor_web.tagging.models import Generation, Stage
from annor_web.tagging.parts import EMBEDDINGS, PARTS, Part, pixels_of
from annor_web.tagging.taggers import store_of, tagger
from annor_web.threads import in_threads
from annotation.formats.records import Skipped
from indexing.photos.decode import BadPhotoError

# Answers that began on the old generation have this many seconds to finish before it is dropped.
GRACE = 2


@dataclass
class Outcome:
    """`indexed` counts the photos of this run, leaving out those that an earlier one finished."""

    generation: int
    indexed: int = 0
    switched: bool = False
    skipped: list[Skipped] = field(default_factory=list)


def reindex(progress: Callable[[int, int], object] = lambda done, total: None) -> Outcome:
    new = generations.building()
    # From here on, every job that starts writes to both generations. The rest is for this run to do.
    missing: dict[int, list[Part]] = defaultdict(list)
    for part in PARTS:
        for pk in _settled(part) - tagger(part.method, new).indexed():
            missing[pk].append(part)

    outcome = Outcome(new.pk)
    for done, skipped in enumerate(in_threads(lambda pk: _index(pk, missing[pk], new), sorted(missing)), 1):
        progress(done, len(missing))
        if skipped:
            outcome.skipped.append(skipped)
        else:
            outcome.indexed += 1
    patches.carry_over(new)
    if _matches_records(new):
        if EMBEDDINGS.ready():
            warm_up(sorted(set(in_force().values_list("word", flat=True))), new)
        generations.switch_to(new)
        outcome.switched = True
        time.sleep(GRACE)
        for retired in Generation.objects.filter(stage=Stage.RETIRED):
            store_of(retired).drop()
    return outcome


def _settled(part: Part) -> set[int]:
    """The photos in the part, and those that a job is putting there now, perhaps in the old generation only."""
    running = set(Job.objects.filter(kind=part.kind, state=State.RUNNING).values_list("subject", flat=True))
    return running | set(Photo.objects.filter(**part.done).values_list("pk", flat=True))


def _index(pk: int, parts: list[Part], new: Generation) -> Skipped | None:
    if photo := Photo.objects.filter(pk=pk).first():
        try:
            image = pixels_of(photo)
        except BadPhotoError as error:
            return Skipped(photo.name, str(error))
        for part in parts:
            tagger(part.method, new).add({pk: image})
    return None


def _matches_records(new: Generation) -> bool:
    """Takes out what was deleted meanwhile, and tells whether anything is missing."""
    complete = True
    for part in PARTS:
        recorded = set(Photo.objects.filter(**part.done).values_list("pk", flat=True))
        indexed = tagger(part.method, new).indexed()
        existing = set(Photo.objects.values_list("pk", flat=True))
        tagger(part.method, new).remove(indexed - existing)
        complete &= recorded & existing <= indexed
    return complete
