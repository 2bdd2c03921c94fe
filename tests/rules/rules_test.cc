// Checks each rewrite rule from the line that the solver runs, with nothing of the solver's.
#include "dimsat/rules.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "oracle/differential.h"
#include "oracle/oracle.h"

namespace dimsat::oracle {
namespace {

// Conditions are integers to the oracle, so p and q are limited to 0 and 1 by the guard.
struct Statement {
  explicit Statement(const RewriteRule& rule)
      : left(Parse(rule.left)), right(Parse(rule.right)), guard(Parse(rule.guard)) {
    for (const Expression* part : {&left, &right, &guard}) CollectNames(*part, names);
    for (const std::string name : {"p", "q"}) {
      if (names.contains(name)) guard = {"and", {Parse("0 <= " + name + " <= 1"), guard}};
    }
  }

  Expression left;
  Expression right;
  Expression guard;
  std::set<std::string> names;
};

struct Search {
  int64_t applicable = 0;
  bool found_counterexample = false;
};

Search Exhaust(const RewriteRule& rule) {
  const Statement statement(rule);
  std::vector<int64_t> range = {-4, -3, -2, -1, 0, 1, 2, 3, 4};
  if (statement.names.size() <= 3) {
    range.insert(range.end(), {-9, -8, -7, -6, -5, 5, 6, 7, 8, 9});
    range.insert(range.end(),
                 {5592405, 5592407, 16777215, 16777216, 16777217, -16777216, -16777217});
  }
  Search search;
  search.found_counterexample = !ForAll(statement.names, range, [&](const Values& values) {
    if (!Holds(statement.guard, values)) return true;
    ++search.applicable;
    const std::optional<__int128> left = Evaluate(statement.left, values);
    return left && left == Evaluate(statement.right, values);
  });
  return search;
}

Z3::Answer AskZ3(const RewriteRule& rule, unsigned timeout_ms) {
  const Statement statement(rule);
  return Z3(timeout_ms, Z3::Engine::kDefault)
      .Check({statement.guard, {"!=", {statement.left, statement.right}}});
}

TEST(RulesTest, HoldOnASmallSignedRange) {
  for (const RewriteRule& rule : AllRewriteRules()) {
    const Search search = Exhaust(rule);
    EXPECT_FALSE(search.found_counterexample) << rule.name;
    EXPECT_GT(search.applicable, 0) << rule.name;
  }
}

// For all values of the other variables, at each of several divisors.
bool Z3ProvesAtFixedDivisors(const RewriteRule& rule) {
  const Statement statement(rule);
  std::set<std::string> divisors = statement.names;
  for (const char* dividend : {"x", "y"}) divisors.erase(dividend);
  Z3 z3(20000, Z3::Engine::kDefault);
  return ForAll(divisors, {-2, 1, 2, 3, 6}, [&](const Values& values) {
    std::vector<Expression> facts = {statement.guard, {"!=", {statement.left, statement.right}}};
    for (const auto& [name, value] : values) {
      facts.push_back(Parse(name + " == " + std::to_string(static_cast<int64_t>(value))));
    }
    return z3.Check(facts) == Z3::Answer::kUnsatisfiable;
  });
}

TEST(RulesTest, AreProvedByZ3) {
  for (const RewriteRule& rule : AllRewriteRules()) {
    if (rule.name.starts_with("scale32")) continue;  // The encoding has no floating point.
    if (rule.for_indices || rule.name == "div-other-half") {
      EXPECT_TRUE(Z3ProvesAtFixedDivisors(rule)) << rule.name;
    } else {
      EXPECT_EQ(AskZ3(rule, 30000), Z3::Answer::kUnsatisfiable) << rule.name;
    }
  }
}

TEST(RulesTest, FalseRulesAreCaught) {
  const RewriteRule planted[] = {
      {"forgets-the-sign", "x // d", "0", "d > 0 and x < d"},
      {"off-by-one", "min(x, y)", "x", "x <= y + 1"},
      {"truncates", "-x // d", "-(x // d)", "d > 0"},
      {"forgets-zero", "broadcast(x, y)", "max(x, y)", "x >= 0 and y >= 0"},
      {"swaps-branches", "select(p, x, y)", "y", "p"},
  };
  for (const RewriteRule& rule : planted) {
    EXPECT_TRUE(Exhaust(rule).found_counterexample) << rule.name;
    EXPECT_EQ(AskZ3(rule, 20000), Z3::Answer::kSatisfiable) << rule.name;
  }
  EXPECT_FALSE(
      Z3ProvesAtFixedDivisors({"drops-any", "(x % m + y) % d", "(x + y) % d", "m > d > 0"}));
  EXPECT_TRUE(Exhaust({"divides-by-zero", "x * d // d", "x"}).found_counterexample);
  EXPECT_TRUE(Exhaust({"ignores-rounding", "scale32(x, c, 1)", "x * c"}).found_counterexample);
}

TEST(RulesTest, EachOneCompiles) {
  const Statistics statistics = Solver().statistics();
  for (const auto& [name, left, right, guard, for_indices] : AllRewriteRules()) {
    EXPECT_TRUE(statistics.rule_firings.contains(std::string(name))) << Solver().AddRule(
        {std::string(name), std::string(left), std::string(right), std::string(guard)});
  }
}

TEST(RulesTest, EachOneFires) {
  Solver solver({.smt_rlimit = 0});
  RandomQueries queries(1);
  for (int i = 0; i < 4000; ++i)
    Ask(solver, i % 3 == 0 ? queries.AboutShapes() : queries.Arbitrary());
  for (int i = 0; i < 400; ++i) {
    const Solver::Scope scope(solver);
    const Query query = queries.AboutIndices();
    for (const std::string& fact : query.assumptions) solver.Assume(*solver.ParsePredicate(fact));
    EXPECT_TRUE(solver.Cheapest(*solver.ParseExpr(query.expression)).ok());
  }
  const Statistics statistics = solver.statistics();
  EXPECT_EQ(statistics.rule_firings.size(), AllRewriteRules().size()) << "two rules share a name";
  for (const auto& [name, count] : statistics.rule_firings) EXPECT_GT(count, 0) << name;
}

}  // namespace
}  // namespace dimsat::oracle
