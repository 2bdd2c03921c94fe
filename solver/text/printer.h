// Writes terms the way a person would: with `%`, factored products and tidy offsets, none of which
// the normal form has.
#pragma once

#include <optional>
#include <string>

#include "dimsat/expr.h"
#include "terms/term_store.h"

namespace dimsat::internal {

// The store is left as it was.
Expr PrintedForm(TermStore& terms, Id term);
std::string Print(TermStore& terms, Id term);

std::optional<std::string> PrintForPaddle(const TermStore& terms, Id term);

// The operands of an `and` or `or` in printed order: those that cannot divide by zero come first,
// as they may be what guards the others.
Ids PrintedOrder(const TermStore& terms, Id junction);

}  // namespace dimsat::internal
