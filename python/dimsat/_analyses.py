"""optimize, check, cost and why.

Each takes a model as `infer` does, or an Inference, which is how it gets options and sizes.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from dimsat import _core
from dimsat._core import Dim
from dimsat._inference import Inference, infer, listed, read_graph, shape_texts, warn

if TYPE_CHECKING:
    import onnx

    from dimsat._inference import Source

Outcome = Literal["proved", "refuted", "unknown"]


class _Report:
    def __init__(self, text: str, json_text: str) -> None:
        self._text, self._json = text, json_text
        self._fields = json.loads(json_text)

    def to_json(self) -> str:
        """What the command prints with --json."""
        return self._json

    def __str__(self) -> str:
        return self._text


class Rewrite(NamedTuple):
    node: str
    op: str
    action: str
    fact: str


class Optimization(_Report):
    """A model without its shape arithmetic. `before` and `after` count its nodes by op."""

    def __init__(self, model: _core.OptimizedModel) -> None:
        super().__init__(model.text(), model.json())
        self._model = model
        self.before: dict[str, int] = self._fields["before"]
        self.after: dict[str, int] = self._fields["after"]
        self.conditions: list[str] = self._fields["conditions"]
        self.rewrites = [Rewrite(**fields) for fields in self._fields["rewrites"]]

    def to_onnx(self) -> onnx.ModelProto:
        import onnx  # Optional, and slow to import.

        return onnx.load_model_from_string(self._model.serialize())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model to a file, in one step or not at all. It needs no onnx package."""
        warn(self._model.write(os.fsencode(path)))


def optimize(model: Source | Inference, *, explain: bool = False) -> Optimization:
    """Removes an ONNX model's shape arithmetic, by proof. `explain` fills `rewrites`."""
    return Optimization(_core.OptimizedModel.of(_inferred(model), explain))


class Judgement(NamedTuple):
    """The answer to one question. `working` has the largest ranges found that work."""

    verdict: Outcome
    question: str
    reason: str = ""
    counterexample: dict[str, int] | None = None
    node: str = ""
    working: Sequence[str] = ()


class Checks(_Report):
    """True only if every question was proved."""

    def __init__(self, text: str, json_text: str) -> None:
        super().__init__(text, json_text)
        self.verdict: Outcome = self._fields["verdict"]
        self.judgements = [Judgement(**fields) for fields in self._fields["checks"]]

    def __bool__(self) -> bool:
        return self.verdict == "proved"


def check(
    model: Source | Inference,
    *,
    ranges: Mapping[str, int | range] | str | Iterable[str] = (),
    min_shapes: str = "",
    max_shapes: str = "",
    expect: Mapping[str, Sequence[int | str]] | str | Iterable[str] = (),
    like: Source | Inference | None = None,
) -> Checks:
    """Proves that a range of sizes works, that values have shapes, or that two models match.

    Args:
        ranges: {"height": range(32, 1025, 32), "batch": 1}, or texts such as "seq=1..512".
        min_shapes, max_shapes: a TensorRT profile, such as "ids:1x1" and "ids:8x512".
        expect: {"logits": ["batch", "_", 32000]}, or texts such as "logits=[batch, _, 32000]".
        like: a model that must have the same inputs, outputs and accepted sizes.
    """
    if isinstance(ranges, Mapping):
        ranges = [_range_text(name, sizes) for name, sizes in ranges.items()]
    expectations = shape_texts(expect) if isinstance(expect, Mapping) else listed(expect)
    other = None
    if like is not None:
        other = like._model.graph if isinstance(like, Inference) else read_graph(like)
    return Checks(
        *_core.check(_inferred(model), listed(ranges), min_shapes, max_shapes, expectations, other)
    )


class Fit(NamedTuple):
    """The greatest size found that fits, if any does, and whether no greater one can."""

    symbol: str
    size: int | None
    bytes: int
    is_proved: bool


class ModelCost(_Report):
    """Multiply-accumulates and memory. A runtime's scratch space and fusion are not counted."""

    def __init__(self, text: str, json_text: str, macs: int | Dim, peak_bytes: int | Dim) -> None:
        super().__init__(text, json_text)
        self.macs, self.peak_bytes = macs, peak_bytes
        self.weight_bytes: int = self._fields["weight_bytes"]
        self.macs_is_bound: bool = self._fields["macs_is_bound"]
        self.peak_is_bound: bool = self._fields["peak_is_bound"]
        self.macs_uncounted: list[str] = self._fields["macs_uncounted"]
        self.peak_uncounted: list[str] = self._fields["peak_uncounted"]
        self.fit = Fit(**self._fields["fit"]) if "fit" in self._fields else None


def cost(model: Source | Inference, *, fit: int | str | None = None) -> ModelCost:
    """What a model costs. `fit` is a budget such as "8GiB", for the one dimension left free."""
    return ModelCost(*_core.cost(_inferred(model), None if fit is None else str(fit)))


class Step(NamedTuple):
    """An extent or an element that `node` made from the steps at `sources`."""

    place: str
    formula: str
    node: str
    op: str
    note: str
    sources: list[int]


class Trace(_Report):
    """The nodes that made or changed a size, in order."""

    def __init__(self, text: str, json_text: str, dot: str) -> None:
        super().__init__(text, json_text)
        self._dot = dot
        self.steps = [Step(**fields) for fields in self._fields["steps"]]

    def to_dot(self) -> str:
        """A drawing for Graphviz."""
        return self._dot


def why(model: Source | Inference, subject: str) -> Trace:
    """Where "VALUE:AXIS" or "VALUE" gets its size, or what meets in a requirement."""
    return Trace(*_core.why(_inferred(model), subject))


def _inferred(model: Source | Inference) -> _core.Model:
    return (model if isinstance(model, Inference) else infer(model))._model


def _range_text(name: str, sizes: int | range) -> str:
    if isinstance(sizes, range):
        return f"{name}={sizes.start}..{sizes.stop - 1}:{sizes.step}"
    return f"{name}={sizes}"
