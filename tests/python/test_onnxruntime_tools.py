"""The drop-in and the patch. What is imported when matters, so each patch has its own process."""

import subprocess
import sys
import textwrap

import dimsat
import numpy as np
import onnx
import onnxruntime
import pytest
from dimsat.symbolic_shape_infer import SymbolicShapeInference, get_shape_from_value_info, main
from onnx import numpy_helper


def parse(graph, opsets='"" : 17'):
    return onnx.parser.parse_model(f"<ir_version: 9, opset_import: [{opsets}]> {graph}")


def weight(name, *shape):
    values = np.random.default_rng(len(name)).normal(size=shape)
    return numpy_helper.from_array(values.astype(np.float32), name)


@pytest.fixture
def block(tmp_path):
    """A residual block whose branch is padded to pairs, split into them, merged and cut back."""
    model = parse("""g (float[batch, seq, 64] x) => (float[batch, seq, 64] y)
    <int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[4] zeros = {0, 0, 0, 0},
     int64[4] split = {0, -1, 2, 64}, int64[3] merge = {0, -1, 64}> {
        seq = Shape<start = 1, end = 2>(x)
        odd = Mod(seq, two)
        pads = Concat<axis = 0>(zeros, odd, zero)
        padded = Pad(x, pads)
        pairs = Reshape(padded, split)
        mixed = MatMul(pairs, w)
        merged = Reshape(mixed, merge)
        cut = Slice(merged, zero, seq, one)
        sum = Add(x, cut)
        y = LayerNormalization<axis = -1, epsilon = 1e-5>(sum, scale, bias)
    }""")
    model.graph.initializer.extend([weight("w", 64, 64), weight("scale", 64), weight("bias", 64)])
    onnx.save(model, tmp_path / "block.onnx")
    return tmp_path / "block.onnx"


def assert_runs_alike(original, result):
    sessions = [onnxruntime.InferenceSession(str(path)) for path in (original, result)]
    for shape in [(1, 1, 64), (2, 5, 64), (3, 8, 64)]:
        feed = {"x": np.random.default_rng(0).normal(size=shape).astype(np.float32)}
        np.testing.assert_allclose(*(s.run(None, feed)[0] for s in sessions), atol=1e-4)


def python(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)


PATCH = "import dimsat; dimsat.patch_onnxruntime(); dimsat.patch_onnxruntime()"
IMPORTS = """
from onnxruntime.quantization.shape_inference import quant_pre_process
from onnxruntime.transformers import optimizer, shape_infer_helper
import convert_to_packing_mode
"""
TOOLS = """
fused = optimizer.optimize_model("block.onnx", "bert", opt_level=0)
fused.save_model_to_file("fused.onnx")
shapes = fused.infer_runtime_shape({"batch": 4}, update=True)
print("cut is", shapes and shapes.get_edge_shape("cut"))
quant_pre_process("block.onnx", "ready.onnx")
"""
KNOWN = "cut is [4, 'seq', 64]"
NO_SYMPY = "import sys; sys.modules['sympy'] = None"


def ops(path):
    return {node.op_type for node in onnx.load(path).graph.node}


@pytest.mark.parametrize(
    "steps",
    [[PATCH, IMPORTS], [IMPORTS, PATCH], [NO_SYMPY, PATCH, IMPORTS], [NO_SYMPY, IMPORTS, PATCH]],
    ids=["before", "after", "before, without sympy", "after, without sympy"],
)
def test_the_tools_use_dimsat(block, steps):
    result = python(block.parent, "-c", "\n".join([*steps, TOOLS]))
    assert result.returncode == 0, result.stderr
    assert KNOWN in result.stdout
    assert "SkipLayerNormalization" in ops(block.with_name("fused.onnx"))
    assert_runs_alike(block, block.with_name("fused.onnx"))
    assert_runs_alike(block, block.with_name("ready.onnx"))


UNDONE = """
import convert_to_packing_mode, onnx
helper = convert_to_packing_mode.SymbolicShapeInferenceHelper(onnx.load("block.onnx"))
assert "dimsat" not in str(type(helper).__mro__)
"""


