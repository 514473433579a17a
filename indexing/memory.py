"""Keeping idle processes small."""

import ctypes


def give_back() -> None:
    """glibc keeps freed memory for reuse: 70 MB after loading a network. Other C libraries need no telling."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
