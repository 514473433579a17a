"""Handing suggested tags to photo managers."""

from pathlib import Path

from annor_web.tagging.files import Tagged
from annotation.formats.records import FormatError, Skipped
from annotation.formats.xmp import add_machine_tags
from indexing.photos.decode import BadPhotoError


def with_sidecar(photo: Path, result: Tagged | Skipped, short_name: bool) -> Tagged | Skipped:
    """Write the tags beside the photo. A sidecar that cannot be written is left as it was."""
    if isinstance(result, Tagged):
        try:
            add_machine_tags(photo, {each.tag: each.score for each in result.tags}, short_name)
        except (FormatError, BadPhotoError) as error:
            return Skipped(result.file, str(error))
    return result
