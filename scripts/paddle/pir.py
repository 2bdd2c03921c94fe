"""Moves programs between Paddle and PIR JSON."""

from __future__ import annotations

import importlib
import json
import pathlib
import tempfile
from typing import Any

# Untyped, because these scripts rely on bindings that Paddle's stubs leave out.
paddle: Any = importlib.import_module("paddle")

SHORT_DTYPES = {
    "bool": "bool",
    "int8": "i8",
    "uint8": "ui8",
    "int16": "i16",
    "int32": "i32",
    "int64": "i64",
    "float16": "f16",
    "float32": "f32",
    "float64": "f64",
    "complex64": "c64",
    "complex128": "c128",
}


def save_program(program: Any) -> Any:
    """The JSON document that paddle.jit.save would write."""
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "program.json")
        paddle.base.core.serialize_pir_program(program, str(path))
        return json.loads(path.read_text())


def read_program(path: pathlib.Path) -> Any:
    program = paddle.static.Program()
    paddle.base.core.deserialize_pir_program(str(path), program)
    return program


def load_program(document: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "program.json")
        path.write_text(json.dumps(document))
        return read_program(path)


def top_ops(document: Any) -> list[Any]:
    ops: list[Any] = document["program"]["regions"][0]["blocks"][0]["ops"]
    return ops


def is_written(tensor: Any) -> bool:
    """False for a result that its kernel left alone, whose shape is then the default, [0]."""
    shape = tensor.shape()
    return bool(tensor._is_initialized()) or (0 in shape and shape != [0])
