"""Runs models in onnxruntime."""

import os
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it as it loads.

import onnx
import onnxruntime
from numpy.typing import NDArray


def dtype_name(array: NDArray[Any]) -> str:
    return "string" if array.dtype.kind in "OUS" else array.dtype.name


def session(model: onnx.ModelProto) -> Any:
    """A quiet onnxruntime session that runs each node as it is."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)
