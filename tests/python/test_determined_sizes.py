"""Whatever the input sizes determine is stated, and is what onnxruntime gives."""

import json
import math
import subprocess

import dimsat
import numpy as np
import onnx
import pytest
from sketches import Sketch

EXTENT = "x = float32[n]; n = Shape(x)"
SMALL = [1, 2, 3, 4, 5, 7, 8, 12]
LARGE = [*range(1, 70), 255, 256, 257, 799, 800, 801, 1333, 2047, 2048]


def filled(size):
    return f"ConstantOfShape(Cast({size}, to=7))"


RESCALE = f"""s = Cast(Shape(float32[h, w]), to=1)
scale = Min(Div([96.0], ReduceMin(s)), Div([160.0], ReduceMax(s)))
{filled("Floor(Mul(s, scale))")}"""
ROOT = f"{EXTENT}; {filled('Sqrt(Cast(n, to=1))')}"
COMPUTED = {
    "a detector's rescale": (RESCALE, [1, 7, 23, 37, 49, 79, 96, 97, 161, 335]),
    "a square root": (ROOT, LARGE),
    "two products": (
        f"{EXTENT}; {filled('Ceil(Mul(Mul(Cast(n, to=1), [0.1]), [30.0]))')}",
        LARGE,
    ),
    "a difference": (
        f"{EXTENT}; f = Cast(n, to=1); {filled('Round(Sub(Mul(f, [0.7]), Mul(f, [0.2])))')}",
        LARGE,
    ),
    "float16": (f"{EXTENT}; {filled('Mul(Cast(n, to=10), float16([0.5]))')}", LARGE),
}
FOLLOWED = {
    "Pad": f"{EXTENT}; ConstantOfShape(Pad(n, [1, 1], 2))",
    "ReduceProd": "ConstantOfShape(ReduceProd(Reshape(Shape(float32[a, b, 2, 3]), [2, 2]), [0],"
    " keepdims=0))",
    "CumSum": "ConstantOfShape(CumSum(Shape(float32[a, b, 2]), 0))",
    "OneHot": f"{EXTENT}; Tile(float32[2, 3], Squeeze(OneHot([1], 2, Concat([1], n, axis=0))))",
    "a matrix product": "ConstantOfShape(MatMul([[1, 2], [3, 0]], Shape(float32[a, b])))",
    "a constant mask": "Gather(float32[4, n], Squeeze(NonZero([True, False, True, True]), [0]))",
    "a mask of positions": f"{EXTENT}; Compress(x, Less(Range(0, Squeeze(n), 1), 3), axis=0)",
    "a split by a computed size": f"""{EXTENT}
parts = SplitToSequence(x, Squeeze(Div(Add(n, [2]), [3])))
(SequenceAt(parts, 0), SequenceAt(parts, -1))""",
    "a loop that ends on a shape": f"""{EXTENT}
Loop(99, Squeeze(Less(n, [9])), x, body=lambda i, go, v: \
(Squeeze(Less(Shape(w := Concat(v, [0.0, 0.0], axis=0)), [9])), w))""",
    "branches of different rank": """x = float32[b, t]
v = If(Equal(Shape(x, start=1), [1]), then_branch=lambda: Squeeze(x, [1]), \
else_branch=lambda: Identity(x))
Concat(v, [1.0], axis=0)""",
}


def assert_exact(model, result, choices):
    """`bind` gives each output's real shape, and refuses just what onnxruntime does."""
    ran = 0
    for sizes in model.sizes(choices):
        outputs = model.run(sizes)
        if outputs is None:
            with pytest.raises(dimsat.SizesRejected):
                result.bind(sizes)
            continue
        bound = result.bind(sizes)
        assert [bound[name] for name in model.outputs] == [x.shape for x in outputs], sizes
        ran += 1
    assert ran > 0


def with_computed(result, sizes):
    """Evaluates the printed computations with numpy, as a reader of the JSON would."""
    functions = {"floor": math.floor, "ceil": math.ceil, "trunc": math.trunc, "sqrt": math.sqrt}
    for bits in (16, 32, 64):
        functions[f"f{bits}"] = lambda x, bits=bits: float(np.dtype(f"float{bits}").type(x))
    values = dict(sizes)
    for name, text in result.computed.items():
        values[name] = int(eval(text, functions, values))
    return values


