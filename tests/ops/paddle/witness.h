// Holds an inference against what real Paddle did in one run.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dimsat/infer.h"

namespace dimsat::paddle {

struct SeenTensor {
  ValueId value = kAbsent;
  DType dtype = DType::kUnknown;  // If it was recorded.
  std::vector<int64_t> dims;
  std::vector<int64_t> elements;  // If they were recorded.
};

// A line for each rank, extent, type, element or bound that the run contradicts. A fresh symbol
// takes the size of the first extent that is exactly that symbol, and is added to `binding`.
std::vector<std::string> Contradictions(const Inference& inference,
                                        const std::vector<SeenTensor>& tensors, Binding& binding);

bool MeetsAssumptions(const Inference& inference, const Binding& binding);

// A requirement that is false at `binding`.
std::optional<std::string> BrokenClaim(const Inference& inference, const Binding& binding);

// The least certain origin of the symbols in a tensor's shape; kUnknown if it has no rank.
Origin OriginOf(const Inference& inference, const Symbolic& tensor);

// The value called `name`, such as `%3`.
ValueId FindValue(const Graph& graph, std::string_view name);

}  // namespace dimsat::paddle
