"""Small ONNX models in the notation of docs/calls.md, with onnxruntime as the truth about them."""

import itertools

import onnx_runner
import sketch


class Sketch:
    """Its inputs are named input0, input1 and so on."""

    def __init__(self, text):
        self.runner = onnx_runner.Runner(sketch.Call("; ".join(text.strip().splitlines()), ()))
        self.model = self.runner.model
        self.outputs = [value.name for value in self.model.graph.output]
        self.session = onnx_runner.open_session(self.model)

    def sizes(self, choices):
        symbols = self.runner.symbols()
        for sizes in itertools.product(choices, repeat=len(symbols)):
            yield dict(zip(symbols, sizes, strict=True))

    def run(self, sizes, session=None):
        """The outputs, or None if onnxruntime refuses the sizes."""
        feeds = {declared.name: declared.make(sizes) for declared in self.runner.inputs}
        try:
            return (session or self.session).run(None, feeds)
        except Exception:  # onnxruntime's errors have no common base.
            return None
