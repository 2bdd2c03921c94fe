"""onnxruntime's SymbolicShapeInference as its callers see it."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

from dimsat._light_model import LightModel

if TYPE_CHECKING:
    import onnx


class SymbolicShapeInference:
    """Has the members that onnxruntime's tools and their users call.

    The arguments after the model steer onnxruntime's guesses and its log. dimsat does not guess, so
    they change nothing.
    """

    def __init__(
        self,
        int_max: int = 2**31 - 1,
        auto_merge: bool = False,
        guess_output_rank: bool = False,
        verbose: int = 0,
        prefix: str = "",
    ) -> None:
        self.int_max_ = int_max
        self.auto_merge_ = auto_merge
        self.guess_output_rank_ = guess_output_rank
        self.verbose_ = verbose
        self.prefix_ = prefix
        self.run_ = True
        self.known_vi_: dict[str, onnx.ValueInfoProto] = {}
        """The type of each value of the main graph. Extents that are written alike are equal."""

    @staticmethod
    def infer_shapes(
        in_mp: onnx.ModelProto,
        int_max: int = 2**31 - 1,
        auto_merge: bool = False,
        guess_output_rank: bool = False,
        verbose: int = 0,
    ) -> onnx.ModelProto:
        """A copy of `in_mp`, which may be of any size, with its shapes filled in.

        An op with no rule gives a warning and a partial result, not an exception.
        """
        model = LightModel(in_mp)
        for message in model.annotate():
            warnings.warn(message, stacklevel=2)
        return model.with_weights()

    # The transformers optimiser derives a class, which takes these steps one by one.

    def _preprocess(self, in_mp: onnx.ModelProto) -> None:
        self._model = LightModel(in_mp)
        self.run_ = True

    def _infer_impl(self, start_sympy_data: object = None) -> bool:
        """Fills `known_vi_`. Returns whether each value has a rank."""
        self.run_ = False
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # It runs many times, on half-fused graphs.
            self._model.annotate()
        graph = self._model.proto.graph
        self.known_vi_ = _comparable_types(graph)
        results = (name for node in graph.node for name in node.output if name)
        return all(name in self.known_vi_ and _is_ranked(self.known_vi_[name]) for name in results)

    def _update_output_from_vi(self) -> None:
        """Does nothing: `_infer_impl` has filled the outputs in too."""

    @property
    def out_mp_(self) -> onnx.ModelProto:
        return self._model.with_weights()


def _comparable_types(graph: onnx.GraphProto) -> dict[str, onnx.ValueInfoProto]:
    """Callers compare shapes with ==, so each extent that is unknown gets a name of its own."""
    import onnx

    types = {
        tensor.name: onnx.helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
        for tensor in graph.initializer
    }
    for declared in (*graph.value_info, *graph.output, *graph.input):
        types[declared.name] = value = onnx.ValueInfoProto()
        value.CopyFrom(declared)
        for axis, dim in enumerate(value.type.tensor_type.shape.dim):
            is_number = dim.HasField("dim_value") and dim.dim_value >= 0
            if not is_number and dim.dim_param in ("", "?"):
                dim.dim_param = f"{value.name}[{axis}]"
    return types


def _is_ranked(value: onnx.ValueInfoProto) -> bool:
    """True too for what is not a tensor."""
    return value.type.tensor_type.HasField("shape") or not value.type.HasField("tensor_type")
