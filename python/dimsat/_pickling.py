"""Lets pickle take solvers and expressions. Those pickled together still belong together."""

from __future__ import annotations

import copyreg
import threading
import weakref
from collections.abc import Callable
from typing import Any

from dimsat._core import Dim, Error, Expr, Predicate, Solver, fold

_Reduced = tuple[Callable[..., Any], tuple[Any, ...]]
# An operator, the name or value that it has, and the places of its operands.
_Part = tuple[str, Any, list[int]]
_EXPR_VERSION = 1


class _Owner:
    """Stands for a solver in a pickle, which writes one object only once."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver

    def __reduce__(self) -> _Reduced:
        return _load_solver, (self.solver.save(), self.solver._evaluators())


# Only a pickler at work keeps one alive.
_owners: weakref.WeakSet[_Owner] = weakref.WeakSet()
_owners_lock = threading.Lock()


def _owner_of(solver: Solver) -> _Owner:
    with _owners_lock:
        for owner in _owners:
            if owner.solver._same_as(solver):
                return owner
        owner = _Owner(solver)
        _owners.add(owner)
        return owner


def _reduce_solver(solver: Solver) -> _Reduced:
    return _same_solver, (_owner_of(solver),)


def _reduce_expression(expression: Dim | Predicate) -> _Reduced:
    solver = Solver._of(expression)
    if solver is None:
        return type(expression), (expression.evaluate({}),)
    return _load_expression, (_owner_of(solver), solver._save_expression(expression))


def _reduce_expr(expr: Expr) -> _Reduced:
    """As a flat list, since pickle recurses and a long sum is a deep tree."""
    parts: list[_Part] = []

    def add(part: Expr, operands: list[int]) -> int:
        detail = (part.name, part.signed) if part.name is not None else part.value
        parts.append((part.op, detail, operands))
        return len(parts) - 1

    fold(add, expr)
    return _load_expr, (_EXPR_VERSION, parts)


# Pickles name the functions below, so they must stay where they are.


def _load_solver(text: str, evaluators: dict[str, Callable[..., int | None]]) -> Solver:
    return Solver.load(text, evaluators)[0]


def _same_solver(solver: Solver) -> Solver:
    return solver


def _load_expression(solver: Solver, text: str) -> Dim | Predicate:
    return solver._load_expressions(text)[0]


def _load_expr(version: int, parts: list[_Part]) -> Expr:
    if version != _EXPR_VERSION:
        raise Error(f"this release reads only version {_EXPR_VERSION} of a pickled Expr")
    reader = Solver()
    made: list[Expr] = []
    for op, detail, places in parts:
        operands = [made[place] for place in places]
        if op == "symbol":
            made.append(Expr.symbol(detail[0], signed=detail[1]))
        elif op == "call":
            made.append(Expr.call(detail[0], *operands))
        else:
            made.append(Expr.make(op, *operands) if operands else reader.parse_expr(str(detail)))
    return made[-1]


def register() -> None:
    copyreg.pickle(Solver, _reduce_solver)
    copyreg.pickle(Dim, _reduce_expression)
    copyreg.pickle(Predicate, _reduce_expression)
    copyreg.pickle(Expr, _reduce_expr)
