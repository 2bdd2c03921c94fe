"""Written models, and uses of the API that Python makes easy."""

import os
import signal
import subprocess
import sys
import threading

import dimsat
import numpy as np
import onnx
import pytest
from random_graphs import open_session


def parse(graph, opset=18):
    header = f'<ir_version: 8, opset_import: ["" : {opset}, "com.example" : 1]>'
    return onnx.parser.parse_model(header + graph)


def declared(model, name):
    (value,) = (v for v in [*model.graph.value_info, *model.graph.output] if v.name == name)
    return [d.dim_param or d.dim_value for d in value.type.tensor_type.shape.dim]


def test_a_written_model_is_right_with_an_empty_cache():
    model = parse("""g (float[past, 2] cache) => (int64[2] y)
    <int64[1] from = {-1}, int64[1] to = {9223372036854775807}> {
        last = Slice(cache, from, to)
        y = Shape(last)
    }""")
    result = dimsat.infer(model)
    assert result.shapes["last"] == (1, 2)
    session = open_session(result.to_onnx(), optimised=True)
    assert session.run(None, {"cache": np.zeros((0, 2), np.float32)})[0].tolist() == [0, 2]


def test_a_written_ceil_mode_pool_passes_the_checker():
    model = parse("""g (float[1, 1, 5] x) => (float[a, b, c] y) {
        p = MaxPool<kernel_shape = [2], strides = [2], pads = [1, 1], ceil_mode = 1>(x)
        y = Relu(p)
    }""")
    result = dimsat.infer(model)
    (real,) = open_session(model).run(None, {"x": np.zeros((1, 1, 5), np.float32)})
    assert result.shapes["y"] == real.shape
    with pytest.warns(UserWarning, match="ONNX"):
        written = result.to_onnx()
    onnx.checker.check_model(written, full_check=True)
    open_session(written)


def test_an_op_with_no_rule_keeps_its_declared_shape():
    model = parse("""g (float[n, 4] x) => (float[a, b] y) <float[n, 8] wide> {
        wide = com.example.Plugin(x)
        y = Relu(wide)
    }""")
    assert declared(dimsat.infer(model).to_onnx(), "wide") == ["n", 8]


def test_a_branch_may_be_passed_to_a_function():
    model = parse("""g (float[n] x, bool c) => (float[m] y) {
        y = com.example.Choose<yes = a () => (float[] r) { r = Concat<axis = 0>(x, x) }>(x, c)
    }
    <domain: "com.example", opset_import: ["" : 18]>
    Choose<yes>(x, c) => (y) {
        y = If(c) <then_branch: graph = @yes, else_branch = b () => (float[] s) {
            s = Concat<axis = 0>(x, x)
        }>
    }""")
    assert str(dimsat.infer(model).shapes["y"][0]) == "2 * n"


def test_a_result_outlives_its_file(unet, tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(unet.read_bytes())
    result = dimsat.infer(path)
    os.truncate(path, 0)
    assert result.bind(batch=1, height=8, width=8)[result.outputs[0]][2:] == (8, 8)
    try:
        assert result.to_onnx().graph.initializer == onnx.load(unet).graph.initializer
    except dimsat.Error as error:
        assert "changed" in str(error)


def test_scopes_may_end_out_of_order(solver):
    n = solver.symbol("n")

    def assuming(fact):
        with solver.scope():
            solver.assume(fact)
            yield

    first, second = assuming(n >= 5), assuming(n <= 9)
    next(first), next(second)
    first.close()
    assert not solver.prove(n >= 5)
    assert solver.prove(n <= 9)
    second.close()
    assert not solver.prove(n <= 9)


def test_a_fact_of_another_solver_is_refused(solver):
    with pytest.raises(dimsat.Error, match="solver"):
        solver.assume(dimsat.Solver().symbol("n") >= 1)


def test_ctrl_c_ends_a_long_call():
    script = """import dimsat, signal
# A shell starts a background job with SIGINT ignored, and Python then installs no handler.
signal.signal(signal.SIGINT, signal.default_int_handler)
solver = dimsat.Solver(smt_rlimit=4_000_000_000, smt_timeout_ms=1_000_000_000)
# That 21 pigeons do not fit 20 holes takes Z3 for ever.
pairs = [(i, j) for i in range(21) for j in range(i + 1)]
crowded = " or ".join(f"x{i} == x{j}" if i > j else f"x{i} >= 20" for i, j in pairs)
print(flush=True)
try:
    solver.prove(crowded)
except KeyboardInterrupt:
    print("interrupted")"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, text=True
    ) as child:
        child.stdout.readline()
        threading.Timer(0.3, child.send_signal, [signal.SIGINT]).start()
        try:
            assert child.communicate(timeout=60)[0] == "interrupted\n"
        finally:
            child.kill()


def test_deep_expressions_fit_a_small_stack():
    script = """import dimsat, threading
def work():
    solver = dimsat.Solver()
    x = solver.parse("(" * 120 + "a" + " + b) // c" * 120)
    solver.simplify(x), solver.prove(x >= 0), solver.bounds(x), str(x), x.symbols, x % x + x * 2
    print(x.evaluate({"a": 5, "b": 3, "c": 2}))
threading.stack_size(256 << 10)
threading.Thread(target=work).start()"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "3\n"
