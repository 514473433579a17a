"""Tagging files that are not in the library, from the shared datasets' labels. No photo is stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from annor_web.tagging.knowledge import current_labels
from annor_web.tagging.models import Generation
from annor_web.tagging.taggers import tagger
from annor_web.tagging.wording import suggest
from annor_web.threads import in_threads
from annotation.formats.records import Skipped
from annotation.methods.base import Suggestion
from indexing.photos.decode import BadPhotoError, decode
from indexing.photos.files import printable


@dataclass(frozen=True)
class Tagged:
    file: str
    width: int
    height: int
    tags: list[Suggestion]


def tag_files(
    paths: Iterable[Path], method: str, top: int | None, vocabulary: Sequence[str] | None, regions: bool = False
) -> Iterator[Tagged | Skipped]:
    """With `regions`, a tag's geometry is its outline."""
    with current_labels(None) as labels:

        def tag(path: Path) -> Tagged | Skipped:
            try:
                photo = decode(path)
            except BadPhotoError as error:
                return Skipped(printable(path), str(error))
            # The tagger is looked up for each photo, since a reindex may end during a long run.
            found = suggest(photo.image, labels, method, top=top, vocabulary=vocabulary)
            tags = [each.in_pixels(photo.width, photo.height) for each in found]
            if regions:
                from annor_web.tagging.places import with_places  # Only outlines need OpenCV and scikit-image.

                tags = with_places(photo, tags, labels)
            return Tagged(printable(path), photo.width, photo.height, tags)

        yield from in_threads(tag, paths, writes=False)


def warm_up(words: Sequence[str], generation: Generation | None = None) -> None:
    """Embed and store new words now, or the first person to ask for tags would wait for that."""
    if words:
        tagger(which=generation).suggest(Image.new("RGB", (1, 1)), [], vocabulary=words)
