"""Names for exported files that stay inside the folder, never collide, and can be unpacked on any system."""

import posixpath
import re
from collections import Counter

from annotation.formats.finder import MASK_FOLDERS, loose
from indexing.photos.files import SUFFIXES, is_litter

_MAX_BYTES, _MAX_DEPTH = 200, 12
_FORBIDDEN = re.compile(r'[<>:"|?*/\\\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_FILE_ENDINGS = (*SUFFIXES, ".csv", ".json", ".txt", ".xml", ".xmp", ".yaml")


class Names:
    def __init__(self, by_stem: bool = False) -> None:
        self._by_stem = by_stem
        self._taken: set[str] = set()
        self._tries: Counter[str] = Counter()

    def claim(self, name: str) -> str:
        """`name` itself where that can be, and otherwise one like it."""
        *folders, file = [part for part in re.split(r"[/\\]", name) if part.strip(". ")]
        stem, dot, suffix = file.strip().rpartition(".")
        wanted = posixpath.join(*map(folder_name, folders[-_MAX_DEPTH:]), _safe(stem))
        stem, ending = wanted, "" if self._by_stem else dot + suffix
        while loose(stem + ending) in self._taken:
            self._tries[loose(wanted)] += 1
            stem = f"{wanted}-{self._tries[loose(wanted)] + 1}"
        self._taken.add(loose(stem + ending))
        return stem + dot + suffix


def folder_name(text: str) -> str:
    """One that no file of the export can have, and whose photos will not be read back as masks."""
    name = _safe(text).rstrip(". ") or "_"
    name = f"_{name}" if name.lower().startswith(MASK_FOLDERS) else name
    return f"{name}_" if name.lower().endswith(_FILE_ENDINGS) else name


def _safe(part: str) -> str:
    part = _FORBIDDEN.sub("_", part).lstrip().encode()[:_MAX_BYTES].decode(errors="ignore")
    return f"_{part}" if not part or is_litter(part) or _DEVICE.fullmatch(part) else part
