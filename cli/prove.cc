#include "batch.h"
#include "commands.h"
#include "console.h"
#include "dimsat/report/verdicts.h"
#include "dimsat/status_macros.h"
#include "query.h"

namespace dimsat::cli {

absl::StatusOr<ExitCode> Run(const ProveArguments& arguments) {
  DIMSAT_ASSIGN_OR_RETURN(Solver solver, SolverFor(arguments));
  if (arguments.batch) {
    DIMSAT_RETURN_IF_ERROR(ProveBatch(solver, arguments));
    return ExitCode::kDone;
  }

  DIMSAT_ASSIGN_OR_RETURN(const Predicate claim, PoseClaim(solver, QueryOf(arguments)));
  const Explanation answer = Answer(solver, claim, arguments.explain);
  if (arguments.dot) {
    Print(solver.ToDot(claim));
  } else if (arguments.json) {
    std::string out;
    report::JsonWriter json(out);
    report::WriteAnswer(json.BeginObject(), answer);
    json.EndObject();
    Print(out + "\n");
  } else {
    Print(arguments.explain ? answer.ToString() + "\n" : report::AnswerText(answer));
  }

  if (answer.verdict.proved()) return ExitCode::kDone;
  return answer.verdict.refuted() ? ExitCode::kFalse : ExitCode::kUndecided;
}

}  // namespace dimsat::cli
