"""Optimised models against their originals, in onnxruntime."""

import random

import dimsat
import numpy as np
import onnx
import pytest
from random_graphs import SYMBOLS, Grower, open_session, run
from sketches import Sketch

END = 2**63 - 1
POSITIONS = "Range(0, Squeeze(Shape(x, end=1)), 1)"

# Each with all the ops that are left.
REMOVED = {
    "a constant extent": (
        "x = float32[n, 4]; Tile(x, Concat([1], Shape(x, start=1), axis=0))",
        "Tile",
    ),
    "a target of 0 and -1": (
        "x = float32[n, m, 4]; Reshape(x, Concat(Shape(x, end=2), [2, 2], axis=0), allowzero=1)",
        "Reshape",
    ),
    "ops that change nothing": (
        "x = float32[n, 4]; s = Shape(x); y = Expand(Reshape(x, s, allowzero=1), s)\n"
        f"y = Pad(Slice(y, [0], [{END}]), [0, 0, 0, 0])\n"
        "Relu(Concat(Cast(Tile(y, [1, 1]), to=1), axis=0))",
        "Relu",
    ),
    "a decided If": (
        "x = float32[n, 4]\nRelu(If(Equal(Shape(x, start=1), [4]), "
        "then_branch=lambda: Neg(x), else_branch=lambda: Abs(x)))",
        "Neg Relu",
    ),
    "equal values": (
        "x = float32[n]; a = Add(Shape(x), Shape(Neg(x))); b = Mul(Shape(Abs(x)), [2])\n"
        "(Tile(x, a), Expand(1.0, b))",
        "Expand Mul Shape Tile",
    ),
    "a gather of everything": (f"x = float32[n, 3]; Relu(Gather(x, {POSITIONS}))", "Relu"),
    "inside a loop": (
        "Loop(3, True, float32[n, 4], body=lambda i, go, v: "
        "(Identity(go), Neg(Reshape(v, Shape(v), allowzero=1))))",
        "Identity Loop Neg",
    ),
}
# A rewrite that suggests itself is wrong for each of these, if only at a size of 0 or 1.
TEMPTING = {
    "a slice that may be short": "Slice(float32[n], [0], [3])",
    "a slice that reverses": f"Slice(float32[n], [-1], [-{END}], [0], [-1])",
    "the last row": f"Shape(Slice(float32[n, 2], [-1], [{END}]))",
    "an extent on another axis": "x = float32[a, b]; "
    "Reshape(x, Concat(Shape(x, start=1), Shape(x, end=1), axis=0), allowzero=1)",
    "a -1 beside an empty extent": "x = float32[a, b, 2]\n"
    "Reshape(x, Concat(Shape(x, end=1), Mul(Shape(x, start=1, end=2), [2]), axis=0), allowzero=1)",
    "an expansion of 1": "Expand(float32[a], Shape(float32[b]))",
    "an expansion that adds an axis": "x = float32[a]; Expand(x, Concat([1], Shape(x), axis=0))",
    "a cast there and back": "Cast(Cast(Mul(float32[n], 9.0), to=7), to=1)",
    "pads that cancel": "Pad(float32[n], [1, -1])",
    "a gather in reverse": f"x = float32[n]; Gather(x, Sub(-1, {POSITIONS}))",
    "a negative quotient": "Div(Sub(Shape(float32[n]), [4]), [3])",
    "a table of indices": "s = Shape(float32[a, b]); Add(Unsqueeze(s, [0]), [[1, 2], [3, 5]])",
    "a scattered table": "Gather(Sub(Shape(float32[a, b]), [1, 2]), [[1, 1, 0], [0, 1, 0]])",
    "a part of a shape after a loop": "x = float32[a, b]\n"
    "y = Loop(Squeeze(Shape(x, end=1)), True, x, body=lambda i, go, v: "
    "(Identity(go), Concat(v, x, axis=1)))\n"
    "(y, Resize(x, None, None, Div(Gather(Shape(y), [1]), [1]), axes=[0]))",
    "an output that is an input": "x = float32[n]; (Identity(x), Reshape(x, [-1]), Identity(x))",
}


def same(ours, theirs):
    return ours is not None and all(
        a.dtype == b.dtype and np.array_equal(a, b, equal_nan=a.dtype.kind == "f")
        for a, b in zip(ours, theirs, strict=True)
    )


