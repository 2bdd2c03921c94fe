"""What a compiler that links the solver uses: walking, functions, rules, costs, C, and copies."""

import copy
import ctypes
import itertools
import operator
import pickle
import subprocess
import sys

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


def test_rules_are_checked_and_trust_is_reported(solver):
    with pytest.raises(dimsat.Error, match="it is false"):
        solver.add_rule("truncates", "-x // d", "-(x // d)", "d > 0")
    solver.add_rules("function start(i)\nfunction length(i) >= 0")
    row = ("row", "start(i + 1)", "start(i) + length(i)", "i >= 0")
    with pytest.raises(dimsat.Error, match="trust"):
        solver.add_rule(*row)
    solver.add_rule(*row, trusted=True)
    claim = "start(r + 1) >= start(r)"
    assert solver.proves(claim)
    assert solver.explain(claim).trusted == ["row"]
    assert solver.rule_firings()["row"] > 0
    solver.remove_rule("row")
    assert not solver.proves(claim)


def test_the_cheapest_form(solver):
    solver.assume("j < n")
    assert solver.cheapest("(i * n + j) % n") == Expr.symbol("j")
    assert dimsat.Costs().of(solver.cheapest(solver.parse("i * n * k + j * n * k + k"))) <= 6
    assert str(solver.cheapest("i + i + i", dimsat.Costs(multiply=3))) == "i + i + i"
    assert str(solver.cheapest("i + i + i")) == "3 * i"
    assert not solver.fits_int32("j + 1")
    solver.assume("n < 2**31")
    assert solver.fits_int32("j + 1")


def compiled(source, folder):
    (folder / "code.c").write_text(source)
    subprocess.run(["cc", "-shared", "-fPIC", "code.c", "-o", "code.so"], cwd=folder, check=True)
    return ctypes.CDLL(str(folder / "code.so"))


def test_c_computes_what_python_does(solver, tmp_path):
    text = "(a - 3) // (b + 1) + a % 4"
    code = solver.to_c(text, names={"a": "first"})
    assert list(code.helpers) == ["dimsat_floordiv"]
    assert solver.to_c("a * b", failure_flag="bad").may_fail
    source = f"int f(int first, int b) {{ return {code.expression}; }}"
    library = compiled("#include <stdint.h>\n" + "".join(code.helpers.values()) + source, tmp_path)
    for a, b in itertools.product(range(9), repeat=2):
        assert library.f(a, b) == eval(text)


def test_the_c_of_a_model_agrees_with_onnxruntime(unet, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    numpy = pytest.importorskip("numpy")
    shapes = compiled(dimsat.infer(unet).to_c("unet"), tmp_path).unet
    session = onnxruntime.InferenceSession(unet)
    extents = (ctypes.c_int64 * 4)()
    for height, width in itertools.product([4, 8, 9, 12, 24], [8, 15, 16]):
        result = shapes((ctypes.c_int64 * 3)(2, height, width), extents)
        try:
            (real,) = session.run(None, {"image": numpy.zeros((2, 3, height, width), "float32")})
        except Exception:
            assert result == 1
        else:
            assert (result, tuple(extents)) == (0, real.shape)


def furnished():
    solver = dimsat.Solver()
    solver.symbol("x", signed=True)
    solver.function("magnitude", evaluate=abs)
    solver.add_rules("function f(i)\ntrust odd: f(2 * i) -> 0")
    solver.assume("h % 8 == 0")
    return solver


@pytest.mark.parametrize(
    "duplicate",
    [
        dimsat.Solver.copy,
        copy.deepcopy,
        lambda solver: pickle.loads(pickle.dumps(solver)),
        lambda solver: dimsat.Solver.load(solver.save(), {"magnitude": abs})[0],
    ],
)
def test_a_copy_knows_the_same_and_goes_its_own_way(duplicate):
    solver = furnished()
    other = duplicate(solver)
    assert other.proves("h % 4 + f(2 * x) == 0")
    assert other.prove("x >= 0").refuted
    assert other.call("magnitude", -3).constant == 3
    other.assume("h == 8")
    assert not solver.proves("h == 8")
    assert other.simplify(other.adopt(solver.parse("h + x"))).portable() == "signed(x) + 8"


def test_what_is_pickled_together_belongs_together():
    solver = furnished()
    kept = [
        solver.parse("h // 4 * 4"),
        solver.parse("x < h"),
        dimsat.Dim(3),
        dimsat.Predicate(True),
    ]
    dims, other = pickle.loads(pickle.dumps((kept, solver)))
    assert other.simplify(dims[0]).same_as(other.symbol("h"))
    assert other.prove(dims[1]).refuted
    assert [type(x) for x in dims] == [type(x) for x in kept]
    assert list(map(str, dims)) == list(map(str, kept))

    orphans = furnished().parse_shape("[h, x]")
    script = "import pickle, sys; h, x = pickle.load(sys.stdin.buffer); print((h + x).portable())"
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(orphans))
    assert sorted(printed.split()) == [b"+", b"h", b"signed(x)"]


def test_an_expr_is_pickled_as_it_is_written():
    form = furnished().parse_expr("scale32(f(x), 0.7) + -(2**90) * (h > 1 or True) - -3")
    for _ in range(5000):
        form = Expr.make("add", form, 1)
    assert pickle.loads(pickle.dumps(form)) == form


def test_saved_expressions_come_back(solver):
    text = solver.save(solver.parse("signed(x) // 2"), 7, True)
    _, (half, seven, truth) = dimsat.Solver.load(text)
    assert (half.evaluate({"x": -3}), seven.constant) == (-2, 7)
    assert isinstance(truth, dimsat.Predicate)
    with pytest.raises(dimsat.Error, match="cut short"):
        dimsat.Solver.load(text.removesuffix("end\n"))
