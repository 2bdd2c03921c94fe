// Both models are put in terms of one variable for each axis of the inputs, and their requirements
// and outputs are proved the same. A difference counts only once it is seen at real sizes.
#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"
#include "dimsat/advice.h"
#include "dimsat/binder.h"
#include "dimsat/check.h"
#include "dimsat/infer_again.h"
#include "dimsat/status_macros.h"
#include "interface.h"
#include "lookup.h"

namespace dimsat {
namespace analysis {
namespace {

// `theirs` in the order of `ours`: by name if they have the same names, and else as they stand.
std::vector<ValueId> Paired(const Graph& graph, std::span<const ValueId> ours, const Graph& other,
                            std::span<const ValueId> theirs) {
  std::vector<ValueId> paired;
  for (const ValueId id : ours) {
    const auto found = std::ranges::find(theirs, NameOfValue(graph, id),
                                         [&](ValueId own) { return NameOfValue(other, own); });
    if (found != theirs.end()) paired.push_back(*found);
  }
  return paired.size() == theirs.size() ? paired : std::vector(theirs.begin(), theirs.end());
}

// Whether two values differ whatever the sizes are.
bool DifferInKind(const Symbolic& a, const Symbolic& b) {
  const auto is_typed = [](const Symbolic& x) { return x.dtype() != DType::kUnknown; };
  return (is_typed(a) && is_typed(b) && (a.dtype() != b.dtype() || a.kind() != b.kind())) ||
         (a.ranked() && b.ranked() && a.shape().rank() != b.shape().rank());
}

class LikenessChecker {
 public:
  LikenessChecker(const Graph& graph, Inference& inference, const Graph& other, Inference& theirs)
      : sides_{Interface(graph, inference, InputsOf(graph),
                         {graph.main.results.begin(), graph.main.results.end()}, solver_),
               Interface(other, theirs, Paired(graph, InputsOf(graph), other, InputsOf(other)),
                         Paired(graph, graph.main.results, other, other.main.results), solver_)} {}

  // The symbols of the other model that stand where `labels` do in this one.
  std::vector<std::string> Counterparts(const std::vector<std::string>& labels) const {
    const std::vector<Dim> ours = sides_[0].Slots();
    const std::vector<Dim> theirs = sides_[1].Slots();
    std::vector<std::string> names;
    for (size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) {
      const SymbolInfo* info = InfoOf(sides_[0].inference, ours[i]);
      if (info == nullptr ||
          std::ranges::count(labels, info->name) + std::ranges::count(labels, info->label) == 0)
        continue;
      if (std::optional<std::string> name = theirs[i].AsSymbol()) names.push_back(*std::move(name));
    }
    return names;
  }

  void Judge(const std::vector<SizeRange>& ranges, Judgement& judgement) {
    judgement.reason = DifferenceInKind();
    if (!judgement.reason.empty()) {
      judgement.outcome = Outcome::kRefuted;
      return;
    }
    if (sides_[0].Slots().size() != sides_[1].Slots().size()) {
      judgement.reason = "an input has a known rank in only one of them";
      return;
    }
    Share(ranges);
    CompareAcceptedSizes();
    CompareOutputs();
    for (const Interface& side : sides_) {
      if (side.inference.has_gaps) Doubt(DescribeGap(side.inference));
    }
    judgement.outcome = doubt_.empty() ? Outcome::kProved : Outcome::kUnknown;
    judgement.reason = doubt_;
    if (doubt_.empty()) return;
    for (const Interface& side : sides_) AddExamples(side);
    for (const Binding& variables : suspects_) {
      const auto holds = [&](const Predicate& fact) {
        return Solver::Evaluate(fact, variables).value_or(true);
      };
      const std::string difference =
          std::ranges::all_of(domain_, holds) ? DifferenceAt(variables) : "";
      if (difference.empty()) continue;
      judgement = {Outcome::kRefuted, judgement.question, difference, sides_[0].SizesAt(variables)};
      return;
    }
  }

 private:
  static constexpr std::array<std::string_view, 2> kWhich = {"this model", "the other"};

  std::string DifferenceInKind() const {
    const auto& [ours, theirs] = sides_;
    if (theirs.inference.conflict)
      return "the other cannot run at any size: " + theirs.inference.conflict->message;
    for (const auto list : {&Interface::inputs, &Interface::outputs}) {
      const std::string_view kind = list == &Interface::inputs ? "input" : "output";
      if ((ours.*list).size() != (theirs.*list).size())
        return absl::StrFormat("this model has %d %ss, and the other %d", (ours.*list).size(), kind,
                               (theirs.*list).size());
      for (size_t i = 0; i < (ours.*list).size(); ++i) {
        const Symbolic& a = ours.inference.values[(ours.*list)[i]];
        const Symbolic& b = theirs.inference.values[(theirs.*list)[i]];
        if (!DifferInKind(a, b)) continue;
        return absl::StrFormat("the %s %s is %s, and in the other %s", kind,
                               NameOfValue(ours.graph, (ours.*list)[i]), a.ToString(),
                               b.ToString());
      }
    }
    return "";
  }

