// For each op with a rule and a kernel: the time to infer its calls, the bindings validated
// against the kernel, and the share of dimensions that came out exact. Ends with each dialect's
// totals, which count the ops without a rule or a kernel too.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "calls/calls.h"
#include "dimsat/coverage.h"
#include "dimsat/infer.h"

namespace dimsat {
namespace {

struct Timed {
  Graph graph;
  InferOptions options;
};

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
void TimeRules(benchmark::State& state, const std::vector<Timed>& calls,
               const std::vector<OpCoverage>& ops) {
  while (state.KeepRunningBatch(std::max<int64_t>(std::ssize(calls), 1))) {
    for (const Timed& call : calls) benchmark::DoNotOptimize(Infer(call.graph, call.options));
  }
  Count(state, ops);
}

void Register(const std::vector<OpCoverage>& report) {
  std::map<std::string, std::vector<Timed>> calls;  // By dialect, and by dialect and op.
  const std::vector<runtime::OpCall> all = runtime::BuiltInCalls().value();
  for (const runtime::OpCall& call : all) {
    if (!call.CanBeValidated()) continue;
    const Node& last = call.graph.main.nodes.back();
    const bool is_paddle = call.graph.dialect == Dialect::kPaddle;
    const std::string dialect(is_paddle ? "paddle" : last.domain.empty() ? "onnx" : last.domain);
    const std::string op = is_paddle ? call.op : call.op.substr(call.op.rfind('.') + 1);
    calls[dialect].push_back({call.graph, {.inputs = runtime::InputShapes(call.graph)}});
    calls[dialect + "/" + op].push_back(calls[dialect].back());
  }
  const auto add = [](const std::string& name, const std::vector<Timed>& graphs,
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
