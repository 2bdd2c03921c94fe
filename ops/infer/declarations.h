// What a model says of its own shapes is checked, never trusted.
#pragma once

#include "context/context.h"
#include "dimsat/infer.h"

namespace dimsat::internal {

// An input dimension may be named by a formula of others, such as `past + seq`. That is assumed if
// the model then accepts every size that it did before. Returns the replacements.
std::vector<Replacement> AdoptLabelFormulas(Context& context, Inference& inference);

// Warns of declared types and shapes that differ from the inferred ones.
void WarnOfStaleDeclarations(Context& context, Inference& inference);

}  // namespace dimsat::internal
