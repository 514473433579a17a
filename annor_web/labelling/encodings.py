"""Photos encoded for outlining: the latest few in each process, and more in the storage that all of them share."""

import threading
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annor_web.labelling import closeups
from annor_web.labelling.models import Encoding
from annor_web.library import files
from annor_web.library.models import Photo
from annotation.regions.outlines import Outliner, encode
from annotation.regions.prompts import Box, window_for
from indexing.networks import sam
from indexing.networks.pretrained import require
from indexing.networks.sessions import GRAPH_FORMAT, cores

# An encoding takes 3.6 MB. Only those of whole photos are stored.
IN_MEMORY, STORED = 32, 128
_STAMP = f"sam2 {sam.SIDE} v{GRAPH_FORMAT}".encode().ljust(16)
_cores = threading.BoundedSemaphore(cores())


@dataclass
class _Slot:
    """Its lock makes a click wait for an encoding that is under way, and not start another."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    outliner: Outliner | None = None


def outliner_of(photo: Photo, window: Box) -> Outliner:
    slot = _slot(photo.key, window)
    if slot.outliner is None:
        require(sam.shared_sam)
    with slot.lock:
        if slot.outliner is None:
            slot.outliner = (_load(photo) or store(photo)) if window == _whole(photo) else _encode(photo, window)
        return slot.outliner


def warm(photo: Photo, window: Box) -> None:
    """Get ready for a click, unless every core is encoding: then it would only hold up other requests."""
    require(sam.shared_sam)
    sam.shared_sam().decoder.load()
    if _cores.acquire(blocking=False):
        _cores.release()
        outliner_of(photo, window)


def store(photo: Photo) -> Outliner:
    """Encode the whole photo for every process, in place of those that have gone longest without use."""
    outliner = _encode(photo, _whole(photo))
    files.save(photo.key, files.ENCODING, ContentFile(_STAMP + outliner.features.tobytes()))
    with transaction.atomic():
        if kept := Photo.objects.filter(pk=photo.pk, dataset__binned=None).exists():
            Encoding.objects.update_or_create(photo=photo, defaults={"used": timezone.now()})
    if not kept:  # It was deleted meanwhile, and its files may have been erased already.
        default_storage.delete(files.name_of(photo.key, files.ENCODING))
    for pk, key in Encoding.objects.order_by("-used").values_list("pk", "photo__key")[STORED:]:
        default_storage.delete(files.name_of(key, files.ENCODING))
        Encoding.objects.filter(pk=pk).delete()
    return outliner


def _load(photo: Photo) -> Outliner | None:
    try:
        with default_storage.open(files.name_of(photo.key, files.ENCODING)) as file:
            data = file.read()
    except FileNotFoundError:
        return None
    if not data.startswith(_STAMP):
        return None
    Encoding.objects.filter(photo=photo).update(used=timezone.now())
    return Outliner(np.frombuffer(data, np.float16, offset=len(_STAMP)), _whole(photo))


def _encode(photo: Photo, window: Box) -> Outliner:
    """A window that is zoomed in on takes as many of the original's pixels as the network can use."""
    across = max(window.right - window.left, window.bottom - window.top)
    with _cores:
        image = closeups.pixels(photo, sam.SIDE * max(photo.width, photo.height) / across)
        return encode(image, photo.width, photo.height, window)


def _whole(photo: Photo) -> Box:
    return window_for(photo.width, photo.height)


@lru_cache(IN_MEMORY)
def _slot(_key: str, _window: Box) -> _Slot:
    return _Slot()
