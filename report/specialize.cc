#include "dimsat/report/specialize.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/status_macros.h"

namespace dimsat::report {
namespace {

// A formula that would overflow or divide by zero is left as it was.
template <typename Formula>
Formula At(const Formula& formula, const std::vector<Replacement>& sizes) {
  const Formula result = Substitute(formula, sizes);
  return result.ok() ? result : formula;
}

Symbolic At(const Symbolic& value, const std::vector<Replacement>& sizes) {
  if (value.is_list()) {
    std::vector<Symbolic> items;
    for (const Symbolic& item : value.items()) items.push_back(At(item, sizes));
    Symbolic list = value.typical() == nullptr ? Symbolic::List(std::move(items), value.dtype())
                                               : Symbolic::Repeated(At(value.length(), sizes),
                                                                    At(*value.typical(), sizes));
    return value.kind() == Symbolic::Kind::kList ? list : Symbolic::Optional(std::move(list));
  }
  if (!value.ranked()) return value;
  Shape shape;
  for (const Dim& dim : value.shape()) shape.Append(At(dim, sizes));
  std::vector<Element> elements = value.elements();
  for (Element& element : elements) {
    if (const std::optional<Dim> dim = element.dim()) element = At(*dim, sizes);
  }
  return Symbolic::Tensor(value.dtype(), std::move(shape), std::move(elements));
}

// Whether some condition on the inputs cannot hold at `sizes`.
bool RuledOut(Inference& inference, const std::vector<Replacement>& sizes) {
  Predicate here;
  for (const auto& [symbol, size] : sizes) here = here && symbol == size;
  return inference.solver.Prove(!here).proved();
}

}  // namespace

absl::StatusOr<std::vector<Replacement>> ResolveSizes(const Inference& inference,
                                                      const Binding& sizes) {
  std::vector<Replacement> resolved;
  std::vector<std::string> names;
  Binding unused = sizes;
  for (const SymbolInfo& symbol : inference.symbols) {
    if (symbol.origin != Origin::kInput) continue;
    names.push_back(symbol.name);
    const auto by_name = sizes.find(symbol.name);
    const auto by_label = sizes.find(symbol.label);
    const auto given = by_name != sizes.end() ? by_name : by_label;
    if (given == sizes.end()) continue;
    if (by_label != sizes.end() && by_label->second != given->second) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "'%s' and '%s' are one dimension, but have two sizes", symbol.name, symbol.label));
    }
    resolved.push_back({symbol.symbol, given->second});
    unused.erase(symbol.name);
    unused.erase(symbol.label);
  }
  if (unused.empty()) return resolved;
  return absl::InvalidArgumentError(absl::StrFormat(
      "cannot bind '%s': the model's input dimensions are %s", unused.begin()->first,
      names.empty() ? "all constant" : absl::StrJoin(names, ", ")));
}

absl::StatusOr<std::optional<Rejection>> FindRejection(Inference& inference,
                                                       const std::vector<Replacement>& sizes) {
  DIMSAT_ASSIGN_OR_RETURN(const Binder binder, Binder::Compile(inference));
  Binding binding;
  if (sizes.size() < binder.symbols().size()) {
    if (!RuledOut(inference, sizes)) return std::nullopt;
    // The other sizes come from an accepted input, so that they are not what gets the blame.
    binding = inference.solver.Explain(false).verdict.witness;
  }
  for (const auto& [symbol, size] : sizes) binding[*symbol.AsSymbol()] = *size.AsConstant();
  std::vector<int64_t> ordered;
  for (const std::string& name : binder.symbols()) {
    ordered.push_back(binding.emplace(name, 1).first->second);
  }
  return binder.Explain(ordered);
}

void Specialize(Inference& inference, const std::vector<Replacement>& sizes) {
  for (Symbolic& value : inference.values) value = At(value, sizes);
  for (SymbolInfo& symbol : inference.symbols) {
    if (symbol.min) symbol.min = At(*symbol.min, sizes);
    if (symbol.max) symbol.max = At(*symbol.max, sizes);
  }
  for (Predicate& fact : inference.assumes) fact = At(fact, sizes);
  for (Requirement& need : inference.requirements) need.claim = At(need.claim, sizes);
  std::erase_if(inference.assumes, [](const Predicate& fact) { return fact.IsTrue(); });
  std::erase_if(inference.requirements,
                [](const Requirement& need) { return need.claim.IsTrue(); });
  for (const auto& [symbol, size] : sizes) {
    inference.assumes.push_back(symbol == size);
    inference.solver.Assume(inference.assumes.back());
  }
}

}  // namespace dimsat::report
