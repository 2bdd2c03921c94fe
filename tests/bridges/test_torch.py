"""Expected results come from eager PyTorch, and from evaluating the guards that it issues."""

import contextlib
import itertools
import random
import re

import dimsat.torch
import pytest
import sympy
import torch
import torch.nn.functional as F
from torch._dynamo.source import LocalSource
from torch.export import Dim
from torch.fx.experimental import _config
from torch.fx.experimental.symbolic_shapes import (
    DimDynamic,
    ShapeEnv,
    statically_known_true,
)
from torch.utils._sympy.functions import PythonMod
from torch.utils._sympy.value_ranges import ValueRanges


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def windows(x):
    n = x.shape[0]
    padded = F.pad(x, (0, 0, 0, -n % 8)).view(-1, 8, 4)
    return x + padded.softmax(1).view(-1, 4)[:n]


def rotated(x):
    third = x.shape[0] // 3
    return x - torch.cat([x[third:], x[:third]])


def masked_pairs(x):
    kept = x[x[:, 0] > 0]
    count = kept.shape[0]
    pairs = F.pad(kept, (0, 0, 0, count % 2)).view((count + 1) // 2, 2, 4)
    if 2 * pairs.shape[0] < count:
        return kept
    return kept + pairs.flip(1).flatten(0, 1)[:count]


def export(function):
    with _config.patch(backed_size_oblivious=True):
        sizes = [{0: Dim("n", min=16, max=512)}]
        return torch.export.export(Function(function), (torch.randn(50, 4),), dynamic_shapes=sizes)


def sizes(env, **hints):
    symbols = []
    for name, hint in hints.items():
        symbol = env.create_symbol(hint, LocalSource(name), DimDynamic.DYNAMIC)
        symbols.append(env.create_symintnode(symbol, hint=hint, source=LocalSource(name)))
    return symbols


def passes(env, symints, values, **options):
    """Whether the guards that PyTorch issues accept these sizes."""
    code = env.produce_guards_expression(symints, **options)
    return env.evaluate_guards_expression(code, values)


@pytest.mark.parametrize("function", [windows, rotated, masked_pairs])
def test_exports_what_pytorch_alone_does_not(function):
    with pytest.raises(Exception, match=r"Constraints violated|data-dependent"):
        export(function)
    with dimsat.torch.enabled() as report, _config.patch(backed_size_oblivious=True):
        program = export(function).run_decompositions().module()
    assert report.asked >= report.proved >= report.guards_removed > 0
    for n in [*range(16, 34), 512]:
        x = torch.randn(n, 4)
        torch.testing.assert_close(program(x), function(x))


@pytest.mark.parametrize(
    "holds",
    [lambda n: n % 2 == 0, lambda n: (n + 15) // 16 < 9, lambda n: n > 20, lambda n: n % 7 != 3],
)
def test_a_needed_guard_stops_the_export_with_a_size_that_breaks_it(holds):
    with dimsat.torch.enabled() as report, pytest.raises(Exception, match="Constraints") as caught:
        export(lambda x: x + 1 if holds(x.shape[0]) else x - 1)
    (size,) = map(int, re.findall(r"fails at n = (\d+)", str(caught.value)))
    assert 16 <= size <= 512
    assert not holds(size)
    (guard,) = report.needed_guards()
    assert guard.sizes == {"n": size}
    assert not eval(guard.condition, {"n": size})


def test_sizes_that_the_user_tied_are_not_said_to_break_a_guard():
    class Sum(torch.nn.Module):
        def forward(self, x, y, z):
            return torch.cat([x + y, x]) + z if x.shape[0] % 3 else z

    n, example = Dim("n", min=4, max=99), (torch.ones(5), torch.ones(5), torch.ones(10))
    with dimsat.torch.enabled() as report, pytest.raises(Exception, match="Constraints"):
        torch.export.export(Sum(), example, dynamic_shapes=[[n], [n], [2 * n]])
    assert [guard.sizes for guard in report.needed_guards()] == [{"n": 6}]


def test_compile_keeps_fewer_guards():
    def guards(context):
        environments = []

        def backend(graph, inputs):
            environments.append(torch._guards.TracingContext.get().fake_mode.shape_env)
            return graph

        torch._dynamo.reset()
        compiled = torch.compile(windows, backend=backend, dynamic=True)
        with context:
            for n in (50, 51, 70):
                x = torch.randn(n, 4)
                torch.testing.assert_close(compiled(x), windows(x))
        return len(environments[0].guards)

    assert guards(dimsat.torch.enabled()) < guards(contextlib.nullcontext())


def random_size(rng, depth):
    if depth == 0:
        return rng.choice("nm")
    form = rng.choice(
        ["({} + {})", "({} - {})", "min({}, {})", "max({}, {})", "max(1, {})"]
        + [f"({{}} {op} {rng.choice([2, 3, 4])})" for op in ("//", "//", "%", "%", "+", "-", "*")]
    )
    return form.format(random_size(rng, depth - 1), random_size(rng, rng.randrange(depth)))


@pytest.mark.parametrize("seed", range(3))
def test_sizes_that_pass_the_guards_take_the_traced_branches(seed):
    rng, symbolic = random.Random(seed), {"min": torch.sym_min, "max": torch.sym_max}
    with dimsat.torch.enabled() as report:
        for _ in range(12):
            env = ShapeEnv()
            n, m = sizes(env, n=rng.randrange(2, 11), m=rng.randrange(11, 20))
            pool = [random_size(rng, 2) for _ in range(2)] + ["n", "m", "1"]
            texts = [
                f"{rng.choice(pool[:2])} {rng.choice(['==', '!=', '<', '>='])} {rng.choice(pool)}"
                for _ in range(5)
            ]
            branches = compile(f"[{', '.join(f'bool({text})' for text in texts)}]", "", "eval")
            traced = eval(branches, {**symbolic, "n": n, "m": m})
            guards = env.produce_guards_expression([n, m])
            for at in itertools.product(range(2, 20), repeat=2):
                if env.evaluate_guards_expression(guards, at):
                    assert eval(branches, {"n": at[0], "m": at[1]}) == traced, (texts, at)
    assert report.guards_removed > 0


def test_a_guard_proves_later_ones_and_never_itself():
    with dimsat.torch.enabled() as report:
        env = ShapeEnv()
        (n,) = sizes(env, n=24)
        assert n % 8 == 0
        assert n % 4 == 0
        assert len(env.guards) == 1
        assert [k for k in range(2, 30) if passes(env, [n], [k])] == [8, 16, 24]
    assert report.guards_removed == 1


def test_a_guard_is_not_simplified_by_itself():
    with dimsat.torch.enabled():
        env = ShapeEnv()
        (n,) = sizes(env, n=11)
        assert torch.sym_max(1, n % 8) != 1
        for k in range(2, 30):
            assert passes(env, [n], [k]) == (max(1, k % 8) != 1)


def test_a_cached_graph_keeps_what_other_sizes_proved_of_its_own():
    with dimsat.torch.enabled():
        env = ShapeEnv()
        n, m = sizes(env, n=32, m=16)
        assert m % 8 == 0
        assert (n + m) % 8 == 0
        assert statically_known_true(n % 4 == 0)
        guards = env.get_pruned_guards([n])
        assert [k for k in range(2, 14) if passes(env, [n], [k], guards=guards)] == [4, 8, 12]


def test_an_answer_follows_the_facts_and_ranges_that_are_passed():
    with dimsat.torch.enabled():
        env = ShapeEnv()
        (n,) = sizes(env, n=24)
        symbol, claim = n.node.expr, (n % 4 == 0).node.expr
        assert env._maybe_evaluate_static(claim) is None
        assert n % 8 == 0
        assert env._maybe_evaluate_static(claim) is sympy.true
        assert env._maybe_evaluate_static(claim, axioms=()) is None
        for remainder, expected in [(4, sympy.true), (3, sympy.false), (12, sympy.true)]:
            axioms = ((n % 16 == remainder).node.expr,)
            assert env._maybe_evaluate_static(claim, axioms=axioms) is expected
        claim = (n % 16 < 8).node.expr
        for high, expected in [(23, sympy.true), (24, None)]:
            ranges = ((symbol, ValueRanges(16, high)),)
            assert env._maybe_evaluate_static(claim, axioms=(), var_to_range=ranges) is expected


def test_a_number_that_is_constant_does_not_specialise_its_size():
    with dimsat.torch.enabled():
        env = ShapeEnv()
        (n,) = sizes(env, n=25)
        assert int(n // 2 + (n + 1) // 2 - n + 3) == 3
        assert not env.guards
        assert int(n % 2) == 1
        assert len(env.guards) == 1


def test_a_size_from_data_may_be_negative_and_a_divisor_zero():
    with dimsat.torch.enabled():
        env = ShapeEnv()
        u, v = env.create_unbacked_symint(), env.create_unbacked_symint()
        assert not u // 2 + (u + 1) // 2 != u  # noqa: SIM202
        assert not statically_known_true(u // 2 <= u)
        divides = sympy.Eq(PythonMod(u.node.expr, v.node.expr), 0) & (u.node.expr > 5)
        env.guard_or_defer_runtime_assert(sympy.Eq(v.node.expr, 0) | divides, "")
        env.guard_or_defer_runtime_assert(sympy.Ne(divides, sympy.Eq(v.node.expr, 0)), "")
        assert not statically_known_true(v != 0)


def test_an_assertion_on_data_says_nothing_of_the_inputs():
    with dimsat.torch.enabled():
        env = ShapeEnv()
        (n,) = sizes(env, n=24)
        u = env.create_unbacked_symint()
        torch._check(u % 8 == 0)
        torch._check((u + n) % 8 == 0)
        assert statically_known_true((2 * u + n) % 4 == 0)
        assert not statically_known_true(n % 4 == 0)


def test_an_assertion_in_a_branch_says_nothing_of_older_sizes():
    def function(x):
        count = x[1].item()

        def branch(x):
            inner = x[0].item()
            torch._check(inner % 8 == 0)
            torch._check((inner + count) % 8 == 0)
            return x + inner

        y = torch.cond(x[2] > 0, branch, lambda x: x + count, (x,))
        return y + 1 if statically_known_true(count % 4 == 0) else y

    with dimsat.torch.enabled():
        program = torch.export.export(Function(function), (torch.tensor([8, 8, 1]),), strict=True)
    assert program.module()(torch.tensor([8, 3, 0])).tolist() == [11, 6, 3]


def test_assertions_on_older_sizes_from_data_are_used():
    with dimsat.torch.enabled():
        env = ShapeEnv()
        u, v, w = (env.create_unbacked_symint() for _ in range(3))
        torch._check(u % 8 < 2)
        torch._check((v - u) % 8 < 2)
        torch._check((w - v) % 8 < 2)
        assert statically_known_true(w % 8 < 4)
        assert not statically_known_true(w % 8 < 3)


def test_a_guard_that_has_lost_its_value_is_left_out():
    with dimsat.torch.enabled():
        env = ShapeEnv()
        (n,) = sizes(env, n=25)
        u, v = env.create_unbacked_symint(), env.create_unbacked_symint()
        torch._check((v == 0) | (u % v == 0))
        env._set_replacement(v.node.expr, sympy.Integer(0), "")
        assert statically_known_true(n // 2 + (n + 1) // 2 == n)


def test_inductor_agrees_with_eager():
    torch._dynamo.reset()
    compiled = torch.compile(windows, dynamic=True)
    with dimsat.torch.enabled() as report, torch._inductor.utils.fresh_cache():
        for n in (50, 51, 70, 23):
            x = torch.randn(n, 4)
            torch.testing.assert_close(compiled(x), windows(x))
    assert report.guards_removed > 0


def test_blocks_overlap_and_leave_nothing_behind():
    before = dict(vars(ShapeEnv))
    first, second = dimsat.torch.enabled(), dimsat.torch.enabled()
    early, late = first.__enter__(), second.__enter__()
    first.__exit__(None, None, None)
    env = ShapeEnv()
    (n,) = sizes(env, n=25)
    assert statically_known_true(n // 2 + (n + 1) // 2 == n)
    assert not second.__exit__(KeyError, KeyError(), None)
    assert (early.proved, late.proved) == (0, 1)
    assert dict(vars(ShapeEnv)) == before
    assert not statically_known_true(n // 3 + (n + 1) // 3 + (n + 2) // 3 == n)


@pytest.mark.parametrize("gone", [False, True])
def test_a_pytorch_that_does_not_fit_is_left_alone(monkeypatch, gone):
    if gone:
        monkeypatch.delattr(ShapeEnv, "_maybe_evaluate_static")
    else:
        monkeypatch.setattr(ShapeEnv, "_maybe_evaluate_static", lambda self, expr, *, new=0: None)
    before = dict(vars(ShapeEnv))
    warning = pytest.warns(RuntimeWarning, match="does not fit torch .*_maybe_evaluate_static")
    with warning, dimsat.torch.enabled() as report:
        assert dict(vars(ShapeEnv)) == before
    assert "is off" in str(report)
