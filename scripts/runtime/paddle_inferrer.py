"""Asks Paddle's InferMeta about a call whose op has no CPU kernel."""

from __future__ import annotations

import contextlib
import ctypes
import pathlib
from typing import Any

import sketch
from paddle_builder import PLACEHOLDER, Builder, paddle
from sketch import Call, Input, Sizes, Type

# int8 to float64, in C_DataType.
PLUG_IN_DTYPES = range(6, 13)
# Results to which InferMeta gives another element type than the kernel's source does.
MISTYPED = {
    "flash_attn": (2,),
    "flashmask_attention": (2,),
    "fused_attention": (9, 14),
    "fused_feedforward": (1, 2),
    "fused_gemm_epilogue": (1,),
}


def register_empty_kernels(op: str) -> None:
    """Through the interface for plug-ins. Nothing ever calls them."""
    phi = ctypes.CDLL(str(pathlib.Path(paddle.sysconfig.get_lib(), "libphi_core.so")))
    nothing = ctypes.CFUNCTYPE(None)(lambda: None)
    no_arguments = [ctypes.c_size_t(0), None] * 3
    for dtype in PLUG_IN_DTYPES:
        phi.PD_RegisterPhiKernel(
            op.encode(), b"GPU", dtype, 0, *no_arguments, nothing, nothing, None
        )
    instance = phi["_ZN3phi15CustomKernelMap8InstanceEv"]
    instance.restype = ctypes.c_void_p
    phi["_ZN3phi15CustomKernelMap21RegisterCustomKernelsEv"](ctypes.c_void_p(instance()))


class Inferrer(Builder):
    """Builds the call at constant sizes, and gives the types that InferMeta declares."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.sketch = call.sketch
        with contextlib.suppress(ValueError, RuntimeError):  # It is enough to have met the inputs.
            self.run({})

    def input(self, declared: Input) -> Any:
        shape = declared.shape(dict.fromkeys(declared.symbols(), PLACEHOLDER) | self.sizes)
        if min(shape, default=0) < 0:
            raise sketch.SenselessError
        return paddle.static.data(declared.name, shape, declared.dtype)

    def op(
        self, name: str, operands: list[Any], attributes: dict[str, Any], wanted: list[bool]
    ) -> list[Any]:
        self.mistyped = MISTYPED.get(name, ())
        try:
            return super().op(name, operands, attributes, wanted)
        except TypeError:  # Python adds an op only if some device has a kernel for its type.
            register_empty_kernels(name.removesuffix("_"))
            return super().op(name, operands, attributes, wanted)

    def unbound_op(
        self, name: str, operands: list[Any], attributes: dict[str, Any], results: int
    ) -> list[Any]:
        """A legacy program takes any op by name, and calls the same InferMeta."""
        proto = paddle.base.framework.OpProtoHolder.instance().get_op_proto(name)
        types = [(x.shape, paddle.base.data_feeder.convert_dtype(x.dtype)) for x in operands]
        with paddle.pir_utils.OldIrGuard():
            block = paddle.static.Program().global_block()
            inputs = {
                slot.name: block.create_var(shape=shape, dtype=dtype)
                for slot, (shape, dtype) in zip(proto.inputs, types, strict=True)
            }
            outputs = {slot.name: block.create_var() for slot in proto.outputs}
            if "dtype" in attributes:
                code = paddle.base.framework.convert_np_dtype_to_proto_type(attributes["dtype"])
                attributes = attributes | {"dtype": code}
            block.append_op(type=name, inputs=inputs, outputs=outputs, attrs=attributes)
            return [declared_type(output) for output in outputs.values()][:results]

    def run(self, sizes: Sizes) -> list[Any]:
        self.sizes, self.program = sizes, paddle.static.Program()
        with paddle.static.program_guard(self.program):
            types = [declared_type(result) for result in self.build(self.sketch)]
        return [
            Type("unknown", given.extents) if given and i in self.mistyped else given
            for i, given in enumerate(types)
        ]


def declared_type(result: Any) -> Any:
    if result is None or isinstance(result, Type):
        return result
    if isinstance(result, list):
        return [declared_type(member) for member in result]
    # What InferMeta leaves alone has the default shape.
    if list(result.shape) == [0] or result.dtype == paddle.base.core.DataType.UNDEFINED:
        return None
    dtype = paddle.base.data_feeder.convert_dtype(result.dtype)
    return Type(dtype, [str(extent) for extent in result.shape])
