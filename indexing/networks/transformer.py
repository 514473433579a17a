"""The pre-norm transformer encoder, under the weight names that Hugging Face's CLIP family uses."""

import numpy as np

from indexing.networks.graph import Dense, Graph, Tensor, Weights


def affine(weights: Weights, name: str) -> tuple[np.ndarray, np.ndarray]:
    """A layer's weight, as (inputs, outputs) if it is a matrix, and its bias."""
    return weights[f"{name}.weight"].T, weights[f"{name}.bias"]


def layer_norm(g: Graph, x: Tensor, gain: np.ndarray, bias: np.ndarray) -> Tensor:
    return g.op("LayerNormalization", x, gain, bias, epsilon=1e-6)


def gelu(g: Graph, x: Tensor, exact: bool = False) -> Tensor:
    return g.op("Gelu", x, approximate="none" if exact else "tanh")


def encoder(g: Graph, x: Tensor, weights: Weights, name: str, layers: int, heads: int, exact: bool = False) -> Tensor:
    """Run `x`, of shape (tokens, width), through the layers. `exact` is the form of GELU."""
    for index in range(layers):
        layer = f"{name}.layers.{index}"
        x = g.op("Add", x, _attention(g, x, weights, layer, heads))
        x = g.op("Add", x, _feed_forward(g, x, weights, layer, exact))
    return x


def _attention(g: Graph, x: Tensor, weights: Weights, layer: str, heads: int) -> Tensor:
    query, key, value, out = (affine(weights, f"{layer}.self_attn.{n}_proj") for n in ("q", "k", "v", "out"))
    width = len(query[1])
    output = Dense(g, f"{layer}.out", *out)
    # Attention averages values, so a shift and scale of the values pass through it unchanged.
    value = output.absorb(*value)
    query = (query[0] * (width // heads) ** -0.5, query[1] * (width // heads) ** -0.5)
    weight, bias = map(np.hstack, zip(query, key, value, strict=True))
    together = Dense(g, f"{layer}.qkv", weight, bias)

    x = together(layer_norm(g, x, *together.absorb(*affine(weights, f"{layer}.layer_norm1"))))
    q, k, v = g.ops("Split", 3, g.op("Reshape", x, [0, 3 * heads, -1]), axis=1, num_outputs=3)
    scores = g.op("MatMul", g.op("Transpose", q, perm=[1, 0, 2]), g.op("Transpose", k, perm=[1, 2, 0]))
    mixed = g.op("MatMul", g.op("Softmax", scores), g.op("Transpose", v, perm=[1, 0, 2]))
    return output(g.op("Reshape", g.op("Transpose", mixed, perm=[1, 0, 2]), [0, width]))


def _feed_forward(g: Graph, x: Tensor, weights: Weights, layer: str, exact: bool) -> Tensor:
    up = Dense(g, f"{layer}.up", *affine(weights, f"{layer}.mlp.fc1"))
    down = Dense(g, f"{layer}.down", *affine(weights, f"{layer}.mlp.fc2"), spiky=True)
    return down(gelu(g, up(layer_norm(g, x, *up.absorb(*affine(weights, f"{layer}.layer_norm2")))), exact))
