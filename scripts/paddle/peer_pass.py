#!/usr/bin/env python3
"""Runs Paddle's own symbolic shape pass, and prints its answer as `dimsat infer --json` would.

`peer_pass.py infer PROGRAM.json --json` can so be scored like dimsat. The extra key `seconds` is
the best of three times that Paddle takes to load the program and run the pass.
"""

from __future__ import annotations

import argparse
import ast
import json
import pathlib
import re
import signal
import timeit
from typing import Any

from pir import load_program, paddle, read_program, top_ops

SECONDS_ALLOWED = 20
CALLS = {"Div": "truncdiv", "Max": "max", "Min": "min", "Broadcast": "broadcast"}


def formula(node: ast.expr) -> str:
    """Respells a DimExpr. Its Div truncates, as in C++."""
    if isinstance(node, ast.UnaryOp):
        return f"-({formula(node.operand)})"
    if not isinstance(node, ast.Call):
        return ast.unparse(node)
    name, operands = ast.unparse(node.func), [formula(operand) for operand in node.args]
    if name in CALLS:
        return f"{CALLS[name]}({', '.join(operands)})"
    return "(" + {"Add": " + ", "Mul": " * "}[name].join(operands) + ")"


def run_pass(program: Any) -> None:
    pir = paddle.base.libpaddle.pir
    passes = pir.PassManager()
    pir.infer_symbolic_shape_pass(passes, program)
    passes.run(program)


def final_shapes(document: Any) -> dict[str, list[str]]:
    """Python sees only an op's first result, as it was then; so copies every tensor at the end."""
    ops = top_ops(document)
    results = [r for op in ops for r in (op["O"] if isinstance(op["O"], list) else [op["O"]])]
    tensors = [result for result in results if result["TT"]["#"] == "0.t_dtensor"]
    free_id = 1 + max(map(int, re.findall(r'"%": (\d+)', json.dumps(document))))
    for i, tensor in enumerate(tensors):
        copy = {"%": free_id + i, "TT": tensor["TT"]}
        ops.append({"#": "1.assign", "A": [], "OA": [], "I": [{"%": tensor["%"]}], "O": [copy]})
    program = load_program(document)
    run_pass(program)
    shapes = {}
    for tensor, op in zip(tensors, program.global_block().ops[-len(tensors) :], strict=True):
        if found := re.match(r"shape(\[.*?\]), data", op.str_attr("sym_shape_str")):
            dims = ast.parse(found[1], mode="eval").body
            assert isinstance(dims, ast.List)
            shapes[f"%{tensor['%']}"] = [formula(dim) for dim in dims.elts]
    return shapes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["infer"])
    parser.add_argument("program", type=pathlib.Path)
    parser.add_argument("--json", action="store_true")
    path = parser.parse_args().program
    signal.alarm(SECONDS_ALLOWED)
    paddle.enable_static()
    seconds = min(timeit.repeat(lambda: run_pass(read_program(path)), number=1, repeat=3))

    document = json.loads(path.read_text())
    shapes = final_shapes(document)
    symbols: dict[str, dict[str, str]] = {}
    for op in (op for op in top_ops(document) if op["#"] == "1.data"):
        name = next(a["AT"]["D"] for a in op["A"] if a["N"] == "name")
        for axis, dim in enumerate(shapes[f"%{op['O'][0]['%']}"]):
            if dim.isidentifier():
                symbols.setdefault(dim, {"origin": "input", "label": f"{name}[{axis}]"})
    for symbol in re.findall(r"S\d+", json.dumps(shapes)):
        symbols.setdefault(symbol, {"origin": "unknown"})
    values = {name: {"shape": shape} for name, shape in shapes.items()}
    print(json.dumps({"symbols": symbols, "values": values, "requires": [], "seconds": seconds}))


if __name__ == "__main__":
    main()
