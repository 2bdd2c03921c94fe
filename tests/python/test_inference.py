import json

import dimsat
import numpy as np
import onnx
import onnxruntime
import pytest


def parse(graph):
    header = '<ir_version: 8, opset_import: ["" : 18, "com.example" : 1]>'
    return onnx.parser.parse_model(header + graph)


def test_a_path_bytes_and_a_proto_agree(unet):
    reports = {
        dimsat.infer(model).to_json()
        for model in (unet, str(unet), unet.read_bytes(), onnx.load(unet))
    }
    assert len(reports) == 1
    claims = {need["claim"] for need in json.loads(reports.pop())["requires"]}
    assert claims == {"height % 8 == 0", "width % 8 == 0"}


def test_shapes_are_those_of_a_real_run(unet):
    result = dimsat.infer(unet)
    annotated = result.to_onnx()
    onnx.checker.check_model(annotated, full_check=True)
    weights = {tensor.name for tensor in annotated.graph.initializer}
    annotated.graph.output.extend(v for v in annotated.graph.value_info if v.name not in weights)
    names = [value.name for value in annotated.graph.output]
    session = onnxruntime.InferenceSession(annotated.SerializeToString())
    tensors = session.run(names, {result.inputs[0]: np.zeros((2, 3, 16, 24), np.float32)})

    sizes = {"batch": 2, "height": 16, "width": 24}
    bound = result.bind(sizes)
    assert len(names) > 20
    for name, tensor in zip(names, tensors, strict=True):
        assert bound[name] == tensor.shape
        formulas = result.shapes[name]
        assert (
            tuple(d if isinstance(d, int) else d.evaluate(sizes) for d in formulas) == bound[name]
        )


def test_the_solver_knows_the_requirements(unet):
    result = dimsat.infer(unet)
    solver, height = result.solver, result.symbols["height"].dim
    assert result.requires[0].op == "Concat"
    assert "height % 8 == 0" in str(result)
    del result
    assert solver.prove(height >= 8)


def test_sizes_that_fail(unet):
    result = dimsat.infer(unet)
    with pytest.raises(dimsat.SizesRejected, match="Concat") as caught:
        result.bind(batch=1, height=64, width=99)
    assert caught.value.nearest[0] == {"width": 96}
    with pytest.raises(dimsat.Error, match="width"):
        result.bind(batch=1, height=64)


def test_values_and_symbols():
    result = dimsat.infer(
        parse("""g (float[n, 4] x) => (int64[?, ?] y) {
            sizes = Shape(x)
            list = SequenceConstruct(x, x)
            y = NonZero(x)
        }""")
    )
    n = result.symbols["n"].dim
    assert result.values["sizes"] == ("int64", (2,), (n, 4), None)
    assert result.values["list"] == ("float32", None, (), 2)
    count = result.symbols[str(result.shapes["y"][1])]
    assert (count.origin, count.min, count.max) == ("data", 0, 4 * n)
    assert result.bind(n=3)["y"] == (2, None)


def test_options():
    model = parse("g (float[n, c] x) => (float[] y) { y = com.example.Pair(x) }")
    assert dimsat.infer(model).unsupported == ["com.example.Pair"]
    result = dimsat.infer(
        model,
        inputs={"x": ["m", "k", 3]},
        assume="k == 2 * m",
        allow_empty=["m", "k"],
        ops="com.example.Pair: [...s] -> [...s, 2]",
    )
    dimsat.assert_equivalent(result.shapes["y"], "[m, 2 * m, 3, 2]", result.solver)
    assert result.bind(m=0, k=0)["y"] == (0, 0, 3, 2)


def test_a_conflict_keeps_the_partial_result():
    model = parse(
        "g (float[n, 3] a, float[4, 2] b) => (float[] y) { r = Relu(a) y = MatMul(r, b) }"
    )
    with pytest.raises(dimsat.ShapeConflict, match="MatMul") as caught:
        dimsat.infer(model)
    dimsat.assert_equivalent(caught.value.inference.shapes["r"], ["n", 3])


def test_bad_models(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.onnx"):
        dimsat.infer(tmp_path / "absent.onnx")
    with pytest.raises(dimsat.Error):
        dimsat.infer(b"\xff\xff")
    with pytest.raises(TypeError, match="GraphProto"):
        dimsat.infer(onnx.GraphProto())


def test_save(unet, tmp_path):
    result = dimsat.infer(unet)
    result.save(tmp_path / "out.onnx")
    assert onnx.load(tmp_path / "out.onnx") == result.to_onnx()


def test_the_drop_in():
    model = parse("""g (float[past] a, float[step] b) => (float[?] y) {
        joined = Concat<axis = 0>(a, b)
        y = com.example.Mystery(joined)
    }""")
    before = model.SerializeToString()
    with pytest.warns(UserWarning, match="Mystery"):
        inferred = dimsat.SymbolicShapeInference.infer_shapes(model, auto_merge=True)
    assert model.SerializeToString() == before
    (joined,) = inferred.graph.value_info
    assert joined.type.tensor_type.shape.dim[0].dim_param == "past + step"