def differences(model, result):
    written = result.to_onnx()
    for side in ("input", "output"):
        names = [[value.name for value in getattr(m.graph, side)] for m in (model.model, written)]
        assert names[0] == names[1]
    session = open_session(written)
    runs = [(sizes, model.run(sizes)) for sizes in model.sizes([0, 1, 2, 3, 5])]
    assert any(outputs for _, outputs in runs)
    return [sizes for sizes, real in runs if real and not same(model.run(sizes, session), real)]


@pytest.mark.parametrize("name", REMOVED)
def test_shape_arithmetic_goes(name):
    text, left = REMOVED[name]
    model = Sketch(text)
    result = dimsat.optimize(model.model)
    assert differences(model, result) == []
    assert " ".join(op for op, count in result.after.items() for _ in range(count)) == left


@pytest.mark.parametrize("name", TEMPTING)
def test_a_tempting_rewrite_is_not_made(name):
    model = Sketch(TEMPTING[name])
    assert differences(model, dimsat.optimize(model.model)) == []


def test_a_reshape_still_refuses_a_size_that_was_baked_in():
    model = Sketch(
        "x = float32[n, b, 4]\n"
        "Reshape(x, Concat([3], Mul(Shape(x, start=1, end=2), [2]), [2], axis=0))"
    )
    session = open_session(dimsat.optimize(model.model).to_onnx())
    assert model.run({"n": 3, "b": 2}, session) is not None
    assert model.run({"n": 6, "b": 2}, session) is None


def test_an_assumption_narrows_the_model_and_is_recorded():
    model = Sketch("Relu(Slice(float32[n], [0], [3]))")
    result = dimsat.optimize(dimsat.infer(model.model, assume="n <= 3"), explain=True)
    assert result.after == {"Relu": 1}
    assert differences(model, result) == [{"n": 5}]
    assert {entry.key: entry.value for entry in result.to_onnx().metadata_props} == {
        "dimsat.conditions": "--assume n <= 3\n",
        "dimsat.conditions.version": "1",
    }
    assert "Slice" in [rewrite.op for rewrite in result.rewrites]


def test_a_large_fill_is_not_stored():
    model = Sketch("x = float32[n, 1024]; s = Shape(x, start=1); ConstantOfShape(Tile(s, [2]))")
    assert dimsat.optimize(model.model).to_onnx().ByteSize() < 1000


def test_external_data_stays_where_it_is(tmp_path):
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["" : 18]>
    g (float[n, 2] x) => (float[n, 2] y) { s = Shape(x) m = MatMul(x, w) y = Reshape(m, s) }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.eye(2, dtype="f") * 3, "w"))
    onnx.save(model, tmp_path / "in.onnx", save_as_external_data=True, size_threshold=0)
    dimsat.optimize(tmp_path / "in.onnx").save(tmp_path / "out.onnx")
    (weight,) = onnx.load(tmp_path / "out.onnx", load_external_data=False).graph.initializer
    assert weight.data_location == onnx.TensorProto.EXTERNAL
    session = open_session(onnx.load(tmp_path / "out.onnx"))
    assert session.run(None, {"x": np.ones((1, 2), "f")})[0].tolist() == [[3, 3]]


def faults_of(seed, **options):
    grower = Grower(seed)
    model = grower.grow(steps=5)
    written = dimsat.optimize(dimsat.infer(model, **options)).to_onnx()
    joins = any(name.startswith("Concat") for name in grower.outputs)
    original, optimised = open_session(model), open_session(written)
    generator = random.Random(seed)
    small = [{s: generator.choice([0, 1, 1, 2, 3, 5, 8]) for s in SYMBOLS} for _ in range(7)]
    faults = []
    for sizes in [grower.sizes, *small]:
        real, ours = run(original, sizes), run(optimised, sizes)
        if real is None:
            continue
        # Where an empty part has other extents, onnxruntime leaves rows of a Concat unwritten.
        if ours and joins and (0 in sizes.values() or any(x.size == 0 for x in real.values())):
            real, ours = ({name: np.array(x.shape) for name, x in r.items()} for r in (real, ours))
        if not (ours and same(ours.values(), real.values())):
            faults.append(f"graph {seed} differs at {sizes}")
    return faults


def test_random_graphs_agree_with_their_originals():
    assert [fault for seed in range(200) for fault in faults_of(seed)] == []


def test_a_size_that_fails_behind_a_need_of_the_data_is_not_compared():
    assert faults_of(3707) == []


def test_a_planted_rule_is_noticed():
    def is_noticed(seed):
        try:
            return bool(faults_of(seed, ops="Slice: [...s], _* -> [...s]"))
        except dimsat.Error:
            return False

    assert any(is_noticed(seed) for seed in range(200))
