import numpy as np
import onnx
import onnxruntime
import pytest

from indexing.arrays import unit
from indexing.networks import sessions
from indexing.networks.compile import float32_graph, tuned_graph
from indexing.networks.graph import Dense

RNG = np.random.default_rng(0)
WEIGHT, BIAS = RNG.normal(size=(64, 32)).astype("f"), RNG.normal(size=32).astype("f")
SAMPLES = [RNG.exponential(size=(20, 64)).astype("f") for _ in range(4)]


def one_layer(g):
    layer = Dense(g, "layer", WEIGHT, BIAS, spiky=True)
    return g.op("Reshape", layer(g.input("input", np.float32, [20, 64])), [-1])


def is_int8(graph):
    return any(node.op_type == "DynamicQuantizeMatMul" for node in onnx.load_from_string(graph).graph.node)


def test_seven_bit_weights_are_faithful_on_any_processor():
    graph = tuned_graph(one_layer, SAMPLES, 7)
    (actual,) = sessions.open_session(graph).run(None, {"input": SAMPLES[0]})
    assert is_int8(graph)
    assert unit(actual) @ unit((SAMPLES[0] @ WEIGHT + BIAS).ravel()) > 0.999


def test_an_unfaithful_graph_gives_way_to_float32():
    assert not is_int8(tuned_graph(one_layer, SAMPLES, 2))


def test_a_graph_is_built_once(tmp_path, monkeypatch):
    monkeypatch.setenv("ANNOR_CACHE", str(tmp_path))
    first = sessions.Network("layer", lambda _: float32_graph(one_layer), 32)(SAMPLES[0])
    second = sessions.Network("layer", lambda _: pytest.fail("built again"), 32)(SAMPLES[0])
    np.testing.assert_array_equal(first, second)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_an_installed_gpu_provider_gets_the_float32_graph(tmp_path, monkeypatch):
    monkeypatch.setenv("ANNOR_CACHE", str(tmp_path))
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    network = sessions.Network("layer", lambda _: float32_graph(one_layer))
    assert (network.on_gpu, network.bits) == (True, 32)
    np.testing.assert_allclose(network(SAMPLES[0]), (SAMPLES[0] @ WEIGHT + BIAS).ravel(), atol=1e-4)
