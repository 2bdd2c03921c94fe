#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "dimsat/solver.h"
#include "oracle/differential.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::string_view kRows = R"(
function offset(i) >= 0
function 1 <= length(i) <= 64
trust row-length: offset(i + 1) -> offset(i) + length(i) if i >= 0
trust first-row: offset(0) -> 0
)";

Solver SolverWith(std::string_view rules) {
  Solver solver;
  const absl::Status status = solver.AddRules(rules);
  EXPECT_TRUE(status.ok()) << status;
  return solver;
}

std::string SimplifiedText(Solver& solver, std::string_view text) {
  return std::visit([&](const auto& e) { return solver.Simplify(e).ToString(); },
                    *solver.Parse(text));
}

TEST(UserRuleTest, AProvedRuleNeedsNoTrustAndFires) {
  Solver solver;
  const char* text = "max(a, b) - min(a, b)";
  EXPECT_EQ(SimplifiedText(solver, text), text);
  ASSERT_TRUE(solver.AddRule({"spread", "max(x, y) - min(x, y)", "abs(x - y)", "True", true}).ok());
  EXPECT_EQ(SimplifiedText(solver, text), "abs(a - b)");
  EXPECT_THAT(solver.Explain(*solver.ParsePredicate("max(a, b) - min(a, b) == abs(a - b)")).trusted,
              IsEmpty());
  EXPECT_GT(solver.statistics().rule_firings.at("spread"), 0);
  ASSERT_TRUE(solver.RemoveRule("spread").ok());
  EXPECT_EQ(SimplifiedText(solver, text), text);
}

TEST(UserRuleTest, AFalseRuleIsRefusedWithItsCounterexampleEvenIfTrusted) {
  const std::pair<const char*, const char*> cases[] = {
      {"x // d -> 0 if d > 0 and x < d", "at x = -1, d = "},
      {"x // d -> x if 0 <= d <= 1", "d = 0, where the left side divides by zero"},
      {"min(x, 100000) -> x", "false at x = "},
      {"min(x, y) -> x if x <= y or x == y + 777", "false at x = "},
      {"select(p, x, y) -> y if p", "at p = True, x = "},
      {"scale32(x, c, 1) -> x * c", "false at x = "},
      {"length(i) -> 0", "at i = 0, where the left side is length(0) and the right side is 0"},
      {"offset(i) -> offset(i) + 1", "false at i = 0"},
      {"offset(0) -> 1", "it is false, where"},
  };
  for (const auto& [rule, message] : cases) {
    const absl::Status status = SolverWith(kRows).AddRules(std::string("trust r: ") + rule);
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << rule << status;
    EXPECT_THAT(status.ToString(), HasSubstr(message));
  }
}

TEST(UserRuleTest, AnEvaluatorCanRefuteARule) {
  Solver solver;
  ASSERT_TRUE(solver.DeclareFunction("twice", {.evaluate = [](auto x) { return x[0] * 2; }}).ok());
  EXPECT_THAT(solver.AddRules("trust r: twice(x) -> x + 1").ToString(),
              HasSubstr("false at x = 0"));
  EXPECT_TRUE(absl::IsFailedPrecondition(solver.AddRules("r: twice(x) -> x + x")));
  ASSERT_TRUE(solver.AddRules("trust r: twice(x) -> x + x").ok());
  EXPECT_TRUE(solver.Prove(*solver.ParsePredicate("twice(n) % 2 == 0")).proved());
  EXPECT_TRUE(solver.Prove(*solver.ParsePredicate("twice(n) == n")).refuted());
}

TEST(UserRuleTest, WhatCannotBeProvedNeedsTrust) {
  Solver solver = SolverWith(kRows);
  const absl::Status status =
      solver.AddRule({"again", "offset(i + 1)", "offset(i) + length(i)", "i >= 0"});
  EXPECT_TRUE(absl::IsFailedPrecondition(status));
  EXPECT_THAT(status.ToString(), HasSubstr("for some functions it is refuted at i = 0"));
}

