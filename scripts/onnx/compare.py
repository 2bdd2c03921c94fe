"""Holds the output of `dimsat infer --json` against the results of a real run."""

import dataclasses
import gzip
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from formulas import evaluate, symbols
from sessions import dtype_name

Json = dict[str, Any]


def load_truth(model: Path) -> Json | None:
    """The recorded runs beside a model, as export_models.py writes them."""
    for path in model.parent.glob(f"{model.stem}.truth.json*"):
        data = path.read_bytes()
        return dict(json.loads(gzip.decompress(data) if path.suffix == ".gz" else data))
    return None


@dataclasses.dataclass
class Comparison:
    """`binding` gives the input symbols. Another takes the size of the first axis that it is."""

    result: Json
    binding: dict[str, int]
    faults: list[str] = dataclasses.field(default_factory=list)
    dims: int = 0
    exact: int = 0  # A number, or a formula over input symbols.
    from_data: int = 0  # Said to depend on the contents of tensors.
    typed: bool = True
    ranked: bool = True

    def broken_requirements(self) -> list[str]:
        claims = [need["claim"] for need in self.result["requires"]] + self.result["assumes"]
        return [claim for claim in claims if evaluate(claim, self.binding) == 0]

    def add_outputs(self, outputs: Mapping[str, Any]) -> None:
        for name, real in outputs.items():
            self._add_value(name, self.result["values"].get(name, {}), real)
        for name, symbol in self.result["symbols"].items():
            bounds = f"({symbol.get('min', name)}) <= {name} <= ({symbol.get('max', name)})"
            if evaluate(bounds, self.binding) == 0:
                self.faults.append(f"{bounds} is false at {self.binding}")

    def _add_dim(self, place: str, dim: str | int | None, real: int) -> None:
        self.dims += 1
        if dim is None:
            return
        if str(dim) in self.result["symbols"]:
            self.binding.setdefault(str(dim), real)
        if evaluate(dim, self.binding) not in (None, real):
            self.faults.append(f"{place} is {dim}, really {real} at {self.binding}")
        origins = {self.result["symbols"][name]["origin"] for name in symbols(dim)} - {"input"}
        self.exact += not origins
        self.from_data += origins == {"data"}

    def _add_value(self, place: str, value: Json, real: Any) -> None:
        if value.get("kind") == "optional":
            self._add_items(place, value, [] if real is None else [real])
        elif isinstance(real, list):
            self._add_items(place, value, real)
        elif real is not None:
            self._add_tensor(place, value, np.asarray(real))

    def _add_items(self, place: str, value: Json, items: list[Any]) -> None:
        if value.get("shape") is not None:
            self.faults.append(f"{place} is said to be a tensor")
        self._add_dim(f"the length of {place}", value.get("length"), len(items))
        known = value.get("items", [])
        for i, item in enumerate(items):
            self._add_value(
                f"{place}[{i}]", known[i] if i < len(known) else value.get("each", {}), item
            )

    def _add_tensor(self, place: str, value: Json, real: Any) -> None:
        self.typed &= "dtype" in value
        if value.get("dtype", dtype_name(real)) != dtype_name(real):
            self.faults.append(f"{place} is {value['dtype']}, really {dtype_name(real)}")
        shape = value.get("shape")
        self.ranked &= shape is not None
        if shape is not None and len(shape) != real.ndim:
            self.faults.append(f"{place} is {shape}, really {real.shape}")
            shape = None
        for axis, size in enumerate(real.shape):
            self._add_dim(f"{place}.shape[{axis}]", shape and shape[axis], size)
