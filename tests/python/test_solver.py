import gc
import itertools
import operator

import dimsat
import pytest
from dimsat import assert_equivalent

OPERATORS = ["add", "sub", "mul", "floordiv", "mod", "eq", "ne", "lt", "le", "gt", "ge"]


@pytest.mark.parametrize("name", OPERATORS)
def test_operators_mean_what_they_do_on_ints(solver, name):
    apply = getattr(operator, name)
    x, y = solver.symbol("x", signed=True), solver.symbol("y", signed=True)
    for a, b in itertools.product(range(-7, 8), (-3, -1, 1, 2, 7)):
        for expression in (apply(x, y), apply(a, y), apply(x, b)):
            assert expression.evaluate({"x": a, "y": b}) == apply(a, b)


def test_functions(solver):
    x = solver.symbol("x", signed=True)
    cases = [
        (-x, 7),
        (abs(x), 7),
        (x**3, -343),
        (dimsat.min(3, x, 0), -7),
        (dimsat.max(x, -9, -8), -7),
        (dimsat.ceildiv(x, 2), -3),
        (dimsat.truncdiv(x, 2), -3),
        (dimsat.broadcast(1, -x), 7),
        (dimsat.scale32(-x, 0.5), 3),
        (dimsat.select(x < 0, 1, 5 // (x + 7)), 1),
        ((x < 0) & (x < -9), False),
        (False | (x < 0), True),
        (~(x < 0), False),
        (dimsat.implies(x > 0, x > 9), True),
        (dimsat.broadcastable(-x, 2), False),
        ((x + 1).substitute({"x": 2 * x}), -13),
    ]
    for expression, value in cases:
        assert expression.evaluate({"x": -7}) == value, expression


def test_a_symbolic_comparison_is_not_a_bool(solver):
    n = solver.symbol("n")
    for misuse in (lambda: bool(n > 3), lambda: bool(n), lambda: min(n, 3), lambda: 1 < n < 5):
        with pytest.raises(TypeError, match=r"Solver\.prove"):
            misuse()
    with pytest.raises(TypeError, match="//"):
        n / 2
    for misuse in (lambda: n * 0.5, lambda: int(n), lambda: n + 2**64, lambda: dimsat.min(n, "a")):
        with pytest.raises(TypeError):
            misuse()


def test_dims_are_keys(solver):
    n = solver.symbol("n")
    table = {n + 1: "sum", **dict.fromkeys(range(1000), "int")}
    assert table[1 + n] == "sum"
    assert table[n - n + 3] == "int"
    assert n not in table


def test_verdicts(solver):
    h = solver.symbol("h")
    refuted = solver.prove(h != 5)
    assert (refuted.outcome, refuted.witness, bool(refuted)) == ("refuted", {"h": 5}, False)
    solver.assume("h % 8 == 0")
    assert solver.prove(h // 4 * 4 == h)
    assert solver.explain("h % 4 == 0").assumptions == ["h % 8 == 0"]
    assert solver.explain("h + 1 != 9").values
    assert str(solver.simplify(dimsat.ceildiv(h, 2))) == "h // 2"
    assert solver.simplify("h % 2 == 0").same_as(True)
    assert solver.bounds("min(h, 64) + 1") == (1, 65)
    assert solver.to_dot(h // 2).startswith("digraph")


def test_an_unknown_names_its_budgets():
    verdict = dimsat.Solver(samples=0, linear_steps=0, smt_rlimit=0).prove("a * b != 6")
    assert (verdict.outcome, verdict.by, bool(verdict)) == ("unknown", None, False)
    assert verdict.reason


def test_a_scope_ends_with_its_block(solver):
    with pytest.raises(KeyError), solver.scope():
        n = solver.symbol("n")
        solver.assume(n == 3)
        solver.assume(n == 4)
        assert solver.prove(n > 9).outcome == "inconsistent"
        assert len(solver.conflict()) == 2
        raise KeyError
    assert solver.prove(n == 3).refuted


def test_a_dim_outlives_its_solver():
    n = dimsat.Solver().symbol("n")
    gc.collect()
    assert str(n + 1) == "n + 1"


def test_bad_input_raises(solver):
    n = solver.symbol("n")
    with pytest.raises(dimsat.Error, match="column 5"):
        solver.parse("n + * 2")
    for misuse in (
        lambda: solver.symbol("batch size"),
        lambda: n + dimsat.Solver().symbol("n"),
        lambda: (n // 0).evaluate({"n": 1}),
        lambda: n**-1,
        lambda: (n + 1) ** 2**62,
        lambda: n.evaluate({}),
    ):
        with pytest.raises(dimsat.Error):
            misuse()


def test_assert_equivalent(solver):
    h = solver.symbol("h")
    assert_equivalent((h + 1) // 2, "ceildiv(h, 2)")
    assert_equivalent((3, h - h // 2), "[3, ceildiv(h, 2)]")
    with pytest.raises(AssertionError, match=r"axis 1: h // 2 and .* are 0 and 1 at h = 1"):
        assert_equivalent([3, h // 2], [3, "ceildiv(h, 2)"], solver)
    with pytest.raises(AssertionError, match="ranks"):
        assert_equivalent([h], [h, 1])
    with pytest.raises(AssertionError, match="3 and 4 differ"):
        assert_equivalent(3, 4)
    solver.assume(h % 2 == 0)
    assert_equivalent(h // 2, "ceildiv(h, 2)", solver)


def test_assert_equivalent_needs_a_proof(solver):
    solver.assume("n == 1 and n == 2")
    with pytest.raises(AssertionError, match="not proved"):
        assert_equivalent("n", "n + 1", solver)
