#!/usr/bin/env python3
"""Infers each node test of the onnx package and compares with its expected outputs.

The declared outputs are removed first, so every answer comes from a rule. The expected outputs are
the specification's, so the first three modes infer with `--runtime spec`. The modes:

  given     the inputs as they are
  symbolic  a symbol for each input dimension
  exported  the same, but small operands such as axes and sizes are constants, as in real models
  written   `-o` on the symbolic model: onnx's checker and onnxruntime accept the result whenever
            they accept the model
  varied    as exported, and onnxruntime runs again with one dimension changed, for each of them;
            this also takes the calls of runtime/calls/onnx, and so the other domains

Exits 1 if a shape, an element type or a bound is wrong, or if dimsat fails.
"""

import argparse
import collections
import dataclasses
import importlib
import json
import multiprocessing
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from compare import Comparison, Json
from onnx import numpy_helper
from onnx.backend.test.case.node import collect_testcases
from sessions import session

MODES = ["given", "symbolic", "exported", "written", "varied"]
SMALL = 16


@dataclasses.dataclass
class Test:
    name: str
    model: onnx.ModelProto
    inputs: dict[str, Any]
    outputs: dict[str, Any]


def load_tests() -> Iterator[Test]:
    def named(values: Any, data: Any) -> dict[str, Any]:
        return {
            value.name: numpy_helper.to_array(item) if isinstance(item, onnx.TensorProto) else item
            for value, item in zip(values, data, strict=False)
        }

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = collect_testcases("")
    for case in cases:
        if case.model and case.data_sets and not any(node.domain for node in case.model.graph.node):
            graph, (inputs, outputs) = case.model.graph, case.data_sets[0]
            yield Test(
                case.name, case.model, named(graph.input, inputs), named(graph.output, outputs)
            )


def recorded_calls() -> Iterator[Test]:
    """Each call that onnxruntime can run, at its first recorded sizes, less its outputs."""
    sys.path.append(str(Path(__file__).parents[1] / "runtime"))
    record, onnx_runner = map(importlib.import_module, ("record", "onnx_runner"))
    for path in sorted(record.RECORDINGS.glob("onnx/*.txt")):
        for call, runs in record.read_recordings(path).items():
            if not {"reference", "inferred"} & set(call.notes):
                runner = onnx_runner.Runner(call)
                outputs = dict.fromkeys(value.name for value in runner.model.graph.output)
                yield Test(
                    call.sketch, runner.model, runner.feeds(record.sizes_in(runs)[0]), outputs
                )


def tensors(test: Test) -> Iterator[tuple[str, Any]]:
    names = {value.name for value in test.model.graph.input if value.type.HasField("tensor_type")}
    return ((name, np.asarray(data)) for name, data in test.inputs.items() if name in names)


def with_constants(test: Test) -> Test:
    model = onnx.ModelProto()
    model.CopyFrom(test.model)
    inputs = dict(test.inputs)
    for position, (name, data) in enumerate(tensors(test)):
        is_operand = position > 0 or data.ndim == 0 or data.dtype == np.int64
        if is_operand and data.ndim <= 1 and data.size <= SMALL and data.dtype.kind in "biuf":
            model.graph.input.remove(next(v for v in model.graph.input if v.name == name))
            model.graph.initializer.append(numpy_helper.from_array(inputs.pop(name), name))
    return Test(test.name, model, inputs, test.outputs)


def prepare(test: Test, symbolic: bool, declared: bool = False) -> onnx.ModelProto:
    model = onnx.ModelProto()
    model.CopyFrom(test.model)
    for i, value in enumerate(model.graph.input):
        for axis, dim in enumerate(value.type.tensor_type.shape.dim if symbolic else []):
            dim.dim_param = f"in{i}_{axis}"
    if not declared:
        model.graph.ClearField("value_info")
        for value in model.graph.output:
            value.ClearField("type")
    return model


def sizes(model: onnx.ModelProto, inputs: dict[str, Any]) -> dict[str, int]:
    """By the label that dimsat gives each dimension that is not a number."""
    return {
        dim.dim_param or f"{value.name}[{axis}]": size
        for value in model.graph.input
        if value.type.HasField("tensor_type")
        for axis, (dim, size) in enumerate(
            zip(value.type.tensor_type.shape.dim, np.shape(inputs[value.name]), strict=False)
        )
        if not dim.HasField("dim_value")
    }


def variations(test: Test) -> Iterator[dict[str, Any]]:
    """Each axis grown, shrunk and set to 1: in one input, then in all that have its size."""

    def resized(data: Any, axes: list[int], size: int) -> Any:
        for axis in axes:
            data = np.take(data, np.arange(size), axis, mode="wrap")
        return data

    arrays = {name: data for name, data in tensors(test) if data.size}
    for name, data in arrays.items():
        for axis, old in enumerate(data.shape):
            for size in sorted({1, old - 1, old + 1, 2 * old + 1} - {0, old}):
                yield test.inputs | {name: resized(data, [axis], size)}
    for old in sorted({size for data in arrays.values() for size in data.shape}):
        yield test.inputs | {
            name: resized(
                data, [a for a, size in enumerate(data.shape) if size == old], 2 * old + 1
            )
            for name, data in arrays.items()
        }


def run_variations(test: Test, model: onnx.ModelProto, results: Any) -> None:
    try:
        engine = session(model)
    except Exception:  # onnxruntime's errors have no common base.
        return
    for inputs in variations(test):
        try:
            outputs = engine.run(None, inputs)
        except Exception:
            continue
        named = dict(zip(test.outputs, outputs, strict=True))
        for name, expected in test.outputs.items():
            # onnxruntime hands 8-bit floats to Python as bytes.
            if isinstance(expected, np.ndarray) and expected.dtype.name.startswith("float8"):
                named[name] = named[name].view(expected.dtype)
        results.send((sizes(model, inputs), named))


