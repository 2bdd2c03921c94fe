"""Symbolic tensor shapes. dimsat may answer "unknown"; it is never wrong.

>>> solver = Solver()
>>> h = solver.symbol("h")
>>> solver.assume(h % 8 == 0)
>>> solver.prove(h // 4 * 4 == h)
<Verdict proved>
"""

import importlib as _importlib
import typing as _typing

from dimsat import _pickling
from dimsat._analyses import Checks, ModelCost, Optimization, Trace, check, cost, optimize, why
from dimsat._core import (
    CCode,
    Costs,
    Dim,
    Error,
    Explanation,
    Expr,
    Function,
    Predicate,
    Solver,
    Verdict,
    __version__,
    broadcast,
    broadcastable,
    ceildiv,
    fold,
    implies,
    scale32,
    select,
    truncdiv,
)

# Not in __all__, so that `import *` leaves Python's own alone.
from dimsat._core import max as max
from dimsat._core import min as min
from dimsat._inference import (
    Inference,
    Requirement,
    ShapeConflict,
    SizesRejected,
    Symbol,
    Value,
    infer,
)
from dimsat._onnxruntime import SymbolicShapeInference
from dimsat._onnxruntime_patch import patch_onnxruntime
from dimsat.testing import assert_equivalent, assert_like, assert_runs, assert_shapes

_pickling.register()

__all__ = [
    "CCode",
    "Checks",
    "Costs",
    "Dim",
    "Error",
    "Explanation",
    "Expr",
    "Function",
    "Inference",
    "ModelCost",
    "Optimization",
    "Predicate",
    "Requirement",
    "ShapeConflict",
    "SizesRejected",
    "Solver",
    "Symbol",
    "SymbolicShapeInference",
    "Trace",
    "Value",
    "Verdict",
    "__version__",
    "assert_equivalent",
    "assert_like",
    "assert_runs",
    "assert_shapes",
    "broadcast",
    "broadcastable",
    "ceildiv",
    "check",
    "cost",
    "fold",
    "implies",
    "infer",
    "optimize",
    "patch_onnxruntime",
    "scale32",
    "select",
    "truncdiv",
    "why",
]

if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Loaded on first use: two import their hosts, and `python -m` runs the third.
        if name in ("sympy", "torch", "symbolic_shape_infer"):
            return _importlib.import_module(f"dimsat.{name}")
        raise AttributeError(f"module 'dimsat' has no attribute {name!r}")
