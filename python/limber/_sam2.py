"""SAM 2.1 (Ravi et al. 2024) as ONNX graphs, from its makers' weights and without PyTorch.

Run as a script, it fetches the model and writes the graphs to the folder that is its argument. It imports
nothing of limber, so that it runs before that is built. io/network/sam2.cpp runs the graphs.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

MODEL = "facebook/sam2.1-hiera-tiny"
SIDE_PX = 512  # Half of what it was trained at, for a sixth of the time.
GRID = SIDE_PX // 16
WIDTH = 256  # Of a feature.
MEMORY_WIDTH = 64

Array = NDArray[Any]
Value = str | Array | float | Sequence[int]  # A tensor of the graph by name, or a constant.


class Graph:
    """Images are [height, width, channels], and tokens [..., count, channels]."""

    def __init__(self, weights: dict[str, Array], is_quantised: bool) -> None:
        self.weights = weights
        self.is_quantised = is_quantised
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, *shape: int | str) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def op(self, kind: str, *values: Value, **attributes: Any) -> str:
        names = []
        for value in values:
            if not isinstance(value, str):
                array = np.asarray(value)
                array = array.astype("f4") if array.dtype.kind == "f" else array
                value = f"c{len(self.constants)}"
                self.constants.append(numpy_helper.from_array(array, value))
            names.append(value)
        self.nodes.append(helper.make_node(kind, names, [f"t{len(self.nodes)}"], **attributes))
        return f"t{len(self.nodes) - 1}"

    def save(self, file: Path, **outputs: str) -> None:
        self.nodes += [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self.nodes, file.stem, self.inputs, results, self.constants)
        draft = file.with_suffix(".draft.onnx")
        operators = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=operators, ir_version=9), draft)
        draft.replace(file)

    def add(self, a: Value, b: Value) -> str:
        return self.op("Add", a, b)

    def shaped(self, x: Value, *shape: int) -> str:
        return self.op("Reshape", x, shape)

    def permuted(self, x: Value, *order: int) -> str:
        return self.op("Transpose", x, perm=order)

    def linear(self, x: Value, name: str, rows: slice = slice(None)) -> str:
        weight, bias = (self.weights[f"{name}.{part}"][rows] for part in ("weight", "bias"))
        weight = weight.reshape(len(weight), -1).T
        if not self.is_quantised:
            return self.add(self.op("MatMul", x, weight), bias)
        step = abs(weight).max(0) / 63 + 1e-12  # Seven bits, since AVX2 adds pairs of products in sixteen.
        whole = np.round(weight / step).astype("i1")
        return self.add(self.op("DynamicQuantizeMatMul", x, whole, step, domain="com.microsoft"), bias)

    def norm(self, x: Value, name: str, epsilon: float = 1e-5) -> str:
        return self.op(
            "LayerNormalization",
            x,
            self.weights[name + ".weight"],
            self.weights[name + ".bias"],
            epsilon=epsilon,
        )

    def planar(self, kind: str, image: Value, name: str = "", **attributes: Any) -> str:
        """An operator that wants its channels first."""
        planes = self.op("Unsqueeze", self.permuted(image, 2, 0, 1), [0])
        weights = [self.weights[name + ".weight"], self.weights[name + ".bias"]] if name else []
        return self.permuted(self.op("Squeeze", self.op(kind, planes, *weights, **attributes), [0]), 1, 2, 0)

    def perceptron(self, x: Value, name: str, activation: str = "Relu") -> str:
        x = self.op(activation, self.linear(x, name + ".proj_in"))
        if name + ".layers.0.weight" in self.weights:
            x = self.op(activation, self.linear(x, name + ".layers.0"))
        return self.linear(x, name + ".proj_out")

    def attend(self, q: str, k: str, v: str, heads: int, width: int) -> str:
        q, k, v = (self.permuted(self.shaped(x, 0, 0, heads, -1), 0, 2, 1, 3) for x in (q, k, v))
        scores = self.op("MatMul", self.op("Mul", q, (width / heads) ** -0.5), self.permuted(k, 0, 1, 3, 2))
        return self.shaped(
            self.permuted(self.op("MatMul", self.op("Softmax", scores), v), 0, 2, 1, 3), 0, 0, -1
        )

    def attention(self, q: str, k: str, v: str, name: str) -> str:
        q, k, v = (self.linear(x, f"{name}.{part}_proj") for x, part in zip((q, k, v), "qkv"))
        return self.linear(
            self.attend(q, k, v, 8, len(self.weights[name + ".q_proj.bias"])), name + ".o_proj"
        )


def bicubic(count: int, given: int) -> Array:
    """The matrix that resamples `given` values to `count`, by Keys's kernel with a = -0.75."""
    places = (np.arange(count) + 0.5) * given / count - 0.5
    taps = np.arange(-2, given + 2)
    d = abs(places[:, None] - taps)
    kernel = np.where(
        d <= 1, (1.25 * d - 2.25) * d * d + 1, np.where(d < 2, -0.75 * (d - 1) * (d - 2) ** 2, 0)
    )
    return np.asarray(kernel @ np.eye(given)[taps.clip(0, given - 1)])