def varied_runs(
    test: Test, model: onnx.ModelProto
) -> Iterator[tuple[dict[str, int], dict[str, Any]]]:
    """In a child process, since a kernel may crash on sizes that it does not check."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=run_variations, args=(test, model, sender))
    child.start()
    sender.close()
    try:
        while True:
            yield receiver.recv()
    except EOFError:
        child.join()


def refusal(check: Callable[[onnx.ModelProto], Any], model: onnx.ModelProto) -> str:
    try:
        check(model)
    except Exception as error:
        return str(error).strip() or "refused"
    return ""


class Runner:
    def __init__(self, dimsat: str, folder: Path, verbose: bool) -> None:
        self.dimsat, self.folder, self.verbose = dimsat, folder, verbose
        self.counts: dict[str, collections.Counter[str]] = collections.defaultdict(
            collections.Counter
        )

    def note(self, mode: str, test: Test, kind: str, detail: str) -> None:
        self.counts[mode][kind] += 1
        if self.verbose or kind in ("wrong", "failed"):
            print(f"{mode} {test.name[:150]}: {kind}: {detail[:300]}", flush=True)

    def infer(self, mode: str, test: Test, model: onnx.ModelProto, *flags: str) -> Json | None:
        self.counts[mode]["tests"] += 1
        path = self.folder / "model.onnx"
        onnx.save(model, path)
        empty = [f"--allow-empty={k}" for k, size in sizes(model, test.inputs).items() if size == 0]
        command = [self.dimsat, "infer", str(path), "--json", *empty, *flags]
        call = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        if call.returncode != 0:
            self.note(mode, test, "failed", f"exit {call.returncode}: {call.stderr.strip()}")
            return None
        result: Json = json.loads(call.stdout)
        if result["unsupported"]:
            self.note(mode, test, "failed", f"no rule for {result['unsupported']}")
        return result

    @staticmethod
    def compare(result: Json, by_label: dict[str, int], outputs: dict[str, Any]) -> Comparison:
        labels = {name: symbol.get("label") for name, symbol in result["symbols"].items()}
        comparison = Comparison(
            result, {n: by_label[k] for n, k in labels.items() if k in by_label}
        )
        if not comparison.broken_requirements():
            comparison.add_outputs(outputs)
        return comparison

    def check_expected(self, mode: str, test: Test, model: onnx.ModelProto) -> None:
        if result := self.infer(mode, test, model, "--runtime=spec"):
            seen = self.compare(result, sizes(model, test.inputs), test.outputs)
            self.counts[mode].update(dims=seen.dims, exact=seen.exact, data=seen.from_data)
            if faults := seen.faults + [f"needs {claim}" for claim in seen.broken_requirements()]:
                self.note(mode, test, "wrong", faults[0])
            elif not (seen.typed and seen.ranked) or seen.exact + seen.from_data < seen.dims:
                self.note(mode, test, "open", str([result["values"].get(y) for y in test.outputs]))

    def check_written(self, test: Test) -> None:
        model, path = prepare(test, symbolic=True, declared=True), self.folder / "written.onnx"
        if not self.infer("written", test, model, "-o", str(path)):
            return
        checks: dict[str, Callable[[onnx.ModelProto], Any]] = {
            "checker": lambda m: onnx.checker.check_model(m, full_check=True),
            "onnxruntime": lambda m: session(m).run(None, test.inputs),
        }
        for name, check in checks.items():
            if not (problem := refusal(check, onnx.load(path))):
                self.counts["written"][f"accepted by {name}"] += 1
            elif not refusal(check, model):
                self.note("written", test, "wrong", f"{name}: {problem}")

    def check_varied(self, test: Test) -> None:
        model = prepare(test, symbolic=True)
        if not (result := self.infer("varied", test, model)):
            return
        runs = [self.compare(result, *run) for run in varied_runs(test, model)]
        self.counts["varied"]["runs"] += len(runs)
        if faults := [fault for run in runs for fault in run.faults]:
            warned = any("onnxruntime" in warning for warning in result["warnings"])
            self.note("varied", test, "warned of a disagreement" if warned else "wrong", faults[0])
        # onnxruntime lets through some sizes that the specification rules out.
        if lax := [run for run in runs if run.broken_requirements()]:
            self.note(
                "varied", test, "stricter", f"{lax[0].broken_requirements()} at {lax[0].binding}"
            )

    def check(self, mode: str, test: Test) -> None:
        if mode in ("exported", "varied"):
            test = with_constants(test)
        if mode == "written":
            self.check_written(test)
        elif mode == "varied":
            self.check_varied(test)
        else:
            self.check_expected(mode, test, prepare(test, symbolic=mode != "given"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("dimsat", help="the command, such as build/bin/dimsat")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--only", default="", metavar="TEXT", help="tests with this in their name")
    parser.add_argument("--verbose", action="store_true", help="also list what is left open")
    args = parser.parse_args()
    tests = list(load_tests())
    single_nodes = [test for test in [*tests, *recorded_calls()] if "_expanded" not in test.name]
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(args.dimsat, Path(folder), args.verbose)
        for mode in args.modes:
            for test in single_nodes if mode == "varied" else tests:
                if args.only in test.name:
                    runner.check(mode, test)
    for mode, count in runner.counts.items():
        keys = dict.fromkeys(["tests", "wrong", "failed", *sorted(count)])
        print(f"{mode}: " + ", ".join(f"{key} {count[key]}" for key in keys))
    sys.exit(
        not runner.counts
        or any(count["wrong"] + count["failed"] for count in runner.counts.values())
    )


if __name__ == "__main__":
    main()
