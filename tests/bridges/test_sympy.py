"""Each translation is held against sympy's, or PyTorch's, own evaluation at small integers."""

import itertools
import math
import random

import dimsat
import pytest
import sympy
from dimsat.sympy import Translator
from torch.utils._sympy import functions as T
from torch.utils._sympy.numbers import int_oo

a, b = sympy.symbols("a b", integer=True)
x = sympy.Symbol("x", real=True)
GRID = [dict(zip("ab", pair, strict=True)) for pair in itertools.product(range(-5, 6), repeat=2)]
COUNT = 120
SMALL = (a >= -9) & (a <= 9) & (b >= -9) & (b <= 9)


def value_of(expr, at):
    """None where it is not defined."""
    try:
        value = expr.xreplace({s: sympy.Integer(at[s.name]) for s in expr.free_symbols})
    except (ZeroDivisionError, TypeError, ValueError, AssertionError):
        return None
    if value in (sympy.true, sympy.false):
        return bool(value)
    return int(value) if value.is_Integer else None


def agree(expr, ours, grid=GRID):
    compared = 0
    for at in grid:
        if (expected := value_of(expr, at)) is not None:
            assert ours.evaluate(at) == expected, (expr, ours, at)
            compared += 1
    return compared


EXACT = [
    3 * a * b - a**3 + 2,
    sympy.floor(a / b),
    sympy.ceiling((a + 1) / b),
    sympy.floor(a / 2 + b / 3),
    sympy.Mod(a, b),
    sympy.Min(a, b, 2) - sympy.Max(a, -b) + sympy.Abs(a) * sympy.sign(b),
    sympy.Piecewise((a, a < b), (7, sympy.Eq(b, 2)), (b, True)),
    a / 2 < b / 3,
    sympy.Xor(a > 0, b > 0, a > b),
    sympy.Equivalent(a > 0, b > 0, a >= b),
    sympy.Implies(a > 0, sympy.Ne(b, 1)) & ~((a > 2) & (b <= 0)),
    sympy.ITE(a > 0, b > 0, b < -2),
    sympy.Eq(sympy.Eq(a, 1), b > 0),
    T.FloorDiv(a, b),
    T.CleanDiv(a, b),
    T.CeilDiv(a, b),
    T.PythonMod(a, b),
    T.Mod(a + 9, b + 9),
    T.ModularIndexing(a + 9, b + 10, 3),
    T.Min(a, b) + 2 * T.Max(a, b, 1),
    T.Where(a < b, a, 2 * b),
    T.Identity(a) + T.PowByNatural(b, 3),
    T.LShift(a, 2) + T.RShift(b, 1),
    T.BitwiseFn_bitwise_and(a, 3) + 10 * T.BitwiseFn_bitwise_and(~3, b + 3),
    T.BitwiseFn_bitwise_or(a, 1) + 10 * T.BitwiseFn_bitwise_or(b, ~1),
    T.FloorToInt(T.IntTrueDiv(a, b)),
    T.CeilToInt(T.IntTrueDiv(a, b)),
    T.TruncToInt(T.IntTrueDiv(a, b)),
    T.TruncToInt(0.75 * T.ToFloat(a)),
    T.CeilToInt(T.FloatTrueDiv(T.ToFloat(a), 3.0)),
]


@pytest.mark.parametrize("expr", EXACT, ids=str)
def test_exact(expr):
    translator = Translator()
    translator.assume(SMALL)
    ours = translator.from_sympy(expr)
    assert not translator.opaque
    assert agree(expr, ours) >= 100


OPAQUE = [
    T.Mod(a, 3),
    T.Mod(3, b),
    T.ModularIndexing(a, 2, 3),
    T.FloorToInt(T.IntTrueDiv(a, 3)),
    T.TruncToInt(0.7 * T.ToFloat(T.Min(T.Max(a, 0), 100))),
    T.RoundToInt(T.IntTrueDiv(a, 2)),
    T.PowByNatural(2, a),
    T.BitwiseFn_bitwise_and(a, b),
    T.BitwiseFn_bitwise_and(a, 5),
    T.BitwiseFn_bitwise_or(a, -3),
    T.IsNonOverlappingAndDenseIndicator(a, b),
    sympy.Function("Min", integer=True)(a, b),
    sympy.floor(x),
    a**100,
    x < a,
    T.Mod(x, 2) + 1 > 1,
    T.IntTrueDiv(a, 2) > 1,
    sympy.Lt(a, int_oo, evaluate=False),
]


