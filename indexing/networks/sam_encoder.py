"""SAM 2.1's image encoder, Hiera (Ryali et al. 2023) with a feature pyramid, as a graph.

Tokens are kept in the order of `token_order`, so that pooling and most windows need only a reshape.
"""

import cv2
import numpy as np
from onnx import TensorProto

from indexing.networks.graph import Dense, Graph, Tensor, Weights
from indexing.networks.transformer import affine, layer_norm

# A cell is 32 × 32 pixels: one token of the last stage, and 64 of the first. Wide windows are 7 × 7 cells.
CELL, WIDE = 32, 7
HEAD_WIDTH = 96
# The reach of each block's attention, stage by stage.
STAGES = (
    ("cell",),
    ("cell", "cell"),
    ("cell", "wide", "all", "wide", "all", "wide", "all"),
    ("wide", "wide"),
)
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def token_order(side: int, stride: int) -> np.ndarray:
    """Each token's place in the row-by-row grid: wide windows, their cells, then quarters within quarters."""
    windows = _wide_windows(side // CELL)
    y, x = np.divmod(windows[windows >= 0], side // CELL)
    for _ in range((CELL // stride).bit_length() - 1):
        y, x = (2 * y[:, None] + [0, 0, 1, 1]).ravel(), (2 * x[:, None] + [0, 1, 0, 1]).ravel()
    return y * (side // stride) + x


def encoder(g: Graph, weights: Weights, side: int) -> Tensor:
    """From RGB bytes of shape (side, side, 3) to one vector: the features at strides 16, 8 and 4."""
    x, stages, index = _patches(g, weights, side), [], 0
    for stage in STAGES:
        for reach in stage:
            x = _block(g, x, weights, f"vision_encoder.backbone.blocks.{index}", reach, side // CELL)
            index += 1
        stages.append(x)

    necks = [pointwise(weights, f"vision_encoder.neck.convs.{level}") for level in (3, 2, 1, 0)]
    # SAM 2 is made for video, and marks a frame that has no earlier ones.
    weight, bias = necks[3]
    coarse = g.op("Reshape", g.linear(stages[3], weight, bias + weights["no_memory_embedding"].ravel()), [-1, 1, 256])
    features = [g.op("Add", g.op("Reshape", g.linear(stages[2], *necks[2]), [-1, 4, 256]), coarse)]
    for level in (1, 0):  # Two linear layers in a row are one.
        (first, shift), (second, bias) = necks[level], pointwise(weights, f"mask_decoder.conv_s{level}")
        features.append(g.linear(stages[level], first @ second, shift @ second + bias))
    return g.op("Concat", *(g.op("Reshape", each, [-1]) for each in features), axis=0)


def pointwise(weights: Weights, name: str) -> tuple[np.ndarray, np.ndarray]:
    """A convolution whose windows do not overlap, as a matrix over the window's tokens and their channels."""
    kernel = weights[f"{name}.weight"]
    return kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel)), weights[f"{name}.bias"]


def attend(g: Graph, inputs: list[Tensor], width: int, heads: int, windows: int = 1) -> Tensor:
    """From queries, keys and values, each of whose tokens are in `windows` equal runs, to (tokens, width)."""
    inputs = [g.op("Reshape", each, [windows, -1, width]) for each in inputs]
    return g.op("Reshape", g.op("MultiHeadAttention", *inputs, num_heads=heads, domain="com.microsoft"), [-1, width])


def _wide_windows(cells: int) -> np.ndarray:
    """(windows, 49): each cell's place in the row-by-row grid, or −1 past its edge."""
    grid = np.pad(np.arange(cells**2).reshape(cells, cells), (0, -cells % WIDE), constant_values=-1)
    across = len(grid) // WIDE
    return grid.reshape(across, WIDE, across, WIDE).swapaxes(1, 2).reshape(-1, WIDE**2)


def _patches(g: Graph, weights: Weights, side: int) -> Tensor:
    name, grid, order = "vision_encoder.backbone", side // 4, token_order(side, 4)
    x = g.op(
        "Transpose", g.op("Reshape", g.input("input", np.uint8, [side, side, 3]), [1, side, side, 3]), perm=[0, 3, 1, 2]
    )
    x = g.op("Sub", g.op("Cast", x, to=TensorProto.FLOAT), 255 * MEAN[:, None, None])
    kernel = weights[f"{name}.patch_embed.projection.weight"] / (255 * DEVIATION[:, None, None])
    x = g.op("Conv", x, kernel, weights[f"{name}.patch_embed.projection.bias"], strides=[4, 4], pads=[3] * 4)
    x = g.op("Gather", g.op("Reshape", g.op("Transpose", x, perm=[0, 2, 3, 1]), [grid**2, -1]), order)

    coarse, fine = (weights[f"{name}.{each}"][0].transpose(1, 2, 0) for each in ("pos_embed", "pos_embed_window"))
    positions = cv2.resize(coarse, (grid, grid), interpolation=cv2.INTER_CUBIC) + np.tile(
        fine, (grid // 8, grid // 8, 1)
    )
    return g.op("Add", x, positions.reshape(grid**2, -1)[order])


def _block(g: Graph, x: Tensor, weights: Weights, name: str, reach: str, cells: int) -> Tensor:
    """A stage's first block doubles the width, and pools four tokens into one."""
    weight, bias = affine(weights, f"{name}.attn.qkv")
    width, pools = len(bias) // 3, f"{name}.proj.weight" in weights
    output = Dense(g, f"{name}.out", *affine(weights, f"{name}.attn.proj"))
    layers = [*zip(np.hsplit(weight, 3), np.split(bias, 3), strict=True)]
    layers[2] = output.absorb(*layers[2])
    if pools:
        layers.append(affine(weights, f"{name}.proj"))
    weight, bias = map(np.hstack, zip(*layers, strict=True))
    together = Dense(g, f"{name}.qkv", weight, bias)
    y = layer_norm(g, x, *together.absorb(*affine(weights, f"{name}.layer_norm1")))
    query, key, value, *skip = (together(y, slice(n * width, (n + 1) * width)) for n in range(len(layers)))
    if pools:
        query, x = (_pooled(g, each, width) for each in (query, *skip))

    real = _wide_windows(cells) >= 0
    if reach == "wide" and not real.all():
        mixed = _attend_padded(g, [query, key, value], [bias for _, bias in layers[:3]], real)
    else:
        windows = {"cell": cells**2, "wide": len(real), "all": 1}[reach]
        mixed = attend(g, [query, key, value], width, width // HEAD_WIDTH, windows)
    x = g.op("Add", x, output(mixed))

    up = Dense(g, f"{name}.up", *affine(weights, f"{name}.mlp.proj_in"))
    down = Dense(g, f"{name}.down", *affine(weights, f"{name}.mlp.proj_out"), spiky=True)
    y = up(layer_norm(g, x, *up.absorb(*affine(weights, f"{name}.layer_norm2"))))
    # The first two stages have many tokens and mild spikes, so a range for each token is not worth its time.
    return g.op("Add", x, down(g.op("Gelu", y), ranged=width > 2 * HEAD_WIDTH))


def _pooled(g: Graph, x: Tensor, width: int) -> Tensor:
    return g.op("ReduceMax", g.op("Reshape", x, [-1, 4, width]), [1], keepdims=0)


def _attend_padded(g: Graph, inputs: list[Tensor], biases: list[np.ndarray], real: np.ndarray) -> Tensor:
    """Windows that overhang the photo. The network pads them with zeros, which its layers turn into their biases."""
    cells, width = int(real.sum()), len(biases[0])
    sources = real.cumsum() - 1
    padded = []
    for x, bias in zip(inputs, biases, strict=True):
        x = g.op("Gather", g.op("Reshape", x, [cells, -1, width]), sources)
        padded.append(g.op("Where", real.reshape(-1, 1, 1), x, bias))
    mixed = g.op("Reshape", attend(g, padded, width, width // HEAD_WIDTH, len(real)), [real.size, -1])
    return g.op("Reshape", g.op("Gather", mixed, np.flatnonzero(real)), [-1, width])
