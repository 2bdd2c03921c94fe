// For each op with a rule and a kernel: the time to infer its sample calls, the bindings validated
// against the kernel, and the share of dimensions that came out exact. Ends with each dialect's
// totals, which count the ops without a rule or a kernel too.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "../runtime/samples/samples.h"
#include "benchmark/benchmark.h"
#include "dimsat/coverage.h"
#include "dimsat/infer.h"
#include "dimsat/sketch.h"

namespace dimsat {
namespace {

void Count(benchmark::State& state, const std::vector<OpCoverage>& ops) {
  double seen = 0;
  double exact = 0;
  for (const OpCoverage& op : ops) {
    state.counters["ops"] += 1;
    state.counters["rules"] += op.rule ? 1 : 0;
    state.counters["kernels"] += op.kernel ? 1 : 0;
    state.counters["bindings"] += static_cast<double>(op.bindings);
    state.counters["mismatches"] += static_cast<double>(op.mismatches.size());
    seen += static_cast<double>(op.dims_seen);
    exact += static_cast<double>(op.dims_exact);
  }
  if (seen > 0) state.counters["exact%"] = 100 * exact / seen;
}

// One iteration infers one call, so the time is the mean over the calls.
void TimeRules(benchmark::State& state, const std::vector<Graph>& calls,
               const std::vector<OpCoverage>& ops) {
  while (state.KeepRunningBatch(std::max<int64_t>(std::ssize(calls), 1))) {
    for (const Graph& call : calls) benchmark::DoNotOptimize(Infer(call));
  }
  Count(state, ops);
}

void Register(const std::vector<OpCoverage>& report) {
  std::map<std::string, std::vector<Graph>> calls;  // By dialect, and by dialect and op.
  for (const Dialect dialect : {Dialect::kOnnx, Dialect::kPaddle}) {
    const std::string name = dialect == Dialect::kOnnx ? "onnx" : "paddle";
    for (const runtime::Sample& sample : runtime::Samples(dialect)) {
      calls[name].push_back(ParseSketch(dialect, sample.sketch).value());
      calls[name + "/" + sample.op].push_back(calls[name].back());
    }
  }
  const auto add = [](const std::string& name, const std::vector<Graph>& graphs,
                      const std::vector<OpCoverage>& ops) {
    benchmark::RegisterBenchmark(name.c_str(), TimeRules, graphs, ops)
        ->Unit(benchmark::kMicrosecond)
        ->MinTime(0.02);
  };
  std::map<std::string, std::vector<OpCoverage>> dialects;
  for (const OpCoverage& op : report) {
    dialects[op.dialect].push_back(op);
    const std::string name = op.dialect + "/" + op.op;
    if (op.bindings > 0) add("Rule/" + name, calls[name], {op});
  }
  for (const auto& [name, ops] : dialects) add("Dialect/" + name, calls[name], ops);
}

}  // namespace
}  // namespace dimsat

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  dimsat::Register(dimsat::MeasureCoverage().value());
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
