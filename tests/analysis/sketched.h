#pragma once

#include <string>

#include "dimsat/infer.h"
#include "dimsat/sketch.h"
#include "graph/support.h"

namespace dimsat {

struct Sketched {
  explicit Sketched(const std::string& sketch, const InferOptions& options = {})
      : graph(Must(ParseSketch(Dialect::kOnnx, sketch))), inference(Must(Infer(graph, options))) {}

  Graph graph;
  Inference inference;
};

// It runs just where h is a multiple of 4.
inline const std::string kSkipConnection = R"(
    x = float32[1, 1, h];
    down = MaxPool(Relu(x), kernel_shape=[4], strides=[4]);
    up = Tile(Neg(down), [1, 1, 4]);
    y = Concat(x, up, axis=1))";

}  // namespace dimsat
