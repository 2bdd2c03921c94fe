// One description of a value that may be either of two.
#pragma once

#include <cstddef>
#include <optional>

#include "absl/functional/function_ref.h"
#include "dimsat/op.h"
#include "pass/pass.h"

namespace dimsat {

// How to describe two extents, or two elements, that may differ.
struct Joiner {
  absl::FunctionRef<Dim(const Dim&, const Dim&)> extents;
  absl::FunctionRef<Element(const Element&, const Element&, DType)> elements;
};

// Ranks that differ give an unknown rank, and kinds that differ an unknown value.
Symbolic Join(Op& op, const Symbolic& a, const Symbolic& b, const Joiner& joiner);
// Join with NoDim() for each difference, as in the typical item of a list.
Symbolic Common(Op& op, const Symbolic& a, const Symbolic& b);
// What the items of two lists have in common. Nothing if both are empty.
std::optional<Symbolic> CommonItem(Op& op, const Symbolic& a, const Symbolic& b);
// `value`, with NoDim() for whatever needs more than the first `symbol_count` symbols.
Symbolic Generalize(Op& op, const Symbolic& value, size_t symbol_count);

// Whether `dim` divides by zero nowhere. One from inside a region may, where that does not run.
bool IsTotal(Op& op, const Dim& dim);

// States outside a region what it required inside, given that it runs where `guard` holds.
void Restate(Op& op, Requirement check, const Predicate& guard);
// The same for a region that cannot run to its end. With no guard, it only warns.
void RuleOut(Op& op, const Requirement& failure, const std::optional<Predicate>& guard);

}  // namespace dimsat
