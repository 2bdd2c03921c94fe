// Deep terms in one symbol, which are decided by trying one period.
#include <gtest/gtest.h>

#include <random>

#include "absl/strings/str_format.h"
#include "oracle/differential.h"

namespace dimsat::periodic {
namespace {

std::string Wrapped(const std::string& x, std::mt19937& random) {
  const auto number = static_cast<int>(2 + random() % 4);
  const auto offset = static_cast<int>(random() % 40);
  switch (random() % 8) {
    case 0:
      return absl::StrFormat("max(%s - %d, n // %d)", x, offset, number);
    case 1:
      return absl::StrFormat("min(%s, n + %d)", x, offset);
    case 2:
      return absl::StrFormat("(%s + select(n %% %d == 1, 2, 0))", x, number);
    case 3:
      return absl::StrFormat("(%s + select(n > %d, 1, -1))", x, 5 * offset);
    case 4:
      return absl::StrFormat("(ceildiv(%s, %d) * %d)", x, number, number);
    case 5:
      return absl::StrFormat("min(%s, 2 * n - %d)", x, 3 * offset);
    default:
      return absl::StrFormat("((%s + %d) // %d * %d)", x, offset % 3, number, number);
  }
}

// Each claim is a bound that is tight, or one too tight, among the sizes that brute force tries.
TEST(PeriodicTest, AgreesWithBruteForce) {
  std::mt19937 random(1);
  int proved = 0;
  for (int round = 0; round < 60; ++round) {
    std::string text = "n";
    for (int level = 0; level < 9; ++level) text = Wrapped(text, random);
    text += " - n";
    const int step = round % 3 == 0 ? 3 : 1;
    const oracle::Expression expression = oracle::Parse(text);
    int64_t most = INT64_MIN;
    for (int64_t n = step - 1; n < 1200; n += step)
      most = std::max(most, static_cast<int64_t>(*oracle::Evaluate(expression, {{"n", n}})));

    Solver solver({.rewrites = 0, .samples = 0, .smt_rlimit = 0});
    solver.Assume(Mod(solver.Symbol("n"), step) == step - 1);
    const Dim dim = *solver.ParseDim(text);
    EXPECT_TRUE(solver.Prove(dim < most).refuted()) << text;
    const Verdict verdict = solver.Prove(dim <= most);
    proved += verdict.proved() ? 1 : 0;
    if (!verdict.proved()) {
      ASSERT_TRUE(verdict.refuted()) << text;
      EXPECT_TRUE(*oracle::Evaluate(expression, verdict.witness) > most) << text;
    }
  }
  EXPECT_GT(proved, 50);
}

TEST(PeriodicTest, FindsWherePaddingComesToRest) {
  Solver solver;
  Dim padded = solver.Symbol("n");
  Dim last = padded;
  for (int round = 0; round < 40; ++round) {
    last = padded;
    for (const int window : {7, 12, 8}) padded = solver.Simplify(CeilDiv(padded, window) * window);
  }
  EXPECT_TRUE(padded.SameAs(last));
  for (int64_t n = 0; n < 400; ++n)
    ASSERT_EQ(*Solver::Evaluate(padded, {{"n", n}}), (n + 167) / 168 * 168);
}

}  // namespace
}  // namespace dimsat::periodic
