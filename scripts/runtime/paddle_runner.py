"""Runs a call in Paddle, as a saved program or eagerly."""

from __future__ import annotations

import ast
import contextlib
from typing import Any

import numpy as np
import sketch
from paddle_builder import PLACEHOLDER, Builder, paddle, pir, python_arguments, python_name
from paddle_inferrer import Inferrer
from sketch import Array, Call, Input, Sizes

SOURCE = f"Paddle {paddle.__version__}"
# Many kernels lack support for empty tensors, which says nothing about shapes.
REFUSALS_OF_EMPTY_SIZES_COUNT = False
# The operand that holds selected rows, where it is not the first of an op whose name ends in `_sr`.
SELECTED_ROWS = {
    "get_tensor_from_selected_rows": 0,
    "merge_selected_rows": 0,
    "sparse_weight_embedding": 1,
}
# Selected rows are numbered modulo this, so that some repeat.
TABLE_HEIGHT = 5


def saved_attribute(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {"#": "0.a_array", "D": [saved_attribute(item) for item in value]}
    kinds = {bool: "0.a_bool", int: "0.a_i32", float: "0.a_f32", str: "0.a_str"}
    return {"#": kinds[type(value)], "D": value}


def tensor_types(result: Any) -> list[Any]:
    """Those in the saved type of an op's result."""
    declared = result["TT"]
    members = declared["D"] if declared["#"] == "0.t_vec" else [declared]
    return [member["D"] for member in members if member["#"] == "0.t_dtensor"]


class ProgramRunner(Builder):
    """Saves the program, loads that and runs it."""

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
        given = iter(last["I"])
        last["I"] = [next(given) if present else {"%": 0} for present in self.present]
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

    def unbound_op(
        self, name: str, operands: list[Any], attributes: dict[str, Any], results: int
    ) -> list[Any]:
        """Python cannot build it, so a `combine` stands in until the program is saved."""
        combine = paddle._C_ops.builtin_combine
        given = [combine(x) if isinstance(x, list) else x for x in operands if x is not None]
        combine(given or [self.constant(np.zeros(1, np.int32))])
        self.present = [x is not None for x in operands]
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


class EagerRunner(sketch.Runner):
    """Calls a kernel that a program cannot reach, or cannot be fed the operands of."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.sketch = call.sketch
        self.met: dict[int, Input] = {}
        paddle.disable_static()
        with contextlib.suppress(ValueError, RuntimeError):  # It is enough to have met the inputs.
            self.run({})
        self.met = dict(enumerate(self.inputs))

    def input(self, declared: Input) -> Any:
        sizes = dict.fromkeys(declared.symbols(), PLACEHOLDER) | self.sizes
        # What an input holds follows it in the call, so only an earlier pass has seen that.
        return self.constant(self.met.get(declared.position, declared).make(sizes))

    def constant(self, array: Array) -> Any:
        return paddle.to_tensor(array)

    def declare(self, value: Any, declared: ast.expr) -> None:
        """Nothing is declared."""

    def op(
        self, name: str, operands: list[Any], attributes: dict[str, Any], wanted: list[bool]
    ) -> list[Any]:
        if (place := 0 if name.endswith("_sr") else SELECTED_ROWS.get(name)) is not None:
            operands[place] = as_selected_rows(operands[place].numpy())
        if function := getattr(paddle.base.core.eager.ops, python_name(name), None):
            results = function(*python_arguments(name, operands, attributes))
        else:
            pairs = [word for pair in attributes.items() for word in pair]
            results = getattr(paddle._legacy_C_ops, python_name(name))(*operands, *pairs)
        return list(results if isinstance(results, tuple) else [results])[: len(wanted)]

    def run(self, sizes: Sizes) -> list[Any]:
        self.sizes = sizes
        return [
            as_array(x.value().get_selected_rows().get_tensor())
            if x.is_selected_rows()
            else x.numpy()
            for x in self.build(self.sketch)
        ]


def as_selected_rows(array: Array) -> Any:
    kinds = paddle.base.core.VarDesc.VarType
    tensor = paddle.base.core.eager.Tensor(kinds.FP32, [], "rows", kinds.SELECTED_ROWS, True)
    rows = tensor.value().get_selected_rows()
    rows.set_height(TABLE_HEIGHT)
    rows.set_rows([i % TABLE_HEIGHT for i in range(len(array))])
    rows.get_tensor().set(array, paddle.CPUPlace())
    return tensor


def runner_for(call: Call) -> sketch.Runner:
    if "inferred" in call.notes:
        return Inferrer(call)
    return EagerRunner(call) if "eager" in call.notes else ProgramRunner(call)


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
