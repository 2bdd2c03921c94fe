"""A drop-in for onnxruntime.tools.symbolic_shape_infer: only the import has to change."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

from dimsat._inference import infer

if TYPE_CHECKING:
    import onnx


class SymbolicShapeInference:
    """Has the one method that onnxruntime's users call."""

    @staticmethod
    def infer_shapes(
        in_mp: onnx.ModelProto,
        int_max: int = 2**31 - 1,
        auto_merge: bool = False,
        guess_output_rank: bool = False,
        verbose: int = 0,
    ) -> onnx.ModelProto:
        """A copy of `in_mp` with its shapes filled in.

        The other arguments steer onnxruntime's guesses and its log. dimsat does not guess, so they
        change nothing. An op with no rule gives a warning and a partial result, not an exception.
        """
        inference = infer(in_mp)
        for message in inference.warnings:
            warnings.warn(message, stacklevel=2)
        return inference.to_onnx()
