#include "query.h"

#include "absl/strings/str_format.h"
#include "dimsat/status_macros.h"
#include "line_reader.h"

namespace dimsat::cli {

absl::StatusOr<Solver> SolverFor(const SolverArguments& arguments) {
  Solver solver(arguments.budgets);
  for (const std::string& path : arguments.rule_files) {
    DIMSAT_ASSIGN_OR_RETURN(const std::string text, ReadText(path));
    if (const absl::Status added = solver.AddRules(text); !added.ok())
      return ErrorIn("--rules", path, added);
  }
  return solver;
}

Query QueryOf(const SolverArguments& arguments) {
  return {arguments.expression,
          {arguments.assumptions.begin(), arguments.assumptions.end()},
          {arguments.signed_symbols.begin(), arguments.signed_symbols.end()}};
}

absl::Status AssumePremises(Solver& solver, const Query& query) {
  for (const std::string_view name : query.signed_symbols) {
    if (!solver.Symbol(name, Domain::kSigned).ok()) {
      return ErrorIn("signed symbol", name,
                     absl::InvalidArgumentError("expected one identifier that is not reserved"));
    }
  }
  for (const std::string_view text : query.assumptions) {
    const absl::StatusOr<Predicate> fact = solver.ParsePredicate(text);
    if (!fact.ok()) return ErrorIn("assumption", text, fact.status());
    solver.Assume(*fact);
  }
  return absl::OkStatus();
}

absl::StatusOr<Predicate> PoseClaim(Solver& solver, const Query& query) {
  DIMSAT_RETURN_IF_ERROR(AssumePremises(solver, query));
  absl::StatusOr<Predicate> claim = solver.ParsePredicate(query.expression);
  if (!claim.ok()) return ErrorIn("claim", query.expression, claim.status());
  return claim;
}

Explanation Answer(Solver& solver, const Predicate& claim, bool explain) {
  if (explain) return solver.Explain(claim, Witnesses::k120Bits);
  Explanation answer = {.verdict = solver.Prove(claim, Witnesses::k120Bits)};
  if (answer.verdict.outcome == Outcome::kInconsistent) {
    for (const Predicate& fact : solver.Conflict()) answer.assumptions.push_back(fact.ToString());
  }
  return answer;
}

absl::Status ErrorIn(std::string_view part, std::string_view text, const absl::Status& error) {
  constexpr size_t kMaxQuoted = 100;
  return absl::InvalidArgumentError(
      absl::StrFormat("%s '%s%s': %s", part, text.substr(0, kMaxQuoted),
                      text.size() > kMaxQuoted ? "..." : "", error.message()));
}

}  // namespace dimsat::cli
