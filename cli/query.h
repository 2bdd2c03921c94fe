// One question for the solver, whether it comes from the command line or from a line of a batch.
#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "commands.h"
#include "dimsat/solver.h"

namespace dimsat::cli {

struct Query {
  std::string_view expression;
  std::vector<std::string_view> assumptions;
  std::vector<std::string_view> signed_symbols;
};

// With the budgets and the rule files.
absl::StatusOr<Solver> SolverFor(const SolverArguments& arguments);

// The query refers to `arguments`.
Query QueryOf(const SolverArguments& arguments);

// Declares the signed symbols and makes the assumptions, in the solver's innermost scope.
absl::Status AssumePremises(Solver& solver, const Query& query);
// AssumePremises, and then reads the expression as a claim.
absl::StatusOr<Predicate> PoseClaim(Solver& solver, const Query& query);

// Without `explain`, the result has only a verdict and any assumptions that conflict.
Explanation Answer(Solver& solver, const Predicate& claim, bool explain);

// Says which `part` of the input, with which `text`, an `error` is about.
absl::Status ErrorIn(std::string_view part, std::string_view text, const absl::Status& error);

}  // namespace dimsat::cli
