"""Each of dimsat's operators in sympy's classes, or in PyTorch's."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import sympy

from dimsat._core import Expr

Sympy: TypeAlias = Any

_ALIKE: dict[str, Callable[..., Sympy]] = {
    "negate": operator.neg,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "equal": sympy.Eq,
    "not_equal": sympy.Ne,
    "less": sympy.Lt,
    "less_equal": sympy.Le,
    "greater": sympy.Gt,
    "greater_equal": sympy.Ge,
    "not": sympy.Not,
    "and": sympy.And,
    "or": sympy.Or,
}


class SympyWriter:
    def __init__(self, torch: bool) -> None:
        self._torch = torch
        self._classes = sympy
        if torch:
            from torch.utils._sympy import functions

            self._classes = functions

    def write(self, part: Expr, operands: list[Sympy]) -> Sympy:
        """Any part but a symbol or a call, given its operands."""
        match part.op, operands:
            case "number" | "boolean", _:
                return sympy.sympify(part.value)
            case "floordiv", [a, b]:
                return self._floordiv(a, b)
            case "ceildiv", [a, b]:
                return -self._floordiv(-a, b)
            case "truncdiv", [a, b]:
                return self._select(a * b >= 0, self._floordiv(a, b), -self._floordiv(-a, b))
            case "mod", [a, b]:
                return self._mod(a, b)
            case "min", _:
                return self._classes.Min(*operands)
            case "max", _:
                return self._classes.Max(*operands)
            case "abs", [a]:
                return sympy.Abs(a)
            case "broadcast", [a, b]:
                unless_a_is_1 = self._select(sympy.Eq(b, 1), a, self._classes.Max(a, b))
                return self._select(sympy.Eq(a, 1), b, unless_a_is_1)
            case "select", _:
                return self._select(*operands)
            case "count", [condition]:
                return self._select(condition, 1, 0)
        return _ALIKE[part.op](*operands)

    def _floordiv(self, a: Sympy, b: Sympy) -> Sympy:
        if not self._torch:
            return sympy.floor(a / b)
        # FloorDiv merges nested quotients, which is wrong for a negative divisor.
        return self._classes.FloorDiv(a, b, evaluate=bool(b.is_positive))

    def _mod(self, a: Sympy, b: Sympy) -> Sympy:
        # sympy's rewrites of Mod, which PythonMod calls too, change the value of some products.
        if not self._torch:
            return sympy.Mod(a, b, evaluate=False)
        natural = a.is_nonnegative and b.is_positive
        return (self._classes.Mod if natural else self._classes.PythonMod)(a, b, evaluate=False)

    def _select(self, condition: Sympy, if_true: Sympy, if_false: Sympy) -> Sympy:
        if not condition.has(sympy.Piecewise):
            return sympy.Piecewise((if_true, condition), (if_false, True))
        # sympy would try to solve such a condition over the reals, and may never return.
        return if_false + self._indicator(condition) * (if_true - if_false)

    def _indicator(self, condition: Sympy) -> Sympy:
        """1 where it holds and 0 elsewhere."""
        if not condition.has(sympy.Piecewise):
            return self._select(condition, 1, 0)
        if not condition.is_Relational:
            operands = [self._indicator(operand) for operand in condition.args]
            if isinstance(condition, sympy.Not):
                return 1 - operands[0]
            return getattr(self._classes, "Min" if isinstance(condition, sympy.And) else "Max")(
                *operands
            )
        gap = condition.lhs - condition.rhs
        above, below = (self._classes.Min(self._classes.Max(x, 0), 1) for x in (gap, -gap))
        strict = {">": above, "<": below, "!=": above + below}
        opposite = {"<=": ">", ">=": "<", "==": "!="}.get(condition.rel_op)
        return 1 - strict[opposite] if opposite else strict[condition.rel_op]
