"""Facts and ranges from a PyTorch ShapeEnv, as assumptions of a solver."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import sympy

from dimsat._core import Dim, Error, Predicate
from dimsat.sympy import Sympy, Translator

ShapeEnv: TypeAlias = Any
ValueRanges: TypeAlias = Any

# The solver's limits, and what PyTorch's classes raise at sizes where they have no value.
NO_ANSWER = (Error, RecursionError, ArithmeticError, AssertionError)


@functools.lru_cache(maxsize=4096)
def symbols_of(expr: Sympy) -> frozenset[Sympy]:
    return frozenset(expr.free_symbols)


class Premises(Translator):
    """A solver that has assumed some facts, and the range of each symbol that it has met."""

    def __init__(self, ranges: Mapping[Sympy, ValueRanges]) -> None:
        super().__init__()
        self.answers: dict[Sympy, Sympy | None] = {}
        self._ranges = ranges
        self._assumed_ranges: dict[Sympy, ValueRanges | None] = {}
        self._facts: set[Sympy] = set()

    def grow_to(self, facts: list[Sympy], ranges: Mapping[Sympy, ValueRanges]) -> bool:
        """Assumes what is new. False, with no change, if something that it assumed is gone."""
        changed = [s for s, old in self._assumed_ranges.items() if ranges.get(s) is not old]
        if not self._facts.issubset(facts):
            return False
        if not all(_is_within(ranges.get(s), self._assumed_ranges[s]) for s in changed):
            return False
        self._ranges = ranges
        fresh = [fact for fact in facts if fact not in self._facts]
        for symbol in changed:
            self._symbol(symbol)
        for fact in fresh:
            self._facts.add(fact)
            with contextlib.suppress(*NO_ANSWER):
                self.assume(fact)
        if changed or fresh:
            self.answers = {q: a for q, a in self.answers.items() if a is not None}
        return True

    def constant(self, expr: Sympy) -> Sympy | None:
        """The one value, true, false or an integer, that `expr` is proved to have."""
        try:
            if self._is_open_slice(expr):
                return None
            value = self.from_sympy(expr)
            if isinstance(value, Predicate):
                if self._holds(value):
                    return sympy.true
                return sympy.false if self._holds(~value) else None
            verdict = self.solver.prove(value == 0)
            if not verdict.refuted:
                return sympy.S.Zero if verdict.proved else None
            candidate = value.evaluate(verdict.witness)
            return sympy.Integer(candidate) if self._holds(value == candidate) else None
        except NO_ANSWER:
            return None

    def _is_open_slice(self, expr: Sympy) -> bool:
        """`x[i:]` compares the size with 2**63 - 1. Unbounded, it would start Z3 in vain."""
        if not (expr.is_Relational and sys.maxsize in expr.args):
            return False
        size = self.from_sympy(expr.lhs if expr.rhs == sys.maxsize else expr.rhs)
        return isinstance(size, Dim) and self.solver.bounds(size)[1] is None

    # PyTorch calls a size positive even where its range starts at 0, and guards only the range.
    def _is_signed(self, symbol: Sympy) -> bool:
        return True

    def _facts_of(self, symbol: Sympy, dim: Dim) -> Iterator[Predicate]:
        bounds = self._ranges.get(symbol)
        is_new = symbol not in self._assumed_ranges or self._assumed_ranges[symbol] is not bounds
        self._assumed_ranges[symbol] = bounds
        if is_new and bounds is not None:
            if isinstance(bounds.lower, sympy.Integer):
                yield dim >= self._number(bounds.lower)
            if isinstance(bounds.upper, sympy.Integer):
                yield dim <= self._number(bounds.upper)

    # The solver takes a divisor not to be 0, but `b == 0 or a % b == 0` is a guard that 0 passes.
    def _divide(self, division: Callable[[Dim, Dim], Dim], a: Dim, b: Dim) -> Dim | None:
        return division(a, b) if b.constant or self._holds(b != 0) else None


def _is_within(inner: ValueRanges | None, outer: ValueRanges | None) -> bool:
    return outer is None or (inner is not None and bool(inner.issubset(outer)))
