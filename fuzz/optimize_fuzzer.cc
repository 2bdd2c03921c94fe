// Optimises an ONNX model, and asks check, cost and why about it.
#include "dimsat/model_io.h"
#include "dimsat/report/analyses.h"
#include "harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace dimsat;
  const auto graph = ParseOnnx(std::string(fuzz::TextOf(data, size)));
  if (!graph.ok()) return 0;
  auto inference = Infer(*graph);
  if (!inference.ok() || inference->conflict) return 0;
  if (const auto cost = CostOf(*graph, *inference); cost.ok())
    report::CostText(*inference, *cost, std::nullopt);
  for (const ValueId id : graph->main.results) {
    const auto trace = Why(*graph, *inference, id == kAbsent ? "" : graph->values[id].name);
    if (trace.ok()) report::TraceText(*trace);
  }
  const auto result = Optimize(*graph, *inference, {.explain = true});
  if (!result.ok()) return 0;
  report::OptimizationText(*result);
  const auto bytes = SerializeDraft(*graph, result->draft);
  if (!bytes.ok()) return 0;
  const auto written = ParseOnnx(*bytes);
  fuzz::Expect(written.ok(), "the result can be read, but " + written.status().ToString());
  CheckLike(*graph, *inference, *written).IgnoreError();
  return 0;
}
