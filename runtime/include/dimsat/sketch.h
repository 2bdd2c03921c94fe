// A small graph, written as Python would write it.
//
//   Conv(float32[n, 4, h, w], float32[6, 4, 3, 3], strides=[2, 2])
//   x = float32[n, c]; Reshape(x, Concat(Shape(x, end=1), [-1, 2], axis=0))
//   values, indices = topk(float32[n, m], 2, axis=-1, largest=True); (values, indices)
//
//   float32[n, 2 * d]       an input; `int64[()]` is a scalar, and `float32` has no known rank
//   3, 0.5, [[1, 2]], True  a constant: int64, or float32 if a number has a point, or bool
//   int32([1, 2])           a constant of that type
//   None                    an absent operand
//   name=...                an attribute: a number, a 'string', a list, or a typed constant
//   results=2               that many results, where no assignment says so
//   lambda a, b: (x, y)     a region; in ONNX, the value of its attribute
//   y := Neg(x)             names a value inside an expression
//   Neg(x).declared(T)      the declared types of a call's results; `(T, T)` is a Paddle vector
//   opset = 11;             first of all: ONNX's version, which is otherwise 21
//
// The last expression, or tuple of them, gives the graph's results. If an assignment comes last,
// they are its names other than `_`. An op's domain goes before its name, as in `builtin.combine`.
//
// An input may be followed by `.holding(...)` and `.offsets(...)`, which say what to feed it when a
// call is recorded. The graph does not keep them.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "dimsat/graph.h"

namespace dimsat {

// An error gives the column and the cause.
absl::StatusOr<Graph> ParseSketch(Dialect dialect, std::string_view text);

}  // namespace dimsat