TEST(UserRuleTest, AnExplanationNamesJustTheTrustedRulesThatItNeeds) {
  Solver solver = SolverWith(kRows);
  const auto trusted = [&](const char* claim) {
    const Explanation explanation = solver.Explain(*solver.ParsePredicate(claim));
    EXPECT_NE(explanation.verdict.outcome, Outcome::kUnknown) << claim;
    return explanation.trusted;
  };
  EXPECT_THAT(trusted("offset(n) < offset(n + 2)"), ElementsAre("row-length"));
  EXPECT_THAT(trusted("offset(2) <= 128"), ElementsAre("row-length", "first-row"));
  EXPECT_THAT(trusted("offset(n + 1) >= 0"), IsEmpty());
  EXPECT_THAT(solver.Explain(*solver.ParsePredicate("offset(0) == 0")).ToString(),
              HasSubstr("trusting the unproved rule first-row"));
  // Here the rule acts on an assumption, and not on the claim.
  solver.Assume(*solver.ParsePredicate("m <= offset(0)"));
  EXPECT_THAT(trusted("m == 0"), ElementsAre("first-row"));
  solver.Assume(*solver.ParsePredicate("m >= 1"));
  EXPECT_THAT(trusted("n == 5"), ElementsAre("first-row"));
}

TEST(UserRuleTest, NoCounterexampleMayBreakATrustedRule) {
  Solver solver = SolverWith(kRows);
  // True, but only by induction. A table of two values would seem to refute it.
  const Verdict verdict = solver.Prove(*solver.ParsePredicate("offset(n) <= offset(n + m)"));
  EXPECT_EQ(verdict.outcome, Outcome::kUnknown);
  EXPECT_THAT(verdict.reason, HasSubstr("the trusted rule row-length"));
  EXPECT_TRUE(solver.Prove(*solver.ParsePredicate("n <= m")).refuted());
}

TEST(UserRuleTest, LeftSidesMatchTheNormalForm) {
  // A rule, an expression, and what it becomes.
  const std::array<const char*, 3> cases[] = {
      {"f(2 * index) -> g(index)", "f(4 * a + 6) + f(2 * a + 1)", "f(2 * a + 1) + g(2 * a + 3)"},
      {"f(8 * x + y) -> g(y)", "f(16 * a + 8 * b + n)", "g(n)"},
      {"f(x % m) -> g(x) if m > 0", "f((a + b) % (n + 1))", "g(a + b)"},
      {"f(x % 4 + y) -> g(x)", "f(a % 4 + b)", "g(a)"},
      {"f(x) % 16 -> 0", "(f(a) + b) * 0 + 3 * (f(a) % 16) + b", "b"},
      {"f(ceildiv(x, d)) -> g(x) if d > 0", "f(ceildiv(a, 4)) + f(ceildiv(b, n + 1))",
       "g(a) + g(b)"},
      {"ceildiv(f(x), 4) -> g(x)", "ceildiv(f(a), 4)", "g(a)"},
      {"f(abs(x)) -> f(x)", "f(abs(a - b))", "f(a - b)"},
      {"f(x) + f(y) -> g(x + y)", "n * f(a) + n * f(b)", "g(a + b) * n"},
      {"f(f(x)) -> x", "f(f(f(f(a + 1))))", "a + 1"},
      {"f(x) <= f(y) -> True if x <= y", "f(a) <= f(a + b)", "True"},
      {"f(x) < n -> True if x < n", "f(a) < a + 5", "True"},
      {"f(x) == f(y) -> x == y", "f(a) == f(b)", "a == b"},
      {"f(x) -> 1 if x > 4 else 2 if x != 0", "f(a + 5) + f(0)", "f(0) + 1"},
  };
  for (const auto& [rule, text, simplified] : cases) {
    Solver solver = SolverWith(std::string("function f(i)\nfunction g(i)\ntrust r: ") + rule);
    EXPECT_EQ(SimplifiedText(solver, text), simplified) << rule;
  }
}

