from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NoReturn, TypeAlias, TypeVar, overload

__version__: str

_Size: TypeAlias = Dim | int
_Condition: TypeAlias = Predicate | bool
_Form: TypeAlias = Expr | Dim | Predicate | int
_T = TypeVar("_T")

class Error(ValueError):
    """Bad input, or a limit that was passed."""

class Dim:
    """An integer expression. Operators mean what they mean on Python's integers."""

    def __init__(self, constant: int, /) -> None: ...
    @property
    def constant(self) -> int | None: ...
    @property
    def symbols(self) -> list[Dim]: ...
    def same_as(self, other: _Size, /) -> bool:
        """Whether the normal forms are identical. False says nothing about the values."""
    def portable(self) -> str:
        """Its text with `signed(x)` for each signed symbol, for another solver to parse."""
    def evaluate(self, sizes: Mapping[str, int], /) -> int: ...
    def substitute(self, values: Mapping[str, _Size], /) -> Dim: ...
    def to_paddle(self) -> str | None:
        """Paddle's DimExpr spelling, if it has one."""
    def __add__(self, other: _Size, /) -> Dim: ...
    def __radd__(self, other: _Size, /) -> Dim: ...
    def __sub__(self, other: _Size, /) -> Dim: ...
    def __rsub__(self, other: _Size, /) -> Dim: ...
    def __mul__(self, other: _Size, /) -> Dim: ...
    def __rmul__(self, other: _Size, /) -> Dim: ...
    def __floordiv__(self, other: _Size, /) -> Dim: ...
    def __rfloordiv__(self, other: _Size, /) -> Dim: ...
    def __mod__(self, other: _Size, /) -> Dim: ...
    def __rmod__(self, other: _Size, /) -> Dim: ...
    def __truediv__(self, other: _Size, /) -> NoReturn: ...
    def __rtruediv__(self, other: _Size, /) -> NoReturn: ...
    def __pow__(self, exponent: int, /) -> Dim: ...
    def __lshift__(self, count: int, /) -> Dim: ...
    def __rshift__(self, count: int, /) -> Dim: ...
    def __neg__(self) -> Dim: ...
    def __pos__(self) -> Dim: ...
    def __abs__(self) -> Dim: ...
    def __eq__(self, other: _Size, /) -> Predicate: ...  # type: ignore[override]
    def __ne__(self, other: _Size, /) -> Predicate: ...  # type: ignore[override]
    def __lt__(self, other: _Size, /) -> Predicate: ...
    def __le__(self, other: _Size, /) -> Predicate: ...
    def __gt__(self, other: _Size, /) -> Predicate: ...
    def __ge__(self, other: _Size, /) -> Predicate: ...
    def __bool__(self) -> bool: ...
    def __int__(self) -> int: ...
    def __hash__(self) -> int: ...

class Predicate:
    """A condition on dimensions. Unless it is a constant, `bool` raises: ask Solver.prove."""

    def __init__(self, constant: bool, /) -> None: ...
    @property
    def symbols(self) -> list[Dim]: ...
    def same_as(self, other: _Condition, /) -> bool: ...
    def portable(self) -> str: ...
    def evaluate(self, sizes: Mapping[str, int], /) -> bool: ...
    def substitute(self, values: Mapping[str, _Size], /) -> Predicate: ...
    def __and__(self, other: _Condition, /) -> Predicate: ...
    def __rand__(self, other: _Condition, /) -> Predicate: ...
    def __or__(self, other: _Condition, /) -> Predicate: ...
    def __ror__(self, other: _Condition, /) -> Predicate: ...
    def __invert__(self) -> Predicate: ...
    def __bool__(self) -> bool: ...

def min(first: _Size, /, *rest: _Size) -> Dim: ...
def max(first: _Size, /, *rest: _Size) -> Dim: ...
def ceildiv(a: _Size, b: _Size, /) -> Dim: ...
def truncdiv(a: _Size, b: _Size, /) -> Dim: ...
def broadcast(first: _Size, /, *rest: _Size) -> Dim:
    """The greatest operand that is not 1, else 1."""

def select(condition: _Condition, if_true: _Size, if_false: _Size, /) -> Dim:
    """Lazy: only the chosen operand has to be defined."""

