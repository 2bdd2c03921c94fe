#!/usr/bin/env python3
"""Compiles and exports narrow Hugging Face architectures, with and without dimsat.

For torch.compile: the guards of the first graph's ShapeEnv, and the graphs that all the sizes take.
For torch.export, with Dim.AUTO: the guards, the other sizes that the program accepts, and the least
CPU time of several runs in turn. Every result is compared with eager. Needs transformers; the
weights are random, and nothing is downloaded.
"""

import argparse
import contextlib
import gc
import logging
import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import dimsat.torch
import torch
import transformers
from torch.fx.experimental import _config


class Case(NamedTuple):
    model: str
    settings: dict[str, Any]
    shapes: list[tuple[int, ...]]
    """The first is traced. An axis is dynamic if it varies among them."""


def images(*sizes: tuple[int, int]) -> list[tuple[int, ...]]:
    return [(2, 3, *size) for size in sizes]


LAYERS = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
CASES = {
    "segformer": Case(
        "Segformer",
        {
            "num_encoder_blocks": 2,
            "depths": [1, 1],
            "hidden_sizes": [8, 16],
            "num_attention_heads": [1, 2],
        },
        images((74, 90), (90, 106), (75, 91), (106, 138), (96, 128), (81, 77)),
    ),
    "resnet": Case(
        "ResNet",
        {"embedding_size": 8, "hidden_sizes": [8, 16, 16], "depths": [1, 1, 1]},
        images((74, 90), (90, 106), (75, 91), (106, 138), (96, 128), (81, 77)),
    ),
    "wav2vec2": Case(
        "Wav2Vec2",
        {**LAYERS, "intermediate_size": 16, "conv_dim": [8] * 7},
        [(2, n) for n in (4000, 4001, 2345, 8000, 6400, 3333)],
    ),
    "longt5": Case(
        "LongT5Encoder",
        {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2, "local_radius": 7},
        [(2, n) for n in (50, 51, 70, 101, 64, 37)],
    ),
}
Context = Callable[[], contextlib.AbstractContextManager[object]]


class Features(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, case: Case) -> None:
        super().__init__()
        kind = getattr(transformers, f"{case.model}Model")
        self.model = kind(kind.config_class(**case.settings)).eval()

    def forward(self, x: Any) -> Any:
        if self.model.main_input_name == "input_ids":
            return self.model(x, attention_mask=torch.ones_like(x))[0]
        return self.model(x)[0]


def compiled(module: Any, inputs: list[Any], axes: list[int], context: Context) -> str:
    environments = []

    def backend(graph: Any, _: object) -> Any:
        environments.append(torch._guards.TracingContext.get().fake_mode.shape_env)
        return graph

    torch._dynamo.reset()
    function = torch.compile(module, backend=backend)
    with context():
        for x in map(torch.clone, inputs):
            torch._dynamo.maybe_mark_dynamic(x, axes)
            torch.testing.assert_close(function(x), module(x))
    return f"{len(environments[0].guards)} guards, {len(environments)} graphs"


def exported(module: Any, x: Any, axes: list[int], context: Context) -> tuple[Any, float]:
    gc.collect()
    start = time.process_time()
    with _config.patch(backed_size_oblivious=True), context():
        sizes = [dict.fromkeys(axes, torch.export.Dim.AUTO)]
        program = torch.export.export(module, (x,), dynamic_shapes=sizes)
    return program, time.process_time() - start


def described(program: Any, module: Any, inputs: list[Any]) -> str:
    function, accepted = program.module(), 0
    for x in inputs[1:]:
        try:
            result = function(x)
        except (AssertionError, RuntimeError) as error:
            if not any(text in str(error) for text in ("Guard failed", "Runtime assertion failed")):
                raise
            continue
        torch.testing.assert_close(result, module(x))
        accepted += 1
    env = torch._guards.detect_fake_mode([n.meta.get("val") for n in program.graph.nodes]).shape_env
    return (
        f"{len(env.guards)} guards, {env.num_deferred_runtime_asserts} assertions, "
        f"runs at {accepted} of {len(inputs) - 1} other sizes"
    )


def measure(name: str, repeats: int) -> None:
    torch.manual_seed(0)
    case = CASES[name]
    module = Features(case)
    is_text = module.model.main_input_name == "input_ids"
    inputs = [torch.randint(99, s) if is_text else torch.randn(s) for s in case.shapes]
    axes = [axis for axis, sizes in enumerate(zip(*case.shapes, strict=True)) if len({*sizes}) > 1]
    contexts: dict[str, Context] = {"alone": contextlib.nullcontext, "dimsat": dimsat.torch.enabled}
    times: dict[str, list[float]] = {label: [] for label in contexts}
    for label, context in contexts.items():
        print(f"{name:10} {label:7} compile: {compiled(module, inputs, axes, context)}", flush=True)
        program, _ = exported(module, inputs[0], axes, context)
        print(f"{name:10} {label:7} export: {described(program, module, inputs)}", flush=True)
    for _ in range(repeats):
        for label, context in contexts.items():
            times[label].append(exported(module, inputs[0], axes, context)[1])
    alone, ours = map(min, times.values())
    print(f"{name:10} export takes {ours:.2f} s and {alone:.2f} s alone: {ours / alone:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    logging.disable(logging.ERROR)
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    with torch.no_grad():
        for name in args.names:
            measure(name, args.repeats)


if __name__ == "__main__":
    main()
