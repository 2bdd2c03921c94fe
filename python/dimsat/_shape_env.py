"""Answers a PyTorch ShapeEnv's questions, each from the facts that it may rest on."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

import sympy

from dimsat._needed_guards import Guards
from dimsat._premises import NO_ANSWER, Premises, ShapeEnv, ValueRanges, symbols_of
from dimsat.sympy import Sympy


class Oracle:
    """Answers the questions of one ShapeEnv, which this does not keep alive."""

    def __init__(self, env: ShapeEnv) -> None:
        self.guards = Guards(env)
        self.lemmas: dict[Sympy, None] = {}
        """What was proved from guards, in order."""
        self._premises: dict[tuple[str, bool], Premises] = {}

    def answer(
        self,
        env: ShapeEnv,
        claim: Sympy,
        axioms: Iterable[Sympy] | None,
        ranges: Iterable[tuple[Sympy, ValueRanges]] | None,
    ) -> Sympy | None:
        """The value of `claim` if it is proved. None for either premise means the ShapeEnv's."""
        if _is_ragged(env, claim):
            return None
        kind, facts = _usable_facts(env, claim, axioms)
        facts = [fact for fact in facts if not _is_ragged(env, fact)]
        bounds = env.var_to_range if ranges is None else dict(ranges)
        premises = self._premises.get(key := (kind, ranges is None))
        if premises is None or not premises.grow_to(facts, bounds):
            premises = self._premises[key] = Premises(bounds)
            premises.grow_to(facts, bounds)
        if claim not in premises.answers:
            premises.answers[claim] = value = premises.constant(claim)
            if value is not None and kind == "guards" and facts:
                self.lemmas[_statement(claim, value)] = None
        return premises.answers[claim]


def _usable_facts(
    env: ShapeEnv, claim: Sympy, axioms: Iterable[Sympy] | None
) -> tuple[str, list[Sympy]]:
    """A name for the kind of question, and the facts that its proof may rest on."""
    facts = []
    for fact in env.get_axioms() if axioms is None else axioms:
        with contextlib.suppress(*NO_ANSWER):  # `b == 0 or a % b == 0`, once b is 0.
            facts.append(env.replace(fact))
    symbols = symbols_of(claim)
    if axioms is not None:
        # As PyTorch does. With none, it is asking whether a guard is redundant.
        return "given" if facts else "ranges", [f for f in facts if symbols_of(f) <= symbols]
    backed = env.backed_var_to_val.keys()
    if symbols <= backed:
        return "guards", [fact for fact in facts if symbols_of(fact) <= backed]
    # A cached graph is stored without the guards on sizes that it does not mention.
    defined = _defined_with(env, symbols, facts)
    return "assertions", [fact for fact in facts if symbols_of(fact) <= defined]


def _defined_with(env: ShapeEnv, symbols: frozenset[Sympy], facts: list[Sympy]) -> set[Sympy]:
    """`symbols`, and those of the assertions that have run wherever they have a value.

    An assertion runs where the newest of its sizes from data is made. That may be in a branch of
    torch.cond, so it says nothing of older sizes alone.
    """
    order = {s: i for i, s in enumerate(env.var_to_range) if s not in env.backed_var_to_val}
    linked: dict[Sympy, set[Sympy]] = {}
    for group in map(symbols_of, facts):
        if from_data := [symbol for symbol in group if symbol in order]:
            linked.setdefault(max(from_data, key=order.__getitem__), set()).update(group)
    defined = set(symbols)
    for symbol in reversed(order):
        if symbol in defined:
            defined.update(linked.get(symbol, ()))
    return defined


def _is_ragged(env: ShapeEnv, expr: Sympy) -> bool:
    """Whether it mentions the ragged axis of a nested tensor, which compares like no integer."""
    hints = env.backed_var_to_val
    return any(type(hints.get(symbol)).__name__ == "SingletonInt" for symbol in symbols_of(expr))


def _statement(claim: Sympy, value: Sympy) -> Sympy:
    if value.is_Integer:
        return sympy.Eq(claim, value)
    return claim if value else sympy.Not(claim)
