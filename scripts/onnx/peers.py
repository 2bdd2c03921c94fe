#!/usr/bin/env python3
"""Runs dimsat beside onnx, onnxruntime and onnx-shape-inference, for time and for accuracy.

Each tool starts from the file. dimsat's time is that of the whole process, with its JSON written;
the others run inside this one, already imported, as does dimsat's Python module.
A model counts with the best of its repeats, and one on which a tool fails with the time until then.

Accuracy needs NAME.truth.json[.gz] beside NAME.onnx, as export_models.py writes it. A dynamic
dimension is one that differs between the recorded runs. It is exact if the tool gives a formula
over the input dimensions that matches them all; any dimension that a run contradicts is wrong.
"""

import argparse
import dataclasses
import functools
import importlib
import json
import logging
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it as it loads.

import matplotlib.pyplot as plt
import onnx
import onnx_ir
import sympy
from compare import load_truth
from formulas import evaluate
from onnx_shape_inference import infer_symbolic_shapes
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

# The size at a binding of the inputs, or None if the tool does not know.
Dim = Callable[[dict[str, int]], float | None]
Shapes = dict[str, list[Dim]]


@dataclasses.dataclass
class Tool:
    name: str
    infer: Callable[[Path], Any]  # The timed part.
    read: Callable[[Any], Shapes]
    seconds: float = 0
    dynamic: int = 0
    exact: int = 0
    wrong: int = 0
    failed: int = 0

    def measure(self, path: Path, repeats: int) -> Shapes:
        times, result = [], None
        for _ in range(repeats):
            start = time.perf_counter()
            try:
                result = self.infer(path)
            except Exception:  # The tools' errors have no common base.
                result = None
            times.append(time.perf_counter() - start)
        self.seconds += min(times)
        self.failed += result is None
        return {} if result is None else self.read(result)

    def score(self, shapes: Shapes, truth: dict[str, Any]) -> None:
        for name in truth["runs"][0]["shapes"]:
            runs = [(r["bind"], r["shapes"][name]) for r in truth["runs"] if name in r["shapes"]]
            ranks, dims = {len(real) for _, real in runs}, shapes.get(name)
            if dims is not None and ranks != {len(dims)}:
                self.wrong, dims = self.wrong + 1, None
            for axis in range(min(ranks) if len(ranks) == 1 else 0):
                sizes = [real[axis] for _, real in runs]
                said = [dims[axis](binding) if dims else None for binding, _ in runs]
                self.wrong += any(a not in (None, b) for a, b in zip(said, sizes, strict=True))
                if len(set(sizes)) > 1 and axis not in truth.get("data_dependent", {}).get(
                    name, []
                ):
                    self.dynamic += 1
                    self.exact += said == sizes


def read_dimsat(output: bytes | str) -> Shapes:
    result = json.loads(output)
    labels = {name: symbol.get("label") for name, symbol in result["symbols"].items()}

    def size(dim: str | int, binding: dict[str, int]) -> int | None:
        return evaluate(dim, {name: binding[k] for name, k in labels.items() if k in binding})

    return {
        name: [functools.partial(size, dim) for dim in value["shape"]]
        for name, value in result["values"].items()
        if value["shape"] is not None
    }


@functools.cache
def sympy_size(formula: str, binding: tuple[tuple[str, int], ...]) -> float | None:
    try:
        return float(sympy.sympify(formula, {name: sympy.Integer(size) for name, size in binding}))
    except (TypeError, AttributeError, sympy.SympifyError):  # It has a made-up symbol.
        return None


def read_model(model: onnx.ModelProto) -> Shapes:
    def size(dim: onnx.TensorShapeProto.Dimension, binding: dict[str, int]) -> float | None:
        if dim.HasField("dim_value"):
            return dim.dim_value
        return sympy_size(dim.dim_param, tuple(binding.items()))

    return {
        value.name: [functools.partial(size, dim) for dim in value.type.tensor_type.shape.dim]
        for value in [*model.graph.value_info, *model.graph.output]
        if value.type.tensor_type.HasField("shape")
    }


