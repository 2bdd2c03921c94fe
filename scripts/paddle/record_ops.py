#!/usr/bin/env python3
"""Records what real Paddle does with each case in tests/ops/paddle/recordings/*.txt.

A case is a line that starts in column 0: a Python expression whose free names are the ops of
paddle._C_ops, the helpers of class Case, and symbolic sizes (`n`, `h`, ...).

    mv(f32[m,k], f32[k2])

A size with a digit follows the size without it (`k2` is `k`), except in the runs that test whether
the two may differ. The recorder saves the case as a PIR program, loads it again, runs it at several
sizes, and writes the program and the outcomes below the case, indented:

      %1:f32[m,k] = data
      %2:f32[k2] = data
      %3:f32[-1] = mv %1 %2
      k=5 k2=5 m=7 -> f32[7]
      k=5 k2=6 m=7 -> rejected

An outcome lists the tensors that the last op gives; `-` is one that its kernel does not write.
"""

from __future__ import annotations

import argparse
import json
import os
import pathlib
import random
import re
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from pir import SHORT_DTYPES, is_written, load_program, paddle, save_program, top_ops

Binding = dict[str, int]
T = TypeVar("T")

AWKWARD_SIZES = [1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13]
WANTED_RUNS = 5
MOST_REJECTIONS = 2
MOST_ELEMENTS = 6
IRRELEVANT_ATTRIBUTES = {"place", "struct_name", "stop_gradient", "persistable"}


