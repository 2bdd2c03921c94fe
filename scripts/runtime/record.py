#!/usr/bin/env python3
"""Records what onnxruntime or Paddle does with each call in runtime/calls.

It writes tests/recordings, whose README has the format. A call that has been recorded keeps its
sizes, so the same frameworks give the same files.
"""

from __future__ import annotations

import argparse
import importlib
import multiprocessing
import os
import pathlib
import random
import signal
import sys
from collections.abc import Iterator
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from sketch import CALLS, ROOT, Call, SenselessError, Sizes, Type, read_calls

RECORDINGS = ROOT / "tests/recordings"
VERSION = 1
AWKWARD_SIZES = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13]
ATTEMPTS = 200
ACCEPTED_RUNS, REFUSED_RUNS, EMPTY_RUNS, RUNS_WITH_ELEMENTS = 4, 2, 3, 3
SHOWN_ELEMENTS = 6
SECONDS_FOR_A_RUN = 60


def describe(result: Any, elements: str) -> str:
    """`elements` is "all", "few" for only those that inference may follow, or "none"."""
    if result is None:
        return "-"
    if isinstance(result, list):
        return f"list({' | '.join(describe(member, elements) for member in result)})"
    if isinstance(result, Type):
        return f"{result.dtype}[{', '.join(result.extents or [])}]"
    array = np.asarray(result)
    dtype = "string" if array.dtype.kind in "OUS" else array.dtype.name
    words = [f"{dtype}[{', '.join(map(str, array.shape))}]"]
    few = array.dtype.kind in "bi" and array.size <= SHOWN_ELEMENTS
    if array.dtype.kind in "biuf" and (elements == "all" or (elements == "few" and few)):
        flat, shown = array.ravel(), min(SHOWN_ELEMENTS, array.size)
        spaced = [flat[i * flat.size // shown] for i in range(shown)]
        words += [f"{x:.6g}" if array.dtype.kind == "f" else str(int(x)) for x in spaced]
        if shown < flat.size:
            words.append(f"checksum {flat.astype(np.float64) @ np.cos(np.arange(flat.size)):.6g}")
    return " ".join(words)


def serve(framework: Any, call: Call, pipe: Connection) -> None:
    os.chdir(ROOT)  # A call may name a file.
    np.seterr(invalid="ignore")  # A checksum may be NaN.
    runner = framework.runner_for(call)
    pipe.send(runner.symbols())
    while True:
        signal.alarm(SECONDS_FOR_A_RUN)
        sizes, elements = pipe.recv()
        if {"arbitrary", "inferred"} & set(call.notes):
            elements = "none"
        elif elements == "all" and any(0 in x.shape(sizes) for x in runner.inputs):
            elements = "few"  # A kernel may then leave its results as it found them in memory.
        try:
            results = runner.run(sizes)
        except SenselessError:
            return
        except Exception as error:  # Both frameworks raise many kinds.
            pipe.send(f"refused {' '.join(str(error).split())[-300:]}")
        else:
            kept = ["none" if i in runner.garbage else elements for i in range(len(results))]
            pipe.send("; ".join(map(describe, results, kept)))


class Sandbox:
    """Runs a call in a child process, since a kernel may crash on sizes that it should refuse."""

    def __init__(self, framework: Any, call: Call) -> None:
        self.framework, self.call = framework, call
        self.outcomes: dict[str, str] = {}
        self.accepted: list[Sizes] = []
        self.complaint = ""
        self.start()

    def start(self) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.child = multiprocessing.get_context("fork").Process(
            target=serve, args=(self.framework, self.call, theirs), daemon=True
        )
        self.child.start()
        theirs.close()
        self.symbols: list[str] = self.pipe.recv()

    def stop(self) -> None:
        self.child.kill()
        self.child.join()

    def run(self, sizes: Sizes, keep_refusal: bool = True) -> None:
        if (text := " ".join(f"{name}={sizes[name]}" for name in self.symbols)) in self.outcomes:
            return
        empty = 0 in sizes.values()
        self.pipe.send((sizes, "all" if len(self.accepted) < RUNS_WITH_ELEMENTS else "few"))
        try:
            outcome = self.pipe.recv()
        except EOFError:
            self.stop()
            return self.start()
        if not outcome.startswith("refused"):
            self.outcomes[text] = outcome
            self.accepted += [] if empty else [sizes]
            return
        self.complaint = outcome
        if keep_refusal and (self.framework.REFUSALS_OF_EMPTY_SIZES_COUNT or not empty):
            self.outcomes[text] = "refused"

    def explore(self) -> None:
        """Random sizes, all ones, `k2` apart from `k`, which it otherwise equals, and some 0."""
        generator = random.Random(self.call.sketch)
        leaders = sorted({name[0] for name in self.symbols})
        for attempt in range(ATTEMPTS if leaders else 1):
            # Every other attempt draws from few values, so that sizes which have to agree do.
            pool = generator.sample(AWKWARD_SIZES, 2 if attempt % 2 else len(AWKWARD_SIZES))
            drawn = {leader: generator.choice(pool) for leader in leaders}
            refusals = len(self.outcomes) - len(self.accepted)
            self.run({name: drawn[name[0]] for name in self.symbols}, refusals < REFUSED_RUNS)
            if len(self.accepted) == ACCEPTED_RUNS:
                break
        self.run(dict.fromkeys(self.symbols, 1))
        base = max(self.accepted, key=lambda sizes: min(sizes.values(), default=0), default={})
        for name in base:
            for size in (base[name] + 1, 1) if name[1:] else ():
                self.run(base | {name: size})
        for zero in generator.sample(leaders, min(len(leaders), EMPTY_RUNS)) if base else ():
            self.run({name: 0 if name[0] == zero else base[name] for name in base})

    def lines(self) -> Iterator[str]:
        refused = [sizes for sizes, outcome in self.outcomes.items() if outcome == "refused"]
        for sizes, outcome in self.outcomes.items():
            if outcome != "refused":
                yield f"  {sizes} -> {outcome}" if sizes else f"  -> {outcome}"
        if refused:
            yield f"  {' | '.join(refused)} -> refused"


def record(framework: Any, call: Call, known: list[Sizes]) -> list[str]:
    """Nothing, and a complaint, if the call never runs."""
    try:
        sandbox = Sandbox(framework, call)
    except EOFError:
        print(f"cannot build {call}", file=sys.stderr)
        return []
    for sizes in known:
        sandbox.run(sizes)
    if not known:
        sandbox.explore()
    sandbox.stop()
    if not sandbox.accepted:
        print(f"no run of {call}\n  {sandbox.complaint}", file=sys.stderr)
    return list(sandbox.lines()) if sandbox.accepted else []


def read_recordings(path: pathlib.Path) -> dict[Call, list[str]]:
    recordings: dict[Call, list[str]] = {}
    for line in path.read_text().splitlines()[1:] if path.exists() else []:
        if line.startswith(" "):
            recordings[next(reversed(recordings))].append(line)
        else:
            recordings[Call.parse(line)] = []
    return recordings


def sizes_in(lines: list[str]) -> list[Sizes]:
    return [
        {name: int(size) for name, size in (entry.split("=") for entry in text.split())}
        for line in lines
        for text in line.partition("->")[0].split("|")
    ]


def update(framework: Any, calls: pathlib.Path, again: bool) -> bool:
    path = RECORDINGS / calls.relative_to(CALLS)
    old = read_recordings(path)
    sizes = {call.sketch: sizes_in(lines) for call, lines in old.items()}
    lines, complete = [f"# Version {VERSION}. Recorded from {framework.SOURCE}."], True
    for call in read_calls(calls):
        if "unrecorded" in call.notes:
            continue
        runs = [] if again else old.get(call, [])
        if not runs or not all("->" in run for run in runs):
            runs = record(framework, call, sizes.get(call.sketch, []))
        lines += [str(call), *runs] if runs else []
        complete = complete and bool(runs)
    path.write_text("\n".join(lines) + "\n")
    return complete


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dialect", choices=["onnx", "paddle"])
    parser.add_argument("families", nargs="*", help="files of calls, such as `layout`; else all")
    parser.add_argument("--all", action="store_true", help="also run the recorded calls again")
    arguments = parser.parse_args()
    framework = importlib.import_module(f"{arguments.dialect}_runner")
    folder = CALLS / arguments.dialect
    paths = [folder / f"{name}.txt" for name in arguments.families] or sorted(folder.glob("*.txt"))
    complete = [update(framework, path, arguments.all) for path in paths]
    sys.exit(not all(complete))


if __name__ == "__main__":
    main()
