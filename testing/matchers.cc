#include "dimsat/matchers.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace dimsat::testing {
namespace {

std::string ValueText(const Dim& dim, const Binding& binding) {
  const absl::StatusOr<int64_t> value = Solver::Evaluate(dim, binding);
  return value.ok() ? absl::StrCat(*value) : std::string(value.status().message());
}

// Empty if the two are proved equal.
std::string Difference(Solver& solver, const Dim& actual, const Dim& expected) {
  if (solver.Prove(actual == expected).proved()) return "";
  const Explanation explanation = solver.Explain(actual == expected);
  const std::string forms = absl::StrCat("simplifies to ", solver.Simplify(actual).ToString(),
                                         ", against ", solver.Simplify(expected).ToString());
  if (!explanation.verdict.refuted()) return absl::StrCat(forms, "; ", explanation.ToString());
  const Binding& witness = explanation.verdict.witness;
  if (witness.empty()) return forms;
  return absl::StrCat(forms, "; at ", absl::StrJoin(witness, ", ", absl::PairFormatter(" = ")),
                      " they are ", ValueText(actual, witness), " and ",
                      ValueText(expected, witness));
}

bool Fail(std::ostream* out, const std::string& explanation) {
  if (out != nullptr) *out << explanation;
  return false;
}

std::string Unreadable(const absl::Status& status) {
  return absl::StrCat("an expectation that cannot be read (", status.message(), ")");
}

struct DimMatcher {
  using is_gtest_matcher = void;

  bool MatchAndExplain(const Dim& actual, std::ostream* out) const {
    if (!expected.ok()) return false;
    const std::string difference = Difference(*solver, actual, *expected);
    return difference.empty() || Fail(out, "which " + difference);
  }
  void DescribeTo(std::ostream* out) const {
    *out << "is equivalent to "
         << (expected.ok() ? expected->ToString() : Unreadable(expected.status()));
  }
  void DescribeNegationTo(std::ostream* out) const { DescribeTo(&(*out << "is not proved: ")); }

  Solver* solver;
  absl::StatusOr<Dim> expected;
};

struct ProofMatcher {
  using is_gtest_matcher = void;

  bool MatchAndExplain(const Predicate& claim, std::ostream* out) const {
    return solver->Prove(claim).proved() ||
           Fail(out, absl::StrCat("which simplifies to ", solver->Simplify(claim).ToString(),
                                  " and is ", solver->Explain(claim).ToString()));
  }
  static void DescribeTo(std::ostream* out) { *out << "is proved"; }
  static void DescribeNegationTo(std::ostream* out) { *out << "is not proved"; }

  Solver* solver;
};

}  // namespace

::testing::Matcher<const Dim&> IsDim(Solver& solver, const Dim& expected) {
  return DimMatcher{&solver, expected};
}

::testing::Matcher<const Dim&> IsDim(Solver& solver, std::string_view expected) {
  return DimMatcher{&solver, solver.ParseDim(expected)};
}

::testing::Matcher<const Predicate&> IsProvedBy(Solver& solver) { return ProofMatcher{&solver}; }

ShapeMatcher::ShapeMatcher(Solver& solver, absl::StatusOr<std::vector<Dim>> expected)
    : solver_(&solver), expected_(std::move(expected)) {}

bool ShapeMatcher::MatchAndExplain(std::span<const Dim> actual, std::ostream* out) const {
  if (!expected_.ok()) return false;
  if (actual.size() != expected_->size()) {
    return Fail(out, absl::StrCat("whose rank is ", actual.size(), ", not ", expected_->size()));
  }
  for (size_t axis = 0; axis < actual.size(); ++axis) {
    const std::string difference = Difference(*solver_, actual[axis], (*expected_)[axis]);
    if (!difference.empty()) return Fail(out, absl::StrCat("whose axis ", axis, " ", difference));
  }
  return true;
}

void ShapeMatcher::DescribeTo(std::ostream* out) const {
  *out << "is equivalent to "
       << (expected_.ok()
               ? absl::StrCat("[", absl::StrJoin(*expected_, ", ", absl::StreamFormatter()), "]")
               : Unreadable(expected_.status()));
}

void ShapeMatcher::DescribeNegationTo(std::ostream* out) const {
  DescribeTo(&(*out << "is not proved: "));
}

ShapeMatcher IsShape(Solver& solver, std::vector<Dim> expected) {
  return {solver, std::move(expected)};
}

ShapeMatcher IsShape(Solver& solver, std::string_view expected) {
  return {solver, solver.ParseShape(expected)};
}

}  // namespace dimsat::testing
