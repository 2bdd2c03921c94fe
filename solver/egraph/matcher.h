// E-matching modulo the normal form. A match is only a proposal: what is merged is always an
// instance of the rule's two sides, so a bad match cannot make a wrong equality.
#pragma once

#include <span>

#include "absl/functional/function_ref.h"
#include "egraph/egraph.h"
#include "egraph/partners.h"
#include "egraph/pattern.h"

namespace dimsat::internal {

// Where in the subject the left side was found.
struct Site {
  // For min, max, broadcast, and, or: the operands that the pattern left over.
  Ids others;
  // For a sum or product: the summand, and the atom in it, that the pattern's first atom matched.
  Summand summand = {kNoTerm, 0};
  Id atom = kNoTerm;
};

// Calls `found` for each way that the left side of `rule` matches `subject`, until it returns true.
// Of the operands of a min or the like, it takes two only if `partners` pairs them.
bool ForEachMatch(const EGraph& graph, const CompiledRule& rule, Id subject, Remainders remainders,
                  const Partners& partners,
                  absl::FunctionRef<bool(const Match&, const Site&)> found);

}  // namespace dimsat::internal
