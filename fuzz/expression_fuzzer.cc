// Each line is an expression. Conditions before the last line are assumed, and what the solver says
// of the last one is checked by evaluation. The symbols x and y are signed.
#include <algorithm>
#include <variant>

#include "dimsat/solver.h"
#include "harness.h"

namespace dimsat::fuzz {
namespace {

class Query {
 public:
  void Run(std::string_view text) {
    Note(solver_.Symbol("x", Domain::kSigned) + solver_.Symbol("y", Domain::kSigned));
    for (size_t end = text.find('\n'); end < text.size() - 1; end = text.find('\n')) {
      if (const auto fact = solver_.ParsePredicate(text.substr(0, end)); fact.ok()) {
        facts_.push_back(*fact);
        Note(*fact);
        solver_.Assume(*fact);
      }
      text.remove_prefix(end + 1);
    }
    if (const auto last = solver_.Parse(text.substr(0, text.find('\n'))); last.ok()) {
      std::visit([this](const auto& expression) { Check(expression); }, *last);
    }
  }

 private:
  template <typename Expression>
  void Note(const Expression& expression) {
    for (const Dim& symbol : expression.Symbols()) names_.push_back(*symbol.AsSymbol());
  }

  // Some small bindings at which every assumption holds.
  std::vector<Binding> Bindings() const {
    constexpr int64_t kSizes[] = {0, 1, 2, 8, 3, 16, 1, 7, 12, 5, 64};
    std::vector<Binding> bindings;
    for (size_t round = 0; round < 24; ++round) {
      Binding binding;
      for (size_t i = 0; i < names_.size(); ++i) {
        const bool negative = (names_[i] == "x" || names_[i] == "y") && (round + i) % 3 == 0;
        const int64_t size = kSizes[(round + i * (round / 4)) % std::size(kSizes)];
        binding[names_[i]] = negative ? -size : size;
      }
      const auto holds = [&](const Predicate& p) {
        return Solver::Evaluate(p, binding).value_or(false);
      };
      if (std::all_of(facts_.begin(), facts_.end(), holds)) bindings.push_back(binding);
    }
    return bindings;
  }

  template <typename Expression>
  void Check(const Expression& expression) {
    if (!expression.ok()) return;
    Note(expression);
    const std::string text = expression.ToString();
    const Expression simplified = solver_.Simplify(expression);
    const auto reread = solver_.Parse(text);
    for (const Binding& binding : Bindings()) {
      const auto value = Solver::Evaluate(expression, binding);
      if (!value.ok()) continue;
      // Another form may overflow where this one does not, so only two values can disagree.
      const auto agrees = [&](const Expression& other) {
        return Solver::Evaluate(other, binding).value_or(*value) == *value;
      };
      Expect(agrees(simplified), text + " equals its simplification " + simplified.ToString());
      Expect(!reread.ok() || agrees(std::get<Expression>(*reread)), text + " reads back");
      CheckValue(expression, *value);
    }
  }

  void CheckValue(const Dim& dim, int64_t value) {
    const Range range = solver_.Bounds(dim);
    Expect(range.min.value_or(value) <= value && value <= range.max.value_or(value),
           dim.ToString() + " is within its bounds");
  }

  void CheckValue(const Predicate& claim, bool value) {
    if (!outcome_) outcome_ = solver_.Prove(claim).outcome;
    Expect(outcome_ != Outcome::kInconsistent, "assumptions that hold are consistent");
    Expect(value || outcome_ != Outcome::kProved, claim.ToString() + " is not proved");
  }

  // Z3 is not instrumented, and would take most of the time.
  Solver solver_{{.linear_steps = 20000, .smt_rlimit = 0}};
  std::vector<Predicate> facts_;
  std::vector<std::string> names_;
  std::optional<Outcome> outcome_;
};

}  // namespace
}  // namespace dimsat::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  dimsat::fuzz::Query().Run(dimsat::fuzz::TextOf(data, size));
  return 0;
}