class Size:
    """A symbolic size, kept as text that both Python and dimsat read."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text

    def __add__(self, other: Size | int) -> Size:
        return Size(f"({self}+{other})")

    def __mul__(self, other: Size | int) -> Size:
        return Size(f"{self}*{other}")

    __rmul__ = __mul__


def dynamic_extents(dims: list[Size | int]) -> list[int]:
    return [dim if isinstance(dim, int) else -1 for dim in dims]


class TensorType:
    """Makes `f32[n,3]` declare an input."""

    def __init__(self, case: Case, dtype: str) -> None:
        self.case, self.dtype = case, dtype

    def __getitem__(self, dims: Any) -> Any:
        return self.case.declare(self.dtype, list(dims) if isinstance(dims, tuple) else [dims])


class Case(dict[str, Any]):
    """One case's program, and the names that its expression sees."""

    def __init__(self, text: str, placeholder: int = 0) -> None:
        """With a placeholder, builds at that size and then erases the extents that follow."""
        super().__init__(paddle=paddle, F=paddle.nn.functional, cpu=paddle.CPUPlace())
        self.update({short: TensorType(self, name) for name, short in SHORT_DTYPES.items()})
        self.update({name: getattr(paddle, name) for name in SHORT_DTYPES if name != "bool"})
        for helper in ("holding", "sequence", "size", "hidden", "unlisted"):
            self[helper] = getattr(self, helper)
        self.text = text
        self.placeholder = placeholder
        self.symbols: set[str] = set()
        self.inputs: dict[str, tuple[str, list[Size | int]]] = {}
        self.contents: dict[str, str] = {}
        self.sequences: set[str] = set()
        self.last_op: dict[str, Any] = {}
        program = paddle.static.Program()
        with paddle.static.program_guard(program):
            eval(text, {}, self)
        self.document = save_program(program)
        if self.last_op:
            self.replace_last_op()
        if placeholder:
            self.erase_extents()

    def __missing__(self, name: str) -> Any:
        if hasattr(paddle._C_ops, name):
            return getattr(paddle._C_ops, name)
        if not re.fullmatch(r"[a-z]\d?", name):
            raise KeyError(name)
        self.symbols.add(name)
        return Size(name)

    def declare(self, dtype: str, dims: list[Size | int]) -> Any:
        name = f"x{len(self.inputs)}"
        self.inputs[name] = dtype, dims
        if not self.placeholder:
            return paddle.static.data(name, dynamic_extents(dims), dtype)
        sizes = dict.fromkeys(self.symbols, self.placeholder)
        return paddle.static.data(name, [eval(str(dim), {}, sizes) for dim in dims], dtype)

    def holding(self, tensor: Any, contents: str) -> Any:
        """Fills an input from a NumPy expression over the sizes, `shape` and `below(limit)`."""
        self.contents[tensor.name] = contents
        return tensor

    def sequence(self, tensor: Any) -> Any:
        """Gives an input the offsets of a single sequence."""
        self.sequences.add(tensor.name)
        return tensor

    def size(self, size: Size) -> Any:
        """A scalar whose value follows from an input's shape."""
        return paddle.shape(self.declare("float32", [size]))[0]

    def hidden(self, value: Size | int | list[int], dtype: str = "int64") -> Any:
        """An integer input, whose value no shape reveals."""
        dims: list[Size | int] = [len(value)] if isinstance(value, list) else []
        return self.holding(self.declare(dtype, dims), str(value))

    def unlisted(self, name: str, operands: list[Any], results: int = 1, **attributes: Any) -> None:
        """Builds an op that Python cannot. Its results are declared like the first operand."""
        paddle._C_ops.builtin_combine(operands)
        listed = [{"N": key, "AT": pir_attribute(value)} for key, value in attributes.items()]
        self.last_op = {"#": f"1.{name}", "A": listed, "O": [None] * results, "OA": []}

    def replace_last_op(self) -> None:
        op = top_ops(self.document)[-1]
        first_id, declared = op["O"][0]["%"], op["O"][0]["TT"]["D"][0]
        declared = declared["D"][0] if declared["#"] == "0.t_vec" else declared
        declared["D"][1] = [-1] * len(declared["D"][1])
        op.update(self.last_op)
        op["O"] = [{"%": first_id + i, "TT": declared} for i in range(len(op["O"]))]

    def erase_extents(self) -> None:
        for op in top_ops(self.document):
            attributes = {a["N"]: a["AT"] for a in op["A"]}
            if op["#"] == "1.data":
                extents = dynamic_extents(self.inputs[attributes["name"]["D"]][1])
                op["O"][0]["TT"]["D"][1] = attributes["shape"]["D"] = extents
            elif op["I"]:
                for declared in (result["TT"] for result in op["O"] if "D" in result["TT"]):
                    for tensor in declared["D"] if declared["#"] == "0.t_vec" else [declared]:
                        tensor["D"][1] = [-1] * len(tensor["D"][1])

    def feed(self, binding: Binding) -> dict[str, Any]:
        generator = np.random.default_rng(0)
        feed = {}
        for name, (dtype, dims) in self.inputs.items():
            shape = [eval(str(dim), {}, dict(binding)) for dim in dims]
            noise = generator.uniform(0.1, 0.9, shape)
            default = "noise > 0.5" if dtype == "bool" else "noise"
            names = {"np": np, "shape": shape, "noise": noise, **binding}
            names["below"] = lambda limit, noise=noise: (noise - 0.1) / 0.8 * limit
            contents = np.broadcast_to(eval(self.contents.get(name, default), names), shape)
            feed[name] = paddle.base.core.DenseTensor()
            feed[name].set(np.array(contents, dtype, order="C"), paddle.CPUPlace())
            if name in self.sequences:
                feed[name].set_lod([[0, shape[0]]])
        return feed

    def type_text(self, declared: Any, dims: list[Size | int] | None = None) -> str:
        if declared["#"] == "NULL":
            return "null"
        if declared["#"] == "0.t_vec":
            return "(" + ";".join(self.type_text(member) for member in declared["D"]) + ")"
        element, extents = declared["D"][:2]
        return f"{element['#'].removeprefix('0.t_')}[{','.join(map(str, dims or extents))}]"

    def listing(self) -> Iterator[str]:
        for op in top_ops(self.document):
            attributes = {a["N"]: a["AT"] for a in op["A"] if a["N"] not in IRRELEVANT_ATTRIBUTES}
            dims = None
            if op["#"] == "1.data":
                dims, attributes = self.inputs[attributes["name"]["D"]][1], {}
            yield " ".join(
                [f"%{result['%']}:{self.type_text(result['TT'], dims)}" for result in op["O"]]
                + ["=", op["#"].removeprefix("1.")]
                + [f"%{operand['%']}" for operand in op["I"]]
                + [attribute_text(name, attributes[name]) for name in sorted(attributes)]
            )


