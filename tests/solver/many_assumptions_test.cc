// Answers must not depend on how many assumptions there are, or on their order.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "oracle/differential.h"

namespace dimsat::many_assumptions {
namespace {

using Texts = std::vector<std::string>;

template <typename T>
void Shuffle(std::vector<T>& items, std::mt19937& random) {
  for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random() % i]);
}

Solver Assuming(const Texts& facts) {
  Solver solver({.smt_rlimit = 0});
  for (const std::string& fact : facts) solver.Assume(*solver.ParsePredicate(fact));
  return solver;
}

std::string Simplified(Solver& solver, const std::string& text) {
  return solver.Simplify(*solver.ParseDim(text)).ToString();
}

Outcome Decided(Solver& solver, const std::string& claim) {
  return solver.Prove(*solver.ParsePredicate(claim)).outcome;
}

// `schema` for each number below `count`, which stands for `#`. The next one stands for `@`.
Texts Each(int count, const std::string& schema) {
  Texts texts(static_cast<size_t>(count));
  for (int i = 0; i < count; ++i) {
    for (const char c : schema) {
      texts[static_cast<size_t>(i)] +=
          c == '#' || c == '@' ? std::to_string(i + (c == '@' ? 1 : 0)) : std::string(1, c);
    }
  }
  return texts;
}

TEST(ManyAssumptions, ThatAreOfNoUseHideNothing) {
  std::mt19937 random(1);
  for (const char* noise : {"p# <= q#", "p# * q# >= 7", "p# < p@", "p# % 3 == 1 or q# == 5",
                            "a <= p#", "b <= p# + q#", "c <= p# and p# <= w"}) {
    for (const int count : {30, 62, 300}) {
      Texts facts = Each(count, noise);
      facts.insert(facts.end(), {"a <= b", "b <= c", "c <= d"});
      Shuffle(facts, random);
      Solver solver = Assuming(facts);
      SCOPED_TRACE(absl::StrCat(count, " times ", noise));
      EXPECT_EQ(Simplified(solver, "min(a, d)"), "a");
      EXPECT_EQ(Decided(solver, "a <= d"), Outcome::kProved);
      EXPECT_EQ(Decided(solver, "a < d"), Outcome::kRefuted);
    }
  }
}

TEST(ManyAssumptions, LetABoundThroughADeadEnd) {
  Texts facts = Each(100, "a <= p#");
  facts.emplace_back("p7 <= 10");
  Solver solver = Assuming(facts);
  EXPECT_EQ(Simplified(solver, "min(a, 10)"), "a");
}

// Floyd and Warshall's algorithm says how far each symbol can exceed each other.
TEST(ManyAssumptions, OnDifferencesAgreeWithShortestPathsInAnyOrder) {
  constexpr size_t kCount = 48;
  constexpr int kUnbounded = 1 << 20;
  std::mt19937 random(2);
  for (int round = 0; round < 6; ++round) {
    std::vector lead(kCount, std::vector(kCount, kUnbounded));
    std::vector<std::tuple<size_t, size_t, int>> edges;
    for (size_t i = 0; i < kCount; ++i) {
      lead[i][i] = 0;
      if (i > 0) edges.emplace_back(i - 1, i, random() % 5);
      const size_t other = random() % kCount;
      if (i % 4 == 0 && other != i) edges.emplace_back(i, other, 1 + random() % 60);
    }
    for (const auto& [i, j, gap] : edges) lead[i][j] = std::min(lead[i][j], gap);
    for (size_t k = 0; k < kCount; ++k) {
      for (size_t i = 0; i < kCount; ++i) {
        for (size_t j = 0; j < kCount; ++j)
          lead[i][j] = std::min(lead[i][j], lead[i][k] + lead[k][j]);
      }
    }

    Texts names = Each(kCount, "x#");
    Solver solver({.smt_rlimit = 0});
    for (const std::string& name : names) solver.Symbol(name);
    Shuffle(names, random);
    Shuffle(edges, random);
    const auto claim = [&](size_t i, size_t j, int gap) {
      return solver.Symbol(names[i]) <= solver.Symbol(names[j]) + gap;
    };
    for (const auto& [i, j, gap] : edges) solver.Assume(claim(i, j, gap));
    for (int question = 0; question < 8; ++question) {
      const size_t i = random() % (kCount / 2);
      const size_t j = kCount / 2 + random() % (kCount / 2);
      EXPECT_TRUE(solver.Proves(claim(i, j, lead[i][j])));
      EXPECT_FALSE(solver.Proves(claim(i, j, lead[i][j] - 1)));
      EXPECT_TRUE(solver.Prove(claim(i, j, lead[i][j] - 1)).refuted());
    }
  }
}