TEST(UserRuleTest, MalformedFilesAreRefusedWhole) {
  const std::pair<const char*, const char*> cases[] = {
      {"x -> x", "line 3: expected '[trust] NAME"},
      {"r: min(x, y -> x", "line 3: rule 'r': left side, column 9"},
      {"r: min(x, y) -> z", "'z' is not on the left side"},
      {"r: min(x, y) -> x > 0", "one side is a number"},
      {"r: min(x, y) -> x if y", "the guard is not a condition"},
      {"r: x + y -> y + x", "must occur under an operator"},
      {"r: truncdiv(x, 2) -> x // 2 if x > 0", "cannot have truncdiv"},
      {"trust r: f(x + y - y) -> 0", "would never fire"},
      {"min-dominated: min(x, y) -> x if x <= y", "the name is taken"},
      {"a b: min(x, y) -> x if x <= y", "a name has letters"},
      {"function g", "write 'function [MIN <=] NAME"},
      {"function f(i)", "already declared"},
      {"version 2", "only version 1"},
  };
  for (const auto& [line, message] : cases) {
    Solver solver;
    EXPECT_THAT(
        solver.AddRules(std::string("function f(i)\ntrust ok: f(0) -> 0\n") + line).ToString(),
        HasSubstr(message));
    EXPECT_FALSE(solver.ParseDim("f(0)").ok());
  }
}

TEST(UserRuleTest, FilesAreReadAsEditorsSaveThem) {
  Solver solver = SolverWith(
      "\xef\xbb\xbfversion 1\r\n# Rows.\r\n\r\n\tfunction -2 <= f(i, j) <= 2  \r\ntrust\tr : f(x, "
      "x) -> 0 # Diagonal.");
  EXPECT_EQ(SimplifiedText(solver, "f(a, a) + min(f(a, b), 2)"), "f(a, b)");
}

TEST(UserRuleTest, ARuleReachesEarlierAssumptionsAndOutlivesScopes) {
  Solver solver;
  ASSERT_TRUE(solver.DeclareFunction("f").ok());
  solver.Assume(*solver.ParsePredicate("n == f(m) + 2 and h % 8 == 0"));
  {
    const Solver::Scope scope(solver);
    solver.Assume(*solver.ParsePredicate("m == 5"));
    ASSERT_TRUE(solver.AddRules("trust r: f(x) -> 3 * x").ok());
    EXPECT_EQ(SimplifiedText(solver, "n"), "17");
  }
  EXPECT_TRUE(solver.Prove(*solver.ParsePredicate("(a + b) * (u + v) * w >= 0")).proved());
  EXPECT_TRUE(solver.Prove(*solver.ParsePredicate("n == 3 * m + 2 and h % 4 == 0")).proved());
  EXPECT_FALSE(solver.Proves(*solver.ParsePredicate("n == 17")));
}

// The rules are true, so the oracle need not know of them.
TEST(UserRuleTest, AnswersStillAgreeWithBruteForce) {
  Solver solver = SolverWith(R"(
    a: x % d -> x if 0 <= x < d
    b: ceildiv(x, d) -> x // d + 1 if d > 0 and x % d != 0
    c: min(x + 1, y) -> min(x, y - 1) + 1 if x > y
    d: max(k * x + y, 0) -> k * x + y if k > 0 and x >= 0 and y >= 0
    e: abs(x) -> x if x >= 0
    f: min(x, y) + max(z, w) -> x + z if x <= y and z >= w
    g: x // d < y -> x < y * d if d > 0
  )");
  solver.set_budgets({.smt_rlimit = 0});
  oracle::RandomQueries queries(13);
  for (int i = 0; i < 500; ++i) {
    const oracle::Query query = queries.Arbitrary();
    ASSERT_EQ(FindFault(query, Ask(solver, query), nullptr), "");
  }
  for (const char* name : {"b", "e", "g"})
    EXPECT_GT(solver.statistics().rule_firings.at(name), 0) << name;
}

}  // namespace
}  // namespace dimsat
