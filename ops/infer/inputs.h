// The start of inference: a symbol for each input dimension, and what is taken for granted of them.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/infer.h"
#include "infer/walk.h"

namespace dimsat::internal {

inline constexpr int64_t kMaxInputExtent = (int64_t{1} << 31) - 1;

// Defines the graph's inputs. Returns what it has assumed, for the report.
absl::StatusOr<std::vector<Predicate>> DeclareInputs(Walker& walker);

// What the user calls it.
inline std::string_view InputName(const Value& input) {
  return input.alias.empty() ? input.name : input.alias;
}

// A name for a symbol, as like `label` as it can be.
std::string AsIdentifier(std::string_view label);

// `text` as a formula of the input symbols, if it is one. Declares no symbol.
std::optional<Dim> ReadLabel(Context& context, std::string_view text);

}  // namespace dimsat::internal
