// Reads a file of signatures, and applies those of the ops f, g and h to operands of several ranks.
#include "dimsat/graph_builder.h"
#include "dimsat/op_rules.h"
#include "inference.h"

namespace dimsat::fuzz {
namespace {

Graph Calls() {
  GraphBuilder b;
  const ValueId matrix = b.Input("matrix", DType::kFloat32, {"m", "k"});
  const ValueId vector = b.Input("vector", DType::kInt64, {"k"});
  const ValueId image = b.Input("image", DType::kFloat32, {"n", 3, "y", "x"});
  const ValueId f = b.Op("f", {image}, {{"axis", 1}, {"sizes", {2, 3}}});
  const ValueId g = b.Op("g", {matrix, vector});
  const std::vector<ValueId> h = b.Ops("h", {f, kAbsent, g, b.Input("unranked")}, 3);
  return std::move(b).Finish(h);
}

}  // namespace
}  // namespace dimsat::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const dimsat::Graph graph = dimsat::fuzz::Calls();
  dimsat::OpRules rules;
  if (rules.Declare(dimsat::fuzz::TextOf(data, size)).ok()) {
    dimsat::fuzz::InferAndReport(graph, {.rules = &rules}).IgnoreError();
  }
  return 0;
}