@pytest.mark.parametrize("first", ["", IMPORTS], ids=["before", "after"])
def test_after_the_patch_the_original_is_back_and_fails(block, first):
    inside = textwrap.indent(IMPORTS + TOOLS, "    ")
    steps = [first, "import dimsat", "with dimsat.patch_onnxruntime():", inside, UNDONE, TOOLS]
    result = python(block.parent, "-c", "\n".join(steps))
    patched, original = result.stdout.splitlines()
    assert patched == KNOWN != original
    assert "Incomplete symbolic shape inference" in result.stderr


def test_weights_that_are_set_aside_are_not_taken_for_zeros():
    model = parse("""g (float[n] x) => (int64[?, ?] y) {
        y = NonZero(mask)
    }""")
    model.graph.initializer.append(weight("mask", 2000))
    inferred = SymbolicShapeInference.infer_shapes(model)
    rank, count = get_shape_from_value_info(inferred.graph.output[0])
    assert rank == 1
    assert count == 2000 or not isinstance(count, int)


def test_unknown_extents_do_not_compare_equal():
    inference = SymbolicShapeInference()
    graph = """g (float[n] x) => (float[?] a, float[?] b) {
        a = com.example.Mystery(x)
        b = com.example.Mystery(a)
    }"""
    model = parse(graph, '"" : 17, "com.example" : 1')
    inference._preprocess(model)
    assert inference._infer_impl()
    a, b = (get_shape_from_value_info(inference.known_vi_[name]) for name in "ab")
    assert len(a) == len(b) == 1
    assert a != b
    model.graph.output[0].type.tensor_type.ClearField("shape")
    inference._preprocess(model)
    assert not inference._infer_impl()


def test_weights_come_back_wherever_they_were():
    model = parse("""g (float[n, 40] x, bool flag) => (float[?, ?] y) {
        y = If(flag) <
            then_branch = a () => (float[?, ?] p) { p = MatMul(x, inner) },
            else_branch = b () => (float[?, ?] q) {
                k = Constant<value = float {0}>()
                q = MatMul(t, k)
            }
        >
        t = MatMul(x, outer)
    }""")
    model.graph.initializer.append(weight("outer", 40, 40))
    model.graph.initializer[0].doc_string = "kept"
    first, second = (attribute.g for attribute in model.graph.node[0].attribute)
    first.initializer.append(weight("inner", 40, 30))
    second.node[0].attribute[0].t.CopyFrom(weight("k", 40, 30))
    before = model.SerializeToString()
    inferred = SymbolicShapeInference.infer_shapes(model)
    assert model.SerializeToString() == before
    assert inferred == dimsat.infer(model).to_onnx()
    assert get_shape_from_value_info(inferred.graph.output[0]) == ["n", 30]


def shape_in(path, name):
    values = onnx.load(path).graph.value_info
    return next(get_shape_from_value_info(value) for value in values if value.name == name)


def test_the_command(block):
    flags = "--input block.onnx --output out.onnx --auto_merge --guess_output_rank --int_max 9"
    result = python(block.parent, "-m", "dimsat.symbolic_shape_infer", *flags.split())
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert shape_in(block.with_name("out.onnx"), "cut") == ["batch", "seq", 64]
    assert_runs_alike(block, block.with_name("out.onnx"))


@pytest.mark.parametrize(
    ("flags", "files"),
    [
        ("", {"w"}),
        ("--external_data_size_threshold 200", {"w", "scale", "bias"}),
        ("--all_tensors_to_one_file", {"out.onnx.data"}),
        ("--all_tensors_to_one_file --external_data_location weights", {"weights"}),
    ],
)
def test_the_command_moves_weights(block, flags, files):
    source, target = block.with_name("external.onnx"), block.parent / "out" / "out.onnx"
    onnx.save(onnx.load(block), source, save_as_external_data=True, location="external.data")
    target.parent.mkdir()
    paths = ["--input", str(source), "--output", str(target)]
    assert main([*paths, "--save_as_external_data", *flags.split()]) == 0
    assert {path.name for path in target.parent.iterdir()} == {"out.onnx", *files}
    assert shape_in(target, "cut") == ["batch", "seq", 64]
    assert_runs_alike(block, target)


def test_the_command_says_what_is_wrong(tmp_path, capsys):
    assert main(["--input", str(tmp_path / "absent.onnx"), "--output", str(tmp_path / "o")]) == 1
    assert "absent.onnx" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
