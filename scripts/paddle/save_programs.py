#!/usr/bin/env python3
"""Saves sample programs with paddle.jit.save, and keeps their JSON only."""

# The samples branch with statements, as users' code does.
# ruff: noqa: SIM108

from __future__ import annotations

import argparse
import pathlib
import shutil
import tempfile
import warnings
from collections.abc import Callable
from typing import Any

from pir import paddle

VISION_MODELS = [
    "alexnet",
    "densenet121",
    "googlenet",
    "inception_v3",
    "mobilenet_v1",
    "mobilenet_v2",
    "mobilenet_v3_small",
    "resnet18",
    "resnext50_32x4d",
    "shufflenet_v2_x0_25",
    "squeezenet1_1",
    "vgg11",
]


def counter_loop(x: Any) -> Any:
    i = paddle.zeros([], "int64")
    y = x
    while i <= 10:
        y = paddle.concat([y, x])
        i += 1
    return y, paddle.zeros([i])


def loop_over_rows(x: Any) -> Any:
    """Does not run for fewer than three rows."""
    i = paddle.full([], 2, "int64")
    y = x
    while i < paddle.shape(x)[0]:
        y = paddle.concat([y, x[:, :1]], axis=1)
        i += 1
    return y


def loop_on_data(x: Any) -> Any:
    y = x
    while y.mean() < 0.5:
        y = paddle.concat([y, y[:1]]) + 1
    return y


def nested_loops(x: Any) -> Any:
    y = x
    for _ in range(paddle.shape(x)[0]):
        for _ in range(paddle.shape(x)[1]):
            y = paddle.concat([y, x[:1]])
    return y


def loop_over_prefixes(x: Any) -> Any:
    total = x[0]
    for i in range(paddle.shape(x)[0]):
        total = total + x[: i + 1].sum(axis=0)
    return total


def loop_into_array(x: Any) -> Any:
    rows = []
    for i in range(paddle.shape(x)[0]):
        rows.append(x[i] * 2)
    return paddle.stack(rows, axis=1), paddle.concat(rows), rows[0]


def branch_on_shape(x: Any) -> Any:
    if paddle.shape(x)[0] > 4:
        y = x[::2]
    else:
        y = paddle.concat([x, x])
    return y + 1


def branch_on_data(x: Any) -> Any:
    if x.mean() > 0:
        y = paddle.concat([x, x])
    else:
        y = x * 2
    return y + 1


def branch_with_requirement(x: Any) -> Any:
    """Only the first branch needs an even width."""
    if paddle.shape(x)[0] > 6:
        y = paddle.split(x, 2, axis=1)[0]
    else:
        y = x + 1
    return y


def branch_into_array(x: Any) -> Any:
    parts = paddle.tensor.create_array("float32")
    paddle.tensor.array_write(x, paddle.zeros([1], "int64"), parts)
    if paddle.shape(x)[1] > 5:
        paddle.tensor.array_write(x * 2, paddle.tensor.array_length(parts), parts)
        x = x + 1
    return paddle.concat(parts), x


def branch_in_loop(x: Any) -> Any:
    y = x
    for _ in range(paddle.shape(x)[0]):
        if y.mean() > 0:
            y = y - 1
        else:
            y = y * 2
    return y


def array_edits(x: Any) -> Any:
    parts = paddle.tensor.create_array("float32", [x, x + 1, x[::2], x[:, :1]])
    last = paddle._C_ops.array_pop(parts, -1)
    third = paddle.tensor.array_read(parts, paddle.full([1], 2, "int64"))
    copy = paddle.assign(parts)
    return last, third, paddle.concat(copy[0:2], axis=1)


def updates_in_place(x: Any) -> Any:
    """The loop reads a counter that it changes through another value."""
    limit = paddle.shape(x)[1]
    count = paddle.zeros([], "int64")
    y = x
    while count < limit:
        y = paddle.concat([y, x[:1]])
        paddle.assign(count + 2, output=count)
    return y, x[:count]


CONTROL_FLOW: list[Callable[[Any], Any]] = [
    counter_loop,
    loop_over_rows,
    loop_on_data,
    nested_loops,
    loop_over_prefixes,
    loop_into_array,
    branch_on_shape,
    branch_on_data,
    branch_with_requirement,
    branch_into_array,
    branch_in_loop,
    array_edits,
    updates_in_place,
]


def save(model: Any, inputs: dict[str, list[int | None]], path: pathlib.Path) -> None:
    if isinstance(model, paddle.nn.Layer):
        model.eval()
    specs = [paddle.static.InputSpec(shape, "float32", name) for name, shape in inputs.items()]
    with tempfile.TemporaryDirectory() as folder:
        static = paddle.jit.to_static(model, input_spec=specs, full_graph=True)
        paddle.jit.save(static, f"{folder}/model")
        shutil.copyfile(f"{folder}/model.json", path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--vision", action="store_true", help="add paddle.vision.models")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # Paddle warns of each function without parameters.
    args.folder.mkdir(parents=True, exist_ok=True)
    for function in CONTROL_FLOW:
        save(function, {"x": [None, None]}, args.folder / f"{function.__name__}.json")
    tokens: list[int | None] = [None, None, 16]
    nn = paddle.nn
    save(nn.TransformerEncoderLayer(16, 4, 24), {"x": tokens}, args.folder / "encoder_layer.json")
    decoder_inputs = {"x": tokens, "memory": tokens}
    save(nn.TransformerDecoderLayer(16, 4, 24), decoder_inputs, args.folder / "decoder_layer.json")
    save(nn.LSTM(16, 8, direction="bidirect"), {"x": tokens}, args.folder / "lstm.json")
    for name in VISION_MODELS if args.vision else []:
        model = getattr(paddle.vision.models, name)()
        side = 224 if name.startswith("shufflenet") else None  # It cannot be saved otherwise.
        save(model, {"x": [None, 3, side, side]}, args.folder / f"{name}.json")


if __name__ == "__main__":
    main()