  void Share(const std::vector<SizeRange>& ranges) {
    // Where both models repeat a name or a number, the axes are one variable.
    const std::vector<Dim> ours = sides_[0].Slots();
    const std::vector<Dim> theirs = sides_[1].Slots();
    std::map<std::pair<std::string, std::string>, Dim> pairs;
    for (size_t i = 0; i < ours.size(); ++i) {
      const auto [entry, is_new] = pairs.try_emplace({ours[i].ToString(), theirs[i].ToString()});
      if (is_new)
        entry->second = ours[i].AsConstant() && ours[i].SameAs(theirs[i])
                            ? ours[i]
                            : solver_.FreshSymbol("_axis");
      variables_.push_back(entry->second);
    }
    std::map<std::string, Dim> computed;
    for (Interface& side : sides_) {
      side.Express(variables_, computed);
      for (const Predicate& fact : side.inference.assumes) {
        if (IsDetermined(side.inference, fact)) domain_.push_back(side.Shared(fact));
      }
    }
    for (const Dim& variable : variables_) domain_.push_back(variable <= INT32_MAX);
    for (const SizeRange& range : ranges)
      domain_.push_back(
          IsWithin(sides_[0].Shared(sides_[0].inference.solver.Symbol(range.symbol)), range));
    for (const Predicate& fact : domain_) solver_.Assume(fact);
  }

  void Doubt(std::string reason) {
    if (doubt_.empty()) doubt_ = std::move(reason);
  }

  void Require(const Predicate& claim, std::string_view what) {
    if (solver_.Proves(claim)) return;
    Verdict verdict = solver_.Prove(claim);
    if (verdict.proved() || verdict.outcome == Outcome::kInconsistent) return;
    Doubt(absl::StrFormat("it cannot prove that %s", what));
    if (verdict.refuted() && suspects_.size() < kMaxSuspects)
      suspects_.push_back(solver_.Explain(claim).verdict.witness);
  }

  void CompareAcceptedSizes() {
    for (const size_t side : {0, 1}) {
      const Solver::Scope scope(solver_);
      for (const Predicate& claim : sides_[side].accepts) solver_.Assume(claim);
      for (const Predicate& claim : sides_[1 - side].accepts) {
        const auto is_it = [&](const Predicate& own) { return own.SameAs(claim); };
        if (std::ranges::none_of(sides_[side].accepts, is_it))
          Require(claim, absl::StrFormat("%s accepts all sizes that %s does", kWhich[1 - side],
                                         kWhich[side]));
      }
    }
  }

  void CompareDims(const Dim& a, const Dim& b, std::string_view what) {
    if (a.ok() || b.ok()) Require(sides_[0].Shared(a) == sides_[1].Shared(b), what);
  }

  void CompareValues(const Symbolic& a, const Symbolic& b, std::string_view what) {
    const bool is_alike = a.is_list()
                              ? b.is_list() && a.items().size() == b.items().size() &&
                                    (a.typical() == nullptr) == (b.typical() == nullptr)
                              : a.ranked() && b.ranked() && a.shape().rank() == b.shape().rank();
    if (!is_alike) return Require(Predicate::Unknown(), what);
    CompareDims(a.length(), b.length(), what);
    for (int64_t axis = 0; axis < a.shape().rank(); ++axis)
      CompareDims(a.shape()[axis], b.shape()[axis], what);
    for (size_t i = 0; i < a.items().size(); ++i) CompareValues(a.items()[i], b.items()[i], what);
    if (a.typical() != nullptr) CompareValues(*a.typical(), *b.typical(), what);
  }

  void CompareOutputs() {
    auto& [ours, theirs] = sides_;
    const Solver::Scope scope(solver_);
    for (const Interface& side : sides_) {
      for (const Predicate& claim : side.accepts) solver_.Assume(claim);
    }
    for (size_t i = std::min(ours.data_symbols.size(), theirs.data_symbols.size()); i-- > 0;) {
      for (const auto bound : {&SymbolInfo::min, &SymbolInfo::max}) {
        CompareDims((ours.data_symbols[i]->*bound).value_or(NoDim()),
                    (theirs.data_symbols[i]->*bound).value_or(NoDim()),
                    "the sizes that depend on data have the same bounds");
      }
    }
    for (size_t i = 0; i < ours.outputs.size(); ++i) {
      CompareValues(ours.inference.values[ours.outputs[i]],
                    theirs.inference.values[theirs.outputs[i]],
                    absl::StrFormat("the output %s has the same shape in both",
                                    NameOfValue(ours.graph, ours.outputs[i])));
    }
  }

