// Takes each line as a range, a profile, an expectation, a subject of Why, a number of bytes and
// the elements of an input, for one small model.
#include "absl/strings/str_split.h"
#include "dimsat/graph_builder.h"
#include "dimsat/report/analyses.h"
#include "inference.h"

namespace dimsat::fuzz {
namespace {

Graph Questioned() {
  GraphBuilder b;
  const ValueId x = b.Input("x", DType::kFloat32, {"n", 4, "h"});
  const ValueId grid = b.Input("grid", DType::kInt64, {2});
  const ValueId pooled = b.Op("MaxPool", {x}, {{"kernel_shape", {2}}, {"strides", {2}}});
  const ValueId y = b.Op("Add", {x, b.Op("Concat", {pooled, pooled}, {{"axis", 2}})});
  const ValueId reshaped = b.Op("Reshape", {x, grid});
  return std::move(b).Finish({y, reshaped});
}

void Ask(const Graph& graph, Inference& inference, const Questions& questions) {
  const auto judgements = CheckAll(graph, inference, questions);
  if (!judgements.ok()) return;
  report::JudgementsText(*judgements);
  const Judgement& first = judgements->front();
  if (first.node.empty()) return;
  const auto sized = InferAt(graph, inference, first.counterexample);
  Expect(sized.ok() && sized->rejection, "a counterexample is rejected");
}

void AskAll(std::vector<std::string> lines) {
  static const Graph graph = Questioned();
  lines.resize(2, lines[0]);
  const std::string& text = lines[0];
  InferAndReport(graph, {.values = {text}}).IgnoreError();
  absl::StatusOr<Inference> inference = Infer(graph);
  Expect(inference.ok(), "the model can be inferred");
  Ask(graph, *inference, {.ranges = lines});
  Ask(graph, *inference, {.min_shapes = text, .max_shapes = lines[1]});
  Ask(graph, *inference, {.expectations = {text}});
  if (const auto trace = Why(graph, *inference, text); trace.ok()) report::TraceText(*trace);
  ParseBytes(text).IgnoreError();
}

}  // namespace
}  // namespace dimsat::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  dimsat::fuzz::AskAll(absl::StrSplit(std::string(dimsat::fuzz::TextOf(data, size)), '\n'));
  return 0;
}
