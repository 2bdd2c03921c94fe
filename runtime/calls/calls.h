// Calls of every op on symbolic inputs. docs/calls.md has the notation. The coverage report
// validates them, and the tests hold rules and kernels against what onnxruntime and Paddle did with
// them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/graph.h"
#include "sketch/contents.h"

namespace dimsat::runtime {

struct OpCall {
  std::string family;  // Its file: "onnx/layout".
  std::string op;      // The op that it is there for.
  std::string sketch;
  std::vector<std::string> notes;
  Graph graph;
  std::vector<Contents> contents;

  bool Noted(std::string_view note) const;
  // The sketch and its notes.
  std::string ToString() const;
  // Whether the executor has a kernel for each node.
  bool HasKernels() const;
  // Whether Validate can run it: it has kernels, and any contents will do.
  bool CanBeValidated() const;
};

// From the files in onnx/ and paddle/, in order. An error quotes the call that cannot be read.
absl::StatusOr<std::vector<OpCall>> BuiltInCalls();

// For InferOptions::inputs, which reads an extent such as `2 * d` as a formula and not as a label.
std::vector<std::string> InputShapes(const Graph& graph);

}  // namespace dimsat::runtime
