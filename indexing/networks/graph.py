"""A small builder of ONNX graphs from NumPy weights, in float32 or int8."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from indexing.networks.quantise import Moments, quantise, smoothing

Weights = Mapping[str, np.ndarray]
# The name of a tensor in the graph.
Tensor = str


class Graph:
    """Given the moments of each dense layer's input, those layers are built with weights of `bits` bits."""

    def __init__(self, moments: Mapping[str, Moments] | None = None, bits: int = 8) -> None:
        self.moments, self.bits = moments, bits
        self.dense_inputs: dict[str, Tensor] = {}
        self._inputs: list[ValueInfoProto] = []
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def input(self, name: str, dtype: type, shape: Sequence[int | str]) -> Tensor:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> Tensor:
        """Add a node with one output. Inputs that are not tensors become constants."""
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind: str, outputs: int, *inputs: Any, **attributes: Any) -> list[Tensor]:
        names = [f"{kind}_{len(self._nodes)}_{index}" for index in range(outputs)]
        tensors = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(kind, tensors, names, **attributes))
        return names

    def linear(self, x: Tensor, weight: np.ndarray, bias: np.ndarray) -> Tensor:
        """x @ weight + bias, always in float32."""
        return self.op("Add", self.op("MatMul", x, weight), bias)

    def serialise(self, outputs: Sequence[Tensor]) -> bytes:
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "annor", self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def _constant(self, value: Any) -> Tensor:
        array = np.asarray(value)
        if array.dtype.kind == "f":
            array = array.astype(np.float32, copy=False)
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name


class Dense:
    """A layer x @ weight + bias that an int8 graph quantises.

    In int8 it expects (x − shift) / scale. Pass the weights of the layer before it through `absorb`, and that
    costs nothing when the graph runs. A `spiky` layer follows an activation, which can absorb nothing and has
    a few huge values: it scales its own input, and gives each token a range of its own.
    """

    def __init__(self, graph: Graph, name: str, weight: np.ndarray, bias: np.ndarray, spiky: bool = False):
        self._graph, self._name, self._weight, self._bias, self._spiky = graph, name, weight, bias, spiky
        self._shift, self._scale = np.zeros(len(weight), np.float32), np.ones(len(weight), np.float32)
        if graph.moments:
            self._shift, self._scale = smoothing(graph.moments[name], weight, spiky)

    def absorb(self, weight: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return weight / self._scale, (bias - self._shift) / self._scale

    def __call__(self, x: Tensor, columns: slice = slice(None), ranged: bool = True) -> Tensor:
        """Only these `columns` of the output. Unless it is `ranged`, a spiky layer's tokens share one range."""
        g, weight, bias = self._graph, self._weight[:, columns], self._bias[columns]
        if not g.moments:
            g.dense_inputs[self._name] = x
            return g.linear(x, weight, bias)
        levels, steps = quantise(weight * self._scale[:, None], g.bits)
        # The bias makes the layer exact at its mean input, rounding of the weights included.
        mean = g.moments[self._name].mean
        bias = bias + mean @ weight - ((mean - self._shift) / self._scale) @ levels * steps
        x = g.op("Mul", x, 1 / self._scale) if self._spiky else x
        if not (self._spiky and ranged):
            return g.op("DynamicQuantizeMatMul", x, levels, steps, "", bias, domain="com.microsoft")
        peak = g.op("Max", g.op("ReduceMax", x, [-1]), float(np.median(0.1 / self._scale)))
        y = g.op("DynamicQuantizeMatMul", g.op("Div", x, peak), levels, steps, domain="com.microsoft")
        return g.op("Add", g.op("Mul", y, peak), bias)
