#include "oracle/differential.h"

#include <algorithm>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace dimsat::oracle {
namespace {

std::string Show(const Values& values) {
  return absl::StrJoin(values, ", ", absl::PairFormatter("="));
}

void Pose(Solver& solver, const Query& query) {
  solver.ForgetEndedSymbols();
  for (const std::string& name : query.signed_names) solver.Symbol(name, Domain::kSigned);
  for (const std::string& fact : query.assumptions)
    solver.Assume(solver.ParsePredicate(fact).value());
}

std::string Describe(const std::string& fault, const Query& query) {
  return absl::StrCat(fault, "\n  signed: ", absl::StrJoin(query.signed_names, " "),
                      "\n  assume: ", absl::StrJoin(query.assumptions, "; "),
                      "\n  claim: ", query.claim);
}

}  // namespace

Answers Ask(Solver& solver, const Query& query) {
  const Solver::Scope scope(solver);
  Pose(solver, query);
  return AskInPlace(solver, query);
}

Verdict Prove(Solver& solver, const Query& query) {
  const Solver::Scope scope(solver);
  Pose(solver, query);
  return solver.Prove(solver.ParsePredicate(query.claim).value());
}

Answers AskInPlace(Solver& solver, const Query& query) {
  const Predicate claim = solver.ParsePredicate(query.claim).value();
  const std::variant<Dim, Predicate> expression = solver.Parse(query.expression).value();
  Answers answers{solver.Prove(claim), solver.Proves(claim)};
  answers.simplified =
      std::visit([&](const auto& value) { return solver.Simplify(value).ToString(); }, expression);
  if (const Dim* dim = std::get_if<Dim>(&expression)) answers.bounds = solver.Bounds(*dim);
  return answers;
}

std::string FindFault(const Query& query, const Answers& answers, Z3* z3) {
  const Expression claim = Parse(query.claim);
  const Expression original = Parse(query.expression);
  const Expression simplified = Parse(answers.simplified);
  std::vector<Expression> facts;
  facts.reserve(query.assumptions.size());
  for (const std::string& fact : query.assumptions) facts.push_back(Parse(fact));
  std::set<std::string> names;
  for (const Expression& expression : facts) CollectNames(expression, names);
  for (const Expression* expression : {&claim, &original, &simplified})
    CollectNames(*expression, names);
  for (const std::string& name : names) {
    if (std::count(query.signed_names.begin(), query.signed_names.end(), name) == 0) {
      facts.insert(facts.begin(), {">=", {{name}, {"0"}}});
    }
  }
  const auto admits = [&](const Values& values) {
    return std::all_of(facts.begin(), facts.end(),
                       [&](const Expression& fact) { return Holds(fact, values); });
  };

  const Outcome outcome = answers.verdict.outcome;
  const bool said_to_hold = outcome == Outcome::kProved || answers.proves;
  std::string fault;
  if (outcome == Outcome::kRefuted) {
    const Values& witness = answers.verdict.witness;
    if (!admits(witness) || Evaluate(claim, witness) != 0)
      fault = "no counterexample: " + Show(witness);
    if (said_to_hold) fault = "both proved and refuted";
  }
  ForAll(names, {-7, -2, -1, 0, 1, 2, 3, 4, 5, 12}, [&](const Values& values) {
    if (!fault.empty() || !admits(values)) return fault.empty();
    const std::optional<__int128> value = Evaluate(original, values);
    if (outcome == Outcome::kInconsistent) {
      fault = "consistent";
    } else if (said_to_hold && Evaluate(claim, values) == 0) {
      fault = "proved, but false";
    } else if (value && Evaluate(simplified, values) != value) {
      fault = "simplified wrongly";
    } else if (value && (*value < answers.bounds.min.value_or(INT64_MIN) ||
                         *value > answers.bounds.max.value_or(INT64_MAX))) {
      fault = "out of bounds";
    }
    if (!fault.empty()) fault += " at " + Show(values);
    return true;
  });

  if (fault.empty() && z3 != nullptr && (said_to_hold || outcome == Outcome::kInconsistent)) {
    if (outcome != Outcome::kInconsistent) facts.push_back({"not", {claim}});
    if (z3->Check(facts) == Z3::Answer::kSatisfiable) fault = "Z3 has a counterexample";
  }
  if (fault.empty()) return fault;
  return absl::StrCat(Describe(fault, query), "\n  simplify: ", query.expression,
                      "\n  gave: ", answers.simplified);
}

std::string FindFault(const IndexQuery& query, const Verdict& verdict, IndexQueries& source) {
  const Expression claim = Parse(query.claim);
  const Expression facts = Parse(absl::StrJoin(query.assumptions, " and "));
  if (verdict.refuted()) {
    if (!query.altered) return Describe("refuted, but true by construction", query);
    if (Holds(facts, verdict.witness) && Evaluate(claim, verdict.witness) == 0) return "";
    return Describe("no counterexample: " + Show(verdict.witness), query);
  }
  for (int draw = 0; draw < 100 && verdict.outcome != Outcome::kUnknown; ++draw) {
    const Values values = source.Draw(query);
    if (Holds(facts, values) && (!verdict.proved() || Evaluate(claim, values) == 0)) {
      return Describe(absl::StrCat(std::string(Name(verdict.outcome)), ", but see ", Show(values)),
                      query);
    }
  }
  return "";
}

}  // namespace dimsat::oracle
