#include "dimsat/advice.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "context/symbol_table.h"
#include "dimsat/binder.h"
#include "infer/inputs.h"
#include "infer/recipe.h"
#include "value/strides.h"

namespace dimsat {
namespace {

// Inputs that steer shapes are short, and each one that is tried alone costs an inference.
constexpr int64_t kMaxSuggestedElements = 8;
constexpr size_t kMaxTriedAloneForGain = 6;

internal::SymbolTable TableOf(const Inference& inference) {
  internal::SymbolTable symbols;
  for (const SymbolInfo& info : inference.symbols) symbols.Add(info);
  return symbols;
}

// The extents and ranks of the model's own results that the input sizes do not determine.
int64_t CountOpen(const Graph& graph, const Inference& inference) {
  const internal::SymbolTable symbols = TableOf(inference);
  internal::FormMap<Dim, bool> is_open;
  int64_t count = 0;
  for (const Node& node : graph.main.nodes) {
    for (const ValueId id : node.outputs) {
      if (id == kAbsent) continue;
      const Symbolic& value = inference.values[id];
      count += value.ranked() || value.is_list() ? 0 : kMaxSuggestedElements;
      for (const Dim& dim : value.shape()) {
        if (dim.AsConstant()) continue;
        const auto [entry, is_new] = is_open.try_emplace(dim);
        if (is_new) entry->second = !symbols.OverInputs(dim);
        count += entry->second ? 1 : 0;
      }
    }
  }
  return count;
}

Suggestion AllCandidates(const Graph& graph, const Inference& inference) {
  const internal::SymbolTable symbols = TableOf(inference);
  const auto is_stated = [&](const Element& element) {
    return element.AsDim().ok() && symbols.OverInputs(element.AsDim());
  };
  Suggestion all;
  for (const ValueId id : graph.main.arguments) {
    const Symbolic& value = inference.values[id];
    if (std::ranges::any_of(value.elements(), is_stated) || !value.ranked()) continue;
    if (graph.values[id].constant != nullptr) {
      all.freeze_defaults = !internal::RecipeOf(inference).options.freeze_defaults;
      continue;
    }
    const int64_t count = TrackedCount(value.shape()).value_or(0);
    if (count < 1 || count > kMaxSuggestedElements ||
        !(IsInteger(value.dtype()) || value.dtype() == DType::kBool)) {
      continue;
    }
    const std::string_view input = internal::InputName(graph.values[id]);
    std::vector<std::string> names;
    for (int64_t i = 0; i < count; ++i) {
      names.push_back(internal::AsIdentifier(input) + (count > 1 ? absl::StrCat("_", i) : ""));
      while (inference.solver.FindSymbol(names.back())) names.back() += "_";
    }
    all.values.push_back(absl::StrFormat("%s=[%s]", input, absl::StrJoin(names, ", ")));
  }
  return all;
}

}  // namespace

std::vector<BakedSize> BakedSizes(const Inference& inference) {
  std::set<std::pair<std::string, int64_t>> candidates;
  Fold<int> find_equations([&](const Expr& part, const std::vector<int>& /*operands*/) {
    const std::span<const Expr> sides = part.operands();
    if (part.op() == Operator::kEqual && sides[0].op() == Operator::kName && sides[1].AsConstant())
      candidates.emplace(sides[0].name(), *sides[1].AsConstant());
    return 0;
  });
  for (const Requirement& need : inference.requirements) find_equations(need.claim);
  if (candidates.empty()) return {};

  Solver solver({.smt_rlimit = 0});
  for (const Predicate& fact : inference.assumes) solver.Assume(solver.Import(fact));
  for (const Requirement& need : inference.requirements) solver.Assume(solver.Import(need.claim));
  std::vector<BakedSize> baked;
  for (const SymbolInfo& info : inference.symbols) {
    const auto mentions = [&](const Requirement& check) {
      return std::ranges::any_of(check.claim.Symbols(),
                                 [&](const Dim& symbol) { return symbol.SameAs(info.symbol); });
    };
    for (const auto& [name, size] : candidates) {
      if (name != info.name || info.origin != Origin::kInput) continue;
      const Dim symbol = solver.Import(info.symbol);
      const bool is_fixed = solver.Proves(symbol == size);
      if (!is_fixed && (size <= 2 || !solver.Proves(symbol == size || symbol == 1))) continue;
      const auto first = std::ranges::find_if(inference.checks, mentions);
      if (first != inference.checks.end())
        baked.push_back({name, size, !is_fixed, first->node, first->op});
    }
  }
  return baked;
}

Suggestion SuggestOptions(const Graph& graph, const Inference& inference) {
  Suggestion best = AllCandidates(graph, inference);
  if (inference.conflict || (best.values.empty() && !best.freeze_defaults)) return {};
  const int64_t open = CountOpen(graph, inference);
  const auto gain_of = [&](const Suggestion& suggestion) -> int64_t {
    if (open == 0 || (suggestion.values.empty() && !suggestion.freeze_defaults)) return 0;
    internal::Recipe recipe = internal::RecipeOf(inference);
    std::vector<std::string>& values = recipe.options.values;
    values.insert(values.end(), suggestion.values.begin(), suggestion.values.end());
    recipe.options.freeze_defaults |= suggestion.freeze_defaults;
    const absl::StatusOr<Inference> other = internal::InferBy(graph, std::move(recipe));
    return other.ok() && !other->conflict ? open - CountOpen(graph, *other) : 0;
  };
  best.gain = gain_of(best);
  if (best.gain <= 0) return {};
  if (best.freeze_defaults && gain_of({best.values}) >= best.gain) best.freeze_defaults = false;
  for (size_t i = std::min(best.values.size(), kMaxTriedAloneForGain); i-- > 0;) {
    Suggestion fewer = best;
    fewer.values.erase(fewer.values.begin() + static_cast<ptrdiff_t>(i));
    if (gain_of(fewer) >= best.gain) best = std::move(fewer);
  }
  return best;
}

std::vector<Binding> ExampleSizes(const Inference& inference, size_t count) {
  const absl::StatusOr<Binder> binder = Binder::Compile(inference);
  if (!binder.ok()) return {};
  std::vector<Binding> examples;
  for (const int64_t seed : {1, 4, 8, 32, 224}) {
    Binding sizes;
    for (const std::string& name : binder->symbols()) sizes[name] = seed;
    const std::optional<Rejection> rejection = binder->Explain(std::vector(sizes.size(), seed));
    if (rejection && rejection->nearest.empty()) continue;
    for (const auto& [name, size] : rejection ? rejection->nearest[0] : Binding())
      sizes[name] = size;
    if (examples.size() < count && std::ranges::count(examples, sizes) == 0)
      examples.push_back(std::move(sizes));
  }
  return examples;
}

}  // namespace dimsat
