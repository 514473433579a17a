"""The folders that a photo lies in, as its keywords."""

import re
from contextlib import suppress

from annotation.formats.finder import PHOTO_FOLDERS
from annotation.formats.packet import MACHINE_BRANCH
from annotation.lexicon.words import BadWordError, clean_word

# What cameras, datasets and exports call their folders.
_STRUCTURE = re.compile(rf"{'|'.join(PHOTO_FOLDERS)}|pictures|visterms|dcim|1\d\d[a-z_][a-z_\d]{{4}}")
# "train" is a split only beside one of these.
_SPLITS = {"test", "val", "valid", "validation"}


def split_parents(names: list[str]) -> set[tuple[str, ...]]:
    """The folders that hold a dataset's splits."""
    paths = {tuple(name.lower().split("/")[:-1]) for name in names}
    return {path[:depth] for path in paths for depth, folder in enumerate(path) if folder in _SPLITS}


def folder_keywords(name: str, parents_of_splits: set[tuple[str, ...]]) -> list[str]:
    folders = tuple(name.lower().split("/")[:-1])
    if MACHINE_BRANCH.lower() in folders:
        return []
    words = []
    for depth, folder in enumerate(folders):
        is_split = folders[:depth] in parents_of_splits and folder in (*_SPLITS, "train")
        if not is_split and not _STRUCTURE.fullmatch(folder):
            with suppress(BadWordError):
                words.append(clean_word(folder))
    return words
