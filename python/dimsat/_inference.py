"""Shape inference for ONNX models and Paddle programs."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from dimsat import _core
from dimsat._core import Dim, Error, Predicate, Solver

if TYPE_CHECKING:
    import onnx

    Source: TypeAlias = str | os.PathLike[str] | bytes | onnx.ModelProto


class Value(NamedTuple):
    """What is known of one value of a model."""

    dtype: str | None
    shape: tuple[int | Dim, ...] | None
    """None for an unknown rank, and for what is not a tensor."""
    elements: tuple[int | Dim | None, ...]
    """Those of a small tensor, such as the result of Shape; else empty."""
    length: int | Dim | None
    """That of a sequence or an optional."""


class Symbol(NamedTuple):
    """An input dimension with its label, or a size that a node brings in with its bounds."""

    name: str
    dim: Dim
    origin: Literal["input", "data", "unknown"]
    label: str
    node: str
    min: int | Dim | None
    max: int | Dim | None


class Requirement(NamedTuple):
    """A condition on the input sizes, without which `node` fails."""

    claim: Predicate
    node: str
    op: str
    what: str


class ShapeConflict(Error):
    """The model cannot run at any size. `inference` has the shapes up to the failing node."""

    inference: Inference


class SizesRejected(Error):
    """The model fails at `node` for the given sizes; `nearest` has changes that work."""

    node: str
    nearest: list[dict[str, int]]


class Inference:
    """The shapes of a model, as formulas of its input sizes. `infer` makes one.

    Each statement holds in every run of the model that succeeds and meets `assumes`.
    """

    def __init__(self, model: _core.Model) -> None:
        self._model = model
        self.solver: Solver = model.solver
        self.inputs = model.inputs()
        self.outputs = model.outputs()
        self.symbols = {fields[0]: Symbol(*fields) for fields in model.symbols()}
        self.computed = model.computed()
        self.assumes = model.assumes()
        self.requires = [Requirement(*fields) for fields in model.requirements()]
        self.unsupported = model.unsupported()
        self.warnings = model.warnings()

    @cached_property
    def values(self) -> dict[str, Value]:
        """By ONNX name, or by `%ID` in a Paddle program, in the order of execution."""
        return {name: Value(*fields) for name, fields in self._model.values().items()}

    @cached_property
    def shapes(self) -> dict[str, tuple[int | Dim, ...]]:
        """The shape of each tensor whose rank is known."""
        return {name: v.shape for name, v in self.values.items() if v.shape is not None}

    def bind(
        self, sizes: Mapping[str, int] | None = None, /, **more_sizes: int
    ) -> dict[str, tuple[int | None, ...]]:
        """`shapes` at one size for each input dimension, given by symbol or by label.

        Where the formulas do not settle it, the model is inferred again with the numbers. An extent
        that those sizes do not determine is None. Raises SizesRejected.
        """
        result = self._model.bind({**(sizes or {}), **more_sizes})
        if isinstance(result, tuple):
            raise _rejected(*result)
        return result

    def at(self, sizes: Mapping[str, int] | None = None, /, **more_sizes: int) -> Inference:
        """The model inferred again with some or all of its sizes. Raises SizesRejected."""
        result = self._model.at({**(sizes or {}), **more_sizes})
        if isinstance(result, tuple):
            raise _rejected(*result)
        return Inference(result)

    def to_json(self) -> str:
        """What `dimsat infer --json` prints."""
        return self._model.json()

    def to_text(self, *, all_values: bool = False) -> str:
        """What `dimsat infer` prints."""
        return self._model.text(all_values)

    def to_c(self, name: str = "model_shapes") -> str:
        """What `dimsat infer --emit-c` writes: a C function from input sizes to output shapes."""
        return self._model.c_source(name)

    def to_onnx(self) -> onnx.ModelProto:
        """The ONNX model with those shapes filled in that hold at every size at which it runs."""
        import onnx  # Optional, and slow to import.

        serialized, messages = self._model.serialize()
        warn(messages)
        return onnx.load_model_from_string(serialized)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes `to_onnx()` to a file, in one step or not at all. It needs no onnx package."""
        warn(self._model.write(os.fsencode(path)))

    def __str__(self) -> str:
        return self.to_text()


def infer(
    model: Source,
    *,
    assume: str | Iterable[str] = (),
    allow_empty: str | Iterable[str] = (),
    inputs: Mapping[str, Sequence[int | str]] | None = None,
    ops: str = "",
    data_folder: str | os.PathLike[str] = "",
    runtime: Literal["onnxruntime", "spec"] = "onnxruntime",
    use_smt: bool = True,
    values: Mapping[str, Sequence[int | str]] | None = None,
    freeze_defaults: bool = False,
) -> Inference:
    """Gives every value of a model a shape in terms of the sizes of its inputs.

    Args:
        model: the path of an ONNX model or a Paddle program, or an ONNX model or its bytes.
        assume: facts about the input symbols, such as "height % 32 == 0".
        allow_empty: input dimensions that may be 0. The others are at least 1.
        inputs: shapes that replace the declared ones, such as {"x": ["n", 3, "h", "2 * h"]}.
        ops: signatures of custom ops, one `name: signature` on each line.
        data_folder: where the external data is, for a model that is not given by its path.
        runtime: whose reading of an ONNX op counts, where the two differ.
        use_smt: whether Z3 is asked about a min, max, branch or requirement that stays open.
        values: the elements of small integer or bool inputs, such as {"grid": ["h", "w"]}.
        freeze_defaults: whether each input that has a default is taken to be that constant.

    Raises:
        ShapeConflict: if no input size can work.
        Error: for a malformed model or argument. An op with no rule is only a warning.
    """
    if runtime not in ("onnxruntime", "spec"):
        raise Error(f"expected 'onnxruntime' or 'spec' as the runtime, not {runtime!r}")
    inferred = _core.Model.infer(
        read_graph(model, data_folder),
        listed(assume),
        listed(allow_empty),
        shape_texts(inputs or {}),
        ops,
        runtime == "spec",
        use_smt,
        shape_texts(values or {}),
        freeze_defaults,
    )
    inference = Inference(inferred)
    if (message := inferred.conflict()) is not None:
        conflict = ShapeConflict(message)
        conflict.inference = inference
        raise conflict
    return inference


def read_graph(model: Source, data_folder: str | os.PathLike[str] = "") -> _core.Graph:
    if isinstance(model, str | os.PathLike):
        return _core.Graph.read(os.fsencode(model))
    if isinstance(model, bytes) or type(model).__name__ == "ModelProto":
        serialized = model if isinstance(model, bytes) else model.SerializeToString()
        return _core.Graph.parse_onnx(serialized, os.fsencode(data_folder))
    raise TypeError(f"expected a path, bytes or an onnx.ModelProto, not {type(model).__name__}")


def shape_texts(shapes: Mapping[str, Sequence[int | str]]) -> list[str]:
    return [f"{name}=[{', '.join(map(str, dims))}]" for name, dims in shapes.items()]


def _rejected(text: str, node: str, nearest: list[dict[str, int]]) -> SizesRejected:
    error = SizesRejected(text.rstrip())
    error.node, error.nearest = node, nearest
    return error


def warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


def listed(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
