#!/usr/bin/env python3
"""Runs PIR programs in real Paddle, with random weights, and writes NAME.truth.json for each.

model           the program's path, from the truth file's folder
runs            for each binding of the input sizes that ran, the shape of each top-level tensor
rejected        the bindings that Paddle refused
data_dependent  the axes that changed with the contents of the inputs

Paddle lets a convolution or a pooling return an empty tensor, where dimsat requires one window at
least. Such a binding goes in neither list.
"""

from __future__ import annotations

import argparse
import json
import os
import pathlib
import random
import re
from typing import Any

import numpy as np
from pir import SHORT_DTYPES, is_written, load_program, paddle, top_ops

Shapes = dict[str, list[int]]

BATCH_SIZES = [1, 2, 3]
IMAGE_SIZES = [5, 17, 31, 32, 33, 47, 61, 63, 64, 75, 89, 96, 97, 127]
LARGE_IMAGE_SIZES = [207, 223, 224, 225, 227, 230, 254]
SMALL_SIZES = [1, 2, 3, 4, 5, 6, 7, 9, 11, 12, 13, 17]
WANTED_RUNS = 6
MOST_ATTEMPTS = 50
MOST_REJECTIONS = 12


def parameters_as_inputs(document: Any) -> None:
    """Lets the program run without its weights file."""
    for op in top_ops(document):
        if op["#"] != "p":
            continue
        element, dims = op["O"]["TT"]["D"][:2]
        dtype = next(name for name, short in SHORT_DTYPES.items() if element["#"] == f"0.t_{short}")
        attributes = {
            "name": ("0.a_str", op["A"][3]),
            "shape": ("1.a_intarray", dims),
            "dtype": ("1.a_dtype", dtype),
            "place": ("1.a_place", [0, 0, ""]),
        }
        listed = [{"N": name, "AT": {"#": kind, "D": d}} for name, (kind, d) in attributes.items()]
        op.update({"#": "1.data", "I": [], "O": [op["O"]], "OA": [], "A": listed})


class Program:
    def __init__(self, path: pathlib.Path) -> None:
        document = json.loads(path.read_text())
        parameters_as_inputs(document)
        ops = top_ops(document)
        ops[:] = [op for op in ops if op["#"] != "1.fetch"]
        self.program = load_program(document)
        self.executor = paddle.static.Executor(paddle.CPUPlace())
        self.scope = paddle.static.Scope()
        self.tensors: dict[str, Any] = {}
        self.inputs: dict[str, Any] = {}
        for saved, op in zip(ops, self.program.global_block().ops, strict=True):
            for result, value in zip(saved["O"], op.results(), strict=True):
                if result["TT"]["#"] == "0.t_dtensor":
                    self.tensors[f"%{result['%']}"] = value
            if saved["#"] == "1.data":
                self.inputs[op.attrs()["name"]] = op.result(0)
        self.windows = [f"%{op['O'][0]['%']}" for op in ops if re.search("conv|pool", op["#"])]
        self.branches = any("regions" in op for op in ops)

    def draw_binding(self, generator: random.Random, attempt: int) -> dict[str, int]:
        """In every second attempt, an axis has the same size in all inputs."""
        tied = attempt % 2 == 0
        image_sizes = IMAGE_SIZES if attempt < MOST_ATTEMPTS // 2 else LARGE_IMAGE_SIZES
        binding: dict[str, int] = {}
        by_axis: dict[int, int] = {}
        for name, value in self.inputs.items():
            for axis in (axis for axis, extent in enumerate(value.shape) if extent == -1):
                image = len(value.shape) == 4 and value.shape[1] in (1, 3)
                pool = SMALL_SIZES if not image else image_sizes if axis else BATCH_SIZES
                size = generator.choice(pool)
                binding[f"{name}[{axis}]"] = by_axis.setdefault(axis, size) if tied else size
        return binding

    def run(self, binding: dict[str, int], centre: float) -> Shapes:
        noise = np.random.default_rng(0).uniform(0, 0.01, 1009) + centre
        feed = {}
        for name, value in self.inputs.items():
            shape = [binding.get(f"{name}[{axis}]", dim) for axis, dim in enumerate(value.shape)]
            dtype = paddle.base.data_feeder.convert_dtype(value.dtype)
            feed[name] = np.resize(noise.astype(dtype), shape)
        fetched = self.executor.run(
            self.program, feed, list(self.tensors.values()), scope=self.scope, return_numpy=False
        )
        return {
            name: tensor.shape()
            for name, tensor in zip(self.tensors, fetched, strict=True)
            if is_written(tensor)
        }


def record(path: pathlib.Path, folder: pathlib.Path) -> None:
    program, generator = Program(path), random.Random(path.stem)
    runs: list[dict[str, Any]] = []
    rejected: list[dict[str, int]] = []
    varying: dict[str, set[int]] = {}
    for attempt in range(MOST_ATTEMPTS):
        binding = program.draw_binding(generator, attempt)
        if binding in rejected or any(run["bind"] == binding for run in runs):
            continue
        try:
            outcomes = [program.run(binding, c) for c in ([0, -1, 3] if program.branches else [0])]
        except (ValueError, RuntimeError, IndexError):
            rejected.append(binding)
            continue
        if any(0 in outcomes[0].get(name, [0]) for name in program.windows):
            continue
        for other in outcomes[1:]:
            for name in outcomes[0].keys() & other.keys():
                pairs = enumerate(zip(outcomes[0][name], other[name], strict=False))
                varying.setdefault(name, set()).update(axis for axis, (a, b) in pairs if a != b)
        runs.append({"bind": binding, "shapes": outcomes[len(runs) % len(outcomes)]})
        if len(runs) == WANTED_RUNS:
            break
    truth = {
        "model": os.path.relpath(path, folder),
        "runs": runs,
        "rejected": rejected[:MOST_REJECTIONS],
        "data_dependent": {name: sorted(axes) for name, axes in sorted(varying.items()) if axes},
    }
    (folder / f"{path.stem}.truth.json").write_text(json.dumps(truth, separators=(",", ":")) + "\n")
    print(f"{path.name}: {len(runs)} runs, {len(rejected)} rejected", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("programs", nargs="+", type=pathlib.Path)
    parser.add_argument("--out", required=True, type=pathlib.Path, help="folder for truth files")
    args = parser.parse_args()
    paddle.enable_static()
    args.out.mkdir(parents=True, exist_ok=True)
    for path in args.programs:
        if not path.name.endswith(".truth.json"):
            record(path, args.out)


if __name__ == "__main__":
    main()
