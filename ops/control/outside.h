// Carries what was found inside a region over to the outside.
#pragma once

#include <optional>

#include "dimsat/findings.h"
#include "dimsat/op.h"

namespace dimsat {

// `value`, with NoDim() for whatever needs more than the first `symbol_count` symbols.
Symbolic Generalize(Op& op, const Symbolic& value, size_t symbol_count);

// Whether `dim` divides by zero nowhere. One from inside a region may, where that does not run.
bool IsTotal(Op& op, const Dim& dim);

// States outside a region what it required inside, given that it runs where `guard` holds.
void Restate(Op& op, Requirement check, const Predicate& guard);
// The same for a region that cannot run to its end. With no guard, it only warns.
void RuleOut(Op& op, const Requirement& failure, const std::optional<Predicate>& guard);

}  // namespace dimsat
