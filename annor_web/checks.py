"""What `annor doctor` looks at. A check returns what it found, or raises an error that says what to do."""

import shlex
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings
from django.db import connection

from annor_web.failures import plain_message
from annor_web.jobs.models import GIVEN_UP, UNFINISHED, Job
from annor_web.library import files
from annor_web.library.models import Photo
from annor_web.services import probes
from annor_web.tagging import drift, generations, trials
from annor_web.tagging.models import INDEX_FORMAT
from annor_web.tagging.parts import PARTS
from indexing.errors import AnnorError
from indexing.photos.files import printable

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
    if missing := set().union(*map(drift.unindexed, PARTS)):
        raise AnnorError(f"Photos missing from the index: {len(missing):,}. {_MEND}")
    if strays := drift.strays(Photo.with_bin.all()):
        raise AnnorError(f"Photos in the index that have no record: {len(strays):,}. {_MEND}")
    if damaged := drift.damaged():
        raise AnnorError(f"It has lost entries of {len(damaged)} of the photos sampled. Run `annor reindex`.")
    building = "; a reindex is running, or `annor reindex` resumes it" if len(generations.live()) > 1 else ""
    return f"{serving}, in {store}, matches the records{building}"


def jobs() -> str:
    stuck = drift.stuck()
    if first := stuck.first():
        job = Job.objects.filter(subject=first.pk, kind__in=[part.kind for part in PARTS], state__in=GIVEN_UP).last()
        raise AnnorError(f"Failed photos: {stuck.count():,}, such as {first.name}: {job and job.error} {_MEND}")
    return f"{Job.objects.filter(state__in=UNFINISHED).count():,} waiting, none failed"


def run_checks() -> list[Finding]:
    findings = []
    for check in (home, database, broker, photos, in_place, index, jobs, *trials.TRIALS):
        try:
            findings.append(Finding(check.__name__, True, check()))
        except Exception as error:
            findings.append(Finding(check.__name__, False, plain_message(error) or repr(error)))
    return findings


def _probed(probe: Callable[[], str]) -> str:
    try:
        return probe()
    except Exception as error:
        raise AnnorError(probes.explained(probe, error)) from error