  void AddExamples(const Interface& side) {
    const std::vector<Dim> slots = side.Slots();
    for (const Binding& sizes : ExampleSizes(side.inference, SIZE_MAX)) {
      Binding& variables = suspects_.emplace_back(sizes);
      for (size_t i = 0; i < slots.size(); ++i)
        variables[variables_[i].ToString()] = Solver::Evaluate(slots[i], sizes).value_or(1);
    }
  }

  std::string DifferenceAt(const Binding& variables) {
    std::array<std::optional<Inference>, 2> runs;
    std::array<std::string, 2> refusals;
    for (const size_t i : {0, 1}) {
      Interface& side = sides_[i];
      const auto holds = [&](const Predicate& fact) {
        return Solver::Evaluate(fact, variables).value_or(true);
      };
      if (!std::ranges::all_of(side.declares, holds)) {
        std::vector<Dim> sizes;
        for (const Dim& variable : variables_)
          sizes.emplace_back(Solver::Evaluate(variable, variables).value_or(1));
        refusals[i] = absl::StrFormat("the extents of its inputs are declared as %s, and not %s",
                                      Shape(side.Slots()).ToString(), Shape(sizes).ToString());
        continue;
      }
      absl::StatusOr<SizedInference> sized =
          InferAt(side.graph, side.inference, side.SizesAt(variables));
      if (!sized.ok() || (sized->rejection && sized->rejection->node.empty())) return "";
      runs[i] = std::move(sized->inference);
      if (sized->rejection) refusals[i] = sized->rejection->message;
    }
    for (const size_t i : {0, 1}) {
      if (runs[i] && !runs[i]->has_gaps && !runs[1 - i])
        return absl::StrFormat("%s runs, but not %s: %s", kWhich[i], kWhich[1 - i],
                               refusals[1 - i]);
    }
    for (size_t i = 0; runs[0] && runs[1] && i < sides_[0].outputs.size(); ++i) {
      const Symbolic& a = runs[0]->values[sides_[0].outputs[i]];
      const Symbolic& b = runs[1]->values[sides_[1].outputs[i]];
      const auto may_agree = [](const Dim& x, const Dim& y) {
        return !x.AsConstant() || !y.AsConstant() || x.SameAs(y);
      };
      if (!a.ranked() || !b.ranked() || std::ranges::equal(a.shape(), b.shape(), may_agree))
        continue;
      return absl::StrFormat("the output %s is %s, and in the other %s",
                             NameOfValue(sides_[0].graph, sides_[0].outputs[i]),
                             a.shape().ToString(), b.shape().ToString());
    }
    return "";
  }

  static constexpr size_t kMaxSuspects = 8;

  Solver solver_;
  std::array<Interface, 2> sides_;
  std::vector<Dim> variables_;
  std::vector<Predicate> domain_;
  std::vector<Binding> suspects_;
  std::string doubt_;
};

}  // namespace
}  // namespace analysis

absl::StatusOr<Judgement> CheckLike(const Graph& graph, Inference& given, const Graph& other,
                                    const std::vector<SizeRange>& given_ranges) {
  using analysis::LikenessChecker;
  if (given.conflict) return absl::FailedPreconditionError(given.conflict->message);
  DIMSAT_ASSIGN_OR_RETURN(const std::vector<SizeRange> ranges,
                          analysis::BySymbol(given, given_ranges));
  DIMSAT_ASSIGN_OR_RETURN(std::optional<Inference> wider,
                          analysis::AllowingEmpty(graph, given, ranges));
  Inference& inference = wider ? *wider : given;
  // What names a symbol is about this model, and reaches the other through the inputs.
  InferOptions options = OptionsOf(inference);
  const std::vector<std::string> may_be_empty = std::exchange(options.allow_empty, {});
  options.assume.clear();
  if (other.dialect != graph.dialect) options.dialect = nullptr;
  DIMSAT_ASSIGN_OR_RETURN(Inference theirs, Infer(other, options));
  options.allow_empty = LikenessChecker(graph, inference, other, theirs).Counterparts(may_be_empty);
  if (!options.allow_empty.empty()) {
    DIMSAT_ASSIGN_OR_RETURN(theirs, Infer(other, options));
  }
  Judgement judgement = {.question =
                             "the two models have the same inputs, outputs and accepted sizes"};
  LikenessChecker(graph, inference, other, theirs).Judge(ranges, judgement);
  return judgement;
}

}  // namespace dimsat
