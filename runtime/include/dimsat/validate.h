// Checks inferred shapes against real runs.
//
//   DIMSAT_ASSIGN_OR_RETURN(const Inference inference, Infer(graph));
//   DIMSAT_ASSIGN_OR_RETURN(const Validation validation, Validate(graph, inference));
//   for (const Mismatch& mismatch : validation.mismatches) Report(mismatch.ToString());
//
// The solver picks sizes that meet the requirements, the executor runs the model on random inputs,
// and each value's shape, type, tracked elements and bounds are compared with the inferred ones.
// Then come sizes just outside each requirement, which the executor has to refuse.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/device.h"
#include "dimsat/graph.h"
#include "dimsat/verdict.h"

namespace dimsat {

struct Inference;

struct ValidationProgress {
  int run = 0;  // From 1.
  int runs = 0;
  int64_t node = 0;  // Top-level nodes done in this run.
  int64_t nodes = 0;
  std::string_view binding;  // "batch=2, height=40"
};

struct ValidateOptions {
  Device device = Device::kCpu;
  // Input sizes to hold fixed, by symbol or label. The validator picks the rest.
  Binding bind;
  // Accepted bindings to run, if the model has that many.
  int runs = 8;
  // Decides the sizes, the inputs and the missing weights.
  uint64_t seed = 0;
  // Bytes of tensors alive at once. A binding that needs more is not run.
  int64_t memory_limit = int64_t{4} << 30;
  // Called after each top-level node. Returning false cancels the validation.
  std::function<bool(const ValidationProgress&)> progress;
};

struct Mismatch {
  enum class Kind : uint8_t {
    kShape,     // The rank, an extent or a list's length differs.
    kType,      // The element type differs.
    kElement,   // A tracked element differs.
    kBound,     // A data-dependent size, or an element, is outside its inferred bounds.
    kRefused,   // The op refuses sizes that meet every requirement: one is missing.
    kAccepted,  // The model runs at sizes that break a requirement: it is too strict.
  };

  Kind kind = Kind::kShape;
  std::string node;
  std::string op;
  std::string value;    // Empty for kRefused and kAccepted.
  std::string formula;  // What inference says: "[n, (h + 1) // 2]"
  Binding binding;
  std::string expected;  // The formula at the binding: "[2, 4]"
  std::string actual;    // What the executor gave: "[2, 3]"

  // One line with all of the above.
  std::string ToString() const;
};

// "shape", "type", "element", "bound", "refused" or "accepted".
std::string_view Name(Mismatch::Kind kind);

struct Validation {
  Device device = Device::kCpu;
  // The accepted bindings that were run.
  std::vector<Binding> runs;
  // Bindings just outside a requirement that the executor refused, as it should.
  int64_t refusals = 0;
  // Nodes that ran and were compared, added up over the runs.
  int64_t ops_run = 0;
  // The same for nodes that did not run, for want of a kernel for them or for an earlier node.
  int64_t ops_skipped = 0;
  // The ops behind ops_skipped, sorted. One may have a kernel, but not for its type or mode.
  std::vector<std::string> missing_kernels;
  // Extents of node results that were seen, and those of them that a formula predicted.
  int64_t dims_seen = 0;
  int64_t dims_exact = 0;
  // The first of each kind for each node. A run reports none for what follows from an earlier one.
  std::vector<Mismatch> mismatches;
  // What could not be checked, and why: a binding past the memory limit, say.
  std::vector<std::string> notes;
};

// `inference` must be of `graph`. Fails if the device is not available, if `bind` names no input
// size or breaks a requirement, or if no binding can be run; ResourceExhausted if that is for the
// memory limit. The same options give the same result.
absl::StatusOr<Validation> Validate(const Graph& graph, const Inference& inference,
                                    const ValidateOptions& options = {});

}  // namespace dimsat
