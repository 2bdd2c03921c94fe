// Writes terms the way a person would: with `%`, factored products and tidy offsets, none of which
// the normal form has.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "terms/term_store.h"

namespace dimsat::internal {

enum class Spelling : uint8_t {
  kPlain,
  kPortable,  // A signed symbol is `signed(x)`.
};

// Python syntax. The store is left as it was.
std::string Print(TermStore& terms, Id term, Spelling spelling = Spelling::kPlain);

// The two sides of a comparison, as Print writes them.
std::pair<std::string, std::string> PrintSides(TermStore& terms, Id comparison);

std::optional<std::string> PrintForPaddle(const TermStore& terms, Id term);

// The operands of an `and` or `or` in printed order: those that cannot divide by zero come first,
// as they may be what guards the others.
Ids PrintedOrder(const TermStore& terms, Id junction);

}  // namespace dimsat::internal
