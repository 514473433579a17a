"""Handing suggested tags to photo managers."""

from pathlib import Path

from annor_web.failures import is_disk_full
from annor_web.tagging.files import Tagged
from annotation.formats.records import FormatError, Skipped
from annotation.formats.xmp import add_machine_tags


def with_sidecar(photo: Path, result: Tagged | Skipped) -> Tagged | Skipped:
    """Write the tags beside the photo. A sidecar that cannot be written is left as it was."""
    if isinstance(result, Tagged):
        try:
            add_machine_tags(photo, {each.tag: each.score for each in result.tags})
        except FormatError as error:
            return Skipped(result.file, str(error))
        except OSError as error:
            if is_disk_full(error):
                raise
            return Skipped(result.file, f"Its sidecar cannot be written: {error.strerror}.")
    return result
