#!/usr/bin/env python3
"""Times onnxruntime on one step of a decoder, before and after `dimsat optimize`.

The two take turns, with one thread and onnxruntime's own optimisers on. Each figure is a median.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from sessions import onnxruntime  # type: ignore[attr-defined]


def load(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(path, options)


def medians(jobs: list[Callable[[], object]], rounds: int) -> list[float]:
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, own in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dimsat", help="the command, such as build/bin/dimsat")
    parser.add_argument("model", type=Path)
    parser.add_argument("sizes", nargs="+", metavar="LABEL=SIZE")
    arguments = parser.parse_args()
    sizes = {label: int(size) for label, size in (text.rsplit("=", 1) for text in arguments.sizes)}
    feeds = {}
    for value in onnx.load(arguments.model).graph.input:
        tensor = value.type.tensor_type
        shape = [
            sizes[dim.dim_param] if dim.dim_param else dim.dim_value for dim in tensor.shape.dim
        ]
        feeds[value.name] = np.ones(shape, onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))
    with tempfile.TemporaryDirectory() as scratch:
        paths = [arguments.model, Path(scratch, "optimised.onnx")]
        subprocess.check_output([arguments.dimsat, "optimize", paths[0], "-o", paths[1]])
        loads = medians([partial(load, path) for path in paths], 31)
        steps = medians([partial(load(path).run, None, feeds) for path in paths], 2001)
    for name, (before, after) in {"load": loads, "step": steps}.items():
        print(f"{name}: {before * 1e3:.3f} ms to {after * 1e3:.3f} ms, {before / after:.2f} times")


if __name__ == "__main__":
    main()
