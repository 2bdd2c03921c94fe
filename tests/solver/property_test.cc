#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

#include "dimsat/formulas.h"
#include "oracle/differential.h"

namespace dimsat::oracle {
namespace {

Query NthQuery(RandomQueries& queries, int n) {
  return n % 8 == 0 ? queries.AboutShapes() : queries.Arbitrary();
}

TEST(PropertyTest, AnswersAgreeWithBruteForceAndZ3) {
  constexpr int kCount = 2000;
  Solver solver({.smt_timeout_ms = 20});
  RandomQueries queries(2);
  Z3 z3(/*timeout_ms=*/5);
  std::map<Outcome, int> tally;
  for (int i = 0; i < kCount; ++i) {
    const Query query = NthQuery(queries, i);
    const Answers answers = Ask(solver, query);
    ++tally[answers.verdict.outcome];
    ASSERT_EQ(FindFault(query, answers, &z3), "");
  }
  EXPECT_GT(tally[Outcome::kProved], kCount / 4);
  EXPECT_GT(tally[Outcome::kRefuted], kCount / 8);
  EXPECT_LT(tally[Outcome::kUnknown], kCount / 50);
}

// One solver keeps its e-graph from query to query, under assumptions that pile up and unwind.
TEST(PropertyTest, WhatEarlierQueriesLeftBehindChangesNoTruth) {
  RandomQueries queries(3);
  for (int round = 0; round < 60; ++round) {
    Solver solver({.smt_rlimit = 0});
    Query all = queries.Arbitrary();
    all.assumptions.clear();
    for (const std::string& name : all.signed_names) solver.Symbol(name, Domain::kSigned);
    std::vector<std::unique_ptr<Solver::Scope>> scopes;
    for (int step = 0; step < 16; ++step) {
      const Query next = queries.Arbitrary();
      if (step % 5 == 4 && !scopes.empty()) {
        scopes.pop_back();
        all.assumptions.pop_back();
      } else if (step % 2 == 1 && !next.assumptions.empty()) {
        scopes.push_back(std::make_unique<Solver::Scope>(solver));
        all.assumptions.push_back(next.assumptions[0]);
        solver.Assume(*solver.ParsePredicate(next.assumptions[0]));
      }
      all.claim = next.claim;
      all.expression = next.expression;
      ASSERT_EQ(FindFault(all, AskInPlace(solver, all), nullptr), "");
    }
  }
}

TEST(PropertyTest, TheCheckerNoticesWrongAnswers) {
  const Query query{{}, {"a >= 1"}, "a // 2 * 2 == a", "min(a, 3)"};
  const Answers right{{Outcome::kRefuted, Rung::kSampling, {{"a", 1}}}, false, "min(3, a)", {1, 3}};
  EXPECT_EQ(FindFault(query, right, nullptr), "");
  std::vector<Answers> wrong(5, right);
  wrong[0].verdict = {Outcome::kProved};
  wrong[1].verdict = {Outcome::kInconsistent};
  wrong[2].verdict.witness["a"] = 2;
  wrong[3].simplified = "a";
  wrong[4].bounds.max = 2;
  for (const Answers& answers : wrong) EXPECT_NE(FindFault(query, answers, nullptr), "");

  Z3 z3(/*timeout_ms=*/20000);
  EXPECT_NE(FindFault({{}, {}, "a != 1000", "a"}, {{Outcome::kProved}, true, "a"}, &z3), "");
}

TEST(PropertyTest, PrintingAndEvaluationMeanWhatPythonMeans) {
  RandomQueries queries(4);
  for (int i = 0; i < 600; ++i) {
    const std::string text = queries.Arbitrary().expression;
    Solver solver;
    const std::vector<Dim> symbols = {solver.Symbol("a", Domain::kSigned),
                                      solver.Symbol("b", Domain::kSigned),
                                      solver.Symbol("c", Domain::kSigned)};
    const Dim dim = *solver.ParseDim("(" + text + ") + 0");
    const Dim reread = *solver.ParseDim(ToPaddleString(dim).value_or(dim.ToString()));
    Formulas formulas = *Formulas::Compile(symbols, {dim, reread});
    const Expression expected = Parse(text);
    ForAll({"a", "b", "c"}, {-5, -1, 0, 1, 6}, [&](const Values& values) {
      const std::optional<__int128> value = Evaluate(expected, values);
      std::array<int64_t, 2> results{};
      formulas.Evaluate(std::array{values.at("a"), values.at("b"), values.at("c")}, results);
      EXPECT_EQ(results[0], static_cast<int64_t>(value.value_or(Formulas::kUndefined))) << text;
      EXPECT_TRUE(!value || results[1] == Formulas::kUndefined || results[1] == results[0]) << text;
      EXPECT_EQ(Solver::Evaluate(dim, values).value_or(Formulas::kUndefined), results[0]) << text;
      return !HasFailure();
    });
  }
}

std::vector<std::string> Transcript(uint64_t seed) {
  Solver solver({.smt_rlimit = 0});
  RandomQueries queries(seed);
  std::vector<std::string> lines;
  for (int i = 0; i < 200; ++i) {
    const Answers answers = Ask(solver, NthQuery(queries, i));
    lines.push_back(Explanation{answers.verdict}.ToString() + answers.simplified);
  }
  solver.set_budgets({.rewrites = 0, .samples = 0, .linear_steps = 0, .smt_timeout_ms = 20000});
  lines.emplace_back(Name(solver.Prove(*solver.ParsePredicate("min(a, b) <= a + b")).by));
  return lines;
}

TEST(ThreadTest, SeparateSolversGiveTheSameAnswersInParallel) {
  std::array<std::vector<std::string>, 4> transcripts;
  {
    std::vector<std::jthread> threads;
    threads.reserve(transcripts.size());
    for (auto& transcript : transcripts) threads.emplace_back([&] { transcript = Transcript(5); });
  }
  EXPECT_THAT(transcripts, ::testing::Each(Transcript(5)));
  EXPECT_EQ(transcripts[0].back(), "smt");
}

}  // namespace
}  // namespace dimsat::oracle
