"""Grows random ONNX graphs, keeping each node that onnxruntime runs at one set of sizes."""

import random

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

SYMBOLS = ("a", "b", "c")
OPSET = 19


def open_session(model, optimised=False):
    options = onnxruntime.SessionOptions()
    if not optimised:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def run(session, sizes):
    """The outputs by name, or None if onnxruntime refuses the sizes."""
    feeds = {}
    for value in session.get_inputs():
        shape = [sizes.get(dim, dim) for dim in value.shape]
        feeds[value.name] = (np.arange(np.prod(shape), dtype=np.float32) % 3).reshape(shape)
    try:
        results = session.run(None, feeds)
    except Exception:  # onnxruntime's errors have no common base.
        return None
    return {value.name: x for value, x in zip(session.get_outputs(), results, strict=True)}


class Grower:
    """Each method named `grow_*` adds a few nodes around a float tensor, and names their result."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.sizes = {symbol: self.random.randint(4, 7) for symbol in SYMBOLS}
        self.nodes, self.constants, self.inputs, self.outputs = [], [], [], []
        self.ranks = {}
        for name in ("x", "y"):
            dims = self.random.choices([*SYMBOLS, *SYMBOLS, 1, 2], k=self.random.randint(1, 4))
            self.inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, dims))
            self.ranks[name] = len(dims)

    def grow(self, steps):
        moves = [getattr(self, name) for name in sorted(dir(self)) if name.startswith("grow_")]
        for _ in range(6 * steps):
            kept = len(self.nodes), len(self.constants)
            result = self.random.choice(moves)(self.tensor())
            try:
                outputs = run(open_session(self.model([result])), self.sizes)
            except Exception:  # ONNX's own inference refuses the node.
                outputs = None
            if outputs is None or outputs[result].size > 4000 or not 0 < outputs[result].ndim < 6:
                del self.nodes[kept[0] :], self.constants[kept[1] :]
                continue
            self.ranks[result] = outputs[result].ndim
            self.outputs.append(result)
            if len(self.outputs) == steps:
                break
        return self.model(self.outputs)

    def model(self, results):
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in results]
        graph = helper.make_graph(self.nodes, "random", self.inputs, outputs, self.constants)
        return helper.make_model(
            graph, ir_version=9, opset_imports=[helper.make_opsetid("", OPSET)]
        )

    def op(self, kind, *operands, **attributes):
        names = [x if isinstance(x, str) else self.constant(x) for x in operands]
        result = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def constant(self, value):
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self.constants.append(numpy_helper.from_array(array, f"k{len(self.constants)}"))
        return self.constants[-1].name

    def tensor(self):
        names = list(self.ranks)
        return self.random.choice(names + names[-2:] * 2)

    def axis(self, x):
        return self.random.randrange(-self.ranks[x], self.ranks[x])

    def numbers(self, count, least, most):
        return [self.random.randint(least, most) for _ in range(count)]

    def size(self):
        """A vector of one integer that is computed from a shape."""
        x = self.tensor()
        extent = self.op("Gather", self.op("Shape", x), [self.axis(x)])
        kind = self.random.choice(["Add", "Sub", "Mul", "Div", "Mod", "Min", "Max"])
        return self.op(kind, extent, self.numbers(1, 1, 3))

    def window(self, x, dilates=True):
        axes = max(self.ranks[x] - 2, 1)
        window = {"kernel_shape": self.numbers(axes, 1, 4), "strides": self.numbers(axes, 1, 3)}
        if dilates and self.random.random() < 0.3:
            window["dilations"] = self.numbers(axes, 1, 2)
        if self.random.random() < 0.6:
            return window | {"pads": self.numbers(2 * axes, 0, 1)}
        return window | {"auto_pad": self.random.choice(["VALID", "SAME_UPPER", "SAME_LOWER"])}

    def grow_pool(self, x):
        kind = self.random.choice(["MaxPool", "AveragePool", "LpPool"])
        return self.op(kind, x, ceil_mode=self.random.randint(0, 1), **self.window(x))

    def grow_convolution(self, x):
        window = self.window(x)
        one_channel = self.op("ReduceSum", x, [1])
        kind = self.random.choice(["Conv", "ConvTranspose"])
        return self.op(kind, one_channel, np.ones([1, 1, *window["kernel_shape"]]), **window)

    def grow_slice(self, x):
        start, end = (
            self.size() if self.random.random() < 0.4 else [self.random.choice(choices)]
            for choices in ([0, 1, 2, -1, -3], [3, -1, -2, -99, 2**31 - 1, 2**63 - 1])
        )
        return self.op("Slice", x, start, end, [self.axis(x)], [self.random.choice([1, 1, 2, -1])])

    def grow_pad(self, x):
        mode = self.random.choice(["constant", "edge", "reflect", "wrap"])
        return self.op("Pad", x, self.numbers(2, -1, 3), "", [self.axis(x)], mode=mode)

    def grow_concat(self, x):
        return self.op("Concat", x, self.tensor(), axis=self.axis(x))

    def grow_broadcast(self, x):
        return self.op(self.random.choice(["Add", "PRelu", "MatMul"]), x, self.tensor())

    def grow_reshape(self, x):
        parts = [self.size(), self.random.choice([[0], [1], [2]]), [-1]][
            self.random.randint(0, 2) :
        ]
        self.random.shuffle(parts)
        target = self.op("Concat", *parts, axis=0)
        return self.op("Reshape", x, target, allowzero=self.random.randint(0, 1))

    def grow_axes(self, x):
        kind = self.random.choice(["Unsqueeze", "Squeeze", "ReduceMax"])
        return self.op(kind, x, [self.axis(x)])

    def grow_resize(self, x):
        axes = [self.random.randrange(self.ranks[x])]
        if self.random.random() < 0.5:
            return self.op("Resize", x, "", "", self.size(), axes=axes)
        return self.op("Resize", x, "", [self.random.choice([0.5, 0.7, 1.5, 2.0])], axes=axes)

    def grow_gather(self, x):
        end = self.op("Squeeze", self.size(), [0])
        indices = self.op("Range", self.random.randint(0, 2), end, self.random.randint(1, 2))
        return self.op("Gather", x, indices, axis=self.axis(x))

    def grow_choice(self, x):
        best = self.op("ArgMax", x, axis=self.axis(x), keepdims=self.random.randint(0, 1))
        return self.op("Cast", best, to=TensorProto.FLOAT)

    def grow_filter(self, x):
        return self.op("Cast", self.op("NonZero", x), to=TensorProto.FLOAT)

    def grow_unbind(self, x):
        items = self.op("SplitToSequence", x, 1, axis=self.axis(x), keepdims=0)
        return self.op("SequenceAt", items, self.random.choice([0, 1, -1]))

    def region(self, arguments, results, body):
        """`body` names the values of the results, and each of the two is a list of types."""
        first = len(self.nodes)
        names = [f"in{first}_{i}" for i in range(len(arguments))]
        values = [self.op("Identity", value) for value in body(*names)]
        nodes, self.nodes[first:] = self.nodes[first:], []
        # Placeholders keep the names of the nodes that follow apart from those in the region.
        for _ in nodes:
            self.op("Identity", "x")
            self.nodes[-1].output[0] += "_unused"
        declare = onnx.helper.make_tensor_value_info
        return helper.make_graph(
            nodes,
            f"region{first}",
            [declare(name, *kind) for name, kind in zip(names, arguments, strict=True)],
            [declare(name, *kind) for name, kind in zip(values, results, strict=True)],
        )

    def grow_branch(self, x):
        condition = self.op("Greater", self.size(), self.numbers(1, 1, 4))
        tensor = [(TensorProto.FLOAT, None)]
        return self.op(
            "If",
            condition,
            then_branch=self.region([], tensor, lambda: [self.grow_slice(x)]),
            else_branch=self.region([], tensor, lambda: [self.grow_pad(x)]),
        )

    def grow_loop(self, x):
        trips, axis = self.op("Squeeze", self.size(), [0]), self.axis(x)
        state = [(TensorProto.BOOL, []), (TensorProto.FLOAT, None)]
        body = self.region(
            [(TensorProto.INT64, []), *state],
            state,
            lambda _, go, carried: [go, self.op("Concat", carried, x, axis=axis)],
        )
        return self.op("Loop", trips, True, x, body=body)
