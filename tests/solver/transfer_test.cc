#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "dimsat/solver.h"
#include "oracle/differential.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;

std::optional<int64_t> Square(std::span<const int64_t> x) { return x[0] % 1000 * (x[0] % 1000); }

Solver Furnished() {
  Solver solver({.samples = 99});
  EXPECT_TRUE(solver.DeclareFunction("square", {.evaluate = Square}).ok());
  EXPECT_TRUE(
      solver.AddRules("function 0 <= f(i, j) <= 9\ntrust r: f(x, x) -> 1 if x > 0 else 2").ok());
  EXPECT_TRUE(solver.RemoveRule("min-plus-max").ok());
  solver.Symbol("x", Domain::kSigned);
  const Dim fresh = solver.FreshSymbol("u");
  solver.Assume(*solver.ParsePredicate("h % 8 == 0 and x // n < 0"));
  solver.Assume(fresh == solver.Symbol("later"));
  return solver;
}

void ExpectFurnished(Solver& solver) {
  const auto simplified = [&](const char* text) {
    return solver.Simplify(*solver.ParseDim(text)).ToString();
  };
  EXPECT_EQ(solver.budgets().samples, 99);
  EXPECT_EQ(simplified("ceildiv(h, 4) + f(n, n) + square(3) + min(f(h, n), 9) * 0"), "h // 4 + 10");
  EXPECT_EQ(simplified("u0"), "later");
  EXPECT_EQ(solver.FreshSymbol("u").ToString(), "u1");
  EXPECT_TRUE(solver.Prove(*solver.ParsePredicate("x < 0 and f(h, n) <= 9")).proved());
  EXPECT_TRUE(solver.Prove(*solver.ParsePredicate("x == -1")).refuted());
  EXPECT_EQ(solver.Explain(*solver.ParsePredicate("f(0, 0) == 2")).trusted.size(), 1);
  EXPECT_FALSE(solver.statistics().rule_firings.contains("min-plus-max"));
}

TEST(TransferTest, ACopyKnowsTheSameAndGoesItsOwnWay) {
  Solver solver = Furnished();
  std::optional<Solver> copy;
  {
    const Solver::Scope scope(solver);
    solver.Assume(solver.Symbol("k") == 3);
    copy = solver.Copy();
  }
  ExpectFurnished(*copy);
  EXPECT_TRUE(copy->Proves(copy->Symbol("k") == 3));
  copy->Assume(copy->Symbol("h") == 8);
  EXPECT_FALSE(solver.Proves(solver.Symbol("h") == 8));
}

TEST(TransferTest, ACopyCountsTheFiringsOfManyRules) {
  constexpr int kRules = 50;
  Solver solver;
  std::string rules = "function f(i, j)\n";
  for (int i = 0; i < kRules; ++i) rules += absl::Substitute("trust r$0: f(x, $0) -> x + $0\n", i);
  ASSERT_TRUE(solver.AddRules(rules).ok());
  Solver copy = solver.Copy();
  EXPECT_EQ(copy.Simplify(*copy.ParseDim("f(n, 49)")).ToString(), "n + 49");
  for (int i = 0; i < kRules; ++i)
    EXPECT_EQ(copy.statistics().rule_firings.at(absl::StrCat("r", i)), i == 49 ? 1 : 0) << i;
}

TEST(TransferTest, AnUnusableAssumptionStillStopsRefutations) {
  Solver solver;
  solver.Assume(Predicate::Unknown());
  Solver copies[] = {solver.Copy(), std::move(Solver::Load(*solver.Save())->solver)};
  for (Solver& copy : copies)
    EXPECT_EQ(copy.Prove(copy.Symbol("n") > 0).outcome, Outcome::kUnknown);
}

TEST(ThreadTest, EachThreadTakesACopy) {
  Solver solver = Furnished();
  const Dim shared = *solver.ParseDim("ceildiv(h, 8) * 8");
  std::array<std::string, 4> results;
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (std::string& result : results) {
      threads.emplace_back([&] {
        Solver own = solver.Copy();
        result = own.Simplify(own.Import(shared) + own.Call("f", {2, 2})).ToString();
      });
    }
  }
  EXPECT_THAT(results, ::testing::Each("h + 1"));
}

TEST(TransferTest, ImportKeepsSignsFunctionsAndDefinedness) {
  Solver from = Furnished();
  Solver to;
  const Dim moved = to.Import(*from.ParseDim("x + n // n + square(h)"));
  EXPECT_TRUE(to.Owns(moved));
  EXPECT_EQ(moved.ToPortableString(), "square(h) + signed(x) + 1");
  EXPECT_EQ(*Solver::Evaluate(moved, {{"x", -1}, {"n", 2}, {"h", 3}}), 9);
  EXPECT_FALSE(Solver::Evaluate(moved, {{"x", -1}, {"n", 0}, {"h", 3}}).ok());

  Solver other;
  other.Symbol("x");
  ASSERT_TRUE(other.DeclareFunction("f", {.arity = 2}).ok());
  EXPECT_FALSE(other.Import(*from.FindSymbol("x")).ok());
  EXPECT_FALSE(other.Import(*from.ParseDim("f(n, h)")).ok());
}

