// The ai.onnx.ml domain, by family. Names go without the domain.
#pragma once

#include <cstdint>
#include <string_view>

#include "dimsat/dialect.h"

namespace dimsat::onnx::ml {

// One for every op of the domain, at each of its versions.
RuleTable MakeRules();

RuleFamily AddFeatureRules, AddLearnerRules;

// The length of a list attribute of any kind; 0 if it is missing.
int64_t ListLength(const Op& op, std::string_view attribute);
// Operand 0 as [samples, features]. A vector is one sample.
Shape Samples(Op& op);

}  // namespace dimsat::onnx::ml
