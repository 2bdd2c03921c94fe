#include "ops/paddle/witness.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace dimsat::paddle {
namespace {

template <typename Expression>
bool IsBound(const Expression& expression, const Binding& binding) {
  return std::ranges::all_of(
      expression.Symbols(), [&](const Dim& symbol) { return binding.contains(symbol.ToString()); });
}

// Whether `claim` is false or undefined, with all its symbols bound.
bool Fails(const Predicate& claim, const Binding& binding) {
  return IsBound(claim, binding) && !Solver::Evaluate(claim, binding).value_or(false);
}

bool Agrees(const Symbolic& inferred, const SeenTensor& seen, const Binding& binding) {
  if (seen.dtype != DType::kUnknown && inferred.dtype() != DType::kUnknown &&
      inferred.dtype() != seen.dtype) {
    return false;
  }
  if (!inferred.ranked()) return true;
  if (inferred.shape().rank() != std::ssize(seen.dims)) return false;
  for (int64_t axis = 0; axis < inferred.shape().rank(); ++axis) {
    if (Fails(inferred.shape()[axis] == seen.dims[axis], binding)) return false;
  }
  for (size_t i = 0; i < std::min(inferred.elements().size(), seen.elements.size()); ++i) {
    const std::optional<Dim> element = inferred.elements()[i].dim();
    if (element && Fails(*element == seen.elements[i], binding)) return false;
  }
  return true;
}

}  // namespace

std::vector<std::string> Contradictions(const Inference& inference,
                                        const std::vector<SeenTensor>& tensors, Binding& binding) {
  for (const SeenTensor& seen : tensors) {
    const Shape& shape = inference.values[seen.value].shape();
    for (int64_t axis = 0; axis < std::min(shape.rank(), std::ssize(seen.dims)); ++axis) {
      if (const auto symbol = shape[axis].AsSymbol()) binding.emplace(*symbol, seen.dims[axis]);
    }
  }
  std::vector<std::string> faults;
  for (const SeenTensor& seen : tensors) {
    const Symbolic& inferred = inference.values[seen.value];
    if (Agrees(inferred, seen, binding)) continue;
    faults.push_back(absl::StrCat(inferred.ToString(), " is really ", std::string(Name(seen.dtype)),
                                  "[", absl::StrJoin(seen.dims, ", "), "] {",
                                  absl::StrJoin(seen.elements, ", "), "}"));
  }
  for (const SymbolInfo& info : inference.symbols) {
    const Predicate bounds = info.min.value_or(info.symbol) <= info.symbol &&
                             info.symbol <= info.max.value_or(info.symbol);
    if (Fails(bounds, binding)) faults.push_back("the bound " + bounds.ToString() + " is false");
  }
  return faults;
}

bool MeetsAssumptions(const Inference& inference, const Binding& binding) {
  return std::ranges::none_of(inference.assumes,
                              [&](const Predicate& fact) { return Fails(fact, binding); });
}

std::optional<std::string> BrokenClaim(const Inference& inference, const Binding& binding) {
  for (const auto* list : {&inference.requirements, &inference.checks}) {
    for (const Requirement& requirement : *list) {
      if (Fails(requirement.claim, binding)) {
        return requirement.claim.ToString() + " (" + requirement.what + ")";
      }
    }
  }
  return std::nullopt;
}

Origin OriginOf(const Inference& inference, const Symbolic& tensor) {
  Origin origin = tensor.ranked() ? Origin::kInput : Origin::kUnknown;
  for (const Dim& extent : tensor.shape()) {
    for (const Dim& symbol : extent.Symbols()) {
      const auto info = std::ranges::find(inference.symbols, symbol.ToString(), &SymbolInfo::name);
      origin = std::max(origin, info == inference.symbols.end() ? Origin::kUnknown : info->origin);
    }
  }
  return origin;
}

ValueId FindValue(const Graph& graph, std::string_view name) {
  const auto value = std::ranges::find(graph.values, name, &Value::name);
  return value == graph.values.end() ? kAbsent : static_cast<ValueId>(value - graph.values.begin());
}

}  // namespace dimsat::paddle