TEST(TransferTest, ALoadedSolverKnowsTheSame) {
  Solver solver = Furnished();
  const std::string text =
      *solver.Save({*solver.ParseDim("f(x, 2) - 1"), Dim(-4), Predicate(false)});
  EXPECT_THAT(Solver::Load(text).status().ToString(), HasSubstr("'square' had an evaluator"));
  LoadedSolver loaded = *Solver::Load(text, {{"square", Square}});
  EXPECT_EQ(std::get<Dim>(loaded.expressions[0]).ToPortableString(), "f(signed(x), 2) - 1");
  EXPECT_EQ(std::get<Dim>(loaded.expressions[1]).AsConstant(), -4);
  EXPECT_TRUE(std::get<Predicate>(loaded.expressions[2]).IsFalse());
  ExpectFurnished(loaded.solver);
  EXPECT_FALSE(solver.Save({Solver().Symbol("n")}).ok());
}

constexpr std::string_view kVersion1 =
    "dimsat solver 1\nbudgets 400 256 400000 200000 100\nrule function g(i) >= 2\nterm and\n"
    "term symbol x signed\nterm sum -3 2 1\nterm non-negative 2\nterm call g 2\nassume 3 0\n"
    "expression 4 0\nend\n";

TEST(TransferTest, Version1StaysReadable) {
  std::string as_saved = "\xef\xbb\xbf";
  for (const char c : kVersion1) as_saved += c == '\n' ? " \r\n" : std::string(1, c);
  for (const std::string_view text : {kVersion1, std::string_view(as_saved)}) {
    LoadedSolver loaded = *Solver::Load(text);
    EXPECT_EQ(std::get<Dim>(loaded.expressions[0]).ToPortableString(), "g(2 * signed(x) - 3)");
    EXPECT_TRUE(loaded.solver.Proves(*loaded.solver.ParsePredicate("x + g(1) >= 4")));
  }
}

TEST(TransferTest, DamagedTextIsRefused) {
  const std::array<const char*, 3> cases[] = {
      {"solver 1", "solver 2", "line 1: this release reads only version 1"},
      {"end\n", "", "cut short"},
      {"negative 2", "negative 7", "line 7: expected the number of an earlier term"},
      {"negative 2", "negative 0", "wrong type"},
      {"call g 2", "call g 2 2", "too many"},
      {"call g 2", "scale32 1 1 1", "wrong type"},
      {"assume 3", "assume 2", "wrong type"},
      {"term and", "rule trust r: min(x, y) -> x", "line 4: rule 'r': it is false"},
  };
  for (const auto& [good, bad, message] : cases) {
    std::string text(kVersion1);
    text.replace(text.find(good), std::string_view(good).size(), bad);
    EXPECT_THAT(Solver::Load(text).status().ToString(), HasSubstr(message));
  }
}

TEST(TransferTest, SavingAndLoadingKeepValuesAndAnswers) {
  oracle::RandomQueries queries(14);
  for (int i = 0; i < 400 && !HasFailure(); ++i) {
    const oracle::Query query = queries.Arbitrary();
    Solver solver({.smt_rlimit = 0});
    for (const std::string& name : query.signed_names) solver.Symbol(name, Domain::kSigned);
    for (const std::string& fact : query.assumptions) solver.Assume(*solver.ParsePredicate(fact));
    const Dim dim = *solver.ParseDim("(" + query.expression + ") + 0");

    LoadedSolver loaded = *Solver::Load(*solver.Save({dim}));
    Solver other;
    other.Symbol("z");
    const Dim alone = std::get<Dim>(other.LoadExpressions(*solver.SaveExpressions({dim}))->at(0));
    const oracle::Expression expected = oracle::Parse(query.expression);
    oracle::ForAll({"a", "b", "c"}, {-5, 0, 1, 6}, [&](const oracle::Values& values) {
      for (const Dim& same : {std::get<Dim>(loaded.expressions[0]), alone}) {
        EXPECT_TRUE(Solver::Evaluate(same, values).value_or(INT64_MIN) ==
                    oracle::Evaluate(expected, values).value_or(INT64_MIN))
            << query.expression;
      }
      return !HasFailure();
    });
    Solver copy = solver.Copy();
    for (Solver* same : {&loaded.solver, &copy})
      EXPECT_EQ(FindFault(query, AskInPlace(*same, query), nullptr), "");
  }
}

// Ending the outermost scope alone makes the assumptions of the others again.
TEST(TransferTest, AnInnerScopeDoesNotDropWhatAnOuterOneNeeds) {
  Solver solver;
  const Dim h = solver.Symbol("h");
  const Dim w = solver.Symbol("w");
  Solver::Scope first(solver);
  solver.Assume(h == 24);
  const Solver::Scope second(solver);
  solver.Assume(Mod(h, 8) == 0);
  {
    const Solver::Scope third(solver);
    first.EndAlone();
  }
  EXPECT_TRUE(solver.Prove(Mod(w * w + 1, 4) * Min(w, 3) == 0).refuted());
  EXPECT_EQ(solver.Simplify(CeilDiv(h, 4)).ToString(), "h // 4");
}

}  // namespace
}  // namespace dimsat
