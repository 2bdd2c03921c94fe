"""Turns the ops of a call into calls of Paddle's Python bindings."""

from __future__ import annotations

import abc
import ast
import importlib
import pathlib
import re
import sys
from typing import Any

import numpy as np
import sketch
from sketch import Array, Call

sys.path.append(str(sketch.ROOT / "scripts/paddle"))
pir: Any = importlib.import_module("pir")
paddle: Any = pir.paddle
paddle.enable_static()

PLACEHOLDER = 12

HEADER = pathlib.Path(
    paddle.sysconfig.get_include(), "paddle/fluid/pir/dialect/operator/ir/pd_op.h"
).read_text()

# The arguments of the ops that the header lacks, or that Python takes in another order. Operands
# have a `%`.
IRREGULAR = {
    "add_n": "%inputs",
    "argmax": "%x %axis keepdims dtype",
    "argmin": "%x %axis keepdims dtype",
    "array_length": "%x",
    "array_pop": "%x index",
    "array_read": "%x %i",
    "array_write_": "%array %x %i",
    "assign_array": "%x",
    "assign_out_": "%x %output",
    "copy_to": "%x place blocking",
    "create_array": "dtype",
    "expand": "%x %shape",
    "fused_gemm_epilogue": "%x %y %bias trans_x trans_y activation",
    "increment": "%x value",
}
# Results that a kernel allocates and leaves as it finds them.
GARBAGE = {"batch_norm": (3, 4, 5), "batch_norm_": (3, 4, 5)}
# What Python calls an op, where that is more than leaving out `_sr`.
PYTHON_NAMES = {
    "assign_array": "assign",
    "sparse_weight_embedding": "embedding",
    "topk_v1": "top_k",
}


def parameters(op: str) -> tuple[list[str], list[str]]:
    """The order of the op's arguments in Python, and that of its operands in a program."""
    if op in IRREGULAR:
        return re.findall(r"\w+", IRREGULAR[op]), re.findall(r"%(\w+)", IRREGULAR[op])
    declaration = HEADER.partition(f'"pd_op.{op}"')[2].split("\n};", 1)[0]
    overloads = re.findall(r"void Build\(.*?&argument, (.*)\);", declaration)
    arguments = re.findall(r"(\w+?)_?(?:=(?:\{.*?\}|[^,]*))?(?:,|$)", overloads[0])
    operands = max((re.findall(r"pir::Value (\w+)_", text) for text in overloads), key=len)
    return arguments, operands


def dtype_named(name: str) -> Any:
    if name.startswith("Undefined"):
        return paddle.base.core.DataType.UNDEFINED
    return paddle.pir.core.convert_np_dtype_to_dtype_(name)


def python_name(op: str) -> str:
    return PYTHON_NAMES.get(op, op.removesuffix("_sr"))


def python_arguments(op: str, operands: list[Any], attributes: dict[str, Any]) -> list[Any]:
    arguments, operand_names = parameters(op)
    given = attributes | dict(zip(operand_names, operands, strict=True))
    for key, value in attributes.items():
        if key in ("dtype", "out_dtype") and isinstance(value, str):
            given[key] = dtype_named(value)
    if op in ("argmax", "argmin") and given["flatten"]:
        given["axis"] = None
    return [paddle.CPUPlace() if key == "place" else given[key] for key in arguments]


class Builder(sketch.Runner):
    """Adds a call's ops to `program`."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.program = paddle.static.Program()

    def constant(self, array: Array) -> Any:
        """The op that Paddle itself makes of a list or a number, where it has one."""
        ops, dtype, cpu = paddle.base.core.pir.ops, dtype_named(array.dtype.name), paddle.CPUPlace()
        if array.ndim == 1 and array.dtype == np.int64:
            return ops.full_int_array(array.tolist(), dtype, cpu)
        if array.size == 1:
            return ops.full(list(array.shape), float(array.item()), dtype, cpu)
        return paddle.assign(array)

    def declare(self, value: Any, declared: ast.expr) -> None:
        """Paddle declares each result itself."""

    def op(
        self, name: str, operands: list[Any], attributes: dict[str, Any], wanted: list[bool]
    ) -> list[Any]:
        if name == "builtin.combine":
            return [operands]
        if name == "builtin.split":
            return list(operands[0])
        if name == "builtin.slice":
            return [operands[0][attributes["index"]]]
        function = getattr(paddle.base.core.pir.ops, python_name(name), None)
        if function is None:
            return self.unbound_op(name, operands, attributes, len(wanted))
        function(*python_arguments(name, operands, attributes))
        ops = list(self.program.global_block().ops)
        built = next(op for op in reversed(ops) if op.name() != "builtin.split")
        if strange := attributes.keys() - built.attrs().keys():
            raise KeyError(f"Paddle saves {built.name()} without {sorted(strange)}")
        self.garbage = GARBAGE.get(name, ())
        return [self.unpacked(result) for result in built.results()[: len(wanted)]]

    @staticmethod
    def unpacked(result: Any) -> Any:
        if not result.initialized():
            return None
        return paddle._C_ops.builtin_split(result) if result.is_combine() else result

    @abc.abstractmethod
    def unbound_op(
        self, name: str, operands: list[Any], attributes: dict[str, Any], results: int
    ) -> list[Any]:
        """For an op that Python cannot add to a program."""
