"""What `annor doctor` looks at. A check returns what it found, or raises an error that says what to do."""

import shutil
import tempfile
from dataclasses import dataclass

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction

from annor_web.failures import plain_message
from annor_web.jobs import runner
from annor_web.jobs.models import UNFINISHED, Job
from annor_web.library import files
from annor_web.library.intake import request_tags
from annor_web.library.models import Photo, Status
from annor_web.tagging.model import model_state
from annor_web.tagging.taggers import forget, tagger
from indexing.errors import AnnorError
from indexing.networks.sessions import gpu_providers
from indexing.networks.siglip import shared_siglip
from indexing.photos.decode import decode
from indexing.photos.samples import sample_path

MIN_FREE_GB = 1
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
    with connection.cursor() as cursor:
        (verdict,) = cursor.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise AnnorError(f"It is damaged: {verdict}")
    return "sound, and up to date"


def photos() -> str:
    stored = Photo.objects.values_list("key", "name")
    if lost := [name for key, name in stored if not default_storage.exists(files.name_of(key, files.ORIGINAL))]:
        raise AnnorError(f"Originals missing from {settings.MEDIA_ROOT}: {len(lost):,}, such as {lost[0]}.")
    return f"{len(stored):,}, each with its original"


def index() -> str:
    if missing := _unindexed():
        raise AnnorError(f"Photos missing from the index: {len(missing):,}. {_MEND}")
    return "matches the records"


def jobs() -> str:
    failed = Photo.objects.filter(status=Status.FAILED)
    if first := failed.first():
        raise AnnorError(f"Failed photos: {failed.count():,}, such as {first.name}: {first.error} {_MEND}")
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
    where = gpu_providers()[0] if network.image_tower.on_gpu else "the processor"
    return f"SigLIP 2 with {network.image_tower.bits}-bit weights on {where}; it tags a sample correctly"


def run_checks() -> list[Finding]:
    findings = []
    for check in (home, database, photos, index, jobs, model):
        try:
            findings.append(Finding(check.__name__, True, check()))
        except Exception as error:
            findings.append(Finding(check.__name__, False, plain_message(error) or repr(error)))
    return findings


def mend() -> int:
    """Make the index match the records. Returns the number of photos that were queued again."""
    forget(tagger().indexed() - set(Photo.objects.values_list("pk", flat=True)))
    broken = _unindexed() | set(Photo.objects.filter(status=Status.FAILED).values_list("pk", flat=True))
    for pk in broken:
        with transaction.atomic():
            Photo.objects.filter(pk=pk).update(status=Status.WAITING)
            request_tags(Photo(pk=pk), wake_workers=False)
    runner.drain()
    return len(broken)


def _unindexed() -> set[int]:
    return set(Photo.objects.filter(status=Status.READY).values_list("pk", flat=True)) - tagger().indexed()
