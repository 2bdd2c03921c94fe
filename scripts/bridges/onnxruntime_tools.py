#!/usr/bin/env python3
"""Runs onnxruntime's quant_pre_process and transformers optimiser on the transformers in FOLDERs.

Each result is run in onnxruntime and compared with its model, at sizes from NAME.truth.json[.gz].
"no shapes" means that the optimiser's inference failed, so that it left out the fusions that need
it. The number after an outcome is that of the nodes that remain.
"""

import argparse
import collections
import contextlib
import gzip
import io
import json
import logging
import os
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization.shape_inference import quant_pre_process
from onnxruntime.transformers import optimizer

# The optimiser's model type, by the start of the file's name.
FAMILIES = {
    "bert": "bert deberta detr llava longformer nn_transformer rt_detr wav2vec2",
    "gpt2": "gemma3 gpt2 lfm2 llama mistral moe",
    "mmdit": "sd3_dit",
    "qwen3": "qwen3",
    "sam2": "sam_decoder",
    "swin": "swin",
    "t5": "t5",
    "unet": "sd_unet",
    "vit": "vit",
}
RUNS = 3


def family_of(model: Path) -> str | None:
    return next(
        (f for f, names in FAMILIES.items() if model.name.startswith((*names.split(),))), None
    )


def feeds_of(model: Path) -> list[dict[str, Any]]:
    (path,) = model.parent.glob(f"{model.stem}.truth.json*")
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    graph, random = onnx.load(model, load_external_data=False).graph, np.random.default_rng(0)
    stored = {tensor.name for tensor in graph.initializer}

    def value(declared: onnx.ValueInfoProto, run: dict[str, Any]) -> Any:
        name, tensor = declared.name, declared.type.tensor_type
        shape = run["shapes"].get(name) or [
            run["bind"].get(dim.dim_param or f"{name}[{axis}]", dim.dim_value)
            for axis, dim in enumerate(tensor.shape.dim)
        ]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        if name == "use_cache_branch":
            return np.full(shape, run["bind"]["cached"], dtype)
        if "mask" in name:
            return np.ones(shape, dtype)
        numbers = random.normal(size=shape) if dtype.kind == "f" else random.integers(0, 2, shape)
        return np.asarray(numbers).astype(dtype)

    inputs = [declared for declared in graph.input if declared.name not in stored]
    return [{x.name: value(x, run) for x in inputs} for run in json.loads(text)["runs"][:RUNS]]


def outputs_of(model: Path, feeds: list[dict[str, Any]]) -> list[Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(str(model), options)
    # The optimiser drops inputs that it no longer needs, and narrows others to int32.
    narrowed = {x.name: x.type == "tensor(int32)" for x in session.get_inputs()}
    return [
        output
        for feed in feeds
        for output in session.run(
            None, {n: feed[n].astype(np.int32) if to32 else feed[n] for n, to32 in narrowed.items()}
        )
    ]


def pre_process(model: Path, target: Path) -> bool:
    quant_pre_process(str(model), str(target))
    return True


def optimize(model: Path, target: Path) -> bool:
    fused = optimizer.optimize_model(str(model), family_of(model), opt_level=0)
    fused.save_model_to_file(str(target))
    return fused.infer_runtime_shape(update=True) is not None


def attempt(
    tool: Callable[[Path, Path], bool], model: Path, feeds: list[Any], expected: list[Any]
) -> tuple[str, str]:
    """The outcome, and a detail."""
    stage, target = "fails", Path("result.onnx").absolute()
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            has_shapes = tool(model, target)
        stage = "does not run"
        actual = outputs_of(target, feeds)
        stage = "differs"
        for ours, theirs in zip(actual, expected, strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-2, atol=1e-2)
    except Exception as error:
        return stage, f"{type(error).__name__}: {' '.join(str(error).split())[:160]}"
    return "ok" if has_shapes else "no shapes", str(len(onnx.load(target).graph.node))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--stock", action="store_true", help="without dimsat")
    args = parser.parse_args()
    if not args.stock:
        import dimsat

        dimsat.patch_onnxruntime()
    logging.disable(logging.ERROR)
    warnings.simplefilter("ignore")
    onnxruntime.set_default_logger_severity(4)
    found = (m for path in args.paths for m in (path.glob("*.onnx") if path.is_dir() else [path]))
    models = sorted(model.absolute() for model in found if family_of(model))
    totals = {tool: collections.Counter[str]() for tool in (pre_process, optimize)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # The original leaves files where it fails.
        for model in models:
            feeds = feeds_of(model)
            expected = outputs_of(model, feeds)
            for tool, total in totals.items():
                outcome, detail = attempt(tool, model, feeds, expected)
                total[outcome] += 1
                print(f"{model.stem:28} {tool.__name__:12} {outcome:12} {detail}", flush=True)
    for tool, total in totals.items():
        print(f"{tool.__name__}, of {len(models)} models: {dict(total)}")


if __name__ == "__main__":
    main()
