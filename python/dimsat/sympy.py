"""Expressions and conditions between sympy and dimsat, PyTorch's function classes included.

A translation is exact or opaque: a part that dimsat has no equal of becomes a symbol about which
nothing is known. So a proof carries over to sympy's expression, and a refutation may not.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import sympy

from dimsat import _core
from dimsat._core import Dim, Error, Expr, Predicate, Solver
from dimsat._sympy_writer import SympyWriter

__all__ = ["Translator"]

Sympy: TypeAlias = Any

# Every integer of a smaller magnitude is a float64.
_FLOAT_EXACT = 2**53

_COMPARISONS: dict[str, Callable[[Dim, Dim], Predicate]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ROUNDINGS: dict[str, Callable[[Dim, Dim], Dim]] = {
    "floor": operator.floordiv,
    "ceiling": _core.ceildiv,
    "torch.FloorToInt": operator.floordiv,
    "torch.CeilToInt": _core.ceildiv,
    "torch.TruncToInt": _core.truncdiv,
}


class _NotAnInteger(Exception):
    """No symbol can stand for this part, so something around it has to be opaque."""


class Translator:
    """Translates for one solver, and remembers which symbol stands for what.

    >>> n = sympy.Symbol("n", integer=True)
    >>> Translator().simplify(sympy.floor(n / 2) + sympy.ceiling(n / 2))
    n
    """

    def __init__(self, solver: Solver | None = None) -> None:
        self.solver = Solver() if solver is None else solver
        self.opaque: dict[str, Sympy] = {}
        """What each opaque symbol stands for, by its name. A condition holds if it is positive."""
        self._symbols: dict[str, Sympy] = {}
        self._numbers: dict[Sympy, Dim] = {}
        self._conditions: dict[Sympy, Predicate] = {}
        self._parts: dict[Sympy, Dim] = {}

    def from_sympy(self, expr: Sympy) -> Dim | Predicate:
        """An integer or a condition that equals `expr` under the solver's present assumptions.

        What sympy knows of a symbol's sign and parity is assumed in the solver. Raises Error for a
        number that may not be an integer.
        """
        expr = sympy.sympify(expr, strict=True)
        try:
            return self._condition(expr) if _is_condition(expr) else self._number(expr)
        except _NotAnInteger as error:
            raise Error(
                f"{expr} is neither a condition nor known to be an integer, because of {error}; "
                "symbols need integer=True"
            ) from None
        finally:
            self._parts.clear()

    def to_sympy(self, value: Dim | Predicate | Expr | int, *, torch: bool = False) -> Sympy:
        """`value` in sympy's classes, or with `torch` in those that PyTorch's ShapeEnv uses.

        Symbols that came from sympy, opaque ones too, go back to what they were. `scale32` and
        users' functions become undefined functions.
        """
        writer = SympyWriter(torch)

        def visit(part: Expr, operands: list[Sympy]) -> Sympy:
            if part.op == "symbol":
                return self._sympy_symbol(part)
            if part.op not in ("call", "scale32"):
                return writer.write(part, operands)
            call = sympy.Function(part.name or part.op, integer=True)(*operands)
            self._numbers[call] = self._normal_number(part)
            return call

        return _core.fold(visit, value)

    def assume(self, fact: Sympy) -> None:
        """Assumes a condition until the solver's innermost scope ends."""
        self.solver.assume(self._claim(fact))

    def proves(self, claim: Sympy) -> bool:
        """Whether a condition is proved. False says nothing about it."""
        return self.solver.prove(self._claim(claim)).proved

    def counterexample(self, claim: Sympy) -> dict[Sympy, int] | None:
        """Small values of its symbols at which sympy finds the condition false, if any are found.

        They meet the assumptions, but for what those say of opaque parts.
        """
        verdict = self.solver.explain(self._claim(claim)).verdict
        if not verdict.refuted:
            return None
        claim = sympy.sympify(claim, strict=True)
        values = {
            symbol: verdict.witness[name]
            for name, symbol in self._symbols.items()
            if name in verdict.witness and symbol in claim.free_symbols
        }
        try:
            outcome = claim.xreplace({symbol: sympy.Integer(v) for symbol, v in values.items()})
        except (ArithmeticError, AssertionError, TypeError, ValueError):
            return None  # An opaque part is not defined there.
        return values if outcome is sympy.false else None

    def simplify(self, expr: Sympy, *, torch: bool = False) -> Sympy:
        """The simplest form found that is equal under the assumptions."""
        return self.to_sympy(self.solver.simplify(self.from_sympy(expr)), torch=torch)

    def _claim(self, expr: Sympy) -> Predicate:
        claim = self.from_sympy(expr)
        if isinstance(claim, Dim):
            raise Error(f"expected a condition, not the number {expr}")
        return claim

    def _normal_number(self, part: Expr) -> Dim:
        number = self.solver.normalize(part)
        assert isinstance(number, Dim)
        return number

    def _holds(self, condition: Predicate) -> bool:
        return self.solver.prove(condition).proved

    # Symbols

    def _symbol(self, symbol: Sympy) -> Dim:
        if symbol not in self._numbers:
            self._numbers[symbol] = dim = self._declare(symbol)
            self._symbols[str(dim)] = symbol
        dim = self._numbers[symbol]
        # Each time, since the scope in which they were assumed may have ended.
        for fact in self._facts_of(symbol, dim):
            if not self._holds(fact):
                self.solver.assume(fact)
        return dim

    def _declare(self, symbol: Sympy) -> Dim:
        signed = self._is_signed(symbol)
        # Symbols of one name differ in sympy if their assumptions do, and any text is a name there.
        if not (symbol.is_Dummy or symbol.name in self._symbols or symbol.name in self.opaque):
            try:
                return self.solver.symbol(symbol.name, signed=signed)
            except Error:
                pass
        return self.solver.fresh_symbol("renamed", signed=signed)

    def _is_signed(self, symbol: Sympy) -> bool:
        return not symbol.is_nonnegative

    def _facts_of(self, symbol: Sympy, dim: Dim) -> Iterator[Predicate]:
        if symbol.is_nonpositive:
            yield dim <= 0
        if symbol.is_nonzero:
            yield dim != 0
        if symbol.is_even is not None:
            yield dim % 2 == (0 if symbol.is_even else 1)

    def _sympy_symbol(self, part: Expr) -> Sympy:
        name = str(part.name)
        if name in self.opaque:
            original = self.opaque[name]
            is_number = str(self._numbers.get(original)) == name
            return original if is_number else sympy.Piecewise((1, original), (0, True))
        if name not in self._symbols:
            sign = {} if part.signed else {"nonnegative": True}
            self._symbols[name] = symbol = sympy.Symbol(name, integer=True, **sign)
            self._numbers[symbol] = self._normal_number(part)
        return self._symbols[name]

    def _opaque_symbol(self, expr: Sympy) -> Dim:
        symbol = self.solver.fresh_symbol("opaque", signed=True)
        self.opaque[str(symbol)] = expr
        return symbol

    # Numbers

    def _number(self, expr: Sympy) -> Dim:
        if expr not in self._parts:
            try:
                dim = self._exact_number(expr)
            except Error:  # It is past one of the solver's limits.
                dim = None
            if dim is None:
                if not (expr.is_integer or _kind(expr).startswith("torch.BitwiseFn")):
                    raise _NotAnInteger(expr)
                if expr not in self._numbers:
                    self._numbers[expr] = self._opaque_symbol(expr)
                dim = self._numbers[expr]
            self._parts[expr] = dim
        return self._parts[expr]

    def _exact_number(self, expr: Sympy) -> Dim | None:
        if not isinstance(expr, sympy.Expr):
            raise _NotAnInteger(expr)
        if isinstance(expr, sympy.Integer):
            return Dim(int(expr)) if abs(int(expr)) < 2**63 else self.solver.parse_dim(str(expr))
        if expr.is_Symbol and expr.is_integer:
            return self._symbol(expr)
        if expr.is_Atom:  # PyTorch's infinity calls itself an integer.
            raise _NotAnInteger(expr)
        kind = _kind(expr)
        if kind in _ROUNDINGS or kind == "torch.RoundToInt":
            return self._rounded(kind, expr.args[0])
        if kind == "Piecewise":
            return self._piecewise(expr, self._number)
        if kind == "torch.Where":
            condition, if_true, if_false = expr.args
            return _core.select(
                self._condition(condition), self._number(if_true), self._number(if_false)
            )
        try:
            # Also for a class that stays opaque: PyTorch calls even the Mod of floats an integer.
            operands = [self._number(operand) for operand in expr.args]
        except _NotAnInteger:
            if kind not in ("Add", "Mul") or not expr.is_integer:
                raise
            return self._divide(operator.floordiv, *self._fraction(expr))  # Half of an even symbol.
        return self._apply(kind, operands)

    def _apply(self, kind: str, operands: list[Dim]) -> Dim | None:
        match kind, operands:
            case "Add", _:
                return functools.reduce(operator.add, operands)
            case "Mul", _:
                return functools.reduce(operator.mul, operands)
            case "Pow" | "torch.PowByNatural", [base, power]:
                exponent = power.constant
                return base**exponent if exponent is not None and exponent >= 0 else None
            case "Min" | "torch.Min", _:
                return _core.min(*operands)
            case "Max" | "torch.Max", _:
                return _core.max(*operands)
            case "Abs", [a]:
                return abs(a)
            case "sign", [a]:
                return _core.max(-1, _core.min(a, 1))
            case "torch.Identity", [a]:
                return a
            case "torch.FloorDiv" | "torch.CleanDiv", [a, b]:
                return self._divide(operator.floordiv, a, b)
            case "Mod" | "torch.PythonMod", [a, b]:
                return self._divide(operator.mod, a, b)
            # Below zero, these two mean one thing in a guard and another in generated C.
            case "torch.Mod", [a, b] if self._holds((a >= 0) & (b >= 0)):
                return self._divide(operator.mod, a, b)
            case "torch.ModularIndexing", [a, b, c] if self._holds((a >= 0) & (b > 0) & (c > 0)):
                return a // b % c
            case "torch.BitwiseFn_bitwise_and", [a, b]:
                return _masked(a, b)
            case "torch.BitwiseFn_bitwise_or", [a, b] if (both := _masked(a, b)) is not None:
                return a + b - both
        return None

    def _divide(self, division: Callable[[Dim, Dim], Dim], a: Dim, b: Dim) -> Dim | None:
        return division(a, b)

    def _piecewise(self, expr: Sympy, translate: Callable[[Sympy], Dim]) -> Dim:
        *cases, (value, otherwise) = expr.args
        if otherwise is not sympy.true:
            raise _NotAnInteger(expr)
        result = translate(value)
        for value, condition in reversed(cases):
            result = _core.select(self._condition(condition), translate(value), result)
        return result

    def _fraction(self, expr: Sympy) -> tuple[Dim, Dim]:
        """The numerator and the denominator of a rational expression."""
        match _kind(expr):
            case "Rational" | "Half":
                return self._number(sympy.numer(expr)), self._number(sympy.denom(expr))
            case "Add" | "Mul" as kind:
                (a, b), *rest = map(self._fraction, expr.args)
                for c, d in rest:
                    a, b = (a * d + c * b if kind == "Add" else a * c), b * d
                return a, b
            case "Pow" if expr.exp.is_Integer:
                (a, b), power = self._fraction(expr.base), int(expr.exp)
                return (a**power, b**power) if power >= 0 else (b**-power, a**-power)
            case "Piecewise":
                fraction = functools.cache(self._fraction)
                return (
                    self._piecewise(expr, lambda value: fraction(value)[0]),
                    self._piecewise(expr, lambda value: fraction(value)[1]),
                )
        return self._number(expr), Dim(1)

    def _rounded(self, kind: str, real: Sympy) -> Dim | None:
        try:
            if kind in ("floor", "ceiling"):
                return self._divide(_ROUNDINGS[kind], *self._fraction(real))
            a, b = self._float_ratio(real)
        except _NotAnInteger:
            return None
        # With operands this small, rounding to a float64 never reaches the next integer.
        limit = _FLOAT_EXACT
        if kind in _ROUNDINGS and all(self._holds((x > -limit) & (x < limit)) for x in (a, b)):
            return self._divide(_ROUNDINGS[kind], a, b)
        return None

    def _float_ratio(self, real: Sympy) -> tuple[Dim, Dim]:
        """The integers whose quotient PyTorch's `real` is, but for at most one rounding."""
        match _kind(real), real.args:
            case "torch.IntTrueDiv", [a, b]:
                return self._number(a), self._number(b)
            case "torch.FloatTrueDiv", [a, b]:
                return self._whole_float(a), self._whole_float(b)
            case "Mul", [factor, a] if factor.is_Float:
                numerator, denominator = self._fraction(sympy.Rational(factor))
                return self._whole_float(a) * numerator, denominator
        return self._whole_float(real), Dim(1)

    def _whole_float(self, real: Sympy) -> Dim:
        if _kind(real) == "torch.ToFloat":
            return self._number(real.args[0])
        return self._number(sympy.Rational(real) if real.is_Float else real)

    # Conditions

    def _condition(self, expr: Sympy) -> Predicate:
        try:
            condition = self._exact_condition(expr)
        except (_NotAnInteger, Error):
            condition = None
        if condition is not None:
            return condition
        if expr not in self._conditions:
            self._conditions[expr] = self._opaque_symbol(expr) > 0
        return self._conditions[expr]

    def _exact_condition(self, expr: Sympy) -> Predicate | None:
        if isinstance(expr, sympy.logic.boolalg.BooleanAtom):
            return Predicate(bool(expr))
        if expr.is_Relational:
            return self._comparison(expr)
        if not isinstance(expr, sympy.logic.boolalg.BooleanFunction):
            return None
        operands = [self._condition(operand) for operand in expr.args]
        match _kind(expr), operands:
            case "And", _:
                return functools.reduce(operator.and_, operands)
            case "Or", _:
                return functools.reduce(operator.or_, operands)
            case "Not", [a]:
                return ~a
            case "Implies", [a, b]:
                return _core.implies(a, b)
            case "Xor", _:
                return functools.reduce(lambda a, b: ~_same_truth(a, b), operands)
            case "Equivalent", _:
                pairs = itertools.starmap(_same_truth, itertools.pairwise(operands))
                return functools.reduce(operator.and_, pairs, Predicate(True))
            case "ITE", [a, b, c]:
                return (a & b) | (~a & c)
        return None

    def _comparison(self, expr: Sympy) -> Predicate | None:
        compare = _COMPARISONS[expr.rel_op]
        if all(map(_is_condition, expr.args)):
            return compare(*(_core.select(self._condition(side), 1, 0) for side in expr.args))
        try:
            return compare(self._number(expr.lhs), self._number(expr.rhs))
        except _NotAnInteger:
            (a, b), (c, d) = map(self._fraction, expr.args)
        return compare(a * d, c * b) if self._holds(b * d > 0) else None


def _kind(expr: Sympy) -> str:
    """The name of its class, found without importing PyTorch. Empty for a user's class."""
    module, name = type(expr).__module__ or "", type(expr).__name__
    if isinstance(expr, sympy.core.function.AppliedUndef):
        return ""
    if module == "torch.utils._sympy.functions":
        return f"torch.{name}"
    return name if module.startswith("sympy.") else ""


def _is_condition(expr: Sympy) -> bool:
    # A symbol is both a Boolean and an Expr.
    return isinstance(expr, sympy.logic.boolalg.Boolean) and not isinstance(expr, sympy.Expr)


def _masked(a: Dim, b: Dim) -> Dim | None:
    """`a & b`, if one is a constant that keeps or clears the lowest bits, as in `(n + 7) & ~7`."""
    for value, mask in ((a, b.constant), (b, a.constant)):
        if mask is not None and mask >= 0 and mask & (mask + 1) == 0:
            return value % (mask + 1)
        if mask is not None and mask < 0 and ~mask & -mask == 0:
            return value - value % -mask
    return None


def _same_truth(a: Predicate, b: Predicate) -> Predicate:
    return (a & b) | (~a & ~b)
