#!/usr/bin/env python3
"""Measures dimsat's peak memory on a model with 3 GiB of external data. Needs GNU time.

The output's shape rests on a constant at the very end of the data file, so the file must be read.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper

LAYERS, WIDTH = 48, 4096
LIMIT_MB = 100


def write_model(folder: Path) -> Path:
    tensors, nodes = [], []
    with open(folder / "weights.bin", "wb") as data:

        def store(name: str, dtype: int, dims: list[int], contents: bytes) -> None:
            tensor = TensorProto(name=name, data_type=dtype, dims=dims)
            tensor.data_location = TensorProto.EXTERNAL
            entries = {"location": "weights.bin", "offset": data.tell(), "length": len(contents)}
            for key, value in entries.items():
                tensor.external_data.add(key=key, value=str(value))
            tensors.append(tensor)
            data.write(contents)

        weights = np.eye(WIDTH, dtype=np.float32).tobytes()
        for i in range(LAYERS):
            store(f"w{i}", TensorProto.FLOAT, [WIDTH, WIDTH], weights)
            nodes.append(helper.make_node("MatMul", [f"x{i}", f"w{i}"], [f"x{i + 1}"]))
        store("target", TensorProto.INT64, [2], np.array([-1, 64], np.int64).tobytes())
    nodes.append(helper.make_node("Reshape", [f"x{LAYERS}", "target"], ["y"]))
    x = helper.make_tensor_value_info("x0", TensorProto.FLOAT, ["n", WIDTH])
    y = helper.make_tensor_value_info("y", TensorProto.FLOAT, [None, None])
    onnx.save(
        helper.make_model(helper.make_graph(nodes, "huge", [x], [y], tensors)), folder / "huge.onnx"
    )
    return folder / "huge.onnx"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dimsat", help="the command, such as build/bin/dimsat")
    dimsat = parser.parse_args().dimsat
    with tempfile.TemporaryDirectory() as scratch:
        model, usage = write_model(Path(scratch)), Path(scratch, "usage")
        written = model.with_name("written.onnx")
        print(f"{model.with_name('weights.bin').stat().st_size / 1e9:.2f} GB of weights")
        for command in ("infer", "optimize"):
            # A child of this process would start with this process's peak.
            timed = ["time", "--format=%M %e", f"--output={usage}", dimsat, command, str(model)]
            subprocess.check_output([*timed, "-o", str(written)])
            kibibytes, seconds = map(float, usage.read_text().split())
            report = json.loads(subprocess.check_output([dimsat, "infer", str(written), "--json"]))
            shape, megabytes = report["values"]["y"]["shape"], kibibytes * 1024 / 1e6
            print(f"{command}: y is {shape}, peak memory {megabytes:.1f} MB, {seconds} s")
            if shape[1] != 64 or megabytes >= LIMIT_MB:
                raise SystemExit(1)


if __name__ == "__main__":
    main()
