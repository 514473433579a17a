"""ONNX Runtime sessions, and the per-user cache of compiled graphs."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from indexing.atomic import write_whole
from indexing.memory import give_back

# Raise this when a change to the builder should rebuild every cached graph.
GRAPH_FORMAT = 1
_GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def gpu_providers() -> list[str]:
    import onnxruntime

    return [name for name in _GPU_PROVIDERS if name in onnxruntime.get_available_providers()]


def open_session(graph: bytes | Path, threads: int = 1, gpu: bool = False) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # Or idle threads burn a core after a call.
    options.log_severity_level = 3
    providers = [*(gpu_providers() if gpu else []), "CPUExecutionProvider"]
    return onnxruntime.InferenceSession(graph, options, providers=providers)


@cache
def weight_bits() -> int:
    """8, or 7 where the processor sums products of bytes in 16 bits and saturates: x86 without VNNI."""
    probe = Network("probe", _saturation_probe, bits=32)
    return 8 if probe(np.full((8, 16), 255, np.uint8)).min() == 16 * 255 * 127 else 7


class Network:
    """A graph that is compiled once for each user, and loaded on first use.

    `build` is given the bits of a weight, where 32 means float32. Unless `bits` is given, that is 32 on a GPU,
    which has no kernel for these int8 layers. A call uses `threads` cores; bulk work runs calls side by side.
    """

    def __init__(self, name: str, build: Callable[[int], bytes], bits: int | None = None, threads: int = 1) -> None:
        self._name, self._build, self._bits, self._threads = name, build, bits, threads
        self._lock = threading.Lock()
        self._session: Any = None

    @property
    def on_gpu(self) -> bool:
        return self._bits is None and bool(gpu_providers())

    @property
    def bits(self) -> int:
        return self._bits or (32 if self.on_gpu else weight_bits())

    @property
    def path(self) -> Path:
        folder = Path(os.environ.get("ANNOR_CACHE") or platformdirs.user_cache_path("annor")).expanduser()
        return folder / f"{self._name}-{self.bits}bit-v{GRAPH_FORMAT}.onnx"

    def compile(self) -> Path:
        if not self.path.exists():
            from filelock import FileLock

            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock")):
                if not self.path.exists():  # Another process may have built it meanwhile.
                    write_whole(self.path, [self._build(self.bits)])
        return self.path

    def load(self) -> Any:
        with self._lock:
            if self._session is None:
                self._session = open_session(self.compile(), self._threads, self.on_gpu)
                give_back()
            return self._session

    def load_soon(self) -> None:
        """Load it on another core, if it is compiled. Any failure recurs when it is called."""
        ThreadPoolExecutor(1).submit(lambda: self.path.exists() and self.load())

    def __call__(self, array: np.ndarray) -> np.ndarray:
        return self.load().run(None, {"input": array})[0]


def _saturation_probe(_bits: int) -> bytes:
    from onnx import TensorProto

    from indexing.networks.graph import Graph

    g = Graph()
    product = g.op("MatMulInteger", g.input("input", np.uint8, [8, 16]), np.full((16, 16), 127, np.int8))
    return g.serialise([g.op("Cast", product, to=TensorProto.FLOAT)])
