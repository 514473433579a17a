"""Building a network's graph for this machine: int8 where that is faithful, float32 otherwise."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from indexing.arrays import unit
from indexing.networks.graph import Graph, Tensor
from indexing.networks.quantise import Moments
from indexing.networks.sessions import cores, open_session

MIN_COSINE = 0.99

Describe = Callable[[Graph], Tensor]
log = logging.getLogger(__name__)


def float32_graph(describe: Describe) -> bytes:
    graph = Graph()
    return graph.serialise([describe(graph)])


def tuned_graph(describe: Describe, samples: Sequence[np.ndarray], bits: int) -> bytes:
    """Calibrate int8 on `samples`, and keep it if this processor then agrees with float32 on them."""
    expected, moments = _calibrate(describe, samples)
    graph = Graph(moments, bits)
    tuned = graph.serialise([describe(graph)])
    session = open_session(tuned, threads=cores())
    actual = np.array([session.run(None, {"input": sample})[0] for sample in samples])
    cosine = (unit(actual) * unit(expected)).sum(1).mean()
    if cosine >= MIN_COSINE:
        return tuned
    log.warning("Int8 agrees with float32 to a cosine of only %.3f here, so float32 is used.", cosine)
    return float32_graph(describe)


def _calibrate(describe: Describe, samples: Sequence[np.ndarray]) -> tuple[np.ndarray, dict[str, Moments]]:
    graph = Graph()
    output = describe(graph)
    session = open_session(graph.serialise([output, *graph.dense_inputs.values()]), threads=cores())
    results = []
    moments: dict[str, Moments] = defaultdict(Moments)
    for sample in samples:
        result, *inputs = session.run(None, {"input": sample})
        results.append(result)
        for name, rows in zip(graph.dense_inputs, inputs, strict=True):
            moments[name].add(rows)
    return np.array(results), dict(moments)
