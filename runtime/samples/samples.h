// Calls of every op that has a kernel, on symbolic inputs. The coverage report validates each, and
// the tests hold each against recordings of onnxruntime and Paddle.
#pragma once

#include <string>
#include <vector>

#include "dimsat/graph.h"

namespace dimsat::runtime {

struct Sample {
  std::string op;
  std::string sketch;
};

// From onnx.txt and paddle.txt, in order.
std::vector<Sample> Samples(Dialect dialect);

}  // namespace dimsat::runtime