@pytest.mark.parametrize("name", [*COMPUTED, *FOLLOWED])
def test_the_formulas_give_every_extent(name):
    text, choices = COMPUTED.get(name) or (FOLLOWED[name], SMALL)
    model = Sketch(text)
    result = dimsat.infer(model.model)
    assert_exact(model, result, choices)
    for sizes in model.sizes(choices):
        values = with_computed(result, sizes)
        outputs = model.run(sizes)
        assert (outputs is not None) == all(need.claim.evaluate(values) for need in result.requires)
        for output, real in zip(model.outputs, outputs or [], strict=False):
            said = [(dimsat.Dim(0) + extent).evaluate(values) for extent in result.shapes[output]]
            assert tuple(said) == real.shape, sizes


def test_roundings_matter_in_the_rescale():
    """Otherwise the test above could pass with an integer formula."""
    model = Sketch(RESCALE)
    assert any(
        min(model.run({"h": n, "w": n})[0].shape) != 96 for n in COMPUTED["a detector's rescale"][1]
    )


def test_equal_computations_share_a_symbol():
    twice = f"{EXTENT}; ({filled('Sqrt(Cast(n, to=1))')}, {filled('Sqrt(Cast(Shape(x), to=1))')})"
    result = dimsat.infer(Sketch(twice).model)
    assert len(result.computed) == 1
    first, second = (result.shapes[name][0] for name in result.outputs)
    assert first.same_as(second)
    (symbol,) = result.computed
    assert json.loads(result.to_json())["symbols"][symbol]["value"] == result.computed[symbol]


def test_emitted_c_evaluates_a_computed_symbol(tmp_path):
    model = Sketch(RESCALE)
    all_sizes = list(model.sizes(COMPUTED["a detector's rescale"][1]))
    calls = "".join(f"call({sizes['h']}, {sizes['w']});" for sizes in all_sizes)
    (tmp_path / "main.c").write_text(f"""{dimsat.infer(model.model).to_c()}
#include <stdio.h>
static void call(int64_t h, int64_t w) {{
  int64_t sizes[] = {{h, w}}, extents[2];
  if (model_shapes(sizes, extents) == 0) printf("%d %d\\n", (int)extents[0], (int)extents[1]);
}}
int main(void) {{ {calls} }}""")
    subprocess.run(["cc", "-O2", "-Wall", "-Werror", "main.c"], cwd=tmp_path, check=True)
    printed = subprocess.check_output(tmp_path / "a.out", text=True).splitlines()
    assert printed == [" ".join(map(str, model.run(sizes)[0].shape)) for sizes in all_sizes]


def test_one_mask_has_one_count():
    model = Sketch("x = float32[n]; m = Greater(x, 0.0); (Compress(x, m), Compress(Neg(x), m))")
    result = dimsat.infer(model.model)
    dimsat.assert_equivalent(*(result.shapes[name] for name in model.outputs), result.solver)


def test_two_random_masks_have_two_counts():
    mask = "NonZero(Greater(RandomUniformLike(x), 0.5))"
    result = dimsat.infer(Sketch(f"x = float32[n]; ({mask}, {mask})").model)
    first, second = (result.shapes[name][1] for name in result.outputs)
    assert not result.solver.prove(first == second)


GRID = "Reshape(float32[n], int64[2].holding(h, w))"


def test_named_elements_decide_a_shape():
    model = Sketch(GRID)
    result = dimsat.infer(model.model, values={"input1": ["h", "w"]})
    assert [str(extent) for extent in result.shapes[model.outputs[0]]] == ["h", "w"]
    assert_exact(model, result, [1, 2, 3, 4, 6])


def test_the_flag_for_elements_is_suggested():
    report = json.loads(dimsat.infer(Sketch(GRID).model).to_json())
    assert report["suggested_flags"][0] == "--value"
    assert report["suggested_flags"][1].startswith("input1=[")


def test_a_default_is_a_constant_only_on_request():
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["" : 18]>
    g (float[n] x, int64[1] repeats = {3}) => (float[m] y) { y = Tile(x, repeats) }""")
    free = dimsat.infer(model)
    assert free.bind(n=2)["y"] == (None,)
    assert json.loads(free.to_json())["suggested_flags"] == ["--freeze-defaults"]
    assert dimsat.infer(model, freeze_defaults=True).bind(n=2)["y"] == (6,)


def test_some_sizes_may_stay_symbolic(unet):
    result = dimsat.infer(unet).at(height=64)
    assert [str(extent) for extent in result.shapes["silu_5"]] == ["batch", "8", "64", "width"]
    assert result.bind(batch=2, width=8)["silu_5"] == (2, 8, 64, 8)
    with pytest.raises(dimsat.SizesRejected) as rejected:
        result.at(width=9)
    assert {"width": 8} in rejected.value.nearest