def pir_attribute(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {"#": "0.a_array", "D": [pir_attribute(item) for item in value]}
    kinds = {bool: "0.a_bool", int: "0.a_i32", float: "0.a_f32", str: "0.a_str"}
    return {"#": kinds[type(value)], "D": value}


def attribute_text(name: str, attribute: Any) -> str:
    """NAME:KIND=JSON, where KIND is PIR's without `0.a_`, and is in brackets for an array."""
    kind, value = attribute["#"], attribute.get("D", attribute.get("VD"))
    if kind == "0.a_array":
        kind = f"[{value[0]['#'] if value else ''}]"
        value = [item["D"] for item in value]
    return f"{name}:{kind.replace('0.a_', '')}={json.dumps(value, separators=(',', ':'))}"


def tensor_text(tensor: Any) -> str:
    if not is_written(tensor):
        return "-"
    dtype = str(paddle.base.data_feeder.convert_dtype(tensor._dtype()))
    text = f"{SHORT_DTYPES[dtype]}[{','.join(map(str, tensor.shape()))}]"
    if dtype in ("int32", "int64", "bool") and 0 < np.prod(tensor.shape()) <= MOST_ELEMENTS:
        text += "=" + ",".join(str(int(element)) for element in np.array(tensor).flat)
    return text


def runner(case: Case) -> Callable[[Binding], str]:
    program = load_program(case.document)
    ops = program.global_block().ops
    last = max(i for i, op in enumerate(ops) if op.name() != "builtin.split")
    results = [r for op in ops[last:] for r in op.results() if r.initialized()]
    results = [r for r in results if r.is_dense_tensor_type()]
    executor = paddle.static.Executor(paddle.CPUPlace())

    def run(binding: Binding) -> str:
        paddle.seed(0)
        tensors = executor.run(program, case.feed(binding), results, return_numpy=False)
        if any(min(tensor.shape(), default=0) < 0 for tensor in tensors):
            return "crashed"
        return " ".join(map(tensor_text, tensors))

    return run


def isolated(job: Callable[[T], str], argument: T) -> str:
    """Runs in a child process, since Paddle crashes on some arguments."""
    with tempfile.TemporaryFile("w+") as reply:
        if os.fork() == 0:
            signal.alarm(60)
            for stream in (sys.stdout, sys.stderr):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            try:
                reply.write(job(argument))
            except Exception as error:  # Paddle raises many kinds.
                reply.write("rejected " + " ".join(str(error).split())[-300:])
            reply.flush()
            os._exit(0)
        os.wait()
        reply.seek(0)
        return reply.read() or "crashed"


def failed(outcome: str) -> bool:
    return outcome.startswith(("rejected", "crashed"))


def outcomes(case: Case) -> Iterator[tuple[Binding, str]]:
    """Runs at all ones, at random sizes, with each follower apart, and with each size at 0."""
    run, generator = runner(case), random.Random(case.text)
    symbols = sorted(case.symbols)
    leaders = sorted({symbol[0] for symbol in symbols})
    accepted: list[Binding] = []
    tried: list[Binding] = []
    for attempt in range(3 * WANTED_RUNS):
        sizes = generator.sample(AWKWARD_SIZES, len(leaders)) if attempt else [1] * len(leaders)
        binding = {symbol: sizes[leaders.index(symbol[0])] for symbol in symbols}
        if binding in tried or len(accepted) == WANTED_RUNS:
            continue
        tried.append(binding)
        outcome = isolated(run, binding)
        if not failed(outcome):
            accepted.append(binding)
        elif len(tried) - len(accepted) > MOST_REJECTIONS:
            continue
        yield binding, outcome
    if not accepted:
        return
    base = max(accepted, key=lambda binding: min(binding.values(), default=0))
    variants = [{**base, s: size} for s in symbols if s[1:] for size in (base[s] + 1, 1)]
    variants += [{s: 0 if s[0] == zero else base[s] for s in symbols} for zero in leaders]
    for binding in variants:
        yield binding, isolated(run, binding)


def record(text: str) -> str:
    try:
        case = Case(text)
    except (ValueError, RuntimeError):  # Many of Paddle's static checks refuse a -1.
        case = Case(text, placeholder=12)
    lines = list(case.listing())
    accepted, complaint = 0, ""
    for binding, outcome in outcomes(case):
        if failed(outcome):
            complaint = complaint or outcome
            # Many kernels lack support for empty tensors, which says nothing about shapes.
            if outcome == "crashed" or 0 in binding.values():
                continue
            outcome = "rejected"
        else:
            accepted += 1
        lines.append(" ".join([f"{k}={v}" for k, v in binding.items()] + ["->", outcome]))
    if accepted < (3 if case.symbols else 1):
        raise ValueError(f"{accepted} runs succeeded: {complaint[-270:]}")
    return "\n".join(f"  {line}" for line in lines)


def update(path: pathlib.Path, again: bool) -> bool:
    blocks = [block.splitlines() for block in re.split(r"\n(?=[^ ])", path.read_text().strip())]
    complete = True
    for block in blocks:
        if block and not block[0].startswith("#") and (again or len(block) == 1):
            recording = isolated(record, block[0])
            if failed(recording):
                print(f"{path.name}: {block[0]}\n    {recording}", flush=True)
                complete = False
            else:
                block[1:] = [recording]
    path.write_text("".join("\n".join(block) + "\n" for block in blocks))
    return complete


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="+", type=pathlib.Path)
    parser.add_argument("--all", action="store_true", help="also redo the cases already recorded")
    args = parser.parse_args()
    paddle.enable_static()
    complete = [update(path, args.all) for path in args.files]
    sys.exit(not all(complete))


if __name__ == "__main__":
    main()
