"""Runs a call in onnxruntime."""

from __future__ import annotations

import ast
import functools
import importlib
import itertools
import os
from typing import Any

import numpy as np
import sketch
from sketch import Array, Call, Input, Sizes, Type

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it as it loads.
onnx: Any = importlib.import_module("onnx")
onnxruntime: Any = importlib.import_module("onnxruntime")

SOURCE = f"onnxruntime {onnxruntime.__version__} and onnx {onnx.__version__}"
REFUSALS_OF_EMPTY_SIZES_COUNT = True
ML_DOMAIN = "ai.onnx.ml"
NHWC_DOMAIN = "com.ms.internal.nhwc"
OTHER_DOMAINS = ("com.microsoft", "com.microsoft.nchwc")


def open_session(model: Any) -> Any:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def declaration(name: str, declared: Type) -> Any:
    element = onnx.helper.np_dtype_to_tensor_dtype(
        np.dtype(object if declared.dtype == "string" else declared.dtype)
    )
    shape = [int(extent) if extent.isdigit() else extent for extent in declared.extents or []]
    ranked = declared.extents is not None
    return onnx.helper.make_tensor_value_info(name, element, shape if ranked else None)


def inferred_by_schema(model: Any) -> list[Array]:
    """Loading a model runs the inference of each op's schema, and looks for no kernel yet."""
    state = importlib.import_module("onnxruntime.capi._pybind_state")
    loaded = state.InferenceSession(state.SessionOptions(), model.SerializeToString(), False, False)
    results = []
    for output in loaded.outputs_meta:
        element = onnx.TensorProto.DataType.Value(output.type[len("tensor(") : -1].upper())
        results.append(np.zeros(output.shape, onnx.helper.tensor_dtype_to_np_dtype(element)))
    return results


def inferred_by_onnxruntime(model: Any, feeds: dict[str, Array]) -> list[Array]:
    """Zeros of the shapes that its own symbolic inference, or else a schema, gives."""
    tool = importlib.import_module("onnxruntime.tools.symbolic_shape_infer")
    for value in model.graph.input:
        for dim, size in zip(
            value.type.tensor_type.shape.dim, feeds[value.name].shape, strict=True
        ):
            dim.dim_value = size
    last = model.graph.node[-1]
    known = tool.SymbolicShapeInference(2**31 - 1, False, False, 0).dispatcher_
    if last.op_type not in known or last.domain == NHWC_DOMAIN:
        return inferred_by_schema(model)
    outputs = tool.SymbolicShapeInference.infer_shapes(model).graph.output
    return [
        np.zeros(
            [dim.dim_value for dim in tensor.shape.dim],
            onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type),
        )
        for tensor in (output.type.tensor_type for output in outputs)
    ]


def without_keys(result: Any) -> Any:
    """A map is recorded as the vector of its values."""
    if isinstance(result, dict):
        return np.array(list(result.values()), np.float32)
    return [without_keys(item) for item in result] if isinstance(result, list) else result


def ml_version(nodes: list[Any]) -> int:
    """The first version of ai.onnx.ml that has these ops and their attributes."""
    schemas = [s for s in onnx.defs.get_all_schemas_with_history() if s.domain == ML_DOMAIN]
    firsts = [
        min(
            schema.since_version
            for schema in schemas
            if schema.name == node.op_type
            and all(attribute.name in schema.attributes for attribute in node.attribute)
        )
        for node in nodes
        if node.domain == ML_DOMAIN
    ]
    return int(max(firsts, default=1))


class Runner(sketch.Runner):
    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.counter = itertools.count()
        self.nodes: list[Any] = []
        self.declared: dict[str, Any] = {}
        results = self.build(call.sketch)
        graph = self.graph([declared.name for declared in self.inputs], results)
        opsets = [onnx.helper.make_opsetid("", self.opset)]
        opsets += [onnx.helper.make_opsetid(domain, 1) for domain in OTHER_DOMAINS]
        opsets.append(onnx.helper.make_opsetid(ML_DOMAIN, ml_version(self.nodes)))
        opsets.append(onnx.helper.make_opsetid(NHWC_DOMAIN, self.opset))
        self.model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def graph(self, inputs: list[str], results: list[str]) -> Any:
        def infos(names: list[str]) -> list[Any]:
            return [self.declared.get(name) or onnx.ValueInfoProto(name=name) for name in names]

        return onnx.helper.make_graph(self.nodes, "sketch", infos(inputs), infos(results))

    def input(self, declared: Input) -> str:
        shown = Type(declared.dtype, None) if "unranked" in self.notes else declared
        self.declared[declared.name] = declaration(declared.name, shown)
        return declared.name

    def constant(self, array: Array) -> Any:
        return self.op("Constant", [], {"value": array}, [True])[0]

    def declare(self, value: str, declared: ast.expr) -> None:
        self.declared[value] = declaration(value, sketch.type_of(declared))

    def op(
        self, name: str, operands: list[Any], attributes: dict[str, Any], wanted: list[bool]
    ) -> list[Any]:
        converted = {key: self.attribute(value) for key, value in attributes.items()}
        if name == "Loop":
            counter, condition, *_ = converted["body"].input
            counter.type.CopyFrom(onnx.helper.make_tensor_type_proto(onnx.TensorProto.INT64, []))
            condition.type.CopyFrom(onnx.helper.make_tensor_type_proto(onnx.TensorProto.BOOL, []))
        for item in converted["body"].input if name == "SequenceMap" else ():
            item.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
        outputs = [f"value{next(self.counter)}" if kept else "" for kept in wanted]
        inputs = [operand or "" for operand in operands]
        domain, _, op = name.rpartition(".")
        self.nodes.append(onnx.helper.make_node(op, inputs, outputs, domain=domain, **converted))
        return outputs

    def attribute(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return onnx.numpy_helper.from_array(value)
        if not isinstance(value, ast.Lambda):
            return value
        outer, self.nodes = self.nodes, []
        names = [argument.arg for argument in value.args.args]
        self.names.update(zip(names, names, strict=True))
        region = self.graph(names, self.values(value.body))
        self.nodes = outer
        return region

    @functools.cached_property
    def engine(self) -> Any:
        if "reference" in self.notes:
            return importlib.import_module("onnx.reference").ReferenceEvaluator(self.model)
        return open_session(self.model)

    def feeds(self, sizes: Sizes) -> dict[str, Array]:
        return {declared.name: declared.make(sizes) for declared in self.inputs}

    def run(self, sizes: Sizes) -> list[Any]:
        if "inferred" in self.notes:
            return inferred_by_onnxruntime(self.model, self.feeds(sizes))
        return [without_keys(result) for result in self.engine.run(None, self.feeds(sizes))]


runner_for = Runner
