#!/usr/bin/env python3
"""Exports a few narrow models from PyTorch, each with the real shapes of all its values.

NAME.truth.json holds {"runs": [{"bind": {SYMBOL: N}, "shapes": {VALUE: [N, ...]}}]}.
"""

import argparse
import dataclasses
import json
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch
from sessions import session
from torch import nn
from torch.nn import functional

Tensor = Any  # Type checking does not need PyTorch installed.
WIDTH, HEADS, WORDS = 16, 2, 50


class Network(nn.Module):  # type: ignore[misc]
    """`layers`, wired up by `wiring(layers, *inputs)`."""

    def __init__(self, wiring: Callable[..., Any], layers: list[Any]) -> None:
        super().__init__()
        self.wiring, self.layers = wiring, nn.ModuleList(layers)

    def forward(self, *inputs: Tensor) -> Any:
        return self.wiring(self.layers, *inputs)


def conv(kernel: int = 3, stride: int = 1, channels: int = WIDTH) -> Any:
    return nn.Conv2d(channels, WIDTH, kernel, stride, kernel // 2)


def resnet() -> Network:
    def block(layers: Any, x: Tensor) -> Tensor:
        return functional.relu(layers[1](functional.relu(layers[0](x))) + layers[2](x))

    stages = [
        Network(block, [conv(3, step), conv(), conv(1, step)]) for step in [1, 1] + [2, 1] * 3
    ]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(WIDTH, 10)]
    whole = nn.Sequential(conv(7, 2, 3), nn.MaxPool2d(3, 2, 1), *stages, *head)
    return Network(lambda layers, x: layers[0](x), [whole])


def unet(depth: int = 3, channels: int = 3) -> Network:
    def level(layers: Any, x: Tensor) -> Tensor:
        skip = functional.relu(layers[0](x))
        below = functional.max_pool2d(skip, 2)
        below = layers[2](below) if depth > 1 else below
        return layers[1](torch.cat([skip, functional.interpolate(below, scale_factor=2)], 1))

    inner = [unet(depth - 1, WIDTH)] if depth > 1 else []
    return Network(level, [conv(channels=channels), conv(channels=2 * WIDTH), *inner])


def split_heads(x: Tensor) -> Tensor:
    """[batch, length, 3 * width] to [3, batch, heads, length, size]."""
    return x.view(x.shape[0], x.shape[1], 3, HEADS, -1).permute(2, 0, 3, 1, 4)


def attention_layers() -> list[Any]:
    return [nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH), nn.LayerNorm(WIDTH)]


def encoder_on(stem: Any, flatten: Callable[[Tensor], Tensor]) -> Network:
    def block(layers: Any, x: Tensor) -> Tensor:
        mixed = functional.scaled_dot_product_attention(*split_heads(layers[0](x)).unbind())
        return layers[2](x + functional.gelu(layers[1](mixed.transpose(1, 2).flatten(2))))

    encoder = nn.Sequential(*[Network(block, attention_layers()) for _ in range(4)])
    return Network(lambda layers, x: layers[1](flatten(layers[0](x))), [stem, encoder])


def decoder(depth: int = 6) -> Network:
    def block(layers: Any, x: Tensor, cache: Tensor) -> tuple[Tensor, Tensor]:
        batch, length = x.shape[:2]
        parts = split_heads(layers[0](layers[2](x)))
        cache = torch.cat([cache, parts[1:]], 3)
        total = cache.shape[3]
        later = torch.arange(total) > torch.arange(total - length, total)[:, None]
        scores = (parts[0] @ cache[0].transpose(-1, -2)).masked_fill(later, -1e9).softmax(-1)
        return x + layers[1]((scores @ cache[1]).transpose(1, 2).reshape(batch, length, -1)), cache

    def stack(layers: Any, tokens: Tensor, caches: Tensor) -> tuple[Tensor, Tensor]:
        x, updated = layers[0](tokens), []
        for i in range(depth):
            x, cache = layers[i + 1](x, caches[i])
            updated.append(cache)
        return x, torch.stack(updated)

    blocks = [Network(block, attention_layers()) for _ in range(depth)]
    return Network(stack, [nn.Embedding(WORDS, WIDTH), *blocks])


@dataclasses.dataclass
class Export:
    name: str
    network: Network
    inputs: dict[str, list[int | str]]  # An input called `tokens` holds integers.
    sizes: dict[str, list[int]]  # One for each run.

    def example(self, run: int) -> dict[str, Tensor]:
        return {
            name: torch.zeros(
                [self.sizes[dim][run] if isinstance(dim, str) else dim for dim in dims],
                dtype=torch.int64 if name == "tokens" else torch.float32,
            )
            for name, dims in self.inputs.items()
        }


def exports() -> list[Export]:
    image: dict[str, list[int | str]] = {"image": ["batch", 3, "height", "width"]}
    batch = {"batch": [2, 1, 3, 5]}
    odd = batch | {"height": [67, 33, 130, 45], "width": [91, 64, 37, 101]}
    patches = encoder_on(nn.Conv2d(3, WIDTH, 8, 8), lambda x: x.flatten(2).transpose(1, 2))
    strided = [nn.Conv1d(WIDTH, WIDTH, 3, 2) for _ in range(4)]
    speech = encoder_on(
        nn.Sequential(nn.Conv1d(1, WIDTH, 10, 5), *strided), lambda x: x.transpose(1, 2)
    )
    return [
        Export("resnet", resnet(), image, odd),
        Export(
            "unet", unet(), image, batch | {"height": [24, 8, 56, 40], "width": [32, 72, 8, 16]}
        ),
        Export("patch_encoder", patches, image, odd),
        Export(
            "speech_encoder",
            speech,
            {"audio": ["batch", 1, "samples"]},
            batch | {"samples": [1001, 400, 777, 1603]},
        ),
        Export(
            "cached_decoder",
            decoder(),
            {"tokens": ["batch", "seq"], "caches": [6, 2, "batch", HEADS, "past", WIDTH // HEADS]},
            batch | {"seq": [7, 1, 4, 9], "past": [11, 13, 1, 6]},
        ),
    ]


def export(spec: Export, folder: Path) -> None:
    path = folder / f"{spec.name}.onnx"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            spec.network.eval(),
            tuple(spec.example(0).values()),
            path,
            input_names=list(spec.inputs),
            dynamic_axes={
                name: {axis: dim for axis, dim in enumerate(dims) if isinstance(dim, str)}
                for name, dims in spec.inputs.items()
            },
            opset_version=18,
            dynamo=False,
        )
    # No tool gets the exporter's own answers.
    model = onnx.load(path)
    model.graph.ClearField("value_info")
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    onnx.save(model, path)

    names = [name for node in model.graph.node for name in node.output if name]
    model.graph.ClearField("output")
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    engine, runs = session(model), []
    for run in range(len(spec.sizes["batch"])):
        values = engine.run(names, {name: x.numpy() for name, x in spec.example(run).items()})
        runs.append(
            {
                "bind": {symbol: sizes[run] for symbol, sizes in spec.sizes.items()},
                "shapes": {name: value.shape for name, value in zip(names, values, strict=True)},
            }
        )
    path.with_suffix(".truth.json").write_text(json.dumps({"model": path.name, "runs": runs}))


def export_all(folder: Path) -> None:
    torch.manual_seed(0)
    folder.mkdir(parents=True, exist_ok=True)
    for spec in exports():
        export(spec, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    export_all(parser.parse_args().folder)