def scale32(x: _Size, factor: float, /) -> Dim:
    """The floor of the float32 product."""

def implies(a: _Condition, b: _Condition, /) -> Predicate: ...
def broadcastable(a: _Size, b: _Size, /) -> Predicate: ...

class Expr:
    """An expression as it is written: an immutable tree that belongs to no solver."""

    def __init__(self, value: _Form, /) -> None:
        """The form in which `value` is printed, so `a % b` is a "mod"."""
    @staticmethod
    def symbol(name: str, *, signed: bool = False) -> Expr: ...
    @staticmethod
    def make(op: str, /, *operands: _Form) -> Expr: ...
    @staticmethod
    def call(function: str, /, *arguments: _Form) -> Expr: ...
    @property
    def op(self) -> str:
        """One of "number", "symbol", "boolean", "call", "negate", "add", "subtract", "multiply",
        "floordiv", "ceildiv", "truncdiv", "mod", "min", "max", "abs", "broadcast", "select",
        "scale32", "count", "equal", "not_equal", "less", "less_equal", "greater",
        "greater_equal", "not", "and" and "or".
        """
    @property
    def operands(self) -> list[Expr]: ...
    @property
    def name(self) -> str | None:
        """Of a symbol or a call."""
    @property
    def value(self) -> int | None:
        """Of a number or a boolean."""
    @property
    def signed(self) -> bool:
        """Of a symbol."""
    @property
    def is_condition(self) -> bool: ...
    def portable(self) -> str: ...
    def __eq__(self, other: object, /) -> bool:
        """Whether the two are written alike."""
    def __hash__(self) -> int: ...

@overload
def fold(visit: Callable[[Expr, list[_T]], _T], expression: _Form, /) -> _T:
    """Calls `visit(part, results of its operands)` once for each distinct part, operands first."""

@overload
def fold(
    visit: Callable[[Expr, list[_T]], _T], expressions: list[_Form] | tuple[_Form, ...], /
) -> list[_T]: ...

class Function:
    """A function that Solver.function has declared."""

    @property
    def name(self) -> str: ...
    def __call__(self, *arguments: _Size) -> Dim: ...

class Costs:
    """What each operation costs. Numbers and symbols are free. The default counts operations."""

    def __init__(
        self,
        *,
        add: int = 1,
        multiply: int = 1,
        divide: int = 1,
        divide_by_constant: int = 1,
        shift: int = 1,
        compare: int = 1,
        call: int = 1,
    ) -> None:
        """`shift` is for multiplying or dividing by a power of two, `compare` also for min, max,
        broadcast, select and logic, and `call` for a user's function or scale32.
        """
    def of(self, expression: _Form, /) -> int:
        """The cost as it is written: a part that occurs twice counts twice."""

class CCode:
    """An expression in C99 or C++, over symbols of type int64_t."""

    @property
    def expression(self) -> str: ...
    @property
    def helpers(self) -> dict[str, str]:
        """The definitions of the functions that it calls, by name. They need <stdint.h>."""
    @property
    def may_fail(self) -> bool:
        """Whether it uses the failure flag."""

class Verdict:
    """True only if the claim is proved."""

    @property
    def outcome(self) -> Literal["proved", "refuted", "unknown", "inconsistent"]: ...
    @property
    def by(self) -> str | None:
        """The step of the solver that decided."""
    @property
    def witness(self) -> dict[str, int]:
        """For a refuted claim, a value for every symbol, and for calls such as "offset(3)"."""
    @property
    def reason(self) -> str:
        """For an unknown outcome, the budgets that ran out."""
    @property
    def proved(self) -> bool: ...
    @property
    def refuted(self) -> bool: ...
    def __bool__(self) -> bool: ...

class Explanation:
    """A verdict with its reasons. `str` gives them for a person."""

    @property
    def verdict(self) -> Verdict: ...
    @property
    def assumptions(self) -> list[str]:
        """Those that a proof uses, or that conflict."""
    @property
    def trusted(self) -> list[str]:
        """The rules that it rests on and that were trusted, not proved."""
    @property
    def steps(self) -> list[tuple[str, str]]:
        """Each rule or procedure of a proof, with what it established."""
    @property
    def values(self) -> dict[str, int]:
        """Both sides of each comparison that fails at the witness."""
    def __bool__(self) -> bool: ...

