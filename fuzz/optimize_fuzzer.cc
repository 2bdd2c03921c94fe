// Optimises an ONNX model, and asks check, cost and why about it.
#include "dimsat/model_io.h"
#include "dimsat/report/analyses.h"
#include "harness.h"

namespace dimsat::fuzz {
namespace {

void OptimizeAndAsk(std::string model) {
  const auto graph = ParseOnnx(std::move(model));
  if (!graph.ok()) return;
  auto inference = Infer(*graph);
  if (!inference.ok() || inference->conflict) return;
  if (const auto cost = CostOf(*graph, *inference); cost.ok())
    report::CostText(*inference, *cost, std::nullopt);
  for (const ValueId id : graph->main.results) {
    const auto trace = Why(*graph, *inference, id == kAbsent ? "" : graph->values[id].name);
    if (trace.ok()) report::TraceText(*trace);
  }
  const auto result = Optimize(*graph, *inference, {.explain = true});
  if (!result.ok()) return;
  report::OptimizationText(*result);
  const auto bytes = SerializeDraft(*graph, result->draft);
  if (!bytes.ok()) return;
  const auto written = ParseOnnx(*bytes);
  Expect(written.ok(), "the result can be read, but " + written.status().ToString());
  CheckLike(*graph, *inference, *written).IgnoreError();
}

}  // namespace
}  // namespace dimsat::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  dimsat::fuzz::OptimizeAndAsk(std::string(dimsat::fuzz::TextOf(data, size)));
  return 0;
}
