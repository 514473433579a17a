"""DINOv2 as a graph."""

import cv2
import numpy as np
from onnx import TensorProto

from indexing.networks.dino import DIMENSIONS, PATCH
from indexing.networks.graph import Graph, Tensor, Weights
from indexing.networks.transformer import affine, encoder, layer_norm

LAYERS, HEADS, TRAINED_GRID = 12, 6, 37
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
# The shared encoder's name for each layer, DINOv2's, and the gain that follows it.
_LAYERS = (
    ("layer_norm1", "norm1", None),
    ("self_attn.q_proj", "attention.attention.query", None),
    ("self_attn.k_proj", "attention.attention.key", None),
    ("self_attn.v_proj", "attention.attention.value", None),
    ("self_attn.out_proj", "attention.output.dense", "layer_scale1"),
    ("layer_norm2", "norm2", None),
    ("mlp.fc1", "mlp.fc1", None),
    ("mlp.fc2", "mlp.fc2", "layer_scale2"),
)


def patch_tower(g: Graph, weights: Weights, grid: int) -> Tensor:
    """From RGB bytes, `grid` patches a side, to the patches' vectors end to end."""
    x = g.input("input", np.uint8, [grid * PATCH, grid * PATCH, 3])
    x = g.op("Transpose", g.op("Reshape", x, [grid, PATCH, grid, PATCH * 3]), perm=[0, 2, 1, 3])
    x = g.op("Cast", g.op("Reshape", x, [grid * grid, -1]), to=TensorProto.FLOAT)
    # The patch convolution is a matrix product, which also standardises the colours.
    kernel = weights["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0) / _DEVIATION[:, None]
    bias = weights["embeddings.patch_embeddings.projection.bias"] - (kernel * _MEAN[:, None]).sum((0, 1, 2))
    positions = weights["embeddings.position_embeddings"][0]
    x = g.linear(x, kernel.reshape(-1, DIMENSIONS) / 255, bias + _resized(positions[1:], grid))
    x = g.op("Concat", weights["embeddings.cls_token"][0] + positions[0], x, axis=0)

    x = encoder(g, x, _renamed(weights), "encoder", LAYERS, HEADS, exact=True)
    x = layer_norm(g, g.op("Slice", x, [1], [1 + grid * grid]), *affine(weights, "layernorm"))
    return g.op("Reshape", x, [-1])


def _resized(positions: np.ndarray, grid: int) -> np.ndarray:
    """OpenCV's bicubic filter is PyTorch's; Pillow's is another."""
    planes = positions.T.reshape(DIMENSIONS, TRAINED_GRID, TRAINED_GRID)
    return np.array([cv2.resize(plane, (grid, grid), interpolation=cv2.INTER_CUBIC).ravel() for plane in planes]).T


def _renamed(weights: Weights) -> Weights:
    """With each gain folded into the layer before it."""
    renamed = {}
    for index in range(LAYERS):
        for ours, theirs, gain in _LAYERS:
            factor = weights[f"encoder.layer.{index}.{gain}.lambda1"] if gain else 1
            weight, bias = affine(weights, f"encoder.layer.{index}.{theirs}")
            renamed[f"encoder.layers.{index}.{ours}.weight"] = (weight * factor).T
            renamed[f"encoder.layers.{index}.{ours}.bias"] = bias * factor
    return renamed
