#include "dimsat/binder.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "context/ledger.h"
#include "dimsat/status_macros.h"
#include "infer/inputs.h"
#include "infer/nearest_sizes.h"

namespace dimsat {
namespace {

using internal::SymbolTable;

// Formulas over the input symbols, each once. Place 0 holds Binder::kDynamic, for all others.
class FormulaList {
 public:
  explicit FormulaList(const SymbolTable& symbols) : symbols_(symbols) {}

  uint32_t PlaceOf(const Dim& dim) {
    if (!dim.ok()) return 0;
    const auto [entry, is_new] = places_.try_emplace(dim, 0);
    if (is_new && symbols_.OverInputs(dim)) {
      entry->second = static_cast<uint32_t>(formulas_.size());
      formulas_.push_back(dim);
    }
    return entry->second;
  }

  std::vector<uint32_t> PlacesOf(const Shape& dims) {
    std::vector<uint32_t> places;
    for (const Dim& dim : dims) places.push_back(PlaceOf(dim));
    return places;
  }

  const std::vector<Dim>& formulas() const { return formulas_; }

 private:
  const SymbolTable& symbols_;
  std::vector<Dim> formulas_ = {Binder::kDynamic};
  internal::FormMap<Dim, uint32_t> places_;
};

// The input symbols of `x`, and those behind its computed ones.
void CollectInputs(const SymbolTable& symbols, const internal::Handle& x,
                   std::set<size_t>& inputs) {
  for (const Dim& symbol : x.Symbols()) {
    const size_t index = symbols.IndexOf(symbol);
    if (index < symbols.input_count()) inputs.insert(index);
    if (index == symbols.size() || !symbols[index].value) continue;
    for (const Dim& integer : symbols[index].value->integers())
      CollectInputs(symbols, integer, inputs);
  }
}

// A check or an assumption, with the places of its formulas.
struct CompiledCheck {
  Requirement words;  // No node for an assumption.
  std::string claim;
  uint32_t truth = 0;
  std::vector<uint32_t> sides;
  std::vector<std::vector<uint32_t>> operands;
};

CompiledCheck CompileCheck(const Requirement& check, FormulaList& list) {
  CompiledCheck compiled = {{false, check.node, check.op, check.what},
                            check.claim.ToString(),
                            list.PlaceOf(Select(check.claim, 1, 0)),
                            list.PlacesOf(check.sides)};
  for (const Shape& shape : check.operands) compiled.operands.push_back(list.PlacesOf(shape));
  return compiled;
}

Rejection Reject(const CompiledCheck& check, const std::vector<int64_t>& results) {
  if (check.words.node.empty()) {
    return {"", check.claim, "the inferred shapes assume " + check.claim};
  }
  const auto read = [&](const std::vector<uint32_t>& places) {
    std::vector<Dim> dims;
    dims.reserve(places.size());
    for (const uint32_t place : places) {
      dims.push_back(place == 0 || results[place] == Formulas::kUndefined ? NoDim()
                                                                          : results[place]);
    }
    return dims;
  };
  Requirement concrete = check.words;
  concrete.sides = read(check.sides);
  for (const std::vector<uint32_t>& places : check.operands)
    concrete.operands.emplace_back(read(places));
  return {concrete.node, check.claim, internal::DescribeFailure(concrete)};
}

}  // namespace

struct Binder::Plan {
  // A value's extents are dims_[first:first + rank].
  struct Slot {
    uint32_t first = 0;
    int32_t rank = -1;
  };

  std::vector<std::string> names;
  std::vector<std::string> labels;
  std::vector<Slot> slots;
  std::vector<uint32_t> sources;              // For each of dims_, its place in the extents.
  std::vector<std::vector<size_t>> mentions;  // For each condition, its symbols.
  size_t assumption_count = 0;                // They are the first conditions.
  bool has_gaps = false;

