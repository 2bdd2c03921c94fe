// Texts that repeat their parts, as a graph does when it is printed as a tree.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "dimsat/solver.h"
#include "oracle/oracle.h"

namespace dimsat {
namespace {

using Texts = std::vector<std::string>;

// Fills each `$` of a form with one of the latest parts, so that these recur.
std::string TextOfAGraph(std::mt19937_64& random, const Texts& forms, const Texts& claims) {
  Texts parts = {"(width * 3 + height)", "(height - 2 * depth)", "depth", "0",
                 "(3 + 4 + 5 - 10 + 0)"};
  std::shuffle(parts.begin(), parts.end(), random);
  const auto fill = [&](const Texts& choices) {
    std::string text;
    for (const char c : choices[random() % choices.size()]) {
      text += c == '$' ? parts[parts.size() - 1 - random() % 3] : std::string(1, c);
    }
    return text;
  };
  for (int i = 0; i < 4; ++i) parts.push_back(fill(forms));
  return fill(claims);
}

// The same, in which no group is spelled as another is.
std::string WithoutRepeats(const std::string& text) {
  std::string spaced;
  size_t groups = 0;
  for (const char c : text) {
    spaced += c;
    for (size_t bits = c == '(' ? ++groups : 0; bits != 0; bits /= 2) spaced += " \t"[bits % 2];
  }
  return spaced;
}

// Shows the terms, the order in which they were made, and the symbols.
std::string Saved(const std::string& text) {
  Solver solver;
  const absl::StatusOr<Predicate> claim = solver.ParsePredicate(text);
  return claim.ok() ? *solver.Save({*claim}) : "refused";
}

const Texts kForms = {
    "($ + $)", "($ - $)",   "($ * 2)",       "($ // 3)",      "($ // $)",
    "($ % $)", "min($, $)", "max($, $ + 1)", "ceildiv($, $)", "select(($ < $ + 1000000000), $, $)"};
const Texts kClaims = {
    "$ == $", "$ <= $", "$ > $", "$ != $", "$ + 1 >= $", "$ - $ < 1", "($ < $ + 0) or ($ < $ + 0)"};

TEST(RepeatsTest, MeanWhatTheySay) {
  std::mt19937_64 random(1);
  int undefined = 0;
  for (int i = 0; i < 1000; ++i) {
    const std::string text = TextOfAGraph(random, kForms, kClaims);
    Solver solver;
    const absl::StatusOr<Predicate> claim = solver.ParsePredicate(text);
    ASSERT_TRUE(claim.ok()) << text;
    const oracle::Expression expression = oracle::Parse(text);
    for (int point = 0; point < 8; ++point) {
      Binding binding;
      for (const char* name : {"width", "height", "depth"})
        binding[name] = static_cast<int64_t>(random() % 5);
      const auto expected = oracle::Evaluate(expression, {binding.begin(), binding.end()});
      const absl::StatusOr<bool> value = solver.Evaluate(*claim, binding);
      ASSERT_EQ(value.ok(), expected.has_value()) << text;
      if (expected) {
        ASSERT_EQ(*value, *expected == 1) << text;
      }
      undefined += expected ? 0 : 1;
    }
  }
  EXPECT_GT(undefined, 100);
}

TEST(RepeatsTest, GiveTheTermsOfTheSameTextWithoutThem) {
  Texts forms = kForms;
  // The parser copies, drops or moves the code of these.
  forms.insert(forms.end(),
               {"($ if $ > $ else $)", "($ < $ < $)", "($ ** 2)", "($ ** 0)",
                "($ << (3 + 4 + 5 - 10 + 0))", "Mul($, 1 / ($), $)", "($ > 1 if $ > 2 else $ > 3)",
                "($ > 1 if $ > 2 else $)", "($ + (signed(offset) - 1))"});
  std::mt19937_64 random(2);
  int read = 0;
  for (int i = 0; i < 1000; ++i) {
    const std::string text = TextOfAGraph(random, forms, kClaims);
    const std::string saved = Saved(text);
    ASSERT_EQ(saved, Saved(WithoutRepeats(text))) << text;
    read += saved == "refused" ? 0 : 1;
  }
  EXPECT_GT(read, 900);
}

TEST(RepeatsTest, AreReadOnce) {
  // Written out, it has more parts than a text may.
  std::string text = "(width * 3 + height)";
  for (int i = 0; i < 16; ++i) text = "(" + text + " + " + text + ")";
  Solver solver;
  EXPECT_EQ(solver.ParseDim(text)->ToString(), "65536 * height + 196608 * width");
  EXPECT_THAT(std::string(solver.ParseExpr(text).status().message()),
              ::testing::HasSubstr("more than 200000 parts"));
}

TEST(RepeatsTest, AreReadAlikeHoweverOftenTheTextHasCome) {
  const std::string huge = "(a * 2**100 * 2**100 + b)";
  const std::string deep = "(width * 3 + height + " + std::string(300, '-') + "1)";
  Solver solver;
  for (const std::string& text :
       {huge + " == " + huge, deep + " <= " + "(1 + " + std::string(200, '-') + deep + ")"}) {
    for (int time = 0; time < 3; ++time) {
      const absl::StatusOr<Predicate> claim = solver.ParsePredicate(text);
      EXPECT_TRUE(claim.ok() && claim->IsTrue()) << claim.status() << ", at time " << time;
    }
  }
}

}  // namespace
}  // namespace dimsat
