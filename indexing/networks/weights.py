"""Finding a network's published files: in the folder that ANNOR_WEIGHTS names, or on Hugging Face."""

import hashlib
import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from indexing.errors import AnnorError

# Called with the bytes done and the bytes in all.
Progress = Callable[[int, int], object]


class WeightsError(AnnorError):
    """A network's files are missing, wrong, or could not be downloaded."""


@dataclass(frozen=True)
class Published:
    """One file of one revision of a model.

    In ANNOR_WEIGHTS it lies in a folder named after its model. Models use the same file names, so only one model's
    files may be `loose`, and lie at the top instead.
    """

    repository: str
    revision: str
    name: str
    sha256: str
    loose: bool = False

    def path(self, progress: Progress | None = None) -> Path:
        """Where the file is, after downloading it if need be."""
        folder = os.environ.get("ANNOR_WEIGHTS")
        return self._in_folder(Path(folder).expanduser()) if folder else self._download(progress)

    def verify(self) -> None:
        """Other weights would load without complaint and give embeddings that match nothing stored."""
        path = self.path()
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != self.sha256:
                raise WeightsError(f"{path} is damaged or from another model. Replace it with {self.url}")

    @property
    def url(self) -> str:
        return f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{self.name}"

    def _in_folder(self, folder: Path) -> Path:
        places = [f"{Path(self.repository).name}/{self.name}", *([self.name] if self.loose else [])]
        for place in places:
            if (folder / place).is_file():
                return folder / place
        raise WeightsError(f"ANNOR_WEIGHTS names {folder}, which has no {places[-1]}. Put {self.url} there.")

    def _download(self, progress: Progress | None) -> Path:
        import huggingface_hub as hub  # Slow to import, and rarely needed.

        if isinstance(cached := hub.try_to_load_from_cache(self.repository, self.name, revision=self.revision), str):
            return Path(cached)
        bar = _reporting_bar(progress) if progress else None
        try:
            # Asked once, first. With no network, a download tries for 23 s to six minutes before it says so.
            hub.get_hf_file_metadata(hub.hf_hub_url(self.repository, self.name, revision=self.revision))
            return Path(hub.hf_hub_download(self.repository, self.name, revision=self.revision, tqdm_class=bar))
        except Exception as error:  # The hub's, its HTTP client's and the disk's errors share no base.
            cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
            raise WeightsError(
                f"Could not download {self.name} of {self.repository}: {cause}. "
                "Try again, or set ANNOR_WEIGHTS to a folder that holds the file."
            ) from error


def _reporting_bar(progress: Progress) -> Any:
    """The hub reports only to a tqdm class. This one passes each redraw on, and draws nothing."""
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO(), mininterval=0.25)

        def display(self, *_: Any, **__: Any) -> None:
            progress(int(self.n), int(self.total or 0))

    return Bar
