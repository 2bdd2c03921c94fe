#!/usr/bin/env python3
"""Records what onnxruntime or Paddle computes for each sample call in runtime/samples.

Writes tests/runtime/recordings/DIALECT.txt: each sketch, then a few runs.

    mv(float32[m, k], float32[j])
      j=3 k=3 m=2 -> float32[2] 0.21 0.4 -0.35
      j=2 k=3 m=2 -> refused

A result is its type, its shape, a checksum of all its elements, and up to six of them, evenly
spaced; `-` is one that the runtime leaves unwritten. Of a run with an empty size, only types and
shapes are kept. tests/runtime/executor/recordings_test.cc makes the same inputs and reads this
back.
"""

from __future__ import annotations

import argparse
import importlib
import multiprocessing
import pathlib
import random
import re
import sys
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from sketch import Array, samples

ROOT = pathlib.Path(__file__).resolve().parents[2]
RUNNERS = {"onnx": "onnxruntime_runner", "paddle": "paddle_runner"}
ACCEPTED_RUNS = 3
REFUSED_RUNS = 2
EMPTY_RUNS = 3
ATTEMPTS = 60
SHOWN_ELEMENTS = 6
# These compute nothing, and Paddle gives Python no way to call them as they are.
PROGRAM_STRUCTURE = re.compile(r"pd_op\.|create_array|^(fetch|select_input|shadow_feed)\(")


def make_input(position: int, dtype: str, shape: list[int]) -> Array:
    noise = (np.arange(int(np.prod(shape))) * 389 + position * 211 + 17) % 1009
    elements = (noise - 504) / 512 if dtype.startswith("float") else noise % 2
    return np.asarray(elements, dtype=dtype).reshape(shape)


def outline(result: Array | None) -> str:
    return "-" if result is None else f"{result.dtype}[{', '.join(map(str, result.shape))}]"


def digest(result: Array | None) -> str:
    if result is None:
        return "-"
    flat = result.astype(np.float64).ravel()
    shown = min(SHOWN_ELEMENTS, flat.size)
    numbers = [flat @ np.cos(np.arange(flat.size))]
    numbers += [flat[i * flat.size // shown] for i in range(shown)]
    return " ".join([outline(result), *(f"{number:.6g}" for number in numbers)])


def run_once(runner: Any, sketch: str, binding: dict[str, int]) -> str:
    feeds = {
        name: make_input(i, dtype, [binding[e] if isinstance(e, str) else e for e in extents])
        for i, (name, dtype, extents) in enumerate(runner.inputs)
    }
    text = " ".join(f"{symbol}={size}" for symbol, size in binding.items())
    offsets = []
    if sketch.startswith("gru("):
        offsets = sorted({0, binding["t"] // 3, binding["t"]})
        text += f" first_sequence={offsets[1]}"
    # With an empty operand, a kernel may leave its results as it found them in memory.
    describe = digest if all(binding.values()) else outline
    try:
        return f"  {text} -> " + "; ".join(map(describe, runner.run(feeds, offsets)))
    except Exception:  # Both runtimes raise many kinds.
        return f"  {text} -> refused"


def record(module: Any, sketch: str, output: Connection) -> None:
    runner = module.Runner(sketch)
    symbols = sorted({e for _, _, extents in runner.inputs for e in extents if isinstance(e, str)})
    generator = random.Random(sketch)
    wanted = {True: ACCEPTED_RUNS, False: REFUSED_RUNS}
    tried = []
    working: dict[str, int] = {}
    for attempt in range(ATTEMPTS):
        # Later attempts draw from fewer values, so that sizes that have to agree do.
        pool = generator.sample([1, 2, 3, 4, 5, 7, 8], 5 if attempt < 6 else 2)
        binding = {symbol: generator.choice(pool) for symbol in symbols}
        if binding in tried or (wanted[True] == 0 and attempt >= 8):
            continue
        tried.append(binding)
        line = run_once(runner, sketch, binding)
        ran = not line.endswith("refused")
        if wanted[ran] > 0:
            wanted[ran] -= 1
            output.send(line)
            working = binding if ran else working
    if module.__name__ == RUNNERS["onnx"] and working:
        for symbol in generator.sample(symbols, min(len(symbols), EMPTY_RUNS)):
            output.send(run_once(runner, sketch, working | {symbol: 0}))


def record_apart(module: Any, sketch: str) -> list[str]:
    """In a process of its own, since a kernel may crash on sizes that it should refuse."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=record, args=(module, sketch, sender)
    )
    child.start()
    sender.close()
    lines = []
    try:
        while True:
            lines.append(receiver.recv())
    except EOFError:
        child.join()
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dialect", choices=RUNNERS)
    parser.add_argument("--all", action="store_true", help="also redo the recorded sketches")
    arguments = parser.parse_args()
    module = importlib.import_module(RUNNERS[arguments.dialect])
    path = ROOT / "tests/runtime/recordings" / f"{arguments.dialect}.txt"
    known: dict[str, list[str]] = {}
    for line in path.read_text().splitlines() if path.exists() and not arguments.all else []:
        if line.startswith(" "):
            known[next(reversed(known))].append(line)
        else:
            known[line] = []
    lines = []
    for sketch in samples(ROOT / "runtime/samples" / path.name):
        if PROGRAM_STRUCTURE.search(sketch):
            continue
        runs = known.get(sketch) or record_apart(module, sketch)
        if all(run.endswith("refused") for run in runs):
            print(f"no run of {sketch}", file=sys.stderr)
        else:
            lines += [sketch, *runs]
    path.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
