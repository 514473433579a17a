"""What `annor doctor` looks at. A check returns what it found, or raises an error that says what to do."""

import shlex
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from PIL import ImageOps

from annor_web.failures import plain_message
from annor_web.jobs import runner
from annor_web.jobs.models import GIVEN_UP, UNFINISHED, Job
from annor_web.library import files
from annor_web.library.intake import request_tags
from annor_web.library.models import Photo
from annor_web.services import probes
from annor_web.tagging import generations
from annor_web.tagging.model import model_state
from annor_web.tagging.models import INDEX_FORMAT
from annor_web.tagging.parts import PARTS, Part, forget, kept_photos
from annor_web.tagging.taggers import store_of, tagger
from indexing.errors import AnnorError
from indexing.networks.dino import COARSE, shared_dino
from indexing.networks.pretrained import Shared
from indexing.networks.sam import INSIDE, shared_sam
from indexing.networks.sessions import Network, gpu_providers
from indexing.networks.siglip import shared_siglip
from indexing.patch_index import cut, mean_of
from indexing.photo_index import PhotoIndex
from indexing.photos.decode import decode
from indexing.photos.files import printable
from indexing.photos.samples import sample_path

MIN_FREE_GB = 1
# Photos whose every LSH entry is looked for.
SAMPLED = 4
NETWORKS: tuple[Shared, ...] = (shared_siglip, shared_sam, shared_dino)
_MEND = "Run `annor doctor --mend`."


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    detail: str


def home() -> str:
    with tempfile.TemporaryFile(dir=settings.HOME):
        free = shutil.disk_usage(settings.HOME).free / 1e9
    if free < MIN_FREE_GB:
        raise AnnorError(f"{settings.HOME} has only {free:.2f} GB free.")
    return f"{settings.HOME}, {free:,.0f} GB free"


def database() -> str:
    if connection.vendor != "sqlite":
        return f"{probes.database()} {connection.get_database_version()[0]}, up to date"
    with connection.cursor() as cursor:
        (verdict,) = cursor.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise AnnorError(f"It is damaged: {verdict}")
    return "sound, and up to date"


def broker() -> str:
    return _probed(probes.broker)


def photos() -> str:
    storage = _probed(probes.storage)
    if lost := files.lost_originals():
        raise AnnorError(f"Originals missing from {storage}: {len(lost):,}, such as {lost[0]}.")
    return f"{Photo.objects.count():,}, none missing from {storage}"


def in_place() -> str:
    lying = Photo.objects.filter(dataset__binned=None).exclude(path="")
    if troubled := [(photo, cause) for photo in lying.iterator() if (cause := files.trouble(photo))]:
        photo, cause = troubled[0]
        mend = f"annor import FOLDER --in-place --dataset {shlex.quote(photo.dataset.name)}"
        raise AnnorError(
            f"Originals missing or changed: {len(troubled):,}, such as {printable(files.location(photo))}. {cause} "
            f"`{mend}` lists them, and finds those that moved."
        )
    return f"{lying.count():,} originals lie outside the home, each as it was"


def index() -> str:
    store = _probed(probes.index)
    if (serving := generations.serving()).format != INDEX_FORMAT:
        raise AnnorError("It was built by another release. Run `annor reindex`.")
    if missing := set().union(*map(_unindexed, PARTS)):
        raise AnnorError(f"Photos missing from the index: {len(missing):,}. {_MEND}")
    if strays := _indexed() - set(Photo.with_bin.values_list("pk", flat=True)):
        raise AnnorError(f"Photos in the index that have no record: {len(strays):,}. {_MEND}")
    if damaged := _damaged():
        raise AnnorError(f"It has lost entries of {len(damaged)} of the photos sampled. Run `annor reindex`.")
    building = "; a reindex is running, or `annor reindex` resumes it" if len(generations.live()) > 1 else ""
    return f"{serving}, in {store}, matches the records{building}"


def jobs() -> str:
    stuck = _stuck()
    if first := stuck.first():
        job = Job.objects.filter(subject=first.pk, kind__in=[part.kind for part in PARTS], state__in=GIVEN_UP).last()
        raise AnnorError(f"Failed photos: {stuck.count():,}, such as {first.name}: {job and job.error} {_MEND}")
    return f"{Job.objects.filter(state__in=UNFINISHED).count():,} waiting, none failed"


