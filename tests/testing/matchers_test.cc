#include "dimsat/matchers.h"

#include <gtest/gtest.h>

namespace dimsat::testing {
namespace {

using ::testing::HasSubstr;

template <typename T, typename M>
std::string FailureOf(const T& value, const M& matcher) {
  ::testing::StringMatchResultListener listener;
  EXPECT_FALSE(::testing::ExplainMatchResult(matcher, value, &listener));
  return listener.str();
}

class MatchersTest : public ::testing::Test {
 protected:
  Solver solver_;
  Dim h_ = solver_.Symbol("h");
  std::vector<Dim> shape_ = {3, FloorDiv(h_ - 1, 2) + 1};
};

TEST_F(MatchersTest, MatchWhatIsProved) {
  EXPECT_THAT(shape_, IsShape(solver_, "[3, ceildiv(h, 2)]"));
  EXPECT_THAT(std::optional(shape_), IsShape(solver_, {3, h_ - FloorDiv(h_, 2)}));
  EXPECT_THAT(shape_[1] <= h_, IsProvedBy(solver_));
  solver_.Assume(Mod(h_, 2) == 0);
  EXPECT_THAT(shape_[1], IsDim(solver_, "h // 2"));
}

TEST_F(MatchersTest, FailuresShowBothFormsAndABinding) {
  EXPECT_EQ(FailureOf(shape_, IsShape(solver_, "[3, h // 2]")),
            "whose axis 1 simplifies to (h + 1) // 2, against h // 2; at h = 1 they are 1 and 0");
  EXPECT_THAT(FailureOf(h_, IsDim(solver_, Max(h_, 4))), HasSubstr("at h = 0 they are 0 and 4"));
  EXPECT_THAT(FailureOf(h_ < 5, IsProvedBy(solver_)), HasSubstr("refuted at h = 5"));
  EXPECT_EQ(FailureOf(shape_, IsShape(solver_, "[3]")), "whose rank is 2, not 1");
  EXPECT_EQ(FailureOf(std::optional<std::vector<Dim>>(), IsShape(solver_, "[]")),
            "whose rank is unknown");
}

TEST_F(MatchersTest, NothingMatchesUnderAContradictionOrABadExpectation) {
  const auto unreadable = IsDim(solver_, "h +");
  FailureOf(h_, unreadable);
  EXPECT_THAT(::testing::DescribeMatcher<const Dim&>(unreadable), HasSubstr("column 4"));
  solver_.Assume(h_ > 3 && h_ < 2);
  EXPECT_THAT(FailureOf(h_, IsDim(solver_, h_)), HasSubstr("inconsistent"));
}

}  // namespace
}  // namespace dimsat::testing
