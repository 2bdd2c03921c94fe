#include <string>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "commands.h"
#include "console.h"
#include "dimsat/report/json_writer.h"
#include "dimsat/status_macros.h"
#include "query.h"

namespace dimsat::cli {
namespace {

using Expression = DimOrPredicate;

absl::StatusOr<std::string> Spell(const Expression& expression, bool paddle) {
  std::string python = std::visit([](const auto& e) { return e.ToString(); }, expression);
  if (!paddle) return python;
  if (const Dim* dim = std::get_if<Dim>(&expression)) {
    if (std::optional<std::string> spelt = ToPaddleString(*dim)) return *std::move(spelt);
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "Paddle's DimExpr has no conditions, select, scale32 or functions, so it cannot say ",
      python));
}

std::string SimplifiedJson(Solver& solver, const Expression& expression, std::string_view text) {
  std::string out;
  report::JsonWriter json(out);
  json.BeginObject().Key("simplified").String(text);
  if (const Dim* dim = std::get_if<Dim>(&expression)) {
    const Range range = solver.TightBounds(*dim);
    if (range.min) json.Key("min").Int(*range.min);
    if (range.max) json.Key("max").Int(*range.max);
  }
  json.EndObject();
  return out;
}

}  // namespace

absl::StatusOr<ExitCode> Run(const SimplifyArguments& arguments) {
  DIMSAT_ASSIGN_OR_RETURN(Solver solver, SolverFor(arguments));
  DIMSAT_RETURN_IF_ERROR(AssumePremises(solver, QueryOf(arguments)));
  const absl::StatusOr<Expression> parsed = solver.Parse(arguments.expression);
  if (!parsed.ok()) return ErrorIn("expression", arguments.expression, parsed.status());

  if (const std::vector<Predicate> conflict = solver.Conflict(); !conflict.empty()) {
    PrintError("inconsistent assumptions: " +
               absl::StrJoin(conflict, ", ", absl::StreamFormatter()));
    return ExitCode::kUndecided;
  }
  if (arguments.dot) {
    Print(std::visit([&](const auto& e) { return solver.ToDot(e); }, *parsed));
    return ExitCode::kDone;
  }
  const Expression simplified =
      std::visit([&](const auto& e) { return Expression(solver.Simplify(e)); }, *parsed);
  DIMSAT_ASSIGN_OR_RETURN(std::string text, Spell(simplified, arguments.paddle));
  if (arguments.cheapest) {
    DIMSAT_ASSIGN_OR_RETURN(const Expr written, solver.ParseExpr(arguments.expression));
    text = solver.Cheapest(written).ToString();
  }
  Print((arguments.json ? SimplifiedJson(solver, simplified, text) : text) + "\n");
  return ExitCode::kDone;
}

}  // namespace dimsat::cli
