// What compilers ask: claims about indices, and many long assumptions before one short question.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "oracle/differential.h"

namespace dimsat::oracle {
namespace {

TEST(IndexTest, ClaimsAndTheirNearMissesAreDecidedWithoutZ3) {
  constexpr int kCount = 600;
  Solver solver({.smt_rlimit = 0});
  IndexQueries queries(2);
  std::map<Outcome, int> tally;
  for (int i = 0; i < kCount; ++i) {
    const IndexQuery query = queries.Next();
    const Verdict verdict = Prove(solver, query);
    ++tally[verdict.outcome];
    ASSERT_EQ(FindFault(query, verdict, queries), "");
  }
  EXPECT_GT(tally[Outcome::kRefuted], kCount / 8);
  EXPECT_LT(tally[Outcome::kUnknown], kCount / 50);
}

TEST(IndexTest, TheCheckerNoticesAFalseProof) {
  IndexQueries queries(1);
  const IndexQuery query = {{{}, {"0 <= i < n + 1"}, "i < n"}, {{"n", 1}, {"i", 0, "n + 1"}}, true};
  EXPECT_THAT(FindFault(query, {Outcome::kProved}, queries), testing::StartsWith("proved, but"));
}

TEST(IndexTest, BoundsHoldAtAnyDepth) {
  Solver solver({.smt_rlimit = 0});
  Dim flat = 0;
  Dim volume = 1;
  for (int axis = 0; axis < 16; ++axis) {
    const Dim extent = solver.FreshSymbol("n");
    const Dim index = solver.FreshSymbol("i");
    solver.Assume(index < extent);
    flat = flat * extent + index;
    volume = volume * extent;
    EXPECT_TRUE(solver.Proves(flat < volume)) << axis;
    EXPECT_TRUE(solver.Prove(Mod(flat, extent) == index).proved()) << axis;
  }
}

TEST(IndexTest, ProductsAndRemaindersOfPolynomials) {
  Solver solver({.smt_rlimit = 0});
  for (const Query& query : std::vector<Query>{
           {{"n"}, {}, "n * (n + 1) % 2 == 0"},
           {{"n"}, {}, "n * n % 4 != 2"},
           {{}, {}, "(n * n * n - n) % 6 == 0"},
           {{}, {"c >= 1"}, "a * b // c >= a * (b // c)"},
           {{}, {"a * a == b * b"}, "a == b"},
           {{}, {"a // 2 == b // 2", "c % 3 == d"}, "(a // 2) * (c % 3) == (b // 2) * d"},
           {{}, {"a <= b"}, "a * a * a <= b * b * b"}}) {
    EXPECT_TRUE(Prove(solver, query).proved()) << query.claim;
  }
}

TEST(IndexTest, ACounterexamplePasses64BitsOnlyIfTheCallerAllows) {
  Solver solver;
  const Predicate claim = *solver.ParsePredicate("n <= 9223372036854775807 or m != 3");
  EXPECT_EQ(solver.Prove(claim).outcome, Outcome::kUnknown);
  const Explanation wide = solver.Explain(claim, Witnesses::k120Bits);
  EXPECT_EQ(wide.ToString(), "refuted at m = 3, n = 9223372036854775808");
  EXPECT_EQ(wide.verdict.witness, (Binding{{"m", 3}}));
}

// The first query after long assumptions is tried without them, and long texts are remembered.
TEST(IndexTest, LongAssumptionsCountFromTheFirstQuery) {
  RandomQueries queries(5);
  Solver solver({.smt_rlimit = 0});
  std::vector<std::string> earlier = {"True"};
  std::map<Outcome, int> tally;
  for (size_t i = 0; i < 500; ++i) {
    Query query = queries.Arbitrary();
    for (size_t more = 0; more < 2; ++more) {
      earlier.push_back(absl::StrCat(queries.Arbitrary().claim, " or ", queries.Arbitrary().claim));
      query.assumptions.push_back(earlier[earlier.size() / 2]);
    }
    if (i % 4 == 0) query.claim = earlier[earlier.size() / 2];
    if (i % 10 == 0) query.assumptions.push_back("not (" + query.assumptions.back() + ")");
    const Answers answers = Ask(solver, query);
    ++tally[answers.verdict.outcome];
    ASSERT_EQ(FindFault(query, answers, nullptr), "");
    Solver fresh({.smt_rlimit = 0});
    EXPECT_EQ(Ask(fresh, query).verdict.witness, answers.verdict.witness);
    if (i % 10 == 0) {
      EXPECT_FALSE(answers.verdict.refuted());
    }
  }
  EXPECT_GT(tally[Outcome::kProved], 100);
  EXPECT_GT(tally[Outcome::kRefuted], 50);
  EXPECT_GT(tally[Outcome::kInconsistent], 40);
}

}  // namespace
}  // namespace dimsat::oracle
