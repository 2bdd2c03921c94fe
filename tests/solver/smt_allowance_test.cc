#include <gtest/gtest.h>

#include "oracle/differential.h"

namespace dimsat::smt_allowance {
namespace {

// Whatever needs linear reasoning is left to Z3.
constexpr Budgets kNoLinear = {.linear_steps = 0, .smt_timeout_ms = 2000};

TEST(SmtAllowanceTest, IsSpentOnlyOnWhatStaysOpen) {
  Solver solver(kNoLinear);
  const Dim a = solver.Symbol("a");
  const Dim b = solver.Symbol("b");
  const Dim c = solver.Symbol("c");
  solver.Assume(a <= b && b <= c);
  SmtAllowance none{0};
  EXPECT_FALSE(solver.Proves(a <= c));
  EXPECT_FALSE(solver.ProvesWithSmt(2 * a <= b + c, none));
  EXPECT_FALSE(solver.Simplify(Min(a, c)).SameAs(a));

  SmtAllowance allowance{100};
  EXPECT_FALSE(solver.ProvesWithSmt(a < c, allowance));
  EXPECT_EQ(allowance.points, 100);
  EXPECT_TRUE(solver.ProvesWithSmt(2 * a <= b + c, allowance));
  EXPECT_EQ(allowance.points, 99);
  EXPECT_TRUE(solver.SimplifyWithSmt(Min(a, c), allowance).SameAs(a));
  const int64_t before = allowance.points;
  EXPECT_FALSE(solver.ProvesWithSmt(1009 * a != 1013 * b - 21025, allowance));
  EXPECT_EQ(allowance.points, before - 33);
}

TEST(SmtAllowanceTest, GivesAnswersThatAgreeWithBruteForce) {
  oracle::RandomQueries queries(6);
  int gained = 0;
  for (int i = 0; i < 200; ++i) {
    const oracle::Query query = queries.Arbitrary();
    Solver solver({.linear_steps = 0, .smt_timeout_ms = 5});
    for (const std::string& name : query.signed_names) solver.Symbol(name, Domain::kSigned);
    for (const std::string& fact : query.assumptions) solver.Assume(*solver.ParsePredicate(fact));
    const Predicate claim = *solver.ParsePredicate(query.claim);
    const bool quickly = solver.Proves(claim);
    SmtAllowance allowance;
    oracle::Answers answers{{}, solver.ProvesWithSmt(claim, allowance), query.expression};
    if (const DimOrPredicate read = *solver.Parse(query.expression); read.index() == 0)
      answers.simplified = solver.SimplifyWithSmt(std::get<Dim>(read), allowance).ToString();
    gained += answers.proves && !quickly ? 1 : 0;
    ASSERT_EQ(oracle::FindFault(query, answers, nullptr), "");
  }
  EXPECT_GT(gained, 0);
}

}  // namespace
}  // namespace dimsat::smt_allowance
