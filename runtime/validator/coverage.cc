#include "dimsat/coverage.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <tuple>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "calls/calls.h"
#include "dimsat/executor.h"
#include "dimsat/infer.h"
#include "dimsat/known_ops.h"
#include "dimsat/op_rules.h"
#include "dimsat/status_macros.h"

namespace dimsat {
namespace {

OpCoverage ListOp(Dialect dialect, const std::string& name) {
  const size_t dot = name.rfind('.');
  const std::string domain = dot == std::string::npos ? "" : name.substr(0, dot);
  const std::string op = name.substr(dot + 1);
  const bool rule = OpRules::BuiltIn(dialect, name) != nullptr;
  if (dialect == Dialect::kPaddle) {
    return {"paddle", name, rule, HasKernel(dialect, domain.empty() ? "pd_op" : domain, op)};
  }
  return {domain.empty() ? "onnx" : domain, op, rule, HasKernel(dialect, domain, op)};
}

// The tests fail unless each call has the recording that its notes describe.
Truth TruthOf(const runtime::OpCall& call) {
  if (call.Noted("unrecorded")) return call.Noted("saved") ? Truth::kRuns : Truth::kNone;
  if (call.Noted("inferred")) return Truth::kInferred;
  return call.Noted("reference") ? Truth::kReference : Truth::kRuns;
}

// A call of Paddle's `relu_` counts for `relu`, whose rule it has.
void AddTruth(const runtime::OpCall& call, std::map<std::string, OpCoverage>& ops) {
  for (const std::string& name : {call.op, std::string(absl::StripSuffix(call.op, "_"))}) {
    const auto op = ops.find(name);
    if (op != ops.end() && op->second.rule)
      op->second.truth = std::max(op->second.truth, TruthOf(call));
  }
}

absl::Status Exercise(const Graph& graph, const ValidateOptions& options, OpCoverage& coverage) {
  const InferOptions shapes{.inputs = runtime::InputShapes(graph)};
  const auto start = std::chrono::steady_clock::now();
  DIMSAT_ASSIGN_OR_RETURN(const Inference inference, Infer(graph, shapes));
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  DIMSAT_ASSIGN_OR_RETURN(const Validation validation, Validate(graph, inference, options));
  coverage.rule_microseconds = std::max(coverage.rule_microseconds, time.count());
  if (validation.ops_skipped == 0) coverage.bindings += std::ssize(validation.runs);
  coverage.dims_seen += validation.dims_seen;
  coverage.dims_exact += validation.dims_exact;
  for (const Mismatch& mismatch : validation.mismatches) coverage.mismatches.push_back(mismatch);
  return absl::OkStatus();
}

}  // namespace

std::string_view Name(Truth truth) {
  constexpr std::array kNames = {"none", "inferred", "reference", "runs"};
  return kNames[static_cast<size_t>(truth)];
}

absl::StatusOr<std::vector<OpCoverage>> MeasureCoverage(const ValidateOptions& options) {
  DIMSAT_RETURN_IF_ERROR(CheckDevice(options.device));
  DIMSAT_ASSIGN_OR_RETURN(const std::vector<runtime::OpCall> calls, runtime::BuiltInCalls());
  ValidateOptions unbound = options;
  unbound.bind.clear();
  std::vector<OpCoverage> report;
  for (const Dialect dialect : {Dialect::kOnnx, Dialect::kPaddle}) {
    std::map<std::string, OpCoverage> ops;
    const auto list = [&](const std::vector<std::string>& names) {
      for (const std::string& name : names) ops.emplace(name, ListOp(dialect, name));
    };
    list(dialect == Dialect::kOnnx ? KnownOnnxOps() : KnownPaddleOps());
    list(OpRules::BuiltInNames(dialect));
    for (const runtime::OpCall& call : calls) {
      if (call.graph.dialect != dialect || !call.CanBeValidated()) continue;
      OpCoverage& coverage = ops.emplace(call.op, ListOp(dialect, call.op)).first->second;
      if (!coverage.rule) continue;
      const absl::Status status = Exercise(call.graph, unbound, coverage);
      if (absl::IsCancelled(status) || absl::IsInternal(status)) return status;
      if (status.ok()) continue;
      coverage.failures.push_back(absl::StrFormat("%s: %s", call.sketch, status.message()));
    }
    for (const runtime::OpCall& call : calls) {
      if (call.graph.dialect == dialect) AddTruth(call, ops);
    }
    for (auto& entry : ops) report.push_back(std::move(entry.second));
  }
  std::sort(report.begin(), report.end(), [](const OpCoverage& a, const OpCoverage& b) {
    return std::tie(a.dialect, a.op) < std::tie(b.dialect, b.op);
  });
  return report;
}

}  // namespace dimsat