def model() -> str:
    network = shared_siglip()
    if not network.is_compiled():
        if (state := model_state()).error:
            raise AnnorError(state.error)
        return "not set up yet; the first use downloads 1.5 GB"
    sample = decode(sample_path("chelsea.png")).image
    best = tagger().suggest(sample, [], top=1, vocabulary=["cat", "dog", "car"])[0]
    if best.tag != "cat":
        raise AnnorError(f"It took a cat for a {best.tag}. Delete {network.image_tower.path} to rebuild it.")
    return f"SigLIP 2 {_runs(network.image_tower)}; it tags a sample correctly"


def outlines() -> str:
    network = shared_sam()
    if not network.is_compiled():
        return "not set up yet; the first use downloads 156 MB"
    masks, _ = network.masks(network.encode(decode(sample_path("horse.png")).image), [(0.5, 0.4)], [INSIDE])
    if not 0.3 < (masks[0] > 0).mean() < 0.4:  # The horse's share of its picture.
        raise AnnorError(f"It outlined a sample wrongly. Delete {network.encoder.path} to rebuild it.")
    return f"SAM 2.1 {_runs(network.encoder)}; it outlines a sample correctly"


def places() -> str:
    network = shared_dino()
    if not network.is_compiled():
        return "not set up yet; the first use downloads 88 MB"
    cat, rocket = (decode(sample_path(name)).image for name in ("chelsea.png", "rocket.jpg"))
    first, mirrored, other = (mean_of(cut(image)) for image in (cat, ImageOps.mirror(cat), rocket))
    if not first @ mirrored > 0.8 > first @ other:
        raise AnnorError(f"It cannot tell samples apart. Delete {network.towers[COARSE].path} to rebuild it.")
    return f"DINOv2 {_runs(network.towers[COARSE])}; it tells samples apart"


def run_checks() -> list[Finding]:
    findings = []
    for check in (home, database, broker, photos, in_place, index, jobs, model, outlines, places):
        try:
            findings.append(Finding(check.__name__, True, check()))
        except Exception as error:
            findings.append(Finding(check.__name__, False, plain_message(error) or repr(error)))
    return findings


def mend() -> int:
    """Make the index match the records. Returns the number of photos that were queued again."""
    forget(_indexed() - set(kept_photos().values_list("pk", flat=True)))
    queued = queue_unindexed()
    runner.drain()
    return queued


@transaction.atomic
def queue_unindexed() -> int:
    """Queue the photos that failed or that the index lacks, and count them."""
    broken = set(_stuck().values_list("pk", flat=True))
    for part in PARTS:
        for pk in _unindexed(part):
            Photo.with_bin.filter(pk=pk).update(**part.undone)
            broken.add(pk)
    for pk in broken:
        request_tags(Photo(pk=pk), wake_workers=False)
    return len(broken)


def _probed(probe: Callable[[], str]) -> str:
    try:
        return probe()
    except Exception as error:
        raise AnnorError(probes.explained(probe, error)) from error


def _indexed() -> set[int]:
    return set().union(*(tagger(part.method).indexed() for part in PARTS))


def _damaged() -> set[int]:
    """A node that loses its disk loses entries of nearly every photo, so a sample shows it."""
    described = kept_photos().filter(described=True).values_list("pk", flat=True)
    damaged = PhotoIndex(store_of(generations.serving())).damaged(list(described.order_by("key")[:SAMPLED]))
    return set(described.filter(pk__in=damaged))  # But for those erased meanwhile.


def _runs(graph: Network) -> str:
    return f"with {graph.bits}-bit weights on {gpu_providers()[0] if graph.on_gpu else 'the processor'}"


def _stuck() -> QuerySet[Photo]:
    """Photos that a part of the index lacks, with no job on its way to put them there."""
    stuck = Q()
    for part in PARTS:
        coming = Job.objects.filter(kind=part.kind, state__in=UNFINISHED).values("subject")
        stuck |= ~Q(**part.done) & ~Q(pk__in=coming)
    return Photo.objects.filter(stuck)


def _unindexed(part: Part) -> set[int]:
    return set(kept_photos().filter(**part.done).values_list("pk", flat=True)) - tagger(part.method).indexed()