  std::optional<Formulas> details;
  std::vector<CompiledCheck> checks;
  std::vector<uint32_t> defaults;  // For each symbol, the place of the formula in its label.
};

std::string Rejection::ToString() const {
  std::string text =
      node.empty() ? message : absl::StrFormat("%s\nit fails unless %s", message, claim);
  const auto append = [](std::string* out, const Binding& binding) {
    *out += absl::StrJoin(binding, ", ", absl::PairFormatter("="));
  };
  if (!nearest.empty())
    text += "\nnearest sizes that work: " + absl::StrJoin(nearest, "; or ", append);
  return text;
}

Binder::Binder(std::shared_ptr<const Plan> plan, Formulas conditions, Formulas extents)
    : plan_(std::move(plan)),
      conditions_(std::move(conditions)),
      extents_(std::move(extents)),
      scratch_(std::max(conditions_.size(), extents_.size())),
      dims_(plan_->sources.size(), kDynamic) {}

absl::StatusOr<Binder> Binder::Compile(const Inference& inference) {
  if (inference.conflict) return absl::FailedPreconditionError(inference.conflict->message);
  auto plan = std::make_shared<Plan>();
  SymbolTable symbols;
  for (const SymbolInfo& info : inference.symbols) symbols.Add(info);
  FormulaList details(symbols);
  std::vector<Dim> inputs;
  std::vector<Predicate> assumed = inference.assumes;
  for (const SymbolInfo& info : std::span(inference.symbols).first(symbols.input_count())) {
    inputs.push_back(info.symbol);
    plan->names.push_back(info.name);
    plan->labels.push_back(info.label);
    plan->defaults.push_back(details.PlaceOf(info.min.value_or(NoDim())));
    assumed.push_back(info.symbol <= internal::kMaxInputExtent);
  }

  std::vector<Dim> conditions;
  const auto add_condition = [&](const Predicate& claim) {
    conditions.push_back(Select(claim, 1, 0));
    std::set<size_t> mentioned;
    CollectInputs(symbols, claim, mentioned);
    plan->mentions.emplace_back(mentioned.begin(), mentioned.end());
  };
  for (const Predicate& fact : assumed) {
    plan->has_gaps |= !symbols.OverInputs(fact);
    if (!symbols.OverInputs(fact)) continue;
    add_condition(fact);
    plan->checks.push_back(CompileCheck({fact}, details));
  }
  plan->assumption_count = conditions.size();
  plan->has_gaps |= inference.has_gaps;
  for (const Requirement& requirement : inference.requirements) add_condition(requirement.claim);
  for (const auto* list : {&inference.checks, &inference.requirements}) {
    for (const Requirement& check : *list) {
      if (symbols.OverInputs(check.claim)) plan->checks.push_back(CompileCheck(check, details));
    }
  }

  FormulaList extents(symbols);
  for (const Symbolic& value : inference.values) {
    plan->slots.push_back({static_cast<uint32_t>(plan->sources.size()),
                           value.ranked() ? static_cast<int32_t>(value.shape().rank()) : -1});
    for (const Dim& dim : value.shape()) plan->sources.push_back(extents.PlaceOf(dim));
  }
  const std::vector<ComputedSymbol> computed = ComputedSymbols(inference);
  DIMSAT_ASSIGN_OR_RETURN(plan->details, Formulas::Compile(inputs, details.formulas(), computed));
  DIMSAT_ASSIGN_OR_RETURN(Formulas truths, Formulas::Compile(inputs, conditions, computed));
  DIMSAT_ASSIGN_OR_RETURN(Formulas sizes, Formulas::Compile(inputs, extents.formulas(), computed));
  return Binder(std::move(plan), std::move(truths), std::move(sizes));
}

const std::vector<std::string>& Binder::symbols() const { return plan_->names; }

absl::StatusOr<std::vector<int64_t>> Binder::Order(const Binding& binding) const {
  const std::vector<std::string>& names = plan_->names;
  std::vector<int64_t> sizes(names.size());
  std::vector<bool> given(names.size());
  for (const auto& [key, size] : binding) {
    size_t i = 0;
    while (i < names.size() && names[i] != key && plan_->labels[i] != key) ++i;
    if (i == names.size()) {
      return absl::InvalidArgumentError(
          absl::StrFormat("`%s` is not an input dimension; the model has %s", key,
                          names.empty() ? "none that vary" : absl::StrJoin(names, ", ")));
    }
    if (size < 0 || (given[i] && sizes[i] != size)) {
      return absl::InvalidArgumentError(absl::StrFormat("`%s` needs one size, of 0 or more", key));
    }
    sizes[i] = size;
    given[i] = true;
  }
  std::vector<int64_t> details(plan_->details->size());
  Formulas(*plan_->details).Evaluate(sizes, details);
  std::vector<std::string> missing;
  for (size_t i = 0; i < names.size(); ++i) {
    if (given[i]) continue;
    if (plan_->defaults[i] == 0) missing.push_back(names[i]);
    sizes[i] = details[plan_->defaults[i]];
  }
  if (missing.empty()) return sizes;
  return absl::InvalidArgumentError("no size is given for " + absl::StrJoin(missing, ", "));
}

bool Binder::Bind(std::span<const int64_t> sizes) {
  const std::span<int64_t> truths = std::span(scratch_).first(conditions_.size());
  if (std::any_of(sizes.begin(), sizes.end(), [](int64_t size) { return size < 0; }) ||
      !conditions_.Evaluate(sizes, truths) || std::count(truths.begin(), truths.end(), 0) > 0) {
    return false;
  }
  // A formula in a branch that is not taken may be undefined or negative.
  const std::span<int64_t> extents = std::span(scratch_).first(extents_.size());
  extents_.Evaluate(sizes, extents);
  for (int64_t& extent : extents) extent = std::max(extent, kDynamic);
  for (size_t i = 0; i < dims_.size(); ++i) dims_[i] = extents[plan_->sources[i]];
  return true;
}

Binder::Fit Binder::Check(std::span<const int64_t> sizes) {
  if (Bind(sizes)) return plan_->has_gaps ? Fit::kCannotTell : Fit::kAccepted;
  if (sizes.size() != plan_->names.size() ||
      std::ranges::any_of(sizes, [](int64_t size) { return size < 0; })) {
    return Fit::kRejected;
  }
  const std::span<const int64_t> assumed = std::span(scratch_).first(plan_->assumption_count);
  return std::ranges::all_of(assumed, [](int64_t truth) { return truth == 1; }) ? Fit::kRejected
                                                                                : Fit::kCannotTell;
}

std::optional<std::span<const int64_t>> Binder::ShapeOf(ValueId value) const {
  const auto index = static_cast<size_t>(value);
  if (index >= plan_->slots.size() || plan_->slots[index].rank < 0) return std::nullopt;
  const Plan::Slot& slot = plan_->slots[index];
  return std::span(dims_).subspan(slot.first, static_cast<size_t>(slot.rank));
}

std::optional<Rejection> Binder::Explain(std::span<const int64_t> sizes) const {
  if (Binder(*this).Bind(sizes)) return std::nullopt;
  const std::vector<std::string>& names = plan_->names;
  Rejection rejection = {.message =
                             absl::StrFormat("expected %d sizes, each 0 or more", names.size())};
  if (sizes.size() != names.size()) return rejection;

  std::vector<int64_t> details(plan_->details->size());
  Formulas(*plan_->details).Evaluate(sizes, details);
  const auto broken = std::find_if(plan_->checks.begin(), plan_->checks.end(),
                                   [&](const CompiledCheck& c) { return details[c.truth] != 1; });
  if (broken == plan_->checks.end()) return rejection;
  rejection = Reject(*broken, details);
  for (const std::vector<int64_t>& near :
       internal::NearestSizes(conditions_, plan_->mentions, sizes)) {
    if (std::any_of(near.begin(), near.end(), [](int64_t size) { return size < 0; })) continue;
    Binding& changes = rejection.nearest.emplace_back();
    for (size_t i = 0; i < near.size(); ++i) {
      if (near[i] != sizes[i]) changes[names[i]] = near[i];
    }
  }
  return rejection;
}

}  // namespace dimsat
