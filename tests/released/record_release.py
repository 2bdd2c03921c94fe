#!/usr/bin/env python3
"""record_release.py DIMSAT CHECKOUT: notes what a release's command and sources promise."""

import ast
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
# The keys of these objects are names from the input.
NAMED = ("symbols", "values", "witness", "nearest", "binding")


def key_paths(value: Any, path: str = "") -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from key_paths(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from key_paths(item, f"{path}.{'*' if path.endswith(NAMED) else key}")
    else:
        yield path


def outcome(dimsat: str | Path, line: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        words = line.replace("OUT", f"{folder}/out.onnx").split()
        run = subprocess.run([dimsat, *words], cwd=HERE.parents[1], capture_output=True, text=True)
    texts = run.stdout.splitlines() if "--batch" in line else [run.stdout] * ("--json" in line)
    keys = {path for text in texts for path in key_paths(json.loads(text))}
    return {"line": line, "status": run.returncode, "keys": sorted(keys)}


def python_api(package: Path) -> dict[str, str]:
    """The arguments of each public name. `=` marks one that has a default."""

    def members(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, str]]:
        for node in body:
            if isinstance(node, ast.ClassDef):
                yield from members(node.body, f"{node.name}.")
            elif isinstance(node, ast.AnnAssign):
                yield prefix + ast.unparse(node.target), ""
            elif isinstance(node, ast.FunctionDef):
                for argument in ast.walk(node.args):
                    if isinstance(argument, ast.arg):
                        argument.annotation = None
                yield prefix + node.name, re.sub("=[^,]*", "=", ast.unparse(node.args))

    sources = [*package.glob("*.py"), *package.glob("*.pyi")]
    api = dict(pair for path in sources for pair in members(ast.parse(path.read_text()).body, ""))
    fronts = "".join(path.read_text() for path in sources if not re.match("_[^_]", path.name))
    public = [name for name in sorted(api) if not re.search(r"(^|\.)_[^_]", name)]
    return {name: api[name] for name in public if re.search(rf"\b{name.split('.')[0]}\b", fronts)}


def main(dimsat: str, checkout: Path) -> None:
    lines = [json.loads(t)["line"] for t in (HERE / "commands.jsonl").read_text().splitlines()]
    outcomes = "".join(json.dumps(outcome(dimsat, line)) + "\n" for line in lines)
    (HERE / "commands.jsonl").write_text(outcomes)
    api = python_api(checkout / "python" / "dimsat")
    (HERE / "python_api.json").write_text(json.dumps(api, indent=0) + "\n")
    blocks = re.findall(r"```pycon\n(.*?)```", (checkout / "docs/python.md").read_text(), re.S)
    (HERE / "python_manual.txt").write_text("\n".join(blocks))
    sums = [
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(checkout)}\n"
        for path in sorted(checkout.glob("examples/*/*"))
    ]
    (HERE / "examples.sha256").write_text("".join(sums))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
