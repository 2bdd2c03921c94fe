"""What a compiler that links the solver uses: walking, functions, rules, costs, C, and copies."""

import operator

import dimsat
import pytest
from dimsat import Expr

OPERATORS = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floordiv": operator.floordiv,
    "mod": operator.mod,
    "min": min,
}


def value_of(expression, sizes):
    def visit(part, operands):
        if part.op == "symbol":
            return sizes[part.name]
        return OPERATORS[part.op](*operands) if operands else part.value

    return dimsat.fold(visit, expression)


def test_a_dim_is_walked_as_it_is_printed():
    solver = dimsat.Solver()
    a, b = solver.symbol("a"), solver.symbol("b", signed=True)
    form = Expr(a % b + 1)
    assert (form.op, form.operands[0].op, form.operands[1].value) == ("add", "mod", 1)
    assert [(x.name, x.signed) for x in form.operands[0].operands] == [("a", False), ("b", True)]
    assert form == solver.parse_expr("a % b + 1") != solver.parse_expr("1 + a % b")
    assert len({form, Expr(a % b + 1)}) == 1
    assert Expr(a > 1).is_condition
    assert Expr(True).value is True
    assert Expr(1).value == 1
    assert solver.parse_expr("2 ** 100").value == 2**100


def test_a_fold_keeps_the_value_and_visits_shared_parts_once():
    solver = dimsat.Solver()
    text = "min(a * (b + 3) // 4, a % 5) - b"
    assert value_of(solver.parse(text), {"a": 9, "b": 2}) == eval(text, {"a": 9, "b": 2})
    seen = []
    shapes = solver.parse_shape("[a + b, (a + b) // 2]")
    assert dimsat.fold(lambda part, _: seen.append(part) or str(part), shapes) == [
        "a + b",
        "(a + b) // 2",
    ]
    assert len(seen) == 5


def test_an_expr_is_built_as_given_and_normalised_on_request():
    x = Expr.symbol("x", signed=True)
    form = Expr.make("subtract", Expr.make("add", x, 1), x)
    assert str(form) == "x + 1 - x"
    assert dimsat.Solver().normalize(form).constant == 1
    for misuse in (lambda: Expr.make("add", x), lambda: Expr.make("plus", x, x)):
        with pytest.raises(dimsat.Error):
            misuse()
    with pytest.raises(TypeError):
        Expr(0.5)


def test_shifts():
    n = dimsat.Solver().symbol("n")
    assert (n << 3).same_as(n * 8)
    assert (n >> 3).same_as(n // 8)
    with pytest.raises(dimsat.Error):
        n << -1


def test_functions():
    solver = dimsat.Solver()
    i, j = solver.symbol("i"), solver.symbol("j")
    offset = solver.function("offset", min=0)
    assert solver.prove(dimsat.implies(i == j, offset(i) == offset(j)))
    witness = solver.prove("offset(i) <= offset(i + 1)").witness
    assert witness[f"offset({witness['i']})"] > witness[f"offset({witness['i'] + 1})"] >= 0

    square = solver.function("square", evaluate=lambda x: x * x)
    assert square(7).constant == 49
    assert solver.prove(dimsat.implies(i == 3, square(i) == 9))
    assert solver.prove(square(i) == i).witness["i"] > 1


def test_what_an_evaluator_raises_reaches_the_caller():
    solver = dimsat.Solver()
    solver.function("f", evaluate=lambda x: 1 // x)
    with pytest.raises(ZeroDivisionError):
        solver.prove("f(i) == 5")
    with pytest.raises(ZeroDivisionError):
        solver.parse("f(0)")
    assert solver.parse("f(1)").constant == 1
