#include "interface.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "lookup.h"

namespace dimsat::analysis {

std::vector<Dim> Interface::Slots() const {
  std::vector<Dim> slots;
  for (const ValueId id : inputs) {
    const Symbolic& input = inference.values[id];
    slots.insert(slots.end(), input.shape().begin(), input.shape().end());
    for (const Element& element : input.elements()) slots.push_back(element.AsDim());
  }
  return slots;
}

void Interface::Express(const std::vector<Dim>& variables, std::map<std::string, Dim>& computed) {
  const std::vector<Dim> slots = Slots();
  for (size_t i = 0; i < slots.size(); ++i) {
    if (const std::optional<std::string> name = slots[i].AsSymbol())
      names_.try_emplace(*name, variables[i]);
  }
  for (const SymbolInfo& info : inference.symbols) {
    // One that stands only inside a formula comes from an option, which both models were given.
    if (info.origin == Origin::kInput && !names_.contains(info.name))
      names_[info.name] = shared_.Symbol(info.name);
    if (!info.value) continue;
    const auto key = info.value->Fold<std::string>(
        [&](const Dim& integer) { return "{" + Shared(integer).ToString() + "}"; },
        [](double number) { return absl::StrFormat("%a", number); },
        [](Computation::Step step, std::span<const std::string> x) {
          return absl::StrFormat("%s(%s)", Computation::NameOf(step), absl::StrJoin(x, ","));
        });
    if (!computed.contains(key)) computed[key] = shared_.FreshSymbol("_computed", Domain::kSigned);
    names_[info.name] = computed[key];
  }
  for (const ValueId id : outputs) {
    ForEachPart(inference.values[id], [&](const Symbolic& part) {
      NumberDataSymbols(part.length());
      for (const Dim& extent : part.shape()) NumberDataSymbols(extent);
    });
  }
  for (size_t i = 0; i < slots.size(); ++i) declares.push_back(variables[i] == Shared(slots[i]));
  accepts = declares;
  for (const Requirement& need : inference.requirements) accepts.push_back(Shared(need.claim));
}

void Interface::NumberDataSymbols(const Dim& dim) {
  for (const Dim& symbol : dim.Symbols()) {
    const SymbolInfo* info = InfoOf(inference, symbol);
    if (info == nullptr || info->origin != Origin::kData || names_.contains(info->name)) continue;
    names_[info->name] =
        shared_.Symbol(absl::StrCat("_data", data_symbols.size()), Domain::kSigned);
    data_symbols.push_back(info);
    for (const std::optional<Dim>& bound : {info->min, info->max})
      NumberDataSymbols(bound.value_or(0));
  }
}

Binding Interface::SizesAt(const Binding& variables) const {
  Binding sizes;
  for (const SymbolInfo& info : inference.symbols) {
    if (info.origin == Origin::kInput)
      sizes[info.name] = Solver::Evaluate(names_.at(info.name), variables).value_or(1);
  }
  return sizes;
}

}  // namespace dimsat::analysis
