// `dimsat prove --batch`: JSON Lines in, JSON Lines out.
#pragma once

#include "absl/status/status.h"
#include "commands.h"
#include "dimsat/solver.h"

namespace dimsat::cli {

// Prints one answer for each line that is not blank, in order. A bad line gets the verdict "error";
// only trouble with the files themselves is a failure. Every answer is written out before the next
// wait for input, so another program can hold a conversation over pipes.
absl::Status ProveBatch(Solver& solver, const ProveArguments& arguments);

}  // namespace dimsat::cli