@pytest.mark.parametrize("expr", OPAQUE, ids=str)
def test_opaque(expr):
    translator = Translator()
    ours = translator.from_sympy(expr)
    assert list(translator.opaque.values()) == [expr]
    assert translator.from_sympy(expr).same_as(ours)
    if isinstance(ours, dimsat.Dim):
        assert translator.to_sympy(ours) == expr


def test_float_division_is_exact_only_below_its_limit():
    claim = sympy.Eq(T.FloorToInt(T.IntTrueDiv(a, 3)), T.FloorDiv(a, 3))
    for limit in (2**53, 2**55):
        translator = Translator()
        translator.assume((a >= 0) & (a < limit))
        holds = all(math.floor(n / 3) == n // 3 for n in range(limit - 99, limit))
        assert translator.proves(claim) == holds == (limit == 2**53)


def test_a_counterexample_is_one_for_sympy():
    translator = Translator()
    assert translator.counterexample(sympy.Eq(sympy.floor(a / 2) * 2, a))[a] % 2 == 1
    claim = T.PowByNatural(2, T.Max(a, 0)) * 2 + a**2 > 1
    assert translator.solver.prove(translator.from_sympy(claim)).refuted
    assert translator.counterexample(claim) is None


def test_an_opaque_condition_comes_back():
    simpler = Translator().simplify(((x < 1) & (a > 0)) | ((x < 1) & (a <= 0)))
    for real, integer in itertools.product((0.5, 1.5), (0, 1)):
        assert simpler.subs({x: real, a: integer}) == (real < 1)


def test_symbols_keep_their_identity_and_their_assumptions():
    positive = sympy.Symbol("a", integer=True, positive=True)
    odd_names = [sympy.Symbol(name, integer=True) for name in ("x y", "min", "renamed0", "opaque0")]
    symbols = [a, positive, sympy.Dummy("a", integer=True), *odd_names, T.Mod(b, 2)]
    translator = Translator()
    dims = [translator.from_sympy(symbol) for symbol in symbols]
    assert [translator.to_sympy(dim) for dim in dims] == symbols
    assert len({str(dim) for dim in dims}) == len(symbols)
    assert translator.solver.bounds(dims[0]) == (None, None)
    assert translator.solver.bounds(dims[1]) == (1, None)
    even = sympy.Symbol("even", even=True)
    with translator.solver.scope():
        translator.from_sympy(even)
    half = translator.from_sympy(even / 2)
    assert translator.solver.prove(2 * half == translator.from_sympy(even))


@pytest.mark.parametrize("expr", [x, a / 2, sympy.Symbol("n") + 1, T.Mod(x, 2), int_oo], ids=str)
def test_a_number_that_may_not_be_an_integer_is_refused(expr):
    with pytest.raises(dimsat.Error, match="integer"):
        Translator().from_sympy(expr)


def test_what_sympy_lacks_goes_there_and_back():
    translator = Translator()
    offset = translator.solver.function("offset")
    n = translator.solver.symbol("n")
    dim = dimsat.scale32(n, 0.7) + offset(n + 1) * 2**62 * 8
    assert translator.from_sympy(translator.to_sympy(dim)).same_as(dim)


FORMS = """({}+{}) ({}-{}) ({}*{}) ({}//{}) ({}//{}) ({}%{}) ({}%{}) ceildiv({},{}) truncdiv({},{})
min({},{}) max({},{}) abs({}) broadcast({},{}) select({}<{},{},{}) ({}=={})"""


def random_text(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["signed(a)", "signed(b)", "signed(a)", "2", "3", "(-2)", "(-3)", "1"])
    form = rng.choice(FORMS.split())
    return form.format(*(random_text(rng, depth - 1) for _ in range(form.count("{}"))))


@pytest.mark.parametrize("torch", [False, True])
def test_random_expressions_there_and_back(torch):
    rng, compared = random.Random(3), 0
    for _ in range(COUNT):
        translator = Translator()
        try:
            dim = translator.solver.parse_dim(f"0 + {random_text(rng, 3)}")
        except dimsat.Error:
            continue  # It divides by the constant 0.
        theirs, grid = translator.to_sympy(dim, torch=torch), []
        for at in rng.sample(GRID, 16):
            try:
                dim.evaluate(at)
                grid.append(at)
            except dimsat.Error:
                pass
        compared += agree(theirs, dim, grid)
        if not theirs.has(sympy.zoo):  # sympy divides each branch of a Piecewise, a 0 too.
            agree(theirs, translator.from_sympy(theirs), grid)
        assert not translator.opaque
    assert compared > COUNT * 10
