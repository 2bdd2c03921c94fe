"""Assertions on symbolic shapes and on models, for pytest and unittest. Only a proof passes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from dimsat._analyses import Checks, check
from dimsat._core import Dim, Solver

if TYPE_CHECKING:
    from dimsat._inference import Inference, Source

Size = int | str | Dim


def assert_equivalent(
    actual: Size | Sequence[Size], expected: Size | Sequence[Size], solver: Solver | None = None
) -> None:
    """Fails unless two dimensions, or two shapes, are proved equal under `solver`'s assumptions.

        assert_equivalent(result.shapes["y"], "[n, 64, ceildiv(h, 2)]", result.solver)

    Text is parsed by `solver`. Without one, nothing is assumed and every symbol is at least 0.
    A failure shows both simplified forms and a binding at which they differ.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line.
    if solver is None:
        solver = Solver()
        actual, expected = _as_text(actual), _as_text(expected)
    left, right = _read(actual, solver), _read(expected, solver)
    if isinstance(left, Dim) and isinstance(right, Dim):
        difference = _difference(left, right, solver)
    elif isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        axes = (_difference(a, b, solver) for a, b in zip(left, right, strict=True))
        difference = next((f"axis {i}: {text}" for i, text in enumerate(axes) if text), "")
    else:
        difference = "the ranks differ"
    if difference:
        raise AssertionError(f"{left} is not equivalent to {right}\n{difference}")


def assert_runs(
    model: Source | Inference,
    ranges: Mapping[str, int | range] | None = None,
    /,
    **more_ranges: int | range,
) -> None:
    """Fails unless the model runs at all these sizes: `height=range(32, 1025, 32), batch=1`."""
    __tracebackhide__ = True
    _require(check(model, ranges={**(ranges or {}), **more_ranges}))


def assert_shapes(model: Source | Inference, shapes: Mapping[str, Sequence[int | str]]) -> None:
    """Fails unless these values have these shapes: `{"logits": ["batch", "_", 32000]}`."""
    __tracebackhide__ = True
    _require(check(model, expect=shapes))


def assert_like(model: Source | Inference, other: Source | Inference) -> None:
    """Fails unless two models have the same inputs, outputs and accepted sizes."""
    __tracebackhide__ = True
    _require(check(model, like=other))


def _require(checks: Checks) -> None:
    __tracebackhide__ = True
    if not checks:
        raise AssertionError(str(checks).rstrip())


def _as_text(sizes: Size | Sequence[Size]) -> str:
    return str(sizes) if isinstance(sizes, Size) else f"[{', '.join(map(str, sizes))}]"


def _read(sizes: Size | Sequence[Size], solver: Solver) -> Dim | list[Dim]:
    if isinstance(sizes, str) and sizes.lstrip().startswith("["):
        return solver.parse_shape(sizes)
    if isinstance(sizes, Size):
        return _read_dim(sizes, solver)
    return [_read_dim(size, solver) for size in sizes]


def _read_dim(size: Size, solver: Solver) -> Dim:
    return solver.parse_dim(size) if isinstance(size, str) else Dim(0) + size


def _difference(a: Dim, b: Dim, solver: Solver) -> str:
    """Why `a` and `b` are not proved equal; empty if they are."""
    if solver.prove(a == b).proved:
        return ""
    verdict = solver.explain(a == b).verdict
    forms = f"{solver.simplify(a)} and {solver.simplify(b)}"
    if not verdict.refuted:
        return f"{forms} are not proved equal: {verdict}"
    names = [str(symbol) for symbol in a.symbols + b.symbols]
    at = ", ".join(f"{name} = {verdict.witness[name]}" for name in dict.fromkeys(names))
    if any(abs(value) >= 2**63 for value in verdict.witness.values()):
        return f"{forms} differ at {at}"
    values = f"{a.evaluate(verdict.witness)} and {b.evaluate(verdict.witness)}"
    return f"{forms} are {values} at {at}" if at else f"{forms} differ"
