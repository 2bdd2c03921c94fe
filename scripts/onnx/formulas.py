"""Evaluates the formulas that dimsat prints."""

import ast
import functools
from collections.abc import Mapping
from types import CodeType

import numpy as np

FUNCTIONS = {
    "__builtins__": {},
    "min": min,
    "max": max,
    "abs": abs,
    "ceildiv": lambda a, b: -(-a // b),
    "truncdiv": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "broadcast": lambda *sizes: max((size for size in sizes if size != 1), default=1),
    "scale32": lambda size, factor: int(np.floor(np.float32(size) * np.float32(factor))),
}


class _LazySelect(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id == "select":
            return ast.IfExp(node.args[0], node.args[1], node.args[2])
        return node


@functools.cache
def _compile(formula: str) -> CodeType:
    tree = _LazySelect().visit(ast.parse(formula, mode="eval"))
    code: CodeType = compile(ast.fix_missing_locations(tree), formula, "eval")
    return code


def symbols(formula: str | int) -> set[str]:
    return set(_compile(str(formula)).co_names) - FUNCTIONS.keys()


def evaluate(formula: str | int, binding: Mapping[str, int]) -> int | None:
    """None if the formula has a symbol that is not bound."""
    if not symbols(formula) <= binding.keys():
        return None
    return int(eval(_compile(str(formula)), dict(FUNCTIONS), binding))
