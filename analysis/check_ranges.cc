#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "box.h"
#include "dimsat/binder.h"
#include "dimsat/check.h"
#include "dimsat/infer_again.h"
#include "dimsat/status_macros.h"
#include "lookup.h"

namespace dimsat {
namespace analysis {
namespace {

// Where the formulas cannot tell, each size is inferred alone, up to this many nodes in all.
constexpr double kMaxNodesInferred = 500'000;

// What no size can settle; empty if there is nothing.
std::string DescribeNeedOfData(const Inference& inference) {
  for (const Requirement& check : inference.checks) {
    if (IsDetermined(inference, check.claim)) continue;
    return absl::StrFormat("on some data it may still fail at %s (%s), which needs that %s",
                           check.node, check.op, check.what);
  }
  return "";
}

// What a run needs of its data, if each size that depends on data is at its bound on one `side`.
std::vector<Predicate> NeedsAtBounds(const Inference& inference,
                                     std::optional<Dim> SymbolInfo::* side) {
  std::vector<Replacement> chosen;
  std::vector<Predicate> needs;
  for (const SymbolInfo& info : inference.symbols) {
    if (IsDetermined(inference, info.symbol)) continue;
    const Dim size = Substitute((info.*side).value_or(info.min.value_or(1)), chosen);
    chosen.push_back({info.symbol, size});
    if (info.min && info.max) needs.push_back(Substitute(*info.min <= *info.max, chosen));
  }
  for (const Requirement& check : inference.checks) {
    if (!IsDetermined(inference, check.claim)) needs.push_back(Substitute(check.claim, chosen));
  }
  return needs;
}

class RangeChecker {
 public:
  RangeChecker(const Graph& graph, Inference& inference, const std::vector<SizeRange>& ranges,
               Judgement& judgement)
      : graph_(graph), inference_(inference), judgement_(judgement) {
    for (const SymbolInfo& info : inference.symbols) {
      if (info.origin != Origin::kInput) continue;
      const auto given = std::ranges::find(ranges, info.name, &SizeRange::symbol);
      const auto is_lower_bound = [&](const Predicate& fact) {
        return fact.SameAs(info.symbol >= 1);
      };
      const int64_t least = std::ranges::any_of(inference.assumes, is_lower_bound) ? 1 : 0;
      box_.push_back(given != ranges.end() ? *given : SizeRange{info.name, least, INT32_MAX});
      is_given_.push_back(given != ranges.end());
    }
    for (const Requirement& need : inference.requirements) claims_.push_back(need.claim);
    SortAssumptions();
  }

  absl::Status Run() {
    BoxSearch search(inference_, domain_);
    if (search.Decide(false, box_).outcome == Outcome::kInconsistent) {
      judgement_.reason = "no size in the ranges meets the assumptions";
      return absl::OkStatus();
    }
    std::optional<std::vector<int64_t>> least;
    std::string doubt = inference_.has_gaps ? DescribeGap(inference_) : "";
    for (const auto* conditions : {&rested_on_, &claims_}) {
      for (const Predicate& condition : *conditions) {
        const Search found = search.Decide(condition, box_);
        if (found.outcome == Outcome::kProved) continue;
        doubt =
            (conditions == &claims_ ? "it cannot decide whether " : "the formulas hold only if ") +
            condition.ToString();
        if (conditions == &claims_ && found.outcome == Outcome::kRefuted)
          least = std::min(least.value_or(found.least), found.least);
      }
    }
    if (doubt.empty() && !SomeDataWorks(search))
      doubt =
          "it cannot tell whether each size works on any data; " + DescribeNeedOfData(inference_);
    Judge(doubt);
    if (least) DIMSAT_RETURN_IF_ERROR(Try(*least).status());
    if (judgement_.outcome == Outcome::kUnknown) DIMSAT_RETURN_IF_ERROR(TryEach());
    if (judgement_.outcome != Outcome::kRefuted || !least) return absl::OkStatus();
    const Box working = search.Shrink(claims_, box_, is_given_);
    for (size_t i = 0; i < working.size(); ++i) {
      if (is_given_[i]) judgement_.working.push_back(working[i]);
    }
    return absl::OkStatus();
  }

