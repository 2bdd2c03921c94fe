"""One call of an op, in the notation of tests/onnx_recordings/README.md."""

import ast
import dataclasses
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it as it loads.

import numpy as np
import onnx
import onnxruntime
from formulas import evaluate, symbols
from numpy.typing import NDArray
from onnx import helper, numpy_helper

RECORDINGS = Path(__file__).parents[2] / "tests" / "onnx_recordings"
Feeds = dict[str, NDArray[Any]]

_OPERAND = re.compile(r"(\w+)\[([^]]*)\](?:([=~:])(.*))?")
_ONNX_TYPES = {
    "string"
    if number == onnx.TensorProto.STRING
    else helper.tensor_dtype_to_np_dtype(number).name: number
    for number in helper.get_all_tensor_dtypes()
}


def dtype_name(array: NDArray[Any]) -> str:
    return "string" if array.dtype.kind in "OUS" else array.dtype.name


def _split(items: str) -> list[str]:
    return items.split(",") if items else []


def _attribute(text: str) -> Any:
    if text.startswith("["):
        return [_attribute(item) for item in _split(text[1:-1])]
    return text if text[0].isalpha() else ast.literal_eval(text)


@dataclasses.dataclass
class Operand:
    dtype: str
    dims: list[str]
    source: str  # "=" for a constant, "~" or ":" for formulas, "" for random elements.
    elements: list[str]

    def make(self, binding: Mapping[str, int], random: np.random.Generator) -> NDArray[Any]:
        shape = [evaluate(dim, binding) or 0 for dim in self.dims]
        if self.dtype == "string":
            return np.array(random.choice(["a", "b c", "the", "a b c"], shape), dtype=object)
        if self.source == "=":
            values = np.resize([_attribute(item) for item in self.elements], shape)
        elif self.source:
            values = np.resize([evaluate(item, binding) or 0 for item in self.elements], shape)
        else:
            values = np.asarray(random.integers(0, 2, shape) + 0.25 * ("float" in self.dtype))
        return values.astype(helper.tensor_dtype_to_np_dtype(_ONNX_TYPES[self.dtype]))


class Call:
    def __init__(self, line: str) -> None:
        self.line = line
        head, *words = line.split()
        name, _, opset = head.partition("@")
        self.domain, _, self.op = name.rpartition(".")
        self.opset = int(opset or 21)
        self.operands: list[Operand | None] = []
        self.attributes: dict[str, Any] = {}
        self.flags = {word for word in words if word.startswith("!")}
        self.results = ["y0"]
        for word in words:
            if word.startswith("->"):
                self.results = [f"y{i}" if kept == "y" else "" for i, kept in enumerate(word[2:])]
            elif word == "_":
                self.operands.append(None)
            elif match := _OPERAND.fullmatch(word):
                dtype, dims, source, elements = match.groups("")
                self.operands.append(Operand(dtype, _split(dims), source, _split(elements)))
            elif word not in self.flags:
                key, _, value = word.partition("=")
                self.attributes[key] = _attribute(value)

    def _named_operands(self) -> Iterator[tuple[str, Operand]]:
        return ((f"x{i}", operand) for i, operand in enumerate(self.operands) if operand)

    def symbols(self) -> list[str]:
        formulas = [text for _, x in self._named_operands() for text in x.dims + x.elements]
        return sorted(set().union(*map(symbols, formulas)))

    def feeds(self, binding: Mapping[str, int], random: np.random.Generator) -> Feeds:
        return {n: x.make(binding, random) for n, x in self._named_operands() if self._is_fed(x)}

    def _is_fed(self, operand: Operand) -> bool:
        return operand.source != "=" or "!unranked" in self.flags

    def model(self) -> onnx.ModelProto:
        inputs, constants = [], []
        for name, x in self._named_operands():
            if not self._is_fed(x):
                constants.append(numpy_helper.from_array(x.make({}, np.random.default_rng()), name))
            else:
                shape = [evaluate(dim, {}) for dim in x.dims]
                declared = None if "!unranked" in self.flags else shape
                inputs.append(helper.make_tensor_value_info(name, _ONNX_TYPES[x.dtype], declared))
        names = [f"x{i}" if operand else "" for i, operand in enumerate(self.operands)]
        node = helper.make_node(self.op, names, self.results, domain=self.domain, **self.attributes)
        outputs = [onnx.ValueInfoProto(name=name) for name in self.results if name]
        if "!typed" in self.flags:
            for output in outputs:
                output.type.tensor_type.elem_type = inputs[0].type.tensor_type.elem_type
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid("com.microsoft", 1)]
        graph = helper.make_graph([node], self.op, inputs, outputs, constants)
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def is_call(line: str) -> bool:
    return line[:1].isalpha()


def session(model: onnx.ModelProto) -> Any:
    """A quiet onnxruntime session that runs each node as it is."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)
