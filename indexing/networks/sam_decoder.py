"""SAM 2.1's prompt encoder and mask decoder, as one graph over the encoder's tokens."""

import numpy as np
from onnx import TensorProto

from indexing.networks.graph import Graph, Tensor, Weights
from indexing.networks.sam_encoder import attend, pointwise, token_order
from indexing.networks.transformer import affine, layer_norm

WIDTH, HEADS, MASKS = 256, 8, 4


def decoder(g: Graph, weights: Weights, side: int) -> list[Tensor]:
    """Gives the logits of four masks, of shape (4, side / 4, side / 4), and the IoU that it expects of each."""
    grid = side // 16
    features = g.op("Cast", g.input("features", np.float16, [grid**2 * 4 * WIDTH]), to=TensorProto.FLOAT)
    coarse, middle, fine = g.ops("Split", 3, features, grid**2 * WIDTH * np.array([1, 1, 2]))
    image = g.op("Add", g.op("Reshape", coarse, [-1, WIDTH]), _previous_mask(g, weights, side))
    centres = (np.stack(np.divmod(token_order(side, 16), grid)[::-1], axis=1) + 0.5) / grid
    angles = (2 * centres - 1) @ _frequencies(weights, "shared_image_embedding")
    tokens, image = _Transformer(g, weights, _prompts(g, weights), np.hstack([np.sin(angles), np.cos(angles)]))(image)

    x = g.op("Add", _upscaled(g, image, weights, "upscale_conv1"), g.op("Reshape", middle, [-1, WIDTH // 4]))
    x = g.op("Gelu", layer_norm(g, x, *affine(weights, "mask_decoder.upscale_layer_norm")))
    x = g.op("Gelu", g.op("Add", _upscaled(g, x, weights, "upscale_conv2"), g.op("Reshape", fine, [-1, WIDTH // 8])))

    def head(token: int, name: str) -> Tensor:
        y = g.op("Gather", tokens, [token])
        for layer in ("proj_in", "layers.0"):
            y = g.op("Relu", g.linear(y, *affine(weights, f"mask_decoder.{name}.{layer}")))
        return g.linear(y, *affine(weights, f"mask_decoder.{name}.proj_out"))

    filters = g.op("Concat", *(head(2 + n, f"output_hypernetworks_mlps.{n}") for n in range(MASKS)), axis=0)
    rows = np.argsort(token_order(side, 4)).reshape(side // 4, side // 4)
    masks = g.op("Gather", g.op("Gemm", filters, x, transB=1), rows, axis=1)
    return [masks, g.op("Reshape", g.op("Sigmoid", head(1, "iou_prediction_head")), [MASKS])]


def _frequencies(weights: Weights, name: str) -> np.ndarray:
    return 2 * np.pi * weights[f"{name}.positional_embedding"]


def _prompts(g: Graph, weights: Weights) -> Tensor:
    """The tokens that ask for outputs, then one for each point. `points` run from 0 to 1."""
    points, kinds = g.input("points", np.float32, ["count", 2]), g.input("kinds", np.int64, ["count"])
    frequencies = _frequencies(weights, "prompt_encoder.shared_embedding")
    angles = g.linear(points, 2 * frequencies, -frequencies.sum(0))
    x = g.op("Concat", g.op("Sin", angles), g.op("Cos", angles), axis=1)
    x = g.op("Add", x, g.op("Gather", weights["prompt_encoder.point_embed.weight"], kinds))
    outputs = [weights[f"mask_decoder.{name}.weight"] for name in ("obj_score_token", "iou_token", "mask_tokens")]
    fixed = np.vstack([*outputs, weights["prompt_encoder.not_a_point_embed.weight"]])
    return g.op("Concat", fixed, x, axis=0)


def _previous_mask(g: Graph, weights: Weights, side: int) -> Tensor:
    """What is added to the image's tokens. `refines` is 1 if there is a previous mask, and otherwise 0."""
    name, refines = "prompt_encoder.mask_embed", g.input("refines", np.float32, [1])
    x = g.op("Reshape", g.input("previous", np.float32, [side // 4, side // 4]), [-1])
    x = g.op("Gather", x, token_order(side, 4))
    for layer in (1, 2):
        weight, bias = pointwise(weights, f"{name}.conv{layer}")
        x = g.linear(g.op("Reshape", x, [-1, len(weight)]), weight, bias)
        x = g.op("Gelu", layer_norm(g, x, *affine(weights, f"{name}.layer_norm{layer}")))
    (weight, bias), absent = pointwise(weights, f"{name}.conv3"), weights["prompt_encoder.no_mask_embed.weight"][0]
    shift = g.op("Add", g.op("Mul", refines, bias - absent), absent)
    return g.op("Add", g.op("MatMul", g.op("Mul", x, refines), weight), shift)


def _upscaled(g: Graph, x: Tensor, weights: Weights, name: str) -> Tensor:
    """A transposed convolution, which makes four tokens of each."""
    kernel, bias = weights[f"mask_decoder.{name}.weight"], weights[f"mask_decoder.{name}.bias"]
    x = g.linear(x, kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1), np.tile(bias, 4))
    return g.op("Reshape", x, [-1, len(bias)])


class _Transformer:
    """Prompts and image attend to each other in turn. Each side's positions are added to its queries and keys."""

    def __init__(self, g: Graph, weights: Weights, prompts: Tensor, positions: np.ndarray) -> None:
        prefix = "mask_decoder.transformer."
        self._g, self._prompts, self._positions = g, prompts, positions
        self._weights = {name.removeprefix(prefix): value for name, value in weights.items()}

    def __call__(self, image: Tensor) -> tuple[Tensor, Tensor]:
        g, tokens = self._g, self._prompts
        for index in range(2):
            layer = f"layers.{index}"
            name, placed = f"{layer}.self_attn", self._placed(tokens) if index else tokens
            inputs = [self._linear(x, f"{name}.{n}_proj") for n, x in zip("qkv", (placed, placed, tokens), strict=True)]
            mixed = self._attend(inputs, name)
            tokens = self._norm(g.op("Add", tokens, mixed) if index else mixed, f"{layer}.layer_norm1")
            tokens = self._norm(self._read(tokens, image, f"{layer}.cross_attn_token_to_image"), f"{layer}.layer_norm2")
            y = self._linear(g.op("Relu", self._linear(tokens, f"{layer}.mlp.proj_in")), f"{layer}.mlp.proj_out")
            tokens = self._norm(g.op("Add", tokens, y), f"{layer}.layer_norm3")
            image = self._norm(self._write(tokens, image, f"{layer}.cross_attn_image_to_token"), f"{layer}.layer_norm4")
        return self._norm(self._read(tokens, image, "final_attn_token_to_image"), "layer_norm_final_attn"), image

    def _read(self, tokens: Tensor, image: Tensor, name: str) -> Tensor:
        query, key = self._linear(self._placed(tokens), f"{name}.q_proj"), self._placed_image(image, f"{name}.k_proj")
        return self._g.op("Add", tokens, self._attend([query, key, self._linear(image, f"{name}.v_proj")], name))

    def _write(self, tokens: Tensor, image: Tensor, name: str) -> Tensor:
        query, key = self._placed_image(image, f"{name}.q_proj"), self._linear(self._placed(tokens), f"{name}.k_proj")
        return self._g.op("Add", image, self._attend([query, key, self._linear(tokens, f"{name}.v_proj")], name))

    def _attend(self, inputs: list[Tensor], name: str) -> Tensor:
        width = len(self._weights[f"{name}.q_proj.bias"])
        return self._linear(attend(self._g, inputs, width, HEADS), f"{name}.o_proj")

    def _placed(self, tokens: Tensor) -> Tensor:
        return self._g.op("Add", tokens, self._prompts)

    def _placed_image(self, image: Tensor, name: str) -> Tensor:
        """The image's positions are fixed, so they go into the layer's bias."""
        weight, bias = affine(self._weights, name)
        return self._g.linear(image, weight, self._positions @ weight + bias)

    def _linear(self, x: Tensor, name: str) -> Tensor:
        return self._g.linear(x, *affine(self._weights, name))

    def _norm(self, x: Tensor, name: str) -> Tensor:
        return self._g.op("LayerNormalization", x, *affine(self._weights, name), epsilon=1e-5)
