// GoogleTest matchers that ask a solver, under the assumptions in its scope.
//
//   EXPECT_THAT(width, IsDim(solver, "(w + 1) // 2"));
//   EXPECT_THAT(shape, IsShape(solver, "[n, c, ceildiv(h, 2)]"));
//   EXPECT_THAT(width <= w, IsProvedBy(solver));
//
// Only a proof matches. A failure prints both simplified forms and a binding at which they differ,
// or says why the solver could not tell; so Not(...) also passes on "unknown". The solver must
// outlive the matcher.
#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <ostream>
#include <span>
#include <string_view>
#include <vector>

#include "dimsat/solver.h"

namespace dimsat::testing {

::testing::Matcher<const Dim&> IsDim(Solver& solver, const Dim& expected);
::testing::Matcher<const Dim&> IsDim(Solver& solver, std::string_view expected);

::testing::Matcher<const Predicate&> IsProvedBy(Solver& solver);

// Matches any contiguous container of Dim, or an optional one, which is empty for unknown rank.
class ShapeMatcher {
 public:
  using is_gtest_matcher = void;

  ShapeMatcher(Solver& solver, absl::StatusOr<std::vector<Dim>> expected);

  bool MatchAndExplain(std::span<const Dim> actual, std::ostream* out) const;
  template <typename Dims>
  bool MatchAndExplain(const std::optional<Dims>& actual, std::ostream* out) const {
    if (!actual && out != nullptr) *out << "whose rank is unknown";
    return actual && MatchAndExplain(*actual, out);
  }
  void DescribeTo(std::ostream* out) const;
  void DescribeNegationTo(std::ostream* out) const;

 private:
  Solver* solver_;
  absl::StatusOr<std::vector<Dim>> expected_;
};

ShapeMatcher IsShape(Solver& solver, std::vector<Dim> expected);
ShapeMatcher IsShape(Solver& solver, std::string_view expected);

}  // namespace dimsat::testing