 private:
  // What the user stated limits the sizes, and so does what is assumed of a dimension that has no
  // range. The rest must hold for the formulas to apply.
  void SortAssumptions() {
    std::vector<Predicate> stated;
    for (const std::string& text : OptionsOf(inference_).assume)
      stated.push_back(inference_.solver.ParsePredicate(text).value_or(true));
    for (const Predicate& fact : inference_.assumes) {
      if (!IsDetermined(inference_, fact)) continue;
      const bool is_stated =
          std::ranges::any_of(stated, [&](const Predicate& own) { return own.SameAs(fact); });
      const bool is_covered = std::ranges::all_of(InputsBehind(inference_, fact),
                                                  [&](size_t place) { return is_given_[place]; });
      (is_stated || !is_covered ? domain_ : rested_on_).push_back(fact);
    }
  }

  // A need of the data may hide one of the sizes, which no data could meet.
  bool SomeDataWorks(BoxSearch& search) const {
    const auto holds = [&](const Predicate& need) {
      return IsDetermined(inference_, need) &&
             search.Decide(need, box_).outcome == Outcome::kProved;
    };
    return DescribeNeedOfData(inference_).empty() ||
           std::ranges::all_of(NeedsAtBounds(inference_, &SymbolInfo::max), holds) ||
           std::ranges::all_of(NeedsAtBounds(inference_, &SymbolInfo::min), holds);
  }

  void Judge(const std::string& doubt) {
    judgement_.outcome = doubt.empty() ? Outcome::kProved : Outcome::kUnknown;
    judgement_.reason = doubt.empty() ? DescribeNeedOfData(inference_) : doubt;
  }

  // Why the model is not sure to run at `sizes`; empty if it is, or if they are outside the domain.
  absl::StatusOr<std::string> Try(const std::vector<int64_t>& sizes) {
    Binding binding;
    for (size_t i = 0; i < sizes.size(); ++i) binding[box_[i].symbol] = sizes[i];
    DIMSAT_ASSIGN_OR_RETURN(const SizedInference sized, InferAt(graph_, inference_, binding));
    if (sized.inference) return sized.inference->has_gaps ? DescribeGap(*sized.inference) : "";
    if (!sized.rejection || sized.rejection->node.empty()) return "";
    judgement_.outcome = Outcome::kRefuted;
    judgement_.counterexample = std::move(binding);
    judgement_.node = sized.rejection->node;
    return judgement_.reason = sized.rejection->message;
  }

  absl::Status TryEach() {
    auto nodes = static_cast<double>(graph_.values.size());
    std::vector<int64_t> sizes;
    for (const SizeRange& range : box_) {
      nodes *= static_cast<double>(range.count());
      sizes.push_back(range.low);
    }
    if (nodes > std::max(kMaxNodesInferred, static_cast<double>(graph_.values.size())))
      return Try(sizes).status();  // The least is the likeliest to fail.
    std::string doubt;
    for (bool more = true; more;) {
      DIMSAT_ASSIGN_OR_RETURN(const std::string own, Try(sizes));
      if (judgement_.outcome == Outcome::kRefuted) return absl::OkStatus();
      if (doubt.empty()) doubt = own;
      more = false;
      for (size_t i = sizes.size(); i-- > 0 && !more;) {
        more = (sizes[i] += box_[i].step) <= box_[i].high;
        if (!more) sizes[i] = box_[i].low;
      }
    }
    Judge(doubt);
    return absl::OkStatus();
  }

  const Graph& graph_;
  Inference& inference_;
  Judgement& judgement_;
  Box box_;
  std::vector<bool> is_given_;
  std::vector<Predicate> domain_;
  std::vector<Predicate> rested_on_;
  std::vector<Predicate> claims_;
};

}  // namespace
}  // namespace analysis

absl::StatusOr<Judgement> CheckRanges(const Graph& graph, Inference& inference,
                                      const std::vector<SizeRange>& given) {
  if (inference.conflict) return absl::FailedPreconditionError(inference.conflict->message);
  DIMSAT_ASSIGN_OR_RETURN(const std::vector<SizeRange> ranges,
                          analysis::BySymbol(inference, given));
  std::vector<std::string> parts;
  for (const SymbolInfo& info : inference.symbols) {
    const auto range = std::ranges::find(ranges, info.name, &SizeRange::symbol);
    if (info.origin == Origin::kInput)
      parts.push_back(range != ranges.end() ? range->ToString() : "any " + info.name);
  }
  Judgement judgement = {.question = parts.empty()
                                         ? "the model accepts its inputs"
                                         : "the model accepts " + absl::StrJoin(parts, ", ")};
  DIMSAT_ASSIGN_OR_RETURN(std::optional<Inference> wider,
                          analysis::AllowingEmpty(graph, inference, ranges));
  DIMSAT_RETURN_IF_ERROR(
      analysis::RangeChecker(graph, wider ? *wider : inference, ranges, judgement).Run());
  return judgement;
}

}  // namespace dimsat
