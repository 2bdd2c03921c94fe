// Holds rules and kernels against what a framework did. Each function gives a line for each fault.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "dimsat/infer.h"
#include "recordings/recording.h"

namespace dimsat::recordings {

using Faults = std::vector<std::string>;
using Kernels =
    std::function<absl::StatusOr<std::vector<Data>>(const Graph&, const std::vector<Data>&)>;

// One run, whose results are those of `values`.
Faults RunFaults(Inference& inference, std::span<const ValueId> values, const RecordedRun& run);
// The least certain origin of the shapes of `values`. No rank or element type counts as kUnknown.
Origin OriginOf(const Inference& inference, std::span<const ValueId> values);

// All runs of a call. A note that the call does not need is a fault too.
Faults RuleFaults(const runtime::OpCall& call, const std::vector<RecordedRun>& runs,
                  const OpRules* rules = nullptr);
Faults KernelFaults(const runtime::OpCall& call, const std::vector<RecordedRun>& runs,
                    const Kernels& kernels);

}  // namespace dimsat::recordings
