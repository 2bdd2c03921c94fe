"""Runs a call in Paddle: builds it op by op, saves the program, loads that and runs it."""

from __future__ import annotations

import ast
import importlib
import pathlib
import re
import sys
from typing import Any

import numpy as np
import sketch
from sketch import Array, Call, Input, Sizes

sys.path.append(str(sketch.ROOT / "scripts/paddle"))
pir: Any = importlib.import_module("pir")
paddle: Any = pir.paddle
paddle.enable_static()

SOURCE = f"Paddle {paddle.__version__}"
# Many kernels lack support for empty tensors, which says nothing about shapes.
REFUSALS_OF_EMPTY_SIZES_COUNT = False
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
    "create_array": "dtype",
    "expand": "%x %shape",
    "increment": "%x value",
}
# Results that a kernel allocates and leaves as it finds them.
GARBAGE = {"batch_norm": (3, 4, 5), "batch_norm_": (3, 4, 5)}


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


def saved_attribute(value: Any) -> dict[str, Any]:
    kinds = {bool: "0.a_bool", int: "0.a_i32", float: "0.a_f32", str: "0.a_str"}
    return {"#": kinds[type(value)], "D": value}


def tensor_types(result: Any) -> list[Any]:
    """Those in the saved type of an op's result."""
    declared = result["TT"]
    members = declared["D"] if declared["#"] == "0.t_vec" else [declared]
    return [member["D"] for member in members if member["#"] == "0.t_dtensor"]


class Runner(sketch.Runner):
    def __init__(self, call: Call) -> None:
        super().__init__(call)
        try:
            document, places = self.save(call.sketch, placeholder=-1)
        except (ValueError, RuntimeError):  # Many of Paddle's static checks refuse a -1.
            document, places = self.save(call.sketch, PLACEHOLDER)
            self.erase_extents(document)
        self.program = pir.load_program(document)
        ops = self.program.global_block().ops
        self.results = [
            [ops[op].result(index) for op, index in place]
            if isinstance(place, list)
            else place and ops[place[0]].result(place[1])
            for place in places
        ]

    def save(self, text: str, placeholder: int) -> tuple[Any, list[Any]]:
        """The program as a document, and the op and the index of each of its results."""
        self.placeholder = placeholder
        self.unbound: dict[str, Any] = {}
        self.program = paddle.static.Program()
        with paddle.static.program_guard(self.program):
            results = self.build(text)
        document, ops = pir.save_program(self.program), list(self.program.global_block().ops)

        def place(value: Any) -> Any:
            if isinstance(value, list):
                return [place(member) for member in value]
            return None if value is None else (ops.index(value.get_defining_op()), value.index())

        if not self.unbound:
            return document, [place(result) for result in results]
        last = pir.top_ops(document)[-1]
        first_id, like = last["O"][0]["%"], last["O"][0]["TT"]["D"][0]
        like = like["D"][0] if like["#"] == "0.t_vec" else like
        like["D"][1] = [-1] * len(like["D"][1])
        last.update(self.unbound, O=[{"%": first_id + i, "TT": like} for i in range(len(results))])
        return document, [(len(ops) - 1, i) for i in range(len(results))]

    def erase_extents(self, document: Any) -> None:
        inputs = iter(self.inputs)
        for op in pir.top_ops(document):
            if op["#"] == "1.data":
                extents = [int(e) if e.isdigit() else -1 for e in next(inputs).extents or []]
                tensor_types(op["O"][0])[0][1] = extents
                next(a for a in op["A"] if a["N"] == "shape")["AT"]["D"] = extents
            elif op["I"]:
                for tensor in (tensor for result in op["O"] for tensor in tensor_types(result)):
                    tensor[1] = [-1] * len(tensor[1])

    def input(self, declared: Input) -> Any:
        shape = declared.shape(dict.fromkeys(declared.symbols(), PLACEHOLDER))
        if self.placeholder < 0:
            shape = [int(extent) if extent.isdigit() else -1 for extent in declared.extents or []]
        return paddle.static.data(declared.name, shape, declared.dtype)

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
        function = getattr(paddle.base.core.pir.ops, name.replace("assign_array", "assign"), None)
        if function is None:
            return self.unbound_op(name, operands, attributes, len(wanted))
        arguments, operand_names = parameters(name)
        given = attributes | dict(zip(operand_names, operands, strict=True))
        for key, value in attributes.items():
            if key.endswith("dtype") and isinstance(value, str):
                given[key] = dtype_named(value)
        if name in ("argmax", "argmin") and given["flatten"]:
            given["axis"] = None
        function(*(paddle.CPUPlace() if key == "place" else given[key] for key in arguments))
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

    def unbound_op(
        self, name: str, operands: list[Any], attributes: dict[str, Any], results: int
    ) -> list[Any]:
        """Python cannot build it, so a `combine` stands in until the program is saved."""
        combine = paddle._C_ops.builtin_combine
        combine([combine(x) if isinstance(x, list) else x for x in operands])
        listed = [{"N": key, "AT": saved_attribute(value)} for key, value in attributes.items()]
        self.unbound = {"#": f"1.{name}", "A": listed, "OA": []}
        return [None] * results

    def run(self, sizes: Sizes) -> list[Any]:
        feeds = {}
        for declared in self.inputs:
            feeds[declared.name] = tensor = paddle.base.core.DenseTensor()
            tensor.set(declared.make(sizes), paddle.CPUPlace())
            if declared.offsets:
                *starts, end = (eval(offset, {}, sizes) for offset in declared.offsets)
                tensor.set_lod([[*sorted({0, *(x for x in starts if x < end)}), end]])
        wanted = [x for r in self.results for x in (r if isinstance(r, list) else [r])]
        wanted = [value for value in wanted if value is not None]
        paddle.seed(0)
        # With the same executor, a result that is not written would keep its last shape.
        executor, scope = paddle.static.Executor(paddle.CPUPlace()), paddle.static.Scope()
        tensors = iter(executor.run(self.program, feeds, wanted, scope=scope, return_numpy=False))

        def fetched(result: Any) -> Any:
            if isinstance(result, list):
                return [fetched(member) for member in result]
            return None if result is None else as_array(next(tensors))

        return [fetched(result) for result in self.results]


def as_array(tensor: Any) -> Any:
    if isinstance(tensor, list):  # A tensor array.
        return [as_array(item) for item in tensor]
    if min(tensor.shape(), default=0) < 0:
        raise sketch.SenselessError
    if not pir.is_written(tensor):
        return None
    if 0 in tensor.shape():
        return np.zeros(tensor.shape(), paddle.base.data_feeder.convert_dtype(tensor._dtype()))
    return np.array(tensor)
