from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage

from indexing.atomic import write_whole


class DurableStorage(FileSystemStorage):
    """A file is whole and on the disk before any record names it. Saving under a name in use replaces it."""

    def __init__(self) -> None:
        super().__init__(allow_overwrite=True)

    def _save(self, name: str, content: Any) -> str:
        write_whole(Path(self.path(name)), content.chunks())
        return name