// Enough premises for the symbols to be eliminated one by one, in a range that brute force covers.
TEST(ManyAssumptions, OnSumsAgreeWithBruteForce) {
  std::mt19937 random(3);
  const auto comparison = [&] {
    constexpr std::array kRelations = {"<=", "<=", ">=", ">=", "==", "!="};
    const auto name = [&] { return static_cast<char>('a' + random() % 3); };
    const std::array<char, 3> names = {name(), name(), name()};
    const std::array<unsigned, 2> numbers = {1 + static_cast<unsigned>(random() % 4) / 3,
                                             static_cast<unsigned>(random() % 6)};
    return absl::StrFormat("%d * %c + %c %s %c + %d", numbers[0], names[0], names[1],
                           kRelations[random() % kRelations.size()], names[2], numbers[1]);
  };
  for (int round = 0; round < 100; ++round) {
    Texts facts = {comparison(), comparison(), "a <= 5", "b <= 5", "c <= 5"};
    const oracle::Query query{{}, facts, comparison(), "0"};
    // They rule out no value of a, b or c.
    for (const std::string& fact : Each(30, "p# <= p@")) facts.push_back(fact);
    facts.insert(facts.end(), {"a <= p0", "b <= p9", "c <= p20"});
    Solver solver = Assuming(facts);
    solver.set_budgets({.samples = 0, .smt_rlimit = 0});
    const oracle::Answers answers = oracle::AskInPlace(solver, query);
    EXPECT_NE(answers.verdict.outcome, Outcome::kUnknown) << query.claim;
    ASSERT_EQ(oracle::FindFault(query, answers, nullptr), "");
  }
}

TEST(ManyAssumptions, ThatAreEquationsMakeTermsInProportion) {
  for (const char* schema : {"x# == x@ + 1", "x@ + 1 == x#", "x# == x@ + s", "x# == x@ + y#"}) {
    const auto terms_for = [&](int count) {
      Solver solver = Assuming(Each(count, schema));
      EXPECT_EQ(Decided(solver, absl::StrCat("x0 >= x", count)), Outcome::kProved) << schema;
      return solver.statistics().terms;
    };
    EXPECT_LT(terms_for(600), 6 * terms_for(150)) << schema;
  }
}

TEST(ManyAssumptions, OnOneSymbolDoNotKeepItsBoundFromOldTerms) {
  Solver solver = Assuming(Each(200, "min(h + 1, 50) + # <= p#"));
  solver.Assume(solver.Symbol("h") <= 9);
  EXPECT_EQ(solver.Bounds(*solver.ParseDim("min(h + 1, 50)")).max, 10);
}

TEST(ManyAssumptions, GiveOnlyTheRingAsTheirConflict) {
  std::mt19937 random(4);
  for (const char* relation : {"==", ">="}) {
    Texts facts = Each(60, absl::StrCat("x# ", relation, " x@ + 1"));
    facts.emplace_back("x60 >= x0");
    for (const std::string& fact : Each(40, "x# <= p#")) facts.push_back(fact);
    Shuffle(facts, random);
    Solver solver = Assuming(facts);
    const std::vector<Predicate> conflict = solver.Conflict();
    EXPECT_EQ(conflict.size(), 61U);
    for (const Predicate& fact : conflict) EXPECT_EQ(fact.ToString().find('p'), std::string::npos);
  }
}

TEST(ManyOperands, LoseThoseThatAreDominatedWhereverTheyStand) {
  Solver solver({.smt_rlimit = 0});
  Dim all = solver.Symbol("x0");
  Dim kept = all;
  for (int i = 1; i < 60; ++i) {
    const Dim operand = solver.Symbol(absl::StrCat("x", i));
    all = Min(all, operand);
    if (i != 57 && i != 59) kept = Min(kept, operand);
  }
  for (const char* fact : {"x58 <= y", "y <= x59", "x57 >= 100", "x40 <= 100"})
    solver.Assume(*solver.ParsePredicate(fact));
  EXPECT_EQ(solver.Simplify(all).ToString(), kept.ToString());
}

}  // namespace
}  // namespace dimsat::many_assumptions
