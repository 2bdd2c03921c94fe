"""A drop-in for onnxruntime.tools.symbolic_shape_infer, as a module and as a command."""

from __future__ import annotations

import argparse
import importlib
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from dimsat._core import Error
from dimsat._inference import infer
from dimsat._onnxruntime import SymbolicShapeInference

if TYPE_CHECKING:
    import onnx

__all__ = ["SymbolicShapeInference", "get_shape_from_type_proto", "get_shape_from_value_info"]


def get_shape_from_type_proto(type_proto: onnx.TypeProto) -> list[int | str | None] | None:
    """A number, a formula or None for each axis. None for what is not a tensor of known rank."""
    if not type_proto.tensor_type.HasField("shape"):
        return None
    dims = type_proto.tensor_type.shape.dim
    return [dim.dim_value if dim.HasField("dim_value") else dim.dim_param or None for dim in dims]


def get_shape_from_value_info(vi: onnx.ValueInfoProto) -> list[int | str | None] | None:
    """The same, but a sequence has the shape of its items."""
    is_sequence = vi.type.HasField("sequence_type")
    return get_shape_from_type_proto(vi.type.sequence_type.elem_type if is_sequence else vi.type)


def __getattr__(name: str) -> ModuleType | None:
    # The optimiser imports sympy from here, for a method that dimsat never calls.
    if name != "sympy":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return importlib.import_module("sympy")
    except ImportError:
        return None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m dimsat.symbolic_shape_infer",
        description="Fills in the shapes of an ONNX model, with the flags of onnxruntime's tool.",
    )
    parser.add_argument("--input", required=True, help="the model")
    parser.add_argument("--output", help="where to write it; without this it is only checked")
    parser.add_argument(
        "--verbose", type=int, default=0, help="from 1, a report; from 3, all shapes"
    )
    data = parser.add_argument_group("weights", "They stay as the input has them, unless:")
    data.add_argument("--save_as_external_data", action="store_true", help="put them in files")
    data.add_argument("--all_tensors_to_one_file", action="store_true", help="in one file")
    data.add_argument("--external_data_location", help="its name; by default OUTPUT.data")
    data.add_argument(
        "--external_data_size_threshold", type=int, default=1024, help="fewer bytes stay inside"
    )
    unused = parser.add_argument_group("accepted and unused, since dimsat does not guess")
    unused.add_argument("--auto_merge", action="store_true")
    unused.add_argument("--guess_output_rank", action="store_true")
    unused.add_argument("--int_max", type=int)
    return parser


def _run(args: argparse.Namespace) -> None:
    inference = infer(args.input)
    for message in inference.warnings:
        warnings.warn(message, stacklevel=1)
    if args.verbose > 0:
        print(inference.to_text(all_values=args.verbose >= 3), end="", file=sys.stderr)
    if not args.output:
        return
    if not args.save_as_external_data:
        inference.save(args.output)
        return
    import onnx

    model = inference.to_onnx()
    location = args.external_data_location
    try:
        onnx.load_external_data_for_model(model, str(Path(args.input).parent))
        onnx.save_model(
            model,
            args.output,
            save_as_external_data=True,
            all_tensors_to_one_file=args.all_tensors_to_one_file,
            # "./" is the original's default.
            location=f"{Path(args.output).name}.data" if location in (None, "./") else location,
            size_threshold=args.external_data_size_threshold,
        )
    except onnx.checker.ValidationError as error:
        raise Error(str(error)) from error


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    args = _parser().parse_args(arguments)
    with warnings.catch_warnings(record=True) as caught:
        try:
            _run(args)
        except (ValueError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
        finally:
            for warning in caught:
                print(f"warning: {warning.message}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
