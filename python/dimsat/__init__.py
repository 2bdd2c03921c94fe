"""Symbolic tensor shapes. dimsat may answer "unknown"; it is never wrong.

>>> solver = Solver()
>>> h = solver.symbol("h")
>>> solver.assume(h % 8 == 0)
>>> solver.prove(h // 4 * 4 == h)
<Verdict proved>
"""

from dimsat._core import (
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
from dimsat.symbolic_shape_infer import SymbolicShapeInference
from dimsat.testing import assert_equivalent

__all__ = [
    "Dim",
    "Error",
    "Explanation",
    "Expr",
    "Function",
    "Inference",
    "Predicate",
    "Requirement",
    "ShapeConflict",
    "SizesRejected",
    "Solver",
    "Symbol",
    "SymbolicShapeInference",
    "Value",
    "Verdict",
    "__version__",
    "assert_equivalent",
    "broadcast",
    "broadcastable",
    "ceildiv",
    "fold",
    "implies",
    "infer",
    "scale32",
    "select",
    "truncdiv",
]
