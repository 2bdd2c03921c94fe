"""Runs a sketch in onnxruntime."""

from __future__ import annotations

import ast
import importlib
import itertools
import os
from typing import Any

import numpy as np
from sketch import Array, Builder, Extents

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it as it loads.
onnx: Any = importlib.import_module("onnx")
onnxruntime: Any = importlib.import_module("onnxruntime")

OTHER_DOMAINS = ("ai.onnx.ml", "com.microsoft", "com.microsoft.nchwc")


def open_session(model: Any) -> Any:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


class Runner(Builder):
    def __init__(self, sketch: str) -> None:
        super().__init__()
        self.counter = itertools.count()
        self.nodes: list[Any] = []
        self.declared: list[Any] = []
        graph = self.graph(self.declared, self.build(sketch))
        opsets = [onnx.helper.make_opsetid("", self.opset)]
        opsets += [onnx.helper.make_opsetid(domain, 1) for domain in OTHER_DOMAINS]
        model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=10)
        self.session = open_session(model)

    def graph(self, inputs: list[Any], results: list[str]) -> Any:
        outputs = [onnx.helper.make_empty_tensor_value_info(name) for name in results]
        return onnx.helper.make_graph(self.nodes, "sketch", inputs, outputs)

    def input(self, name: str, dtype: str, extents: Extents) -> str:
        element = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.declared.append(onnx.helper.make_tensor_value_info(name, element, extents))
        return name

    def constant(self, array: Array) -> Any:
        return self.call("Constant", [], {"value": array}, 1)[0]

    def call(
        self, op: str, operands: list[Any], attributes: dict[str, Any], results: int
    ) -> list[Any]:
        converted = {name: self.attribute(value) for name, value in attributes.items()}
        if op == "Loop":
            counter, condition, *_ = converted["body"].input
            counter.type.CopyFrom(onnx.helper.make_tensor_type_proto(onnx.TensorProto.INT64, []))
            condition.type.CopyFrom(onnx.helper.make_tensor_type_proto(onnx.TensorProto.BOOL, []))
        outputs = [f"value{next(self.counter)}" for _ in range(results)]
        inputs = [operand or "" for operand in operands]
        domain, _, name = op.rpartition(".")
        self.nodes.append(onnx.helper.make_node(name, inputs, outputs, domain=domain, **converted))
        return outputs

    def attribute(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return onnx.numpy_helper.from_array(value)
        if not isinstance(value, ast.Lambda):
            return value
        outer, self.nodes = self.nodes, []
        names = [argument.arg for argument in value.args.args]
        self.names.update(zip(names, names, strict=True))
        inputs = [onnx.helper.make_empty_tensor_value_info(name) for name in names]
        region = self.graph(inputs, self.values(value.body))
        self.nodes = outer
        return region

    def run(self, feeds: dict[str, Array], offsets: list[int]) -> list[Array | None]:
        del offsets
        results = self.session.run(None, feeds)
        return [x for result in results for x in (result if isinstance(result, list) else [result])]
