// What a model says of its own shapes is checked, never trusted.
#pragma once

#include "dimsat/infer.h"
#include "pass/pass.h"

namespace dimsat::internal {

// An input dimension may be named by a formula of others, such as `past + seq`. That is assumed if
// the model then accepts every size that it did before. Returns the replacements.
std::vector<Replacement> AdoptLabelFormulas(Pass& pass, Inference& inference);

// Warns of declared types and shapes that differ from the inferred ones.
void WarnOfStaleDeclarations(Pass& pass, Inference& inference);

}  // namespace dimsat::internal
