"""Runs a sketch in Paddle's static graph mode."""

from __future__ import annotations

import importlib
import pathlib
import re
from typing import Any

import numpy as np
from sketch import Array, Builder, Extents

paddle: Any = importlib.import_module("paddle")
paddle.enable_static()

HEADER = pathlib.Path(
    paddle.sysconfig.get_include(), "paddle/fluid/pir/dialect/operator/ir/pd_op.h"
).read_text()


# The ops that the header lacks, or whose Python arguments come in another order.
IRREGULAR = {
    "argmax": (["x", "axis", "keepdims", "dtype"], ["x", "axis"]),
    "argmin": (["x", "axis", "keepdims", "dtype"], ["x", "axis"]),
    "assign_out_": (["x", "output"], ["x", "output"]),
    "expand": (["x", "shape"], ["x", "shape"]),
    "increment": (["x", "value"], ["x"]),
}


def declaration(op: str) -> str:
    return HEADER.partition(f'"pd_op.{op}"')[2].split("\n};", 1)[0]


def parameters(op: str) -> tuple[list[str], list[str]]:
    """The order of the op's arguments in Python, and that of its operands in a program."""
    overloads = re.findall(r"void Build\(.*?&argument, (.*)\);", declaration(op))
    arguments = re.findall(r"(\w+?)_?(?:=(?:\{.*?\}|[^,]*))?(?:,|$)", overloads[0])
    operands = max((re.findall(r"pir::Value (\w+)_", text) for text in overloads), key=len)
    return arguments, operands


class Runner(Builder):
    def __init__(self, sketch: str) -> None:
        super().__init__()
        self.sketch = sketch
        self.program = paddle.static.Program()
        with paddle.static.program_guard(self.program):
            self.results = self.build(sketch)
        if isinstance(self.results[0], list):
            self.results = self.results[0]
        self.executor = paddle.static.Executor(paddle.CPUPlace())

    def input(self, name: str, dtype: str, extents: Extents) -> Any:
        return paddle.static.data(name, [-1 if isinstance(e, str) else e for e in extents], dtype)

    def constant(self, array: Array) -> Any:
        return array

    def call(
        self, op: str, operands: list[Any], attributes: dict[str, Any], results: int
    ) -> list[Any]:
        if op == "builtin.combine":
            return [operands]
        if op == "builtin.split":
            return list(operands[0])
        if op == "builtin.slice":
            return [operands[0][attributes["index"]]]
        arguments, names = IRREGULAR.get(op) or parameters(op)
        given = dict(attributes)
        for name, operand in zip(names, operands, strict=True):
            given[name] = self.argument(op, name, operand)
        if "dtype" in given:
            given["dtype"] = paddle.pir.core.convert_np_dtype_to_dtype_(given["dtype"])
        given["place"] = paddle.CPUPlace()
        returned = getattr(paddle.base.core.pir.ops, op)(*(given[name] for name in arguments))
        if results == 1:
            return [returned[0] if isinstance(returned, tuple) else returned]
        # Python hides the results that Paddle calls intermediate.
        return list(self.program.global_block().ops[-1].results())

    @staticmethod
    def argument(op: str, name: str, operand: Any) -> Any:
        """A constant becomes a tensor, unless Python takes that argument as a list."""
        if not isinstance(operand, np.ndarray):
            return operand
        if f"std::vector<int64_t>& {name}" in declaration(op):
            return operand.tolist()
        if re.search(rf"(int|int64_t|float|double) {name}\b", declaration(op)):
            return operand.item()
        return paddle.assign(operand).reshape(operand.shape)

    def run(self, feeds: dict[str, Array], offsets: list[int]) -> list[Array | None]:
        tensors = {name: paddle.base.core.DenseTensor() for name in feeds}
        for name, array in feeds.items():
            tensors[name].set(array, paddle.CPUPlace())
        if offsets:
            tensors["input0"].set_lod([offsets])
        results = self.executor.run(self.program, tensors, self.results, return_numpy=False)
        # In inference, batch_norm allocates the batch's moments and leaves them as they are.
        garbage = (3, 4) if self.sketch.startswith("batch_norm") else ()
        return [
            np.array(result) if result._is_initialized() and i not in garbage else None
            for i, result in enumerate(results)
        ]
