#include "dimsat/solver.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <type_traits>

#include "oracle/differential.h"

namespace dimsat {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

static_assert(!std::is_constructible_v<bool, Predicate>, "`if (dim > 0)` must not compile");
static_assert(!std::is_constructible_v<bool, Dim>);
static_assert(!std::is_convertible_v<double, Dim>);

void AssumeAll(Solver& solver, const std::vector<std::string>& facts) {
  for (const std::string& fact : facts) solver.Assume(*solver.ParsePredicate(fact));
}

// Each expectation is also held against brute force.
oracle::Answers Checked(const oracle::Query& query) {
  Solver solver({.smt_rlimit = 0});
  const oracle::Answers answers = oracle::Ask(solver, query);
  EXPECT_EQ(oracle::FindFault(query, answers, nullptr), "");
  return answers;
}

TEST(SolverTest, DecidesWithoutZ3) {
  struct Case {
    std::vector<std::string> assumptions;
    std::string claim;
    Outcome outcome;
  };
  const std::vector<Case> cases = {
      {{"s + 1 == 5"}, "s == 4", Outcome::kProved},
      {{"a == 3 * b"}, "a + 1 == 3 * b + 1", Outcome::kProved},
      {{"a * b == a * c"}, "b == c", Outcome::kRefuted},
      {{"a * b == a * c", "a != 0"}, "b == c", Outcome::kProved},
      {{"a == b or a == 1 or b == 1"}, "broadcast(a, b) == a", Outcome::kRefuted},
      {{"a == b or a == 1 or b == 1", "a > 1"}, "broadcast(a, b) == a", Outcome::kProved},
      {{"h % p == 0", "w % p == 0"}, "(h // p) * (w // p) * p * p == h * w", Outcome::kProved},
      {{}, "a % (b * c) % b == a % b", Outcome::kProved},
      {{"a <= b", "c <= d"}, "a * c <= b * d", Outcome::kProved},
      {{}, "max(a - 2, 0) * max(b - 2, 0) * min(c, 64) <= a * b * c", Outcome::kProved},
      {{"s >= 1"}, "ceildiv(a + b, s) <= ceildiv(a, s) + ceildiv(b, s)", Outcome::kProved},
      {{"h >= 3", "s >= 1"},
       "min(ceildiv(h - 1, s) + 1, h // s + 1) == ceildiv(h - 1, s) + ((1 - h) % s <= 1)",
       Outcome::kProved},
      {{}, "n // 3 + (n + 1) // 3 + (n + 2) // 3 == n", Outcome::kProved},
      {{}, "7 * a != 1000 * b + 3", Outcome::kRefuted},
      {{}, "min(n, 9223372036854775807) < 9223372036854775807", Outcome::kRefuted},
      {{}, "b // b == 1", Outcome::kProved},
      {{}, "a // b - a // b > 0", Outcome::kRefuted},
      {{}, "b == 0 or a // b * b == a", Outcome::kRefuted},
      {{"a < b", "b < c", "c < a"}, "a == 1", Outcome::kInconsistent},
      {{"a % 4 == 1", "a % 2 == 0"}, "True", Outcome::kInconsistent},
  };
  for (const auto& [assumptions, claim, outcome] : cases) {
    EXPECT_EQ(Name(Checked({{}, assumptions, claim, "0"}).verdict.outcome), Name(outcome)) << claim;
  }
}

TEST(SolverTest, SimplifiesUnderAssumptions) {
  // The expression, its simplest form, and assumptions.
  const std::vector<std::vector<std::string>> cases = {
      {"s * n", "4 * n", "s + 1 == 5"},
      {"total", "past + seq", "total == past + seq"},
      {"ceildiv(h, 2)", "h // 2", "h % 8 == 0"},
      {"16 * (h // 2) * (w // 2)", "4 * h * w", "h % 2 == 0", "w % 4 == 0"},
      {"n * (h // p) * p", "h * n", "h % p == 0"},
      {"broadcast(a, b)", "a", "a == b or a == 1 or b == 1", "a > 1"},
      {"min(seq, 512)", "seq", "seq <= 512"},
      {"min(seq, 512) == seq", "seq <= 512"},
      {"min((h + 1) // 2, h)", "(h + 1) // 2"},
      {"min(min(a, 64) + b, 64)", "min(a + b, 64)"},
      {"n - min(n, 3)", "max(n - 3, 0)"},
      {"(h + h % 2) // 2", "(h + 1) // 2"},
      {"select(n < 4, n, 4)", "min(n, 4)"},
      {"scale32(h, 2.0)", "2 * h", "h <= 4096"},
      {"scale32(h, 2.0)", "scale32(h, 2)"},
      {"select(b == 0, 0, a // b)", "select(b == 0, 0, a // b)"},
      {"b != 0 and a // b > 1", "b != 0 and a // b >= 2"},
  };
  for (const auto& row : cases) {
    EXPECT_EQ(Checked({{}, {row.begin() + 2, row.end()}, "True", row[0]}).simplified, row[1]);
  }
}

TEST(SolverTest, FreshSymbolsAreReplacedFirst) {
  Solver solver;
  const Dim found = solver.FreshSymbol("u");
  const Dim n = solver.Symbol("n");
  solver.Assume(n == found + 1);
  EXPECT_EQ(solver.Simplify(found).ToString(), "n - 1");
  EXPECT_EQ(solver.FreshSymbol("u").AsSymbol(), "u1");
}

TEST(SolverTest, NothingLearntInAScopeOutlivesIt) {
  Solver solver;
  const Dim h = solver.Symbol("h");
  const Predicate even = Mod(h, 2) == 0;
  Dim half;
  {
    const Solver::Scope scope(solver);
    solver.Assume(Mod(h, 8) == 0);
    EXPECT_TRUE(solver.Proves(even));
    half = solver.Simplify(CeilDiv(h, 2));
    solver.Assume(h == 3);
    EXPECT_EQ(solver.Prove(even).outcome, Outcome::kInconsistent);
  }
  EXPECT_FALSE(solver.Proves(even));
  EXPECT_TRUE(solver.Prove(even).refuted());
  EXPECT_EQ(solver.Simplify(CeilDiv(h, 2)).ToString(), "(h + 1) // 2");
  EXPECT_EQ(half.ToString(), "h // 2");
}

TEST(SolverTest, ScopesGiveTheirTermsBack) {
  Solver solver({.smt_rlimit = 0});
  const int64_t before = solver.statistics().terms;
  oracle::RandomQueries queries(6);
  for (int i = 0; i < 200; ++i) oracle::Ask(solver, queries.Arbitrary());
  EXPECT_EQ(solver.statistics().terms, before);
}

TEST(SolverTest, ValuesOutliveTheirSolverAndScopesMayEndOutOfOrder) {
  Dim kept;
  {
    Solver solver;
    auto outer = std::make_unique<Solver::Scope>(solver);
    const Solver::Scope inner(solver);
    kept = solver.Symbol("n") * 2;
    solver.Assume(kept == 4);
    outer.reset();
    EXPECT_FALSE(solver.Proves(kept == 4));
  }
  EXPECT_EQ((kept + 1).ToString(), "2 * n + 1");
}

TEST(SolverTest, FaultsSpreadAndProveNothing) {
  Solver solver;
  Solver other;
  const Dim n = solver.Symbol("n");
  for (const Dim& bad : {n + other.Symbol("n"), Dim(INT64_MAX) + 1, FloorDiv(1, 0),
                         solver.Symbol("batch size"), solver.Symbol("n", Domain::kSigned)}) {
    EXPECT_FALSE((bad * 0).ok());
    const Verdict verdict = solver.Prove(Min(bad, n) <= n);
    EXPECT_EQ(verdict.outcome, Outcome::kUnknown);
    EXPECT_EQ(verdict.reason, bad.problem());
  }
  solver.Assume(FloorDiv(1, 0) == n);
  EXPECT_EQ(solver.Prove(n == 1).outcome, Outcome::kUnknown);
}

TEST(SolverTest, UnknownNamesTheBudgetsAndEachRungDecidesAlone) {
  const Budgets none{0, 0, 0, 0, 20000};
  const auto decide = [](const Budgets& budgets, const std::string& claim) {
    Solver solver(budgets);
    const Verdict verdict = solver.Prove(*solver.ParsePredicate(claim));
    return verdict.outcome == Outcome::kUnknown ? verdict.reason : std::string(Name(verdict.by));
  };
  const std::string claim = "min(a, a + b) == a";
  EXPECT_EQ(decide(none, claim), "out of rewrites, samples, linear_steps and smt_rlimit");
  EXPECT_EQ(decide(none, "a + b == b + a"), "normal-form");
  EXPECT_EQ(decide({400, 0, 0, 0}, claim), "e-graph");
  EXPECT_EQ(decide({0, 64, 0, 0}, "a < b"), "sampling");
  EXPECT_EQ(decide({0, 0, 40000, 0}, claim), "linear");
  EXPECT_EQ(decide({0, 0, 0, 200000, 20000}, claim), "smt");
  EXPECT_EQ(decide({0, 0, 0, 200000, 20000}, "a // -2 != -3 or a % b == 7"), "smt");
}

TEST(SolverTest, Bounds) {
  Solver solver;
  AssumeAll(solver, {"1 <= h <= 100", "a <= h"});
  const auto pair = [](const Range& range) {
    return std::pair(range.min.value_or(-999), range.max.value_or(999));
  };
  EXPECT_EQ(pair(solver.Bounds(*solver.ParseDim("(h + 7) // 8"))), std::pair(1L, 13L));
  EXPECT_EQ(pair(solver.Bounds(*solver.ParseDim("(4 * n + 1) % 8"))), std::pair(1L, 5L));
  EXPECT_EQ(pair(solver.Bounds(*solver.ParseDim("n"))), std::pair(0L, 999L));
  EXPECT_EQ(pair(solver.TightBounds(*solver.ParseDim("h - min(a, 9)"))), std::pair(0L, 100L));
}

TEST(SolverTest, SubstitutesAllSymbolsAtOnce) {
  Solver solver;
  const Dim a = solver.Symbol("a");
  const Dim b = solver.Symbol("b");
  EXPECT_EQ(Substitute(a * a * b, {{a, b + 1}, {b, 2}}).ToString(), "2 * b * b + 4 * b + 2");
  EXPECT_FALSE(Solver::Evaluate(Substitute(FloorDiv(a, b), {{b, 0}}), {{"a", 1}}).ok());
}

TEST(ExplainTest, AProofListsOnlyWhatItUsed) {
  Solver solver;
  AssumeAll(solver, {"w >= 3", "seq <= 512", "h % 8 == 0"});
  const Explanation explanation =
      solver.Explain(*solver.ParsePredicate("min(seq, 600) * 2 == seq + seq"));
  EXPECT_THAT(explanation.assumptions, ElementsAre("seq <= 512"));
  EXPECT_THAT(explanation.ToString(), HasSubstr("by min-"));
}

TEST(ExplainTest, ACounterexampleIsSmallAndShowsBothSides) {
  Solver solver;
  EXPECT_EQ(solver.Explain(*solver.ParsePredicate("min(n, 5000) == n")).ToString(),
            "refuted at n = 5001\n  n is 5001\n  min(n, 5000) is 5000");
}

TEST(ExplainTest, AConflictIsMinimal) {
  Solver solver;
  AssumeAll(solver, {"a < b", "w > 0", "b < c", "h % 2 == 0"});
  EXPECT_TRUE(solver.Conflict().empty());
  AssumeAll(solver, {"c <= a"});
  std::vector<std::string> conflict;
  for (const Predicate& fact : solver.Conflict()) conflict.push_back(fact.ToString());
  EXPECT_THAT(conflict, ElementsAre("b > a", "c > b", "a >= c"));
}

TEST(ExplainTest, DotPutsEqualTermsInOneBox) {
  Solver solver;
  AssumeAll(solver, {"n <= 4"});
  const std::string dot = solver.ToDot(*solver.ParseDim("min(n, 9)"));
  const size_t start = dot.find("subgraph");
  const std::string first_box = dot.substr(start, dot.find('}') - start);
  EXPECT_THAT(first_box, ::testing::AllOf(HasSubstr("\"min(n, 9)\""), HasSubstr("\"n\""),
                                          HasSubstr("[0, 4]")));
}

TEST(SolverEdges, AnIntegerBeyond63BitsProvesNothing) {
  Solver solver;
  const Dim n = solver.Symbol("n");
  EXPECT_FALSE(Dim(SIZE_MAX).ok());
  EXPECT_FALSE(solver.Proves(n > SIZE_MAX));
  EXPECT_TRUE(Dim(uint64_t{INT64_MAX}).ok());
}

TEST(SolverEdges, AFactOfAnotherSolverIsRefused) {
  Solver solver;
  Solver other;
  const Dim n = solver.Symbol("n");
  EXPECT_TRUE(solver.Assume(n >= 1));
  EXPECT_FALSE(solver.Assume(other.Symbol("n") >= 5));
  const Verdict verdict = solver.Prove(n >= 5);
  EXPECT_EQ(verdict.outcome, Outcome::kUnknown);
  EXPECT_THAT(verdict.reason, HasSubstr("solver"));
}

TEST(SolverEdges, AScopeMayEndAlone) {
  Solver solver;
  const Dim n = solver.Symbol("n");
  Solver::Scope first(solver);
  solver.Assume(n >= 5);
  const Solver::Scope second(solver);
  solver.Assume(n <= 9);
  first.EndAlone();
  EXPECT_FALSE(solver.Proves(n >= 5));
  EXPECT_TRUE(solver.Proves(n <= 9));
}

TEST(SolverEdges, ASignedSymbolStaysSigned) {
  Solver solver;
  std::string text;
  {
    const Solver::Scope scope(solver);
    text = (solver.Symbol("x", Domain::kSigned) + solver.Symbol("n") >= 0).ToPortableString();
  }
  EXPECT_THAT(text, HasSubstr("signed(x)"));
  EXPECT_TRUE(solver.Prove(solver.ParsePredicate("x >= 0").value()).refuted());
  Solver other;
  EXPECT_TRUE(other.Prove(other.ParsePredicate(text).value()).refuted());
  EXPECT_TRUE(other.Proves(other.ParsePredicate("n >= 0").value()));
}

// That 21 pigeons do not fit 20 holes takes Z3 for ever.
TEST(SolverEdges, AnInterruptEndsOneCall) {
  Solver solver({.smt_rlimit = 4'000'000'000, .smt_timeout_ms = 1'000'000'000});
  Predicate crowded = false;
  std::vector<Dim> pigeons;
  while (pigeons.size() < 21) {
    const Dim next = solver.FreshSymbol("x");
    for (const Dim& other : pigeons) crowded = crowded || next == other;
    crowded = crowded || pigeons.emplace_back(next) >= 20;
  }
  solver.set_interrupt([] { return true; });
  EXPECT_EQ(solver.Prove(crowded).outcome, Outcome::kUnknown);
  solver.set_interrupt({});
  EXPECT_TRUE(solver.Prove(solver.ParsePredicate("3*a + 5*b != 7").value()).proved());
}

}  // namespace
}  // namespace dimsat
