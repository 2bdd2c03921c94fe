#include "plain_ranks.h"

#include <algorithm>

namespace dimsat::optimizer {
namespace {

bool HidesRank(const Node& node) {
  const bool squeezes_all = node.op == "Squeeze" && node.inputs.size() < 2 && !node.Ints("axes");
  return squeezes_all || !node.regions.empty() || !node.domain.empty() || node.function >= 0 ||
         node.op.find("Sequence") != std::string_view::npos || node.op.starts_with("Optional");
}

void FindPlainRanksIn(const Graph& graph, const Region& region, std::vector<bool>& is_plain) {
  for (const ValueId id : region.arguments) is_plain[id] = graph.values[id].declared.ranked;
  for (const ValueId id : region.constants) is_plain[id] = true;
  for (const Node& node : region.nodes) {
    for (const Region& inner : node.regions) FindPlainRanksIn(graph, inner, is_plain);
    const bool follows = !HidesRank(node) && std::ranges::all_of(node.inputs, [&](ValueId id) {
      return id == kAbsent || is_plain[id];
    });
    for (const ValueId id : node.outputs) {
      if (id != kAbsent) is_plain[id] = follows || node.op == "Shape";
    }
  }
}

}  // namespace

std::vector<bool> FindPlainRanks(const Graph& graph) {
  std::vector<bool> is_plain(graph.values.size());
  FindPlainRanksIn(graph, graph.main, is_plain);
  return is_plain;
}

}  // namespace dimsat::optimizer
