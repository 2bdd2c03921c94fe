"""It needs 5 GB of memory, so it is not among the tests of the default run."""

import onnx
from dimsat.symbolic_shape_infer import SymbolicShapeInference, get_shape_from_value_info


def test_a_model_over_two_gigabytes():
    nodes = " ".join(f"x{i + 1} = MatMul(x{i}, w{i})" for i in range(9))
    graph = f"g (float[n, 8192] x0) => (float[?, ?] x9) {{ {nodes} }}"
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : 17]> {graph}')
    for i in range(9):
        tensor = model.graph.initializer.add(name=f"w{i}", data_type=1, dims=[8192, 8192])
        tensor.raw_data = bytes([i]) * 2**28
    inferred = SymbolicShapeInference.infer_shapes(model)
    assert get_shape_from_value_info(inferred.graph.output[0]) == ["n", 8192]
    for i, tensor in enumerate(inferred.graph.initializer):
        assert tensor.raw_data.count(i) == 2**28
