#pragma once

#include "egraph/facts.h"

namespace dimsat::internal {

// The cheapest term found in the class of `term`, which is in the graph. It has no auxiliary
// symbol.
Id Extract(Facts& facts, Id term);

}  // namespace dimsat::internal
