#!/usr/bin/env python3
"""Writes models that check themselves, for tests/runtime/executor/reference_test.cc.

Each has its inputs built in. The first half of its results is computed; the second half is what
they should be.

    scripts/runtime/export_references.py FOLDER              ONNX's node tests
    scripts/runtime/export_references.py FOLDER MODEL...     whole models, run by onnxruntime
    DIMSAT_REFERENCES=FOLDER build/bin/executor_test --gtest_filter='*References*'

A model takes its input sizes from the last run in the NAME.truth.json.gz beside it.
"""

from __future__ import annotations

import argparse
import gzip
import importlib
import json
import pathlib
import re
from typing import Any

import numpy as np
from onnx_runner import onnx, open_session

# Its expected values count the overhang of ceil_mode as padding. onnxruntime and the other node
# tests do not, so it is held against onnxruntime.
DISPUTED = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"


# These expect 0 for floats out of range, whose result the specification leaves open.
OVERFLOWING = re.compile(r"test_cast(like)?_FLOAT(16)?_to_U?INT4")


def embed(name: str, value: Any) -> list[Any]:
    """Nodes that give `value`, which is a tensor or a sequence of them."""
    if isinstance(value, list):
        items = [f"{name}.{i}" for i in range(len(value))]
        nodes = [node for pair in zip(items, value, strict=True) for node in embed(*pair)]
        op = "SequenceConstruct" if items else "SequenceEmpty"
        return [*nodes, onnx.helper.make_node(op, items, [name])]
    if value is None:
        return [onnx.helper.make_node("Optional", [], [name])]
    if not isinstance(value, onnx.TensorProto):
        value = onnx.numpy_helper.from_array(np.asarray(value))
    return [onnx.helper.make_node("Constant", [], [name], value=value)]


def write(path: pathlib.Path, model: Any, inputs: list[Any], outputs: list[Any]) -> None:
    graph = model.graph
    for declared, value in zip(graph.input, inputs, strict=True):
        graph.node.extend(embed(declared.name, value))
    del graph.input[:]
    for i, value in enumerate(outputs):
        graph.node.extend(embed(f"expected.{i}", value))
        graph.output.append(onnx.helper.make_empty_tensor_value_info(f"expected.{i}"))
    path.write_bytes(model.SerializeToString())


def export_model(folder: pathlib.Path, path: pathlib.Path) -> None:
    model = onnx.load(path)
    truth = json.loads(gzip.decompress(path.with_suffix(".truth.json.gz").read_bytes()))
    sizes = truth["runs"][-1]["bind"]
    generator = np.random.default_rng(0)
    feeds = {}
    for declared in model.graph.input:
        tensor = declared.type.tensor_type
        shape = [sizes[d.dim_param] if d.dim_param else d.dim_value for d in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        contents = generator.uniform(-1, 1, shape) if dtype.kind == "f" else np.ones(shape)
        feeds[declared.name] = contents.astype(dtype)
    write(folder / path.name, model, list(feeds.values()), open_session(model).run(None, feeds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("models", type=pathlib.Path, nargs="*")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for path in arguments.models:
        export_model(arguments.folder, path)
    if not arguments.models:
        for case in importlib.import_module("onnx.backend.test.case.node").collect_testcases(None):
            inputs, outputs = case.data_sets[0]
            if case.name == DISPUTED:
                outputs = open_session(case.model).run(None, {"x": inputs[0]})
            if OVERFLOWING.match(case.name):
                floats, low = (
                    onnx.numpy_helper.to_array(inputs[0]),
                    0 if "UINT" in case.name else -8,
                )
                inputs = [np.where((low <= floats) & (floats < low + 16), floats, 0), *inputs[1:]]
            write(arguments.folder / f"{case.name}.onnx", case.model, inputs, outputs)


if __name__ == "__main__":
    main()
