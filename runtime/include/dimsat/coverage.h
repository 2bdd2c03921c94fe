// Which ops have a shape rule and a kernel, and how each rule fares against its kernel.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/validate.h"

namespace dimsat {

// The best evidence that dimsat's own tests hold a rule against, weakest first.
enum class Truth : uint8_t {
  kNone,       // The rule follows a specification or the framework's source.
  kInferred,   // Paddle's InferMeta or onnxruntime's shape inference, at constant sizes.
  kReference,  // Runs of onnx's reference evaluator.
  kRuns,       // Runs of onnxruntime or Paddle.
};

// "none", "inferred", "reference" or "runs".
std::string_view Name(Truth truth);

struct OpCoverage {
  std::string dialect;  // "onnx", another domain of ONNX such as "ai.onnx.ml", or "paddle".
  std::string op;
  bool rule = false;
  bool kernel = false;

  // The rest comes from validating built-in calls of the op on symbolic inputs. It is zero unless
  // the op has both a rule and a kernel.
  int64_t bindings = 0;
  int64_t dims_seen = 0;
  int64_t dims_exact = 0;
  std::vector<Mismatch> mismatches;
  // Calls that could not be inferred or run, and why.
  std::vector<std::string> failures;
  // Time to infer the slowest of those calls. The only field that differs from run to run.
  double rule_microseconds = 0;

  Truth truth = Truth::kNone;  // kNone if there is no rule.
};

// Every op that a dialect defines, with or without a rule, sorted by dialect and name. `options`
// apply to each call, except for `bind`. Fails if the device is not available or fails, or if
// `progress` cancels.
absl::StatusOr<std::vector<OpCoverage>> MeasureCoverage(const ValidateOptions& options = {});

}  // namespace dimsat
