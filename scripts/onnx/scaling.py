#!/usr/bin/env python3
"""Compares dimsat's time and memory on a model with those on ten copies of it in one graph."""

import argparse
import subprocess
import tempfile
import timeit
from pathlib import Path

import onnx

COPIES = 10


def multiplied(model: onnx.ModelProto) -> onnx.ModelProto:
    """The copies share their inputs. The model has no subgraphs."""
    result = onnx.ModelProto()
    result.CopyFrom(model)
    kept = {"", *(value.name for value in model.graph.input)}

    def renamed(name: str, copy: int) -> str:
        return name if name in kept else f"{name}#{copy}"

    for copy in range(1, COPIES):
        for node in model.graph.node:
            result.graph.node.append(node)
            result.graph.node[-1].input[:] = [renamed(name, copy) for name in node.input]
            result.graph.node[-1].output[:] = [renamed(name, copy) for name in node.output]
        for tensor in model.graph.initializer:
            if tensor.name not in kept:
                result.graph.initializer.append(tensor)
                result.graph.initializer[-1].name = renamed(tensor.name, copy)
    return result


def cost(dimsat: str, model: Path) -> tuple[float, float]:
    """The best time of the whole process in milliseconds, and its peak memory in MiB."""
    command = [dimsat, "infer", str(model), "--json"]
    seconds = timeit.repeat(
        lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), number=1, repeat=9
    )
    timed = subprocess.run(["time", "--format=%M", *command], capture_output=True, check=True)
    return min(seconds) * 1e3, int(timed.stderr.split()[-1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dimsat", help="the command, such as build/bin/dimsat")
    parser.add_argument("model", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        larger = Path(scratch, "larger.onnx")
        onnx.save(multiplied(onnx.load(args.model)), larger)
        costs = zip(cost(args.dimsat, args.model), cost(args.dimsat, larger), strict=True)
    for unit, (one, many) in zip(("ms", "MiB"), costs, strict=True):
        print(
            f"{one:.1f} {unit}, and {many:.1f} {unit} for {COPIES} copies: {many / one:.1f} times"
        )


if __name__ == "__main__":
    main()
