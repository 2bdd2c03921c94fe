// Admits a rule of the user's only if it is proved, or is trusted and cannot be refuted.
#pragma once

#include "absl/status/status.h"
#include "dimsat/user_rule.h"
#include "ladder/prover.h"

namespace dimsat::internal {

// Adds the rule to the book of `scratch`, which has no symbols. InvalidArgument for a rule that is
// malformed or false, and FailedPrecondition for one that would have to be trusted.
absl::Status CheckAndAdd(Workspace& scratch, UserRule rule);

}  // namespace dimsat::internal
