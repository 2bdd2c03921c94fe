"""Puts the drop-in where onnxruntime's tools look for their shape inference."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from typing import Any

# The optimiser puts its folders on sys.path, so each module has two names.
_ORIGINALS = ("symbolic_shape_infer", "onnxruntime.tools.symbolic_shape_infer")
_HELPERS = ("shape_infer_helper", "onnxruntime.transformers.shape_infer_helper")
_HELPER_CLASS = "SymbolicShapeInferenceHelper"


def patch_onnxruntime() -> contextlib.ExitStack:
    """Makes onnxruntime's quantiser and transformers optimiser use dimsat, imported yet or not.

    It lasts for the process, until `close()` of the result, or to the end of
    `with dimsat.patch_onnxruntime():`. If this is what loads onnxruntime, its telemetry is off
    unless ORT_DISABLE_TELEMETRY says otherwise.
    """
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    tools = importlib.import_module("onnxruntime.tools")
    drop_in = importlib.import_module("dimsat.symbolic_shape_infer")
    if sys.modules.get(_ORIGINALS[0]) is drop_in:
        return contextlib.ExitStack()  # The first patch is the one to undo.
    with contextlib.ExitStack() as undo:
        undo.callback(_reload_helpers)
        _replace(vars(tools), "symbolic_shape_infer", drop_in, undo)
        for name in _ORIGINALS:
            _replace(sys.modules, name, drop_in, undo)
        _reload_helpers()
        return undo.pop_all()


def _replace(table: dict[str, Any], name: str, value: object, undo: contextlib.ExitStack) -> None:
    if name in table:
        undo.callback(table.__setitem__, name, table[name])
    else:
        undo.callback(table.pop, name, None)
    table[name] = value


def _reload_helpers() -> None:
    """The optimiser derives a class from the one that it finds as it is imported."""
    for helper in filter(None, map(sys.modules.get, _HELPERS)):
        stale = getattr(helper, _HELPER_CLASS)
        fresh = getattr(importlib.reload(helper), _HELPER_CLASS)
        for module in list(sys.modules.values()):
            if getattr(module, "__dict__", {}).get(_HELPER_CLASS) is stale:
                setattr(module, _HELPER_CLASS, fresh)
