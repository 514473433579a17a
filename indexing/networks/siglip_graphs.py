"""SigLIP 2's image and text towers as graphs. Each takes one input and gives one 768-vector."""

import numpy as np
from onnx import TensorProto

from indexing.networks.graph import Graph, Tensor, Weights
from indexing.networks.transformer import affine, encoder, gelu, layer_norm

LAYERS, HEADS, WIDTH, PATCH, GRID, TOKENS = 12, 12, 768, 16, 14, 64


def image_tower(g: Graph, weights: Weights) -> Tensor:
    """From RGB bytes of shape (224, 224, 3)."""
    x = g.input("input", np.uint8, [GRID * PATCH, GRID * PATCH, 3])
    x = g.op("Transpose", g.op("Reshape", x, [GRID, PATCH, GRID, PATCH * 3]), perm=[0, 2, 1, 3])
    x = g.op("Cast", g.op("Reshape", x, [GRID * GRID, -1]), to=TensorProto.FLOAT)
    # The patch convolution is a matrix product, which also maps 0…255 to −1…1.
    kernel = weights["embeddings.patch_embedding.weight"].transpose(2, 3, 1, 0).reshape(-1, WIDTH)
    bias = weights["embeddings.patch_embedding.bias"] + weights["embeddings.position_embedding.weight"]
    x = g.linear(x, kernel / 127.5, bias - kernel.sum(0))

    x = encoder(g, x, weights, "encoder", LAYERS, HEADS)
    x = _pool(g, layer_norm(g, x, *affine(weights, "post_layernorm")), weights)
    y = g.linear(layer_norm(g, x, *affine(weights, "head.layernorm")), *affine(weights, "head.mlp.fc1"))
    return g.op("Reshape", g.op("Add", x, g.linear(gelu(g, y), *affine(weights, "head.mlp.fc2"))), [WIDTH])


def text_tower(g: Graph, weights: Weights) -> Tensor:
    """From 64 rows of the token table, which is too large to put in the graph."""
    x = g.input("input", np.float32, [TOKENS, WIDTH])
    x = g.op("Add", x, weights["embeddings.position_embedding.weight"])
    last = g.op("Gather", encoder(g, x, weights, "encoder", LAYERS, HEADS), [TOKENS - 1])
    x = g.linear(layer_norm(g, last, *affine(weights, "final_layer_norm")), *affine(weights, "head"))
    return g.op("Reshape", x, [WIDTH])


def _pool(g: Graph, x: Tensor, weights: Weights) -> Tensor:
    """Attention by one fixed query, so the tokens are averaged first and projected after."""
    wq, wk, wv = weights["head.attention.in_proj_weight"].reshape(3, HEADS, -1, WIDTH)
    bq, _, bv = weights["head.attention.in_proj_bias"].reshape(3, HEADS, -1)
    query = (wq @ weights["head.probe"].ravel() + bq) * (WIDTH // HEADS) ** -0.5
    scores = g.op("MatMul", np.einsum("hd,hdw->hw", query, wk), g.op("Transpose", x))
    averages = g.op("Reshape", g.op("MatMul", g.op("Softmax", scores), x), [HEADS, 1, WIDTH])
    values = g.op("Reshape", g.linear(averages, wv.transpose(0, 2, 1), bv[:, None]), [1, WIDTH])
    return g.linear(values, *affine(weights, "head.attention.out_proj"))