def sine_positions(width: int) -> Array:
    rows, columns = (np.indices((GRID, GRID)).reshape(2, -1, 1) + 1) * (2 * np.pi / GRID)
    rates = 10000 ** (-np.arange(0, width // 2, 2) / (width // 2))
    angles = np.concatenate([rows * rates, columns * rates], 1)
    return np.stack([np.sin(angles), np.cos(angles)], -1).reshape(1, -1, width)


def hiera_block(g: Graph, x: str, name: str, side: int, window: int, heads: int) -> tuple[str, int]:
    """Attention within windows (Ryali et al. 2023). The first block of a stage halves the side."""
    width = len(g.weights[name + ".attn.proj.bias"])
    stride = 2 if name + ".proj.weight" in g.weights else 1
    count = -(-side // window)

    def pooled(image: str) -> str:
        return g.planar("MaxPool", image, kernel_shape=[2, 2], strides=[2, 2]) if stride > 1 else image

    def windows(image: str, size: int) -> str:
        return g.shaped(
            g.permuted(g.shaped(image, count, size, count, size, -1), 0, 2, 1, 3, 4), -1, size**2, width
        )

    normed = g.norm(x, name + ".layer_norm1", 1e-6)
    if stride > 1:
        x = pooled(g.linear(normed, name + ".proj"))
    padded = g.op("Pad", normed, [0, 0, 0, count * window - side, count * window - side, 0])
    q, k, v = (g.linear(padded, name + ".attn.qkv", slice(i * width, (i + 1) * width)) for i in range(3))
    size, side = window // stride, side // stride
    y = g.attend(windows(pooled(q), size), windows(k, window), windows(v, window), heads, width)
    y = g.shaped(
        g.permuted(g.shaped(y, count, count, size, size, width), 0, 2, 1, 3, 4), count * size, -1, width
    )
    x = g.add(x, g.linear(g.op("Slice", y, [0, 0], [side, side]), name + ".attn.proj"))
    return g.add(x, g.perceptron(g.norm(x, name + ".layer_norm2", 1e-6), name + ".mlp", "Gelu")), side


def encoder(g: Graph, config: dict[str, Any]) -> dict[str, str]:
    name, side = "vision_encoder.backbone", SIDE_PX // 4
    image = g.op("Sub", g.input("image", SIDE_PX, SIDE_PX, 3), 255 * np.array([0.485, 0.456, 0.406]))
    x = g.planar(
        "Conv",
        g.op("Div", image, 255 * np.array([0.229, 0.224, 0.225])),
        name + ".patch_embed.projection",
        strides=[4, 4],
        pads=[3] * 4,
    )
    coarse, tile = g.weights[name + ".pos_embed"][0], g.weights[name + ".pos_embed_window"][0]
    resampling = bicubic(side, coarse.shape[-1])
    repeats = side // tile.shape[-1]
    x = g.add(x, (resampling @ coarse @ resampling.T + np.tile(tile, (repeats, repeats))).transpose(1, 2, 0))
    levels, block = [], 0
    for stage, blocks in enumerate(config["blocks_per_stage"]):
        for index in range(blocks):
            window = config["window_size_per_stage"][max(stage - (index == 0), 0)]
            x, side = hiera_block(
                g,
                x,
                f"{name}.blocks.{block}",
                side,
                side if block in config["global_attention_blocks"] else window,
                config["num_attention_heads_per_stage"][stage],
            )
            block += 1
        levels.append(g.linear(x, f"vision_encoder.neck.convs.{3 - stage}"))
    doubled = g.op("Gather", g.op("Gather", levels[3], np.arange(GRID) // 2), np.arange(GRID) // 2, axis=1)
    features = g.shaped(g.add(levels[2], doubled), 1, -1, WIDTH)
    return {
        "features": features,
        "unprompted": g.add(features, g.weights["no_memory_embedding"]),
        "fine": g.linear(levels[0], "mask_decoder.conv_s0"),
        "medium": g.linear(levels[1], "mask_decoder.conv_s1"),
    }


def decoder(g: Graph) -> dict[str, str]:
    w, name = g.weights, "mask_decoder"

    def positions(shares: Value) -> str:
        angles = g.op(
            "MatMul", g.op("Sub", shares, 0.5), 4 * np.pi * w["shared_image_embedding.positional_embedding"]
        )
        return g.op("Concat", g.op("Sin", angles), g.op("Cos", angles), axis=-1)

    kinds = g.op("Cast", g.input("kinds", 1, "count"), to=TensorProto.INT64)  # The last, -1, is no point.
    embeddings = np.r_[w["prompt_encoder.point_embed.weight"], w["prompt_encoder.not_a_point_embed.weight"]]
    placed = g.op(
        "Mul", positions(g.input("points", 1, "count", 2)), g.op("Gather", np.c_[[1.0, 1, 1, 1, 0]], kinds)
    )
    outputs = np.concatenate(
        [w[f"{name}.{part}.weight"] for part in ("obj_score_token", "iou_token", "mask_tokens")]
    )
    tokens = first = g.op("Concat", outputs[None], g.add(placed, g.op("Gather", embeddings, kinds)), axis=1)
    image = g.add(g.input("features", 1, GRID**2, WIDTH), w["prompt_encoder.no_mask_embed.weight"])
    grid = positions((np.indices((GRID, GRID))[::-1].reshape(2, -1).T + 0.5) / GRID)

    def looked(attention: str, norm: str) -> str:
        return g.norm(
            g.add(tokens, g.attention(g.add(tokens, first), g.add(image, grid), image, attention)), norm
        )

    for index in range(2):
        layer = f"{name}.transformer.layers.{index}."
        query = g.add(tokens, first) if index else tokens
        own = g.attention(query, query, tokens, layer + "self_attn")
        tokens = g.norm(g.add(tokens, own) if index else own, layer + "layer_norm1")
        tokens = looked(layer + "cross_attn_token_to_image", layer + "layer_norm2")
        tokens = g.norm(g.add(tokens, g.perceptron(tokens, layer + "mlp")), layer + "layer_norm3")
        told = g.attention(
            g.add(image, grid), g.add(tokens, first), tokens, layer + "cross_attn_image_to_token"
        )
        image = g.norm(g.add(image, told), layer + "layer_norm4")
    tokens = looked(
        name + ".transformer.final_attn_token_to_image", name + ".transformer.layer_norm_final_attn"
    )

    def head(token: int, part: str) -> str:
        return g.perceptron(g.op("Gather", tokens, np.array(token), axis=1), f"{name}.{part}")

    image = g.planar(
        "ConvTranspose", g.shaped(image, GRID, GRID, WIDTH), name + ".upscale_conv1", strides=[2, 2]
    )
    image = g.add(image, g.input("medium", 2 * GRID, 2 * GRID, WIDTH // 4))
    image = g.op("Gelu", g.norm(image, name + ".upscale_layer_norm", 1e-6))
    image = g.planar("ConvTranspose", image, name + ".upscale_conv2", strides=[2, 2])
    image = g.op("Gelu", g.add(image, g.input("fine", 4 * GRID, 4 * GRID, WIDTH // 8)))
    filters = g.op("Concat", *(head(2 + i, f"output_hypernetworks_mlps.{i}") for i in range(4)), axis=0)
    return {
        "masks": g.permuted(g.op("MatMul", image, g.permuted(filters, 1, 0)), 2, 0, 1),
        "scores": g.op("Sigmoid", head(1, "iou_prediction_head")),
        "presence": head(0, "pred_obj_score_head"),
    }


def memory_encoder(g: Graph) -> dict[str, str]:
    name = "memory_encoder"
    x = g.op("Sub", g.op("Mul", g.input("mask", SIDE_PX, SIDE_PX, 1), 20.0), 10.0)
    for index in range(4):
        layer = f"{name}.mask_downsampler.layers.{index}."
        x = g.planar("Conv", x, layer + "conv", strides=[2, 2], pads=[1] * 4)
        x = g.op("Gelu", g.norm(x, layer + "layer_norm", 1e-6))
    features = g.shaped(g.input("features", 1, GRID**2, WIDTH), GRID, GRID, WIDTH)
    x = g.add(
        g.linear(x, name + ".mask_downsampler.final_conv"), g.linear(features, name + ".feature_projection")
    )
    for index in range(2):
        layer = f"{name}.memory_fuser.layers.{index}."
        y = g.norm(
            g.planar("Conv", x, layer + "depthwise_conv", group=WIDTH, pads=[3] * 4),
            layer + "layer_norm",
            1e-6,
        )
        y = g.linear(g.op("Gelu", g.linear(y, layer + "pointwise_conv1")), layer + "pointwise_conv2")
        x = g.add(x, g.op("Mul", y, g.weights[layer + "scale"]))
    return {"memory": g.shaped(g.linear(x, name + ".projection"), 1, -1, MEMORY_WIDTH)}


def memory_attention(g: Graph) -> dict[str, str]:
    rows, columns = np.indices((GRID, GRID)).reshape(2, -1, 1)
    rates = 10000 ** (-np.arange(0, WIDTH, 4) / WIDTH)
    angles = np.concatenate([columns * rates, rows * rates], 1).repeat(2, 1)

    def rotated(x: str, name: str) -> str:
        """Rotary position embedding (Su et al. 2021), which turns each pair of channels."""
        x = g.linear(x, name)
        swapped = g.op("Gather", x, np.arange(WIDTH) ^ 1, axis=2)
        turned = g.add(
            g.op("Mul", x, np.cos(angles)),
            g.op("Mul", swapped, np.sin(angles) * np.tile([-1, 1], WIDTH // 2)),
        )
        return g.shaped(turned, 1, -1, WIDTH)

    def attention(q: str, k: str, v: str, name: str) -> str:
        values = g.shaped(g.linear(v, name + ".v_proj"), 1, -1, WIDTH)
        return g.linear(
            g.attend(rotated(q, name + ".q_proj"), rotated(k, name + ".k_proj"), values, 1, WIDTH),
            name + ".o_proj",
        )

    memories = g.input("memories", "count", GRID**2, MEMORY_WIDTH)
    ages = g.op("Cast", g.input("ages", "count"), to=TensorProto.INT64)  # The last, -1, is the first frame's.
    keys = g.add(
        g.add(memories, sine_positions(MEMORY_WIDTH)),
        g.op("Gather", g.weights["memory_temporal_positional_encoding"][:, 0], ages),
    )
    x = g.add(g.input("features", 1, GRID**2, WIDTH), 0.1 * sine_positions(WIDTH))
    for index in range(4):
        layer = f"memory_attention.layers.{index}."
        y = g.norm(x, layer + "layer_norm1")
        x = g.add(x, attention(y, y, y, layer + "self_attn"))
        x = g.add(x, attention(g.norm(x, layer + "layer_norm2"), keys, memories, layer + "cross_attn_image"))
        x = g.add(
            x,
            g.linear(
                g.op("Relu", g.linear(g.norm(x, layer + "layer_norm3"), layer + "linear1")), layer + "linear2"
            ),
        )
    return {"recalled": g.norm(x, "memory_attention.layer_norm")}


def write_graphs(folder: Path, model: str = MODEL) -> None:
    config = json.loads(Path(hf_hub_download(model, "config.json")).read_text("utf-8"))
    weights = load_file(hf_hub_download(model, "model.safetensors"))
    folder.mkdir(parents=True, exist_ok=True)
    backbone = config["vision_config"]["backbone_config"]
    for name, make in (
        ("encode", lambda g: encoder(g, backbone)),
        ("decode", decoder),
        ("remember", memory_encoder),
        ("recall", memory_attention),
    ):
        graph = Graph(weights, is_quantised=name in ("encode", "recall"))  # They take nearly all the time.
        graph.save(folder / f"{name}.onnx", **make(graph))


if __name__ == "__main__":
    write_graphs(Path(sys.argv[1]), *sys.argv[2:])
