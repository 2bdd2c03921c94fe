"""Evaluates the sketches of runtime/include/dimsat/sketch.h, which are Python syntax."""

from __future__ import annotations

import abc
import ast
import pathlib
from collections.abc import Iterator
from typing import Any

import numpy as np

DTYPES = {"bool", "int8", "uint8", "int32", "int64", "float16", "float32", "float64"}

Array = np.ndarray[Any, Any]
Extents = list[int | str]


def samples(path: pathlib.Path) -> Iterator[str]:
    """The different sketches of a file in runtime/samples."""
    sketches = []
    for line in path.read_text().replace("\n   ", "").splitlines():
        if line and not line.startswith("#"):
            ops, sketch = line.split(": ", 1)
            sketches += [sketch.replace("$", op) for op in ops.split()]
    yield from dict.fromkeys(sketches)


class Builder(abc.ABC):
    """Turns one sketch into a runtime's own program."""

    def __init__(self) -> None:
        self.opset = 21
        self.inputs: list[tuple[str, str, Extents]] = []
        self.names: dict[str, Any] = {}

    @abc.abstractmethod
    def input(self, name: str, dtype: str, extents: Extents) -> Any: ...

    @abc.abstractmethod
    def constant(self, array: Array) -> Any: ...

    @abc.abstractmethod
    def call(
        self, op: str, operands: list[Any], attributes: dict[str, Any], results: int
    ) -> list[Any]:
        """An attribute is a Python value, an array, or an ast.Lambda."""

    def build(self, sketch: str) -> list[Any]:
        *assignments, last = ast.parse(sketch).body
        for assignment in assignments:
            assert isinstance(assignment, ast.Assign)
            name = ast.unparse(assignment.targets[0])
            if name == "opset":
                self.opset = ast.literal_eval(assignment.value)
            else:
                self.names[name] = self.values(assignment.value)[0]
        assert isinstance(last, ast.Expr)
        return self.values(last.value)

    def values(self, node: ast.expr) -> list[Any]:
        if isinstance(node, ast.Tuple):
            return [value for item in node.elts for value in self.values(item)]
        if isinstance(node, ast.Name):
            return [self.names[node.id]]
        if isinstance(node, ast.Subscript):
            items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            extents: Extents = [int(t) if t.isdigit() else t for t in map(ast.unparse, items)]
            self.inputs.append((f"input{len(self.inputs)}", ast.unparse(node.value), extents))
            return [self.input(*self.inputs[-1])]
        if isinstance(node, ast.Call) and ast.unparse(node.func) not in DTYPES:
            operands = [self.values(argument)[0] for argument in node.args]
            attributes = {str(keyword.arg): literal(keyword.value) for keyword in node.keywords}
            results = attributes.pop("results", 1)
            return self.call(ast.unparse(node.func), operands, attributes, results)
        value = literal(node)
        if value is None:
            return [None]
        array = np.asarray(value)
        if not isinstance(value, np.ndarray) and array.dtype == np.float64:
            array = array.astype(np.float32 if array.size else np.int64)
        return [self.constant(array)]


def literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Lambda):
        return node
    if isinstance(node, ast.Call):
        return np.array(ast.literal_eval(node.args[0]), dtype=ast.unparse(node.func))
    return ast.literal_eval(node)
