"""Makes PyTorch ask dimsat before it guards on a size. Only a proof changes what PyTorch does.

with dimsat.torch.enabled() as report:
    program = torch.export.export(module, example, dynamic_shapes=sizes)
print(report)
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.fx.experimental import symbolic_shapes

from dimsat._needed_guards import Guards, NeededGuard
from dimsat._premises import ShapeEnv, symbols_of
from dimsat._shape_env import Oracle
from dimsat.sympy import Sympy

__all__ = ["NeededGuard", "Report", "enabled"]

# The parameters of the methods whose meaning the hook depends on, and the other members it uses.
_SIGNATURES = {
    "_maybe_evaluate_static": "self expr unbacked_only compute_hint axioms var_to_range",
    "get_axioms": "self symbols compute_hint",
    "get_pruned_guards": "self symints",
    "replace": "self expr",
    "simplify": "self expr axioms var_to_range",
}
_MEMBERS = (
    "_get_sloc",
    "_suppress_guards_tls",
    "backed_var_to_val",
    "guards",
    "produce_guards_verbose",
    "source_name_to_debug_name",
    "var_to_range",
    "var_to_sources",
)
# These ask for code that branches on the answer or asserts it. They matter only to the counts.
_GUARDING = {
    "_evaluate_expr",
    "_guard_or",
    "guard_or_defer_runtime_assert",
    "produce_guards_verbose",
}
_MOST_SHOWN = 8


class Report:
    """What happened inside one `enabled()` block. A question counts once for each ShapeEnv."""

    def __init__(self) -> None:
        self.problem: str | None = None
        """Why the hook does not fit this PyTorch, if it does not."""
        self.asked = 0
        """Questions that PyTorch could not answer."""
        self.proved = 0
        """Those of them that dimsat answered."""
        self.guards_removed = 0
        """Those of the answered ones that the traced code branches on or asserts.

        Each would have become a guard or an assertion, or sent the trace down a more general path.
        """
        self._guards: list[Guards] = []
        self._counted: weakref.WeakKeyDictionary[Oracle, set[tuple[str, Sympy]]] = (
            weakref.WeakKeyDictionary()
        )

    def needed_guards(self) -> list[NeededGuard]:
        """The guards that remain and for which sizes are found that break them."""
        return [guard for guards in self._guards for guard in guards.needed()]

    def __str__(self) -> str:
        return self.problem or (
            f"questions asked: {self.asked}, proved: {self.proved}, "
            f"guards removed: {self.guards_removed}"
        )

    def _count(self, oracle: Oracle, claim: Sympy, proved: bool, guarding: bool) -> None:
        if oracle not in self._counted:
            self._counted[oracle] = set()
            self._guards.append(oracle.guards)
        counted = self._counted[oracle]

        def is_first(event: str) -> bool:
            before = len(counted)
            counted.add((event, claim))
            return len(counted) > before

        self.asked += is_first("asked")
        self.proved += proved and is_first("proved")
        self.guards_removed += proved and guarding and is_first("removed")


@contextlib.contextmanager
def enabled() -> Iterator[Report]:
    """Inside the block, every ShapeEnv of the process asks dimsat what it cannot answer itself.

    Blocks may nest and overlap. On a PyTorch that the hook does not fit, it warns with a
    RuntimeWarning and changes nothing.
    """
    report = Report()
    if misfit := _HOOK.attach(report):
        report.problem = f"dimsat does not fit torch {torch.__version__}, and is off: {misfit}"
        warnings.warn(report.problem, RuntimeWarning, stacklevel=3)
    try:
        yield report
    finally:
        if not misfit:
            _HOOK.detach(report)


def _misfit() -> str | None:
    try:
        env = symbolic_shapes.ShapeEnv()
        for name in (*_SIGNATURES, *_MEMBERS):
            getattr(env, name)
        for name in ("ConstraintViolationError", "ShapeGuard"):
            getattr(symbolic_shapes, name)
    except (AttributeError, TypeError) as error:
        return str(error)
    for name, expected in _SIGNATURES.items():
        found = list(inspect.signature(getattr(type(env), name)).parameters)
        if found != expected.split():
            return (
                f"ShapeEnv.{name} takes ({', '.join(found)}), not ({expected.replace(' ', ', ')})"
            )
    return None


def _is_guarding(env: ShapeEnv) -> bool:
    caller = sys._getframe(3)  # Above this function and the hook's two.
    if caller.f_code.co_name == "_static_eval_sym_bool":
        caller = sys._getframe(4)
    return caller.f_code.co_name in _GUARDING and not env._suppress_guards_tls()


class _ThreadState(threading.local):
    simplifying = False


class _Hook:
    """Wraps methods of the class ShapeEnv for as long as any block is open."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reports: tuple[Report, ...] = ()
        self._originals: dict[str, Any] = {}
        self._oracles: weakref.WeakKeyDictionary[ShapeEnv, Oracle] = weakref.WeakKeyDictionary()
        self._thread = _ThreadState()

    def attach(self, report: Report) -> str | None:
        """Returns why it cannot, if it cannot."""
        with self._lock:
            if not self._reports:
                if misfit := _misfit():
                    return misfit
                self._wrap("_maybe_evaluate_static", self._evaluate)
                self._wrap("simplify", self._simplify)
                self._wrap("get_pruned_guards", self._pruned_guards)
                self._wrap("produce_guards_verbose", self._produce_guards)
            self._reports += (report,)
            return None

    def detach(self, report: Report) -> None:
        with self._lock:
            self._reports = tuple(other for other in self._reports if other is not report)
            if not self._reports:
                while self._originals:
                    setattr(symbolic_shapes.ShapeEnv, *self._originals.popitem())

    def _wrap(self, name: str, wrapper: Callable[..., Any]) -> None:
        original = self._originals[name] = getattr(symbolic_shapes.ShapeEnv, name)

        @functools.wraps(original)
        def method(*args: Any, **kwargs: Any) -> Any:
            return wrapper(original, *args, **kwargs)

        setattr(symbolic_shapes.ShapeEnv, name, method)

    def _evaluate(self, original: Any, env: ShapeEnv, expr: Sympy, **options: Any) -> Sympy | None:
        value = original(env, expr, **options)
        if value is not None or options.get("compute_hint") or options.get("unbacked_only"):
            return value
        if (oracle := self._oracles.get(env)) is None:
            oracle = self._oracles[env] = Oracle(env)
        claim = env.replace(expr)
        oracle.guards.note_ranges(env, symbols_of(expr) | symbols_of(claim))
        axioms = () if self._thread.simplifying else options.get("axioms")
        value = oracle.answer(env, claim, axioms, options.get("var_to_range"))
        guarding = value is not None and _is_guarding(env)
        for report in self._reports:
            report._count(oracle, claim, value is not None, guarding)
        return value

    def _simplify(self, original: Any, *args: Any, **kwargs: Any) -> Sympy:
        # PyTorch simplifies each guard as it issues it, so no guard may be a premise here:
        # `max(1, n % 8) != 1` would turn itself into `n % 8 != 1`, which 8 passes.
        before, self._thread.simplifying = self._thread.simplifying, True
        try:
            return original(*args, **kwargs)
        finally:
            self._thread.simplifying = before

    def _pruned_guards(self, original: Any, env: ShapeEnv, symints: Any) -> list[Any]:
        # A cached graph keeps only the guards on its own sizes. What the others proved about those
        # sizes has to be stored in their place.
        guards: list[Any] = original(env, symints)
        oracle = self._oracles.get(env)
        if oracle is None or len(guards) == len(env.guards):
            return guards
        own = {symint.node.expr for symint in symints}
        lemmas = (lemma for lemma in map(env.replace, oracle.lemmas) if symbols_of(lemma) <= own)
        return guards + [symbolic_shapes.ShapeGuard(lemma, env._get_sloc()) for lemma in lemmas]

    def _produce_guards(self, original: Any, env: ShapeEnv, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(env, *args, **kwargs)
        except symbolic_shapes.ConstraintViolationError as error:
            oracle = self._oracles.get(env)
            if oracle is not None and (needed := oracle.guards.needed()):
                lines = [f"  - {guard}" for guard in needed[:_MOST_SHOWN]]
                if len(needed) > _MOST_SHOWN:
                    lines.append(f"  - and {len(needed) - _MOST_SHOWN} more")
                text = "\n".join(
                    [str(error), "dimsat found sizes that break these guards:", *lines]
                )
                error.args = (text,)
            raise


_HOOK = _Hook()
