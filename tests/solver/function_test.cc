#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "dimsat/formulas.h"
#include "dimsat/solver.h"
#include "oracle/differential.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;

Verdict ProveText(Solver& solver, std::string_view claim) {
  return solver.Prove(*solver.ParsePredicate(claim));
}

TEST(FunctionTest, EqualArgumentsGiveEqualValuesOnEachRung) {
  const std::tuple<Budgets, const char*, Rung> cases[] = {
      {{}, "i == j + 1", Rung::kEGraph},
      {{.rewrites = 0, .smt_rlimit = 0}, "j < i and 2 * i < 2 * j + 3", Rung::kLinear},
      {{.rewrites = 0, .linear_steps = 0, .smt_timeout_ms = 20000},
       "j < i and 2 * i < 2 * j + 3",
       Rung::kSmt}};
  for (const auto& [budgets, fact, rung] : cases) {
    Solver solver(budgets);
    ASSERT_TRUE(solver.DeclareFunction("f", {.arity = 2}).ok());
    solver.Assume(*solver.ParsePredicate(fact));
    const Verdict verdict = ProveText(solver, "f(i, n) == f(j + 1, n)");
    EXPECT_TRUE(verdict.proved()) << fact;
    EXPECT_LE(verdict.by, rung);
    EXPECT_TRUE(ProveText(solver, "f(i, n) == f(j, n)").refuted());
  }
}

TEST(FunctionTest, ACounterexampleGivesTheValuesOfCalls) {
  Solver solver;
  ASSERT_TRUE(solver.DeclareFunction("offset", {.range = {0, 100}}).ok());
  solver.Assume(*solver.ParsePredicate("offset(0) == 7 and n == offset(m) + 2"));
  const Predicate claim = *solver.ParsePredicate("offset(i) <= offset(i + 1)");
  Binding witness = solver.Explain(claim).verdict.witness;
  const auto offset = [&](int64_t at) { return witness.at("offset(" + std::to_string(at) + ")"); };
  EXPECT_GT(offset(witness["i"]), offset(witness["i"] + 1));
  EXPECT_EQ(offset(0), 7);
  EXPECT_EQ(witness["n"], offset(witness["m"]) + 2);
  EXPECT_FALSE(*Solver::Evaluate(claim, witness));
  EXPECT_THAT(Solver::Evaluate(claim, {{"i", 4}}).status().ToString(), HasSubstr("'offset("));
  EXPECT_TRUE(ProveText(solver, "offset(i) + n <= 202").proved());
}

TEST(FunctionTest, AnEvaluatorDecidesWhatTheFunctionIs) {
  Solver solver;
  const auto table = [](std::span<const int64_t> x) -> std::optional<int64_t> {
    constexpr int64_t kRows[] = {0, 4, 4, 9};
    return x[0] >= 0 && x[0] < 4 ? std::optional(kRows[x[0]]) : std::nullopt;
  };
  ASSERT_TRUE(solver.DeclareFunction("row", {.evaluate = table}).ok());
  const Dim i = solver.Symbol("i");
  EXPECT_EQ(solver.Call("row", {3}).AsConstant(), 9);
  EXPECT_EQ(solver.Call("row", {4}).ToString(), "row(4)");
  EXPECT_EQ(ProveText(solver, "row(i) < row(i + 1)").witness.at("i"), 1);
  // False of some function, but not known to be false of this one.
  EXPECT_EQ(ProveText(solver, "row(i) <= row(i + 1)").outcome, Outcome::kUnknown);
  EXPECT_EQ(ProveText(solver, "row(4) == 0").outcome, Outcome::kUnknown);
  solver.Assume(i <= 2);
  EXPECT_TRUE(ProveText(solver, "row(i) <= row(i + 1)").proved());
  EXPECT_EQ(solver.Bounds(solver.Call("row", {i})).max, 4);

  int64_t result = 0;
  Formulas::Compile({i}, {solver.Call("row", {i}) + 1})
      ->Evaluate(std::array<int64_t, 1>{3}, {&result, 1});
  EXPECT_EQ(result, 10);
}

// Puts calls in the place of the symbol c.
std::string WithCalls(const std::string& text, size_t& count) {
  constexpr const char* kCalls[] = {"f(a)",    "f(b)", "f(a)",    "f(a + 1)",
                                    "f(f(b))", "f(2)", "f(a - b)"};
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_c = text[i] == 'c' && std::isalpha(text[i + 1]) == 0;
    result += is_c ? kCalls[count++ / 3 % std::size(kCalls)] : std::string(1, text[i]);
  }
  return result;
}

TEST(FunctionTest, AnswersAgreeWithBruteForceAndZ3) {
  Solver solver({.smt_timeout_ms = 20});
  ASSERT_TRUE(solver.DeclareFunction("f").ok());
  oracle::RandomQueries queries(12);
  oracle::Z3 z3(/*timeout_ms=*/5);
  std::map<Outcome, int> tally;
  size_t count = 0;
  for (int asked = 0; asked < 500;) {
    oracle::Query query = queries.Arbitrary();
    const size_t before = count;
    for (std::string& fact : query.assumptions) fact = WithCalls(fact, count);
    query.claim = WithCalls(query.claim, count);
    if (count == before) continue;
    query.expression = WithCalls(query.expression, count);
    const oracle::Answers answers = Ask(solver, query);
    query.signed_names.emplace_back("f");
    ASSERT_EQ(FindFault(query, answers, &z3), "");
    ++tally[answers.verdict.outcome];
    ++asked;
  }
  EXPECT_GT(tally[Outcome::kProved], 120);
  EXPECT_GT(tally[Outcome::kRefuted], 120);
  EXPECT_LT(tally[Outcome::kUnknown], 20);
}

TEST(FunctionTest, MisuseIsRefused) {
  Solver solver;
  const Dim n = solver.Symbol("n");
  ASSERT_TRUE(solver.DeclareFunction("f").ok());
  for (const char* name : {"f", "n", "min", "Add", "signed", "if", "a b"}) {
    EXPECT_FALSE(solver.DeclareFunction(name).ok()) << name;
  }
  EXPECT_FALSE(solver.DeclareFunction("g", {.arity = 0}).ok());
  EXPECT_FALSE(solver.DeclareFunction("g", {.range = {2, 1}}).ok());
  EXPECT_FALSE(solver.Symbol("f").ok());
  EXPECT_FALSE(solver.Call("f", {n, n}).ok());
  EXPECT_FALSE(solver.Call("f", {Solver().Symbol("n")}).ok());
  for (const char* text : {"f + 1", "f(n, n)", "f()", "g(n)", "signed(f)"}) {
    EXPECT_FALSE(solver.ParseDim(text).ok()) << text;
  }
  EXPECT_FALSE(Formulas::Compile({n}, {solver.Call("f", {n})}).ok());
  EXPECT_EQ(ToPaddleString(solver.Call("f", {n})), std::nullopt);
}

}  // namespace
}  // namespace dimsat
