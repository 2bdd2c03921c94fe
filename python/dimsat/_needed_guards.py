"""Finds sizes that break the guards that PyTorch has kept."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dimsat._premises import NO_ANSWER, Premises, ShapeEnv, ValueRanges, symbols_of
from dimsat.sympy import Sympy


class NeededGuard(NamedTuple):
    """A guard that PyTorch kept, with sizes that pass the guards before it and break this one."""

    condition: str
    sizes: dict[str, int]

    def __str__(self) -> str:
        sizes = ", ".join(f"{name} = {size}" for name, size in self.sizes.items())
        return f"{self.condition} fails at {sizes}"


class Guards:
    """The guards of one ShapeEnv, which this does not keep alive."""

    def __init__(self, env: ShapeEnv) -> None:
        self._guards = env.guards
        self._sources = env.var_to_sources
        self._labels = env.source_name_to_debug_name
        self._first_ranges: dict[Sympy, ValueRanges] = {}

    def note_ranges(self, env: ShapeEnv, symbols: Iterable[Sympy]) -> None:
        """Call it before a guard narrows them: the size that breaks it lies outside the rest."""
        for symbol in symbols:
            if symbol in env.var_to_range:
                self._first_ranges.setdefault(symbol, env.var_to_range[symbol])

    def needed(self) -> list[NeededGuard]:
        premises = Premises(self._first_ranges)
        names = {symbol: self._name(symbol) for symbol in self._first_ranges}
        for symbol, name in names.items():
            # Inputs that the user gave one Dim, or a multiple of it, cannot differ.
            if name in self._labels.values():
                with contextlib.suppress(*NO_ANSWER):
                    formula = premises.solver.parse_dim(re.sub(r"\b(?=[^\W\d])", "dim_", name))
                    premises.solver.assume(premises._number(symbol) == formula)
        needed = []
        for guard in self._guards:
            with contextlib.suppress(*NO_ANSWER):
                # Without a range, the guard is older than the hook.
                is_ranged = symbols_of(guard.expr) <= names.keys()
                if is_ranged and (sizes := premises.counterexample(guard.expr)):
                    named = {names[symbol]: size for symbol, size in sizes.items()}
                    needed.append(NeededGuard(_python_text(guard.expr, names), named))
                premises.assume(guard.expr)
        return needed

    def _name(self, symbol: Sympy) -> str:
        sources = [source.name for source in self._sources.get(symbol, ())] or [symbol.name]
        return str(next((self._labels[s] for s in sources if s in self._labels), sources[0]))


def _python_text(expr: Sympy, names: Mapping[Sympy, str]) -> str:
    from torch.utils._sympy.printers import PythonPrinter  # An older PyTorch must still import.

    by_text = {
        symbol.name: f"({name})" if " " in name or "*" in name else name
        for symbol, name in names.items()
    }
    return re.sub(r"\w+", lambda word: by_text.get(word[0], word[0]), PythonPrinter().doprint(expr))
