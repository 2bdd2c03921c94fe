"""check, cost and why, with onnxruntime as the truth."""

import random

import dimsat
import numpy as np
import onnx
import pytest
from random_graphs import SYMBOLS, Grower, open_session, run
from sketches import Sketch


def labels_of(model):
    dims = (dim for value in model.graph.input for dim in value.type.tensor_type.shape.dim)
    return sorted({dim.dim_param for dim in dims} & set(SYMBOLS))


def test_ranges_agree_with_trying_every_size():
    verdicts = []
    for seed in range(120):
        model = Grower(seed).grow(steps=3)
        labels, session = labels_of(model), open_session(model)
        low = random.Random(seed).randint(0, 5)
        (judgement,) = dimsat.check(
            model, ranges=dict.fromkeys(labels, range(low, low + 3))
        ).judgements
        grid = np.ndindex(*[3] * len(labels))
        box = [{name: low + i for name, i in zip(labels, point, strict=True)} for point in grid]
        failing = [sizes for sizes in box if run(session, sizes) is None]
        assert judgement.verdict != "proved" or not failing or "data" in judgement.reason, seed
        assert judgement.verdict != "refuted" or judgement.counterexample in failing, seed
        verdicts.append(judgement.verdict)
    assert min(verdicts.count("proved"), verdicts.count("refuted")) > verdicts.count("unknown")


def test_a_failing_range_gives_one_that_works(unet):
    checks = dimsat.check(unet, ranges={"height": range(30, 100), "width": 64})
    assert not checks
    (judgement,) = checks.judgements
    assert judgement.counterexample == {"batch": 1, "height": 30, "width": 64}
    assert judgement.working == ["height=32..96:8", "width=64"]
    assert dimsat.check(unet, ranges=judgement.working)


def test_the_helpers_pass_only_on_a_proof(unet):
    dimsat.assert_runs(unet, height=range(32, 1025, 32), width=64)
    dimsat.assert_shapes(unet, {"silu_5": ["batch", "_", "height", "width"]})
    dimsat.assert_like(unet, dimsat.optimize(unet).to_onnx())
    with pytest.raises(AssertionError, match="height = 12"):
        dimsat.assert_runs(unet, height=range(8, 13, 4), width=8)
    with pytest.raises(AssertionError, match="refuted"):
        dimsat.assert_shapes(unet, {"silu_5": ["batch", 8, "height", "height"]})
    gap = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["" : 18, "com.example" : 1]>
    g (float[n] x) => (float[n] y) { y = com.example.Odd(x) }""")
    with pytest.raises(AssertionError, match=r"unknown(.|\n)*no rule for com.example.Odd"):
        dimsat.assert_runs(gap, n=3)
    with pytest.raises(AssertionError, match="unknown"):
        dimsat.assert_like(gap, gap)


def test_a_difference_between_models_is_real():
    pool = "MaxPool(float32[1, 1, {}], kernel_shape=[2], strides=[2], ceil_mode={})"
    floor, renamed, ceiling = (Sketch(pool.format(*how)) for how in (("n", 0), ("m", 0), ("n", 1)))
    assert dimsat.check(floor.model, like=renamed.model)
    (judgement,) = dimsat.check(floor.model, like=ceiling.model).judgements
    sizes = judgement.counterexample
    assert floor.run(sizes)[0].shape != ceiling.run(sizes)[0].shape


def test_cost_is_what_the_tensors_of_a_run_add_up_to():
    model = Sketch("""x = float32[n, 3, h, 8]
a = Conv(x, ConstantOfShape([4, 3, 3, 3]), strides=[2, 2], pads=[1, 1, 1, 1])
b = MatMul(a, ConstantOfShape([4, 50]))
(a, b)""")
    result = dimsat.infer(model.model)
    cost = dimsat.cost(result)
    for sizes in model.sizes([1, 2, 5, 9]):
        a, b = model.run(sizes)
        assert cost.macs.evaluate(sizes) == a.size * 27 + b.size * 4
        assert cost.peak_bytes.evaluate(sizes) == a.nbytes + b.nbytes + 4 * 50 * 4
    fit = dimsat.cost(result.at(h=9), fit="1MiB").fit
    used = [
        cost.weight_bytes + cost.peak_bytes.evaluate({"n": n, "h": 9})
        for n in (fit.size, fit.size + 1)
    ]
    assert fit.bytes == used[0] <= 2**20 < used[1]


def test_why_lists_only_the_nodes_that_change_an_extent(unet):
    trace = dimsat.why(unet, "max_pool2d_2:2")
    assert [step.op for step in trace.steps] == ["", "MaxPool", "MaxPool", "MaxPool"]
    assert trace.to_dot().startswith("digraph")
    with pytest.raises(dimsat.Error, match="no axis 4"):
        dimsat.why(unet, "cat:4")
