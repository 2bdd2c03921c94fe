#!/usr/bin/env python3
"""Counts the exit statuses of `dimsat check` on folders of models with recorded runs.

It asks about each size that ran and each that failed, and compares each model with its optimised
copy and with one in which a stride or a Reshape's target is changed.
"""

import argparse
import collections
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import onnx
from compare import load_truth
from onnx import numpy_helper

EXPECTED = {"ran": 0, "failed": 1, "optimised": 0, "changed": 1}


def change(model: onnx.ModelProto) -> bool:
    """Lengthens the last stride above 1, or else the last constant extent of a target."""
    nodes = list(reversed(model.graph.node))
    for attribute in (a for node in nodes for a in node.attribute if a.name == "strides"):
        if attribute.ints[0] > 1:
            attribute.ints[0] += 1
            return True
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    stored |= {n.output[0]: n.attribute[0].t for n in nodes if n.op_type == "Constant"}
    parts = {node.output[0]: node.input for node in nodes if node.op_type == "Concat"}
    for target in (node.input[1] for node in nodes if node.op_type == "Reshape"):
        for tensor in (stored[name] for name in parts.get(target, [target]) if name in stored):
            extents = numpy_helper.to_array(tensor).copy()
            if extents.ndim == 1 and extents.size and extents.max() > 1:
                extents[extents.argmax()] += 1
                tensor.CopyFrom(numpy_helper.from_array(extents, tensor.name))
                return True
    return False


def questions(dimsat: str, path: Path, scratch: Path) -> Iterator[tuple[str, list[str]]]:
    truth = load_truth(path) or {}
    flags = truth.get("flags", [])
    sizes = [("ran", run["bind"]) for run in truth.get("runs", [])]
    sizes += [("failed", binding) for binding in truth.get("rejected", [])]
    for kind, binding in sizes:
        yield kind, flags + [f"--range={name}={size}" for name, size in binding.items()]
    other = scratch / "other.onnx"
    subprocess.run([dimsat, "optimize", path, "-o", other], capture_output=True, check=True)
    yield "optimised", [*flags, f"--like={other}"]
    model = onnx.load(path)
    if change(model):
        onnx.save(model, other)
        yield "changed", [*flags, f"--like={other}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dimsat", help="the command, such as build/bin/dimsat")
    parser.add_argument("folders", nargs="+", type=Path)
    arguments = parser.parse_args()
    counts: dict[str, collections.Counter[int]] = {kind: collections.Counter() for kind in EXPECTED}
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(path for folder in arguments.folders for path in folder.glob("*.onnx")):
            for kind, flags in questions(arguments.dimsat, path, Path(scratch)):
                command = [arguments.dimsat, "check", path, *flags]
                done = subprocess.run(command, capture_output=True, text=True)
                counts[kind][done.returncode] += 1
                if done.returncode != EXPECTED[kind]:
                    print(path.name, kind, " ".join((done.stdout or done.stderr).split()))
    for kind, statuses in counts.items():
        print(
            f"{kind}: " + ", ".join(f"{n} gave {status}" for status, n in sorted(statuses.items()))
        )


if __name__ == "__main__":
    main()
