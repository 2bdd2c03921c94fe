"""Inference for an onnx.ModelProto of any size."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from dimsat._inference import infer

if TYPE_CHECKING:
    import onnx

# Inference reads the elements of small tensors, and the range of stored indices. It needs only the
# shape of any other.
_MOST_ELEMENTS = 1024
_MOST_INDICES = 2**22
_SET_ASIDE = "dimsat.set_aside"


class LightModel:
    """A copy of a model with its weights set aside, since protobuf cannot serialise 2 GB."""

    def __init__(self, model: onnx.ModelProto) -> None:
        import onnx

        self._weights: list[onnx.TensorProto] = []
        self.proto = onnx.ModelProto()
        self._copy(model, self.proto)

    def annotate(self) -> list[str]:
        """Fills the shapes in, and returns what to warn of."""
        inference = infer(self.proto)
        self.proto = inference.to_onnx()
        return inference.warnings

    def with_weights(self) -> onnx.ModelProto:
        """Puts the weights back into `proto`, and returns it."""
        for tensor in _tensors(self.proto) if self._weights else ():
            if tensor.doc_string.startswith(_SET_ASIDE):
                tensor.CopyFrom(self._weights[int(tensor.doc_string.removeprefix(_SET_ASIDE))])
        self._weights = []
        return self.proto

    def _copy(self, source: Any, target: Any) -> None:
        target.SetInParent()
        if _is_tensor(source) and _is_weight(source):
            target.name, target.data_type = source.name, source.data_type
            target.dims.extend(source.dims)
            target.doc_string = f"{_SET_ASIDE}{len(self._weights)}"
            self._weights.append(source)
        elif _is_tensor(source) or not any(map(_is_weight, _tensors(source))):
            target.CopyFrom(source)
        else:
            for field, value in source.ListFields():
                if hasattr(value, "ListFields"):
                    self._copy(value, getattr(target, field.name))
                elif field.message_type is not None:
                    for item in value:
                        self._copy(item, getattr(target, field.name).add())
                elif hasattr(value, "extend"):
                    getattr(target, field.name).extend(value)
                else:
                    setattr(target, field.name, value)


def _is_tensor(message: Any) -> bool:
    return bool(message.DESCRIPTOR.name == "TensorProto")


def _is_weight(tensor: onnx.TensorProto) -> bool:
    is_index = tensor.data_type in (tensor.INT32, tensor.INT64)
    most = _MOST_INDICES if is_index else _MOST_ELEMENTS
    return tensor.data_location != tensor.EXTERNAL and math.prod(tensor.dims) > most


def _tensors(message: Any) -> Iterator[onnx.TensorProto]:
    """The dense tensors in a part of a model."""
    parts: list[Any] = []
    match message.DESCRIPTOR.name:
        case "TensorProto":
            yield message
        case "ModelProto":
            parts = [message.graph, *message.functions]
        case "GraphProto":
            parts = [*message.initializer, *message.node]
        case "FunctionProto":
            parts = message.node
        case "NodeProto":
            parts = message.attribute
        case "AttributeProto":
            parts = [getattr(message, name) for name in ("t", "g") if message.HasField(name)]
    for part in parts:
        yield from _tensors(part)
