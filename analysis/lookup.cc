#include "lookup.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/infer_again.h"
#include "dimsat/status_macros.h"

namespace dimsat::analysis {
namespace {

ValueId FindIn(const Graph& graph, const Region& region, std::string_view name) {
  const auto among = [&](std::span<const ValueId> ids) {
    const auto found = std::ranges::find_if(ids, [&](ValueId id) {
      return id != kAbsent && (graph.values[id].name == name || graph.values[id].alias == name);
    });
    return found != ids.end() ? *found : kAbsent;
  };
  ValueId id = std::max(among(region.arguments), among(region.constants));
  for (const Node& node : region.nodes) {
    if (id == kAbsent) id = among(node.outputs);
  }
  for (const Node& node : region.nodes) {
    for (const Region& inner : node.regions) {
      if (id == kAbsent) id = FindIn(graph, inner, name);
    }
  }
  return id;
}

void NoteProducers(const Region& region, std::vector<const Node*>& producers) {
  for (const Node& node : region.nodes) {
    for (const ValueId id : node.outputs) {
      if (id != kAbsent) producers[id] = &node;
    }
    for (const Region& inner : node.regions) NoteProducers(inner, producers);
  }
}

}  // namespace

ValueId FindValue(const Graph& graph, std::string_view name) {
  return name.empty() ? kAbsent : FindIn(graph, graph.main, name);
}

std::string_view NameOfValue(const Graph& graph, ValueId id) {
  const Value& value = graph.values[id];
  return value.alias.empty() ? value.name : value.alias;
}

std::vector<ValueId> InputsOf(const Graph& graph) {
  std::vector<ValueId> inputs(graph.main.arguments.begin(), graph.main.arguments.end());
  std::erase_if(inputs, [&](ValueId id) { return graph.values[id].constant != nullptr; });
  return inputs;
}

std::vector<const Node*> ProducersOf(const Graph& graph) {
  std::vector<const Node*> producers(graph.values.size());
  NoteProducers(graph.main, producers);
  return producers;
}

const SymbolInfo* InfoOf(const Inference& inference, const Dim& symbol) {
  const auto found = std::ranges::find_if(
      inference.symbols, [&](const SymbolInfo& info) { return info.symbol.SameAs(symbol); });
  return found != inference.symbols.end() ? &*found : nullptr;
}

bool IsDetermined(const Inference& inference, const internal::Handle& x) {
  return x.ok() && std::ranges::all_of(x.Symbols(), [&](const Dim& symbol) {
           const SymbolInfo* info = InfoOf(inference, symbol);
           return info != nullptr && (info->origin == Origin::kInput || info->value);
         });
}

std::vector<size_t> InputsBehind(const Inference& inference, const internal::Handle& x) {
  std::set<size_t> places;
  for (const Dim& symbol : x.Symbols()) {
    const SymbolInfo* info = InfoOf(inference, symbol);
    if (info != nullptr && info->origin == Origin::kInput)
      places.insert(info - inference.symbols.data());
    if (info == nullptr || !info->value) continue;
    for (const Dim& integer : info->value->integers()) {
      for (const size_t place : InputsBehind(inference, integer)) places.insert(place);
    }
  }
  return {places.begin(), places.end()};
}

absl::StatusOr<std::vector<SizeRange>> BySymbol(const Inference& inference,
                                                std::vector<SizeRange> ranges) {
  std::vector<SizeRange> resolved;
  for (SizeRange& range : ranges) {
    const auto fail = [&](std::string_view cause) {
      return absl::InvalidArgumentError(absl::StrFormat("range `%s`: %s", range.ToString(), cause));
    };
    if (range.low < 0 || range.high < range.low || range.high > INT32_MAX || range.step < 1)
      return fail("expected 0 <= LOW <= HIGH < 2^31, and a STEP of at least 1");
    std::vector<std::string> names;
    const SymbolInfo* found = nullptr;
    for (const SymbolInfo& info : inference.symbols) {
      if (info.origin != Origin::kInput) continue;
      names.push_back(info.name);
      if (info.name == range.symbol || info.label == range.symbol) found = &info;
    }
    if (found == nullptr) {
      return fail("the model's input dimensions are " +
                  (names.empty() ? "all constant" : absl::StrJoin(names, ", ")));
    }
    range = {found->name, range.low, range.low + (range.count() - 1) * range.step,
             range.count() > 1 ? range.step : 1};
    const auto earlier = std::ranges::find(resolved, range.symbol, &SizeRange::symbol);
    if (earlier == resolved.end()) {
      resolved.push_back(range);
    } else if (earlier->ToString() != range.ToString()) {
      return fail("that dimension already has the range " + earlier->ToString());
    }
  }
  return resolved;
}

absl::StatusOr<std::optional<Inference>> AllowingEmpty(const Graph& graph,
                                                       const Inference& inference,
                                                       const std::vector<SizeRange>& ranges) {
  InferOptions options = OptionsOf(inference);
  const size_t before = options.allow_empty.size();
  for (const SizeRange& range : ranges) {
    if (range.low == 0 && std::ranges::count(options.allow_empty, range.symbol) == 0)
      options.allow_empty.push_back(range.symbol);
  }
  if (options.allow_empty.size() == before) return std::nullopt;
  DIMSAT_ASSIGN_OR_RETURN(Inference wider, Infer(graph, options));
  return std::optional(std::move(wider));
}

Predicate IsWithin(const Dim& size, const SizeRange& range) {
  return size >= range.low && size <= range.high && Mod(size - range.low, range.step) == 0;
}

std::string DescribeGap(const Inference& inference) {
  if (!inference.unsupported.empty())
    return "there is no rule for " + absl::StrJoin(inference.unsupported, ", ");
  for (const SymbolInfo& info : inference.symbols) {
    if (info.origin == Origin::kUnknown && !info.value) return "a size is unknown at " + info.node;
  }
  return "what some nodes need is not known, as it depends on a branch, a loop or a rank";
}

}  // namespace dimsat::analysis