class Scope:
    def __enter__(self) -> None: ...
    def __exit__(self, *exception: object) -> None: ...

class Solver:
    """Proves, refutes and simplifies under assumptions. An expression may be given as text."""

    def __init__(
        self,
        *,
        rewrites: int = ...,
        samples: int = ...,
        linear_steps: int = ...,
        smt_rlimit: int = ...,
        smt_timeout_ms: int = ...,
    ) -> None:
        """The arguments are budgets for one query. Zero turns a step off."""
    def symbol(self, name: str, *, signed: bool = False) -> Dim:
        """The symbol called `name`, declared on first use. It is at least 0 unless signed."""
    def fresh_symbol(self, prefix: str = "u", *, signed: bool = False) -> Dim: ...
    def function(
        self,
        name: str,
        arity: int = 1,
        *,
        min: int | None = None,
        max: int | None = None,
        evaluate: Callable[..., int | None] | None = None,
    ) -> Function:
        """Declares a function, of which equal arguments give equal values from `min` to `max`.

        `evaluate` may be tried at any integers, and returns None where it cannot say. It must not
        use the solver, and a solver that has one must not be shared between threads.
        """
    def call(self, function: str, /, *arguments: _Size) -> Dim:
        """Calls a declared function by its name, as in a copy of the solver that declared it."""
    def add_rule(
        self, name: str, left: str, right: str, guard: str = "True", *, trusted: bool = False
    ) -> None:
        """Lets the solver rewrite `left` to `right` where it has proved `guard`.

        Raises Error with a counterexample if the rule is false, and also if it can be neither
        proved nor refuted, unless it is `trusted`.
        """
    def add_rules(self, text: str, /) -> None:
        """The functions and rules of a rule file: all of them, or on an error none."""
    def remove_rule(self, name: str, /) -> None:
        """Stops using a rule, the user's or a built-in one."""
    def rule_firings(self) -> dict[str, int]:
        """Each rule in use, with the number of merges that it has made."""
    def parse_expr(self, text: str, /) -> Expr: ...
    def normalize(self, expr: Expr, /) -> Dim | Predicate:
        """The normal form of `expr`. Its symbols are declared on first use."""
    def parse(self, text: str, /) -> Dim | Predicate: ...
    def parse_dim(self, text: str, /) -> Dim: ...
    def parse_shape(self, text: str, /) -> list[Dim]: ...
    def scope(self) -> Scope:
        """Assumptions made inside `with solver.scope():` end with the block.

        Blocks may end in any order. An assumption belongs to the latest one that is still open.
        """
    def assume(self, fact: _Condition | str, /) -> None: ...
    def conflict(self) -> list[Predicate]:
        """A small set of assumptions that contradict each other; empty if none was found."""
    def prove(self, claim: _Condition | str, /) -> Verdict: ...
    def proves(self, claim: _Condition | str, /) -> bool:
        """The quick question for a compiler pass: cached, and without Z3. False is "not proved"."""
    def explain(self, claim: _Condition | str, /) -> Explanation: ...
    @overload
    def simplify(self, expression: _Size, /) -> Dim: ...
    @overload
    def simplify(self, expression: Predicate, /) -> Predicate: ...
    @overload
    def simplify(self, expression: str, /) -> Dim | Predicate: ...
    def bounds(self, dim: _Size | str, /) -> tuple[int | None, int | None]:
        """An inclusive range that holds every value. None is unbounded or unknown."""
    def to_dot(self, expression: _Size | Predicate | str, /) -> str:
        """The e-graph around the assumptions and the expression, for Graphviz."""
    def cheapest(self, expression: _Form | str, costs: Costs | None = None) -> Expr:
        """The form found that is cheapest to compute. It is never dearer than `expression`, and
        leaves 32 bits or divides with a negative operand only where `expression` does.
        """
    def to_c(
        self,
        expression: _Form | str,
        *,
        names: Mapping[str, str] | None = None,
        failure_flag: str = "",
    ) -> CCode:
        """`expression` in C, with plain / and % where no operand can be negative.

        `names` gives C text for symbols and functions. With a `failure_flag`, the code sets the
        `int` of that name to 1 where it would have left 64 bits or divided by zero.
        """
    def fits_int32(self, expression: _Form | str, /) -> bool:
        """Whether every part, symbols included, is proved to fit int32 where it is evaluated."""
    def copy(self) -> Solver:
        """A separate solver, with the assumptions now in scope as its permanent ones."""
    def __copy__(self) -> Solver: ...
    def __deepcopy__(self, memo: object, /) -> Solver: ...
    @overload
    def adopt(self, expression: _Size, /) -> Dim:
        """The same expression in this solver. Symbols and functions are matched by name."""
    @overload
    def adopt(self, expression: Predicate, /) -> Predicate: ...
    def save(self, *expressions: _Size | Predicate) -> str:
        """All that `copy` keeps except evaluators, and some expressions, as text."""
    @staticmethod
    def load(
        text: str, evaluators: Mapping[str, Callable[..., int | None]] | None = None
    ) -> tuple[Solver, list[Dim | Predicate]]:
        """What `save` wrote. Each function that had an evaluator needs it again, by name."""
    def _same_as(self, other: Solver, /) -> bool: ...
    def _evaluators(self) -> dict[str, Callable[..., int | None]]: ...
    @staticmethod
    def _of(expression: Dim | Predicate, /) -> Solver | None: ...
    def _save_expression(self, expression: Dim | Predicate, /) -> str: ...
    def _load_expressions(self, text: str, /) -> list[Dim | Predicate]: ...

