#!/usr/bin/env python3
"""Writes each model of some folders elsewhere with `dimsat infer -o`, and checks the result.

Whatever accepts the model must accept the result: onnx's full checker, and onnxruntime with its
optimisers on, at each recorded size. Apart from declarations and the order of nodes, the two must
be the same message.
"""

import argparse
import collections
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it as it loads.

import numpy as np
import onnx
import onnxruntime
from compare import load_truth


def strip(graph: onnx.GraphProto) -> None:
    graph.ClearField("value_info")
    for value in [*graph.input, *graph.output]:
        value.ClearField("type")
    graph.node.sort(key=lambda node: list(node.output))
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                strip(attribute.g)


def meaning(path: Path) -> onnx.ModelProto:
    model = onnx.load(path, load_external_data=False)
    strip(model.graph)
    return model


def ones(value: onnx.ValueInfoProto, binding: dict[str, int]) -> Any:
    tensor = value.type.tensor_type
    shape = [
        binding.get(dim.dim_param, binding.get(f"{value.name}[{axis}]", dim.dim_value))
        for axis, dim in enumerate(tensor.shape.dim)
    ]
    return np.ones(shape, onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))


def run(path: Path, original: Path) -> None:
    inputs = {v.name: v for v in onnx.load(original, load_external_data=False).graph.input}
    engine = onnxruntime.InferenceSession(path)
    for recorded in (load_truth(original) or {"runs": []})["runs"]:
        engine.run(
            None, {v.name: ones(inputs[v.name], recorded["bind"]) for v in engine.get_inputs()}
        )


CHECKS: dict[str, Callable[[Path, Path], None]] = {
    "checker": lambda path, _: onnx.checker.check_model(path, full_check=True),
    "onnxruntime": run,
}


def refusal(check: str, path: Path, original: Path) -> str | None:
    try:
        CHECKS[check](path, original)
    except Exception as error:  # onnxruntime's errors have no common base.
        return str(error)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dimsat", help="the command, such as build/bin/dimsat")
    parser.add_argument("folders", nargs="+", type=Path)
    args = parser.parse_args()
    onnxruntime.set_default_logger_severity(4)
    counts = collections.Counter(models=0, broken=0)
    for model in [path for folder in args.folders for path in sorted(folder.glob("*.onnx"))]:
        with tempfile.TemporaryDirectory() as scratch:
            written = Path(scratch, "written.onnx")
            command = [args.dimsat, "infer", model, "-o", written]
            subprocess.run(command, capture_output=True, check=True)
            faults = [] if meaning(model) == meaning(written) else ["more than shapes changed"]
            for check in CHECKS:
                if (problem := refusal(check, written, model)) is None:
                    counts[f"accepted by {check}"] += 1
                elif refusal(check, model, model) is None:
                    faults.append(f"{check}: {problem[:300]}")
                else:
                    print(f"{model.name}: {check} accepts neither it nor the result")
        counts.update(models=1, broken=bool(faults))
        for fault in faults:
            print(f"{model.name}: {fault}")
    print(", ".join(f"{key} {count}" for key, count in counts.items()))
    raise SystemExit(counts["broken"] > 0 or counts["models"] == 0)


if __name__ == "__main__":
    main()
