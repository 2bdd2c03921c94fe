#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "dimsat/advice.h"
#include "dimsat/binder.h"
#include "dimsat/check.h"
#include "dimsat/op_rules.h"
#include "dimsat/status_macros.h"
#include "lookup.h"

namespace dimsat {
namespace analysis {
namespace {

// An op without a rule that `value` comes from, or null.
const Node* UnsupportedBefore(const Graph& graph, const Inference& inference, ValueId value) {
  if (inference.unsupported.empty()) return nullptr;
  const std::vector<const Node*> producers = ProducersOf(graph);
  std::vector<bool> is_seen(graph.values.size());
  for (std::vector<ValueId> open = {value}; !open.empty();) {
    const ValueId id = open.back();
    open.pop_back();
    if (id == kAbsent || is_seen[id] || producers[id] == nullptr) continue;
    is_seen[id] = true;
    const Node& node = *producers[id];
    if (std::ranges::binary_search(inference.unsupported, RuleName(node))) return &node;
    open.insert(open.end(), node.inputs.begin(), node.inputs.end());
    for (const Region& region : node.regions)
      open.insert(open.end(), region.results.begin(), region.results.end());
  }
  return nullptr;
}

// With NoDim() for an extent that may be anything.
absl::StatusOr<Shape> ParseExpected(Inference& inference, std::string text) {
  std::ranges::replace(text, '?', '_');
  DIMSAT_ASSIGN_OR_RETURN(std::vector<Dim> dims, inference.solver.ParseShape(text));
  for (Dim& dim : dims) {
    if (dim.AsSymbol() == "_") dim = NoDim();
    for (const Dim& symbol : dim.Symbols()) {
      if (InfoOf(inference, symbol) != nullptr) continue;
      return absl::InvalidArgumentError(absl::StrFormat(
          "`%s` is no symbol of the model; write _ for any extent", symbol.ToString()));
    }
  }
  return Shape(std::move(dims));
}

class ShapeChecker {
 public:
  ShapeChecker(const Graph& graph, Inference& inference, ValueId id,
               const std::vector<SizeRange>& ranges)
      : graph_(graph), inference_(inference), id_(id) {
    for (const SizeRange& range : ranges)
      within_ = within_ && IsWithin(inference.solver.Symbol(range.symbol), range);
  }

  void Judge(const Shape& expected, Judgement& judgement) {
    const Symbolic& value = inference_.values[id_];
    judgement.reason = "it is " + value.Like().ToString();
    if (const Node* gap = UnsupportedBefore(graph_, inference_, id_)) {
      judgement.reason = absl::StrFormat("it comes from %s, and there is no rule for %s",
                                         graph_.NameOf(*gap), RuleName(*gap));
    } else if (inference_.solver.Prove(!within_).proved()) {
      judgement.reason = "the model accepts no size in the ranges";
    } else if (value.is_list() || (value.ranked() && value.shape().rank() != expected.rank())) {
      judgement.outcome = Outcome::kRefuted;
    } else if (value.ranked()) {
      judgement.outcome = Outcome::kProved;
      for (int64_t axis = 0; axis < expected.rank() && judgement.outcome != Outcome::kRefuted;
           ++axis) {
        if (expected[axis].ok()) JudgeAxis(axis, expected[axis], judgement);
      }
    }
    if (judgement.outcome == Outcome::kProved) judgement.reason.clear();
  }

 private:
  void JudgeAxis(int64_t axis, const Dim& expected, Judgement& judgement) {
    const Predicate same = inference_.values[id_].shape()[axis] == expected;
    if (inference_.solver.Prove(!within_ || same).proved()) return;
    judgement.outcome = Outcome::kUnknown;
    // The solver takes a symbol that is computed, or depends on data, to be free.
    std::vector<Binding> candidates = ExampleSizes(inference_, SIZE_MAX);
    candidates.insert(candidates.begin(),
                      inference_.solver.Explain(!within_ || same).verdict.witness);
    for (Binding& sizes : candidates) {
      std::erase_if(sizes, [&](const auto& size) {
        const auto info = std::ranges::find(inference_.symbols, size.first, &SymbolInfo::name);
        return info == inference_.symbols.end() || info->origin != Origin::kInput;
      });
      const absl::StatusOr<int64_t> wanted =
          Solver::Evaluate(expected, WithComputed(inference_, sizes));
      if (!wanted.ok() || !Solver::Evaluate(within_, sizes).value_or(false)) continue;
      absl::StatusOr<SizedInference> sized = InferAt(graph_, inference_, sizes);
      if (!sized.ok() || !sized->inference) continue;
      const Dim actual = sized->inference->values[id_].shape()[axis];
      if (!sized->inference->solver.Proves(actual != *wanted)) continue;
      judgement.outcome = Outcome::kRefuted;
      judgement.counterexample = std::move(sizes);
      absl::StrAppendFormat(&judgement.reason, ", so axis %d is %s and not %d", axis,
                            actual.ToString(), *wanted);
      return;
    }
  }

  const Graph& graph_;
  Inference& inference_;
  const ValueId id_;
  Predicate within_ = true;
};

}  // namespace
}  // namespace analysis

absl::StatusOr<Judgement> CheckShape(const Graph& graph, Inference& given,
                                     std::string_view expectation,
                                     const std::vector<SizeRange>& given_ranges) {
  if (given.conflict) return absl::FailedPreconditionError(given.conflict->message);
  const std::string text(expectation);
  const auto fail = [&](std::string_view cause) {
    return absl::InvalidArgumentError(absl::StrFormat("expectation `%s`: %s", text, cause));
  };
  const size_t equals = text.rfind('=', text.rfind('['));
  if (equals == std::string::npos) return fail("expected VALUE=[n, 3, ...]");
  const std::string name(absl::StripAsciiWhitespace(text.substr(0, equals)));
  const ValueId id = analysis::FindValue(graph, name);
  if (id == kAbsent) return fail("the model has no such value");
  DIMSAT_ASSIGN_OR_RETURN(const std::vector<SizeRange> ranges,
                          analysis::BySymbol(given, given_ranges));
  DIMSAT_ASSIGN_OR_RETURN(std::optional<Inference> wider,
                          analysis::AllowingEmpty(graph, given, ranges));
  Inference& inference = wider ? *wider : given;
  // The padding keeps the columns in an error those of the text.
  const absl::StatusOr<Shape> expected =
      analysis::ParseExpected(inference, std::string(equals + 1, ' ') + text.substr(equals + 1));
  if (!expected.ok()) return fail(std::string(expected.status().message()));
  Judgement judgement = {.question = name + " has the shape " + expected->ToString()};
  analysis::ShapeChecker(graph, inference, id, ranges).Judge(*expected, judgement);
  return judgement;
}

}  // namespace dimsat
