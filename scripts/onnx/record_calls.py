#!/usr/bin/env python3
"""Runs each call in tests/onnx_recordings/*.txt at awkward sizes and writes the shapes under it."""

import argparse
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it as it loads.

import numpy as np
import onnx
from calls import RECORDINGS, Call, Feeds, dtype_name, is_call, session
from onnx.reference import ReferenceEvaluator
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

SIZES = [1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 12, 13]
RUNS, SMALLEST, REJECTIONS, ATTEMPTS = 4, 5, 2, 400


def describe(dtype: str, shape: tuple[int, ...]) -> str:
    return f"{dtype}[{','.join(map(str, shape))}]"


def inferred_by_onnxruntime(model: onnx.ModelProto, feeds: Feeds) -> list[str]:
    for value in model.graph.input:
        for axis, size in enumerate(feeds[value.name].shape):
            value.type.tensor_type.shape.dim[axis].dim_value = size
    types = [y.type.tensor_type for y in SymbolicShapeInference.infer_shapes(model).graph.output]
    return [
        describe(
            onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type).name,
            tuple(dim.dim_value for dim in tensor.shape.dim),
        )
        for tensor in types
    ]


def runner(call: Call) -> Callable[[Feeds], list[str]]:
    if "!inferred" in call.flags:
        return lambda feeds: inferred_by_onnxruntime(call.model(), feeds)
    engine: Any = (
        ReferenceEvaluator(call.model()) if "!reference" in call.flags else session(call.model())
    )
    return lambda feeds: [describe(dtype_name(y), y.shape) for y in engine.run(None, feeds)]


def total(sizes: str) -> int:
    return sum(int(entry.split("=")[1]) for entry in sizes.split())


def record(call: Call, edges: bool) -> list[str]:
    random = np.random.default_rng(zlib.crc32(call.line.encode()))
    run = runner(call)
    runs: dict[str, str] = {}
    rejections: dict[str, str] = {}
    for _ in range(ATTEMPTS if call.symbols() else 1):
        binding = {name: int(random.choice(SIZES)) for name in call.symbols()}
        sizes = "".join(f" {name}={size}" for name, size in binding.items())
        try:
            runs[sizes] = " ".join(run(call.feeds(binding, random)))
        except Exception as error:  # onnxruntime's errors have no common base.
            rejections[sizes] = str(error)
        enough = len(runs) >= RUNS and (len(rejections) >= REJECTIONS or len(runs) >= 8 * RUNS)
        if enough and not edges:
            break
    if not runs:
        raise SystemExit(f"never ran: {call.line}\n{next(iter(rejections.values()))}")
    # A departure shows at the smallest sizes.
    chosen = sorted(runs, key=total)[:SMALLEST] if edges else []
    lines = [f" {sizes} -> {runs[sizes]}" for sizes in dict.fromkeys(chosen + list(runs)[:RUNS])]
    return lines + [f" {sizes} -> rejected" for sizes in list(rejections)[:REJECTIONS]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="*", type=Path, default=sorted(RECORDINGS.glob("[a-z]*_ops.txt"))
    )
    for path in parser.parse_args().files:
        lines = []
        edges = path.name == "departures_ops.txt"
        for line in path.read_text().splitlines():
            if not line.startswith(" "):
                lines += [line, *(record(Call(line), edges) if is_call(line) else [])]
        path.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