def make_tools(dimsat: Path) -> list[Tool]:
    def load(path: Path) -> onnx.ModelProto:
        return onnx.load(path, load_external_data=False)

    def run_dimsat(path: Path) -> Path:
        with open("dimsat.json", "wb") as output:
            command = [str(dimsat), "infer", str(path), "--json"]
            subprocess.run(command, stdout=output, stderr=subprocess.DEVNULL, check=True)
        return Path("dimsat.json")

    return [
        Tool("dimsat", run_dimsat, lambda output: read_dimsat(output.read_bytes())),
        Tool(
            f"onnx {version('onnx')}",
            lambda path: onnx.shape_inference.infer_shapes(load(path), data_prop=True),
            read_model,
        ),
        Tool(
            f"onnxruntime {version('onnxruntime')}",
            lambda path: SymbolicShapeInference.infer_shapes(load(path), auto_merge=True),
            read_model,
        ),
        Tool(
            f"onnx-shape-inference {version('onnx-shape-inference')}",
            lambda path: infer_symbolic_shapes(onnx_ir.load(path), warn_on_missing=False),
            lambda model: read_model(onnx_ir.to_proto(model)),
        ),
    ]


def module_tool() -> Tool:
    dimsat = importlib.import_module("dimsat")
    return Tool("dimsat, Python module", dimsat.infer, lambda result: read_dimsat(result.to_json()))


def print_table(tools: list[Tool], models: int) -> None:
    print(f"models: {models}, dynamic dimensions: {tools[0].dynamic}\n")
    print("| Tool | Exact | Wrong | Failed | Time | Times dimsat's |\n|---|--:|--:|--:|--:|--:|")
    for tool in tools:
        accuracy = f"{tool.exact:,} | {tool.wrong:,}" if tool.dynamic else "- | -"
        ratio = tool.seconds / tools[0].seconds
        speed = f"{tool.seconds * 1e3:,.1f} ms | {ratio:.1f}"
        print(f"| {tool.name} | {accuracy} | {tool.failed} | {speed} |")


def draw_chart(tools: list[Tool], models: int, path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "dimsat", "font.size": 10})
    figure, (left, right) = plt.subplots(
        1, 2, figsize=(9.5, 2.4), sharey=True, layout="constrained"
    )
    names = [tool.name for tool in tools]
    colours = ["#1f6fb4" if name.startswith("dimsat") else "#9aa4ad" for name in names]
    shares = [100 * tool.exact / max(tool.dynamic, 1) for tool in tools]
    notes = [f"{share:.1f}%, {tool.wrong} wrong" for share, tool in zip(shares, tools, strict=True)]
    left.bar_label(left.barh(names, shares, color=colours), notes, padding=4)
    left.set(
        title=f"Exact, of {tools[0].dynamic:,} dynamic dimensions",
        xlim=(0, 150),
        xticks=[0, 50, 100],
    )
    left.invert_yaxis()
    times = [tool.seconds * 1e3 for tool in tools]
    right.bar_label(
        right.barh(names, times, color=colours), [f"{ms:,.0f} ms" for ms in times], padding=4
    )
    right.set(title=f"Time for {models} models", xlim=(0, 1.25 * max(times)))
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def absolute(text: str) -> Path:
    return Path(text).absolute()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("dimsat", type=absolute, help="the command, such as build/bin/dimsat")
    parser.add_argument(
        "folder", type=absolute, nargs="?", help="of models; else it exports some, with PyTorch"
    )
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--chart", type=absolute, metavar="FILE.svg")
    parser.add_argument("--module", action="store_true", help="also time dimsat.infer(path)")
    args = parser.parse_args()
    logging.disable()
    tools = make_tools(args.dimsat)
    if args.module:
        tools.insert(1, module_tool())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # When onnxruntime's tool fails, it saves a model in the current folder.
        if args.folder is None:
            from export_models import export_all

            args.folder = Path(scratch, "models")
            export_all(args.folder)
        models = sorted(args.folder.glob("*.onnx"))
        if not models:
            parser.error(f"there is no .onnx file in {args.folder}")
        for model in models:
            truth = load_truth(model)
            for tool in tools:
                shapes = tool.measure(model, args.repeats)
                if truth:
                    tool.score(shapes, truth)
    print_table(tools, len(models))
    if args.chart:
        draw_chart(tools, len(models), args.chart)


if __name__ == "__main__":
    main()
