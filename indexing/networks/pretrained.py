"""What every network offers, and setting one up from a process that has other work to do."""

import multiprocessing
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cache
from typing import Protocol

from indexing.networks.weights import Progress, WeightsError


class Pretrained(Protocol):
    def download(self, progress: Progress | None = None) -> None: ...

    def compile(self) -> None: ...

    def is_compiled(self) -> bool: ...


# A function such as `shared_siglip`. Unlike the network that it gives, it can be sent to another process.
Shared = Callable[[], Pretrained]


class SettingUpError(WeightsError):
    """Another thread is setting the network up."""


def compile_apart(shared: Shared) -> None:
    """Building takes over a gigabyte, which only the end of a process gives back."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(_compile, shared).result()


def require(shared: Shared) -> None:
    """Download and tune a network when it is first needed, on the machine that needs it.

    One thread waits for that. The others are refused, so that a slow download cannot occupy a whole server.
    """
    if shared().is_compiled():
        return
    if not _turn(shared).acquire(blocking=False):
        raise SettingUpError("The model is being set up, which happens once. Try again in a minute.")
    try:
        shared().download()
        compile_apart(shared)
    except BrokenExecutor as error:
        raise WeightsError("Setting the model up was cut short. It needs over a gigabyte of free memory.") from error
    finally:
        _turn(shared).release()


def _compile(shared: Shared) -> None:
    shared().compile()


@cache
def _turn(_shared: Shared) -> threading.Lock:
    return threading.Lock()
