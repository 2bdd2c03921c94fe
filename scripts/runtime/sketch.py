"""Reads the calls of runtime/calls, whose README has the notation. It is Python's syntax."""

from __future__ import annotations

import abc
import ast
import dataclasses
import pathlib
import re
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Sizes = dict[str, int]

ROOT = pathlib.Path(__file__).resolve().parents[2]
CALLS = ROOT / "runtime/calls"
DTYPE = re.compile(r"bool|string|(u?int|b?float|complex)\d+")
FUNCTIONS = {"min": min, "max": max, "select": np.where}


class SenselessError(Exception):
    """An input or a result has a negative extent, so the run says nothing."""


@dataclasses.dataclass(frozen=True)
class Call:
    sketch: str
    notes: tuple[str, ...]

    @staticmethod
    def parse(text: str) -> Call:
        sketch, _, notes = text.partition("  # ")
        return Call(sketch, tuple(notes.split(", ")) if notes else ())

    def __str__(self) -> str:
        return f"{self.sketch}  # {', '.join(self.notes)}" if self.notes else self.sketch


def read_calls(path: pathlib.Path) -> list[Call]:
    calls = []
    for line in path.read_text().replace("\n   ", "").splitlines():
        if line and not line.startswith("#"):
            listed = re.fullmatch(r"([\w. ]+): (.*)", line)
            ops, text = listed.groups() if listed else ("$", line)
            calls += [Call.parse(text.replace("$", op)) for op in ops.split()]
    return list(dict.fromkeys(calls))


@dataclasses.dataclass
class Type:
    dtype: str
    extents: list[str] | None  # Formulas. None if the rank is unknown.

    def shape(self, sizes: Sizes) -> list[int]:
        return [int(eval(extent, dict(FUNCTIONS), sizes)) for extent in self.extents or []]


@dataclasses.dataclass
class Input(Type):
    position: int
    holding: list[str] = dataclasses.field(default_factory=list)
    offsets: list[str] = dataclasses.field(default_factory=list)

    @property
    def name(self) -> str:
        return f"input{self.position}"

    def symbols(self) -> set[str]:
        names = re.findall(r"[a-z]\w*", " ".join([*(self.extents or []), *self.holding]))
        return set(names) - {*FUNCTIONS, "index", "noise"}

    def make(self, sizes: Sizes) -> Array:
        """tests/recordings/recording.cc makes the same."""
        shape = self.shape(sizes)
        if min(shape, default=0) < 0:
            raise SenselessError
        index = np.arange(int(np.prod(shape)))
        noise = (index * 389 + self.position * 211 + 17) % 1009
        if self.dtype == "string":
            return np.array(["a", "b c", "the", "a b c"], dtype=object)[noise % 4].reshape(shape)
        elements = (noise - 504) / 512 if re.match("b?float|complex", self.dtype) else noise % 2
        for place, formula in enumerate(self.holding):
            held = eval(formula, {**FUNCTIONS, "index": index, "noise": noise}, sizes)
            elements = np.where(index % len(self.holding) == place, held, elements)
        return elements.astype(self.dtype).reshape(shape)


class Runner(abc.ABC):
    """Turns one call into a framework's own program, and runs that."""

    def __init__(self, call: Call) -> None:
        self.notes = call.notes
        self.opset = 21
        self.garbage: tuple[int, ...] = ()  # Results whose elements the kernel leaves as they are.
        self.inputs: list[Input] = []
        self.names: dict[str, Any] = {}

    @abc.abstractmethod
    def input(self, declared: Input) -> Any: ...

    @abc.abstractmethod
    def constant(self, array: Array) -> Any: ...

    @abc.abstractmethod
    def op(
        self, name: str, operands: list[Any], attributes: dict[str, Any], wanted: list[bool]
    ) -> list[Any]:
        """An attribute is a Python value, an array, or an ast.Lambda."""

    @abc.abstractmethod
    def declare(self, value: Any, declared: ast.expr) -> None: ...

    @abc.abstractmethod
    def run(self, sizes: Sizes) -> list[Any]:
        """For each result an array or a Type, a list of them, or None if it is not written."""

    def symbols(self) -> list[str]:
        return sorted({symbol for declared in self.inputs for symbol in declared.symbols()})

    def build(self, sketch: str) -> list[Any]:
        self.inputs, results = [], []
        # Paddle has an attribute that is called `lambda`.
        for statement in ast.parse(sketch.replace("lambda=", "lambda_=")).body:
            if isinstance(statement, ast.Expr):
                return self.values(statement.value)
            assert isinstance(statement, ast.Assign)
            names = re.findall(r"\w+", ast.unparse(statement.targets[0]))
            if names == ["opset"]:
                self.opset = literal(statement.value)
                continue
            values = self.values(statement.value, [name != "_" for name in names])
            self.names.update(zip(names, values, strict=True))
            results = [self.names[name] for name in names if name != "_"]
        return results

    def values(self, node: ast.expr, wanted: list[bool] | None = None) -> list[Any]:
        match node:
            case ast.Tuple(items):
                return [value for item in items for value in self.values(item)]
            case ast.Name(name):
                return [self.names[name]]
            case ast.NamedExpr(target, value):
                self.names[target.id] = self.values(value)[0]
                return [self.names[target.id]]
            case ast.Subscript():
                self.inputs.append(Input(**vars(type_of(node)), position=len(self.inputs)))
                return [self.input(self.inputs[-1])]
            case ast.Call(ast.Attribute(subject, "holding" | "offsets" as key), formulas):
                values = self.values(subject)
                setattr(self.inputs[-1], key, [ast.unparse(formula) for formula in formulas])
                return values
            case ast.Call(ast.Attribute(subject, "declared"), types):
                values = self.values(subject, wanted)
                for result, declared in zip(values, types, strict=False):
                    self.declare(result, declared)
                return values
            case ast.Call(op, arguments, keywords) if not DTYPE.fullmatch(ast.unparse(op)):
                operands = [self.values(argument)[0] for argument in arguments]
                attributes = {str(k.arg).removesuffix("_"): literal(k.value) for k in keywords}
                wanted = [True] * attributes.pop("results", 0) or wanted or [True]
                return self.op(ast.unparse(op), operands, attributes, wanted)
        given = literal(node)
        if given is None:
            return [None]
        array = np.asarray(given)
        if not isinstance(given, np.ndarray) and array.dtype == np.float64:
            array = array.astype(np.float32 if array.size else np.int64)
        return [self.constant(array)]


def type_of(node: ast.expr) -> Type:
    if not isinstance(node, ast.Subscript):
        return Type(ast.unparse(node), None)
    items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    return Type(ast.unparse(node.value), [ast.unparse(item) for item in items])


def literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Lambda):
        return node
    if isinstance(node, ast.Call):
        return np.array(literal(node.args[0]), dtype=ast.unparse(node.func))
    return eval(ast.unparse(node), {"inf": np.inf, "nan": np.nan})
