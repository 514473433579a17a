"""Files sent for an import. They come in pieces, which wait in the storage until a worker puts them together."""

import hashlib
import shutil
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath

from django.core.files import File
from django.core.files.storage import default_storage

from annor_web.exchange.importing.opening import is_inside, unwrapped
from annor_web.exchange.models import Import, Piece
from annor_web.exchange.scratch import fetch
from annor_web.exchange.steps import Progress
from annor_web.library.intake import MAX_NAME
from annor_web.threads import in_threads
from indexing.errors import AnnorError


def check_names(names: Sequence[str]) -> None:
    for name in names:
        if len(name) > MAX_NAME or not is_inside(name):
            raise AnnorError(f"“{name[:100]}” cannot be a file's name: it is too long, or leads out of the folder.")


def receive(upload: Import, files: Sequence[File], names: Sequence[str], offset: int = 0) -> None:
    """Sending a piece again replaces it."""
    pieces = []
    for file, name in zip(files, map(str, map(PurePosixPath, names)), strict=True):
        place = hashlib.sha256(f"{offset}/{name}".encode()).hexdigest()[:32]
        stored_as = f"imports/{upload.key.hex}-{place}"
        pieces.append(Piece(upload=upload, name=name, offset=offset, size=file.size, stored_as=stored_as))
    if len({piece.name for piece in pieces}) < len(pieces):
        raise AnnorError("Two files have the same name. Give each its path in `name`.")
    # The rows come first, so that no file is ever left with nothing to clear it away.
    Piece.objects.bulk_create(
        pieces, update_conflicts=True, update_fields=["size"], unique_fields=["upload", "stored_as"]
    )
    list(in_threads(lambda pair: default_storage.save(pair[0].stored_as, pair[1]), zip(pieces, files, strict=True)))


def assemble(upload: Import, folder: Path, progress: Progress) -> Path:
    """Gives the one file or folder that was sent, or else a folder of them all."""
    pieces = list(upload.pieces.order_by("name", "offset"))
    done, total = 0, sum(piece.size for piece in pieces)
    for name, group in groupby(pieces, lambda piece: piece.name):
        own, target = list(group), folder / name
        try:
            if len(own) == 1 and own[0].offset == 0:
                fetch(own[0].stored_as, target)
                progress("Gathering the files", done := done + own[0].size, total)
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as whole:
                for piece in own:
                    if piece.offset != whole.tell():
                        raise AnnorError(f"{name} has no piece that starts at byte {whole.tell():,}. Send it again.")
                    with default_storage.open(piece.stored_as) as file:
                        shutil.copyfileobj(file, whole)
                    progress("Gathering the files", done := done + piece.size, total)
        except FileNotFoundError:
            raise AnnorError(f"{name} did not arrive whole. Send it again.") from None
        except (FileExistsError, NotADirectoryError):
            raise AnnorError(f"{name} has the same name as another file or folder.") from None
    return unwrapped(folder)