# The rest is private to the package.

_Extent: TypeAlias = Dim | int | None
_Origin: TypeAlias = Literal["input", "data", "unknown"]
_Value: TypeAlias = tuple[str | None, tuple[_Size, ...] | None, tuple[_Extent, ...], _Extent]

_Rejection: TypeAlias = tuple[str, str, list[dict[str, int]]]

class Graph:
    @staticmethod
    def read(path: bytes, /) -> Graph: ...
    @staticmethod
    def parse_onnx(model: bytes, folder: bytes, /) -> Graph: ...

class Model:
    @staticmethod
    def infer(
        graph: Graph,
        assume: Sequence[str],
        allow_empty: Sequence[str],
        inputs: Sequence[str],
        signatures: str,
        by_spec: bool,
        use_smt: bool,
        values: Sequence[str],
        freeze_defaults: bool,
        /,
    ) -> Model: ...
    @property
    def graph(self) -> Graph: ...
    @property
    def solver(self) -> Solver: ...
    def values(self) -> dict[str, _Value]: ...
    def symbols(self) -> list[tuple[str, Dim, _Origin, str, str, _Extent, _Extent]]: ...
    def requirements(self) -> list[tuple[Predicate, str, str, str]]: ...
    def computed(self) -> dict[str, str]: ...
    def at(self, sizes: Mapping[str, int], /) -> Model | _Rejection: ...
    def bind(
        self, sizes: Mapping[str, int], /
    ) -> dict[str, tuple[int | None, ...]] | _Rejection: ...
    def inputs(self) -> list[str]: ...
    def outputs(self) -> list[str]: ...
    def assumes(self) -> list[Predicate]: ...
    def unsupported(self) -> list[str]: ...
    def warnings(self) -> list[str]: ...
    def conflict(self) -> str | None: ...
    def json(self) -> str: ...
    def text(self, all_values: bool, /) -> str: ...
    def c_source(self, name: str, /) -> str: ...
    def serialize(self) -> tuple[bytes, list[str]]: ...
    def write(self, path: bytes, /) -> list[str]: ...

class OptimizedModel:
    @staticmethod
    def of(model: Model, explain: bool, /) -> OptimizedModel: ...
    def text(self) -> str: ...
    def json(self) -> str: ...
    def serialize(self) -> bytes: ...
    def write(self, path: bytes, /) -> list[str]: ...

def check(
    model: Model,
    ranges: Sequence[str],
    min_shapes: str,
    max_shapes: str,
    expectations: Sequence[str],
    like: Graph | None,
    /,
) -> tuple[str, str]: ...
def cost(model: Model, budget: str | None, /) -> tuple[str, str, int | Dim, int | Dim]: ...
def why(model: Model, subject: str, /) -> tuple[str, str, str]: ...
