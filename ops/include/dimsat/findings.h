// What the rules bring to light besides shapes: symbols and requirements.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dimsat/computation.h"
#include "dimsat/shape.h"

namespace dimsat {

enum class Origin : uint8_t {
  kInput,
  kData,     // It depends on the contents of tensors.
  kUnknown,  // A gap in the rules, unless the symbol has a value.
};

// "input", "data" or "unknown".
constexpr std::string_view Name(Origin origin) {
  return origin == Origin::kInput ? "input" : origin == Origin::kData ? "data" : "unknown";
}

// What the elements of an op's results follow from.
enum class ContentsFrom : uint8_t { kOperands, kExtents, kChance };

struct SymbolInfo {
  std::string name;
  Dim symbol;
  Origin origin = Origin::kInput;
  // For kInput: the model's own name for the dimension, or `INPUT[AXIS]`.
  std::string label;
  // For the others: the node that brings it in.
  std::string node;
  // Inclusive, over earlier symbols. An input has them only if its label is a formula of other
  // inputs, such as `past + seq`, that the results assume; both are then that formula.
  std::optional<Dim> min;
  std::optional<Dim> max;
  // Made inside a loop body, so that it may differ from one iteration to the next.
  bool per_iteration = false;
  // For a computed symbol, whose origin is kUnknown since it has no integer formula: what it is,
  // over the input symbols and earlier computed ones.
  std::optional<Computation> value = {};
};

// Something without which the model fails.
struct Requirement {
  Predicate claim;
  std::string node;
  std::string op;
  std::string what;  // In words: "the other axes agree".
  // Only in Inference::checks: the sizes compared, if two are, and the shapes of the operands.
  std::vector<Dim> sides;
  std::vector<Shape> operands;
};

}  // namespace dimsat
