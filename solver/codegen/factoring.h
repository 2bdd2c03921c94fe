// Gives a class its forms: each member as an operator over other classes, and each sum factored in
// the ways that promise most. Factoring cannot be a line of rules/, as the normal form would undo
// it.
#pragma once

#include <span>

#include "codegen/form_graph.h"

namespace dimsat::internal {

// Adds forms for each class that has one, and for all that those need. `known` are sums that
// already have a form, and are tried as factors and as parts.
void AddForms(const EGraph& graph, std::span<const Id> known, FormGraph& forms);

}  // namespace dimsat::internal
