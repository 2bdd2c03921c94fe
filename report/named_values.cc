#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "dimsat/report/inference.h"

namespace dimsat::report {
namespace {

struct Definition {
  ValueId id;
  bool nested;
};

void ListDefinitions(const Region& region, bool nested, std::vector<Definition>& definitions) {
  const auto add = [&](std::span<const ValueId> ids) {
    for (const ValueId id : ids) {
      if (id != kAbsent) definitions.push_back({id, nested});
    }
  };
  add(region.arguments);
  add(region.constants);
  for (const Node& node : region.nodes) {
    for (const Region& inner : node.regions) ListDefinitions(inner, /*nested=*/true, definitions);
    add(node.outputs);
  }
}

}  // namespace

std::vector<ValueId> NamedValues(const Graph& graph) {
  std::vector<Definition> definitions;
  ListDefinitions(graph.main, /*nested=*/false, definitions);
  absl::flat_hash_map<std::string_view, int> uses;
  if (std::any_of(definitions.begin(), definitions.end(), [](Definition d) { return d.nested; })) {
    for (const auto [id, nested] : definitions) ++uses[graph.values[id].name];
  }
  std::vector<ValueId> named;
  for (const auto [id, nested] : definitions) {
    if (!nested || uses[graph.values[id].name] == 1) named.push_back(id);
  }
  return named;
}

std::vector<ValueId> RequiredInputs(const Graph& graph) {
  std::vector<ValueId> inputs(graph.main.arguments.begin(), graph.main.arguments.end());
  std::erase_if(inputs,
                [&](ValueId id) { return id == kAbsent || graph.values[id].constant != nullptr; });
  return inputs;
}

}  // namespace dimsat::report
