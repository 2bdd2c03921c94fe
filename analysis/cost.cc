#include "dimsat/cost.h"

#include <algorithm>
#include <unordered_map>

#include "dimsat/op_rules.h"
#include "greatest.h"
#include "lookup.h"
#include "macs.h"

namespace dimsat {
namespace analysis {
namespace {

constexpr size_t kHeaviestListed = 5;

int64_t StoredBytes(const Constant& constant) {
  return (constant.element_count() * BitWidth(constant.dtype) + 7) / 8;
}

bool IsConstantNode(const Node& node) { return node.op == "Constant" && node.domain.empty(); }

Dim Greatest(const std::vector<NodeCost>& all) {
  Dim greatest = all.empty() ? 0 : all[0].amount;
  for (const NodeCost& cost : all) greatest = Max(greatest, cost.amount);
  return greatest;
}

class CostCounter {
 public:
  CostCounter(const Graph& graph, Inference& inference)
      : graph_(graph), inference_(inference), ranking_(inference) {}

  ModelCost Run() && {
    CountWeights(graph_.main);
    for (const Function& function : graph_.functions) CountWeights(function.body);
    cost_.macs.formula = CountMacs(graph_.main, 1);
    ranking_.Sort(cost_.heaviest);
    cost_.heaviest.resize(std::min(cost_.heaviest.size(), kHeaviestListed));
    cost_.peaks = Peaks(graph_.main);
    cost_.peak_bytes.formula = Greatest(cost_.peaks);
    return std::move(cost_);
  }

 private:
  void CountWeights(const Region& region) {
    for (const auto* ids : {&region.arguments, &region.constants}) {
      for (const ValueId id : *ids) {
        if (const Constant* constant = graph_.values[id].constant)
          cost_.weight_bytes += StoredBytes(*constant);
      }
    }
    for (const Node& node : region.nodes) {
      if (const Constant* value = IsConstantNode(node) ? node.Tensor("value") : nullptr)
        cost_.weight_bytes += StoredBytes(*value);
      for (const Region& inner : node.regions) CountWeights(inner);
    }
  }

  // A bound on `dim` that the input sizes determine, or NoDim().
  Dim UpperBound(Dim dim) {
    while (dim.ok() && !IsDetermined(inference_, dim)) {
      const std::vector<Dim> symbols = dim.Symbols();
      const auto latest = std::find_if(symbols.rbegin(), symbols.rend(),
                                       [&](const Dim& s) { return !IsDetermined(inference_, s); });
      const SymbolInfo* info = InfoOf(inference_, *latest);
      if (info == nullptr) return NoDim();
      // The solver of the inference knows too much of the symbol to let it move.
      const Dim own = plain_.Import(dim);
      const Dim symbol = plain_.Import(*latest);
      const Dim next = Substitute(own, {{symbol, symbol + 1}});
      const bool rises = plain_.Proves(next >= own);
      const std::optional<Dim>& end = rises ? info->max : info->min;
      if (!end || !(rises || plain_.Proves(next <= own)))
        return UsefulBound(inference_.solver.Bounds(dim).max);
      dim = Substitute(dim, {{*latest, *end}});
    }
    return dim;
  }

  static Dim UsefulBound(std::optional<int64_t> bound) {
    return bound && *bound < INT32_MAX ? Dim(*bound) : NoDim();
  }

  // `amount`, or a bound on it, or else 0; and notes which in `quantity`.
  Dim Counted(const Dim& amount, const Node& node, Quantity& quantity) {
    if (amount.AsConstant()) return amount;
    Dim bound = NoDim();
    if (amount.ok()) {
      const auto [first, last] = bounds_.equal_range(amount.Hash());
      const auto known = std::find_if(
          first, last, [&](const auto& entry) { return entry.second.first.SameAs(amount); });
      bound =
          (known != last ? known
                         : bounds_.emplace(amount.Hash(), std::pair(amount, UpperBound(amount))))
              ->second.second;
    }
    if (bound.ok()) {
      quantity.is_bound |= !bound.SameAs(amount);
      return bound;
    }
    const std::string name(graph_.NameOf(node));
    if (quantity.uncounted.empty() || quantity.uncounted.back() != name)
      quantity.uncounted.push_back(name);
    return 0;
  }

  // The most times that a region of `node` runs.
  Dim Trips(const Node& node) const {
    if (node.op == "If" || node.op == "if") return 1;
    if (node.op == "Scan" && !node.inputs.empty() && node.inputs.back() != kAbsent) {
      const auto axes = node.Ints("scan_input_axes");
      return inference_.values[node.inputs.back()]
          .shape()[axes && !axes->empty() ? axes->back() : 0];
    }
    if (node.op != "Loop" || node.regions[0].arguments.empty()) return NoDim();
    return Max(OnlyElement(inference_.values[node.regions[0].arguments[0]]).AsDim() + 1, 0);
  }

  Dim CountMacs(const Region& region, const Dim& times) {
    Dim total = 0;
    for (const Node& node : region.nodes) {
      const bool is_opaque = node.function >= 0 ||
                             (!inference_.unsupported.empty() &&
                              std::ranges::binary_search(inference_.unsupported, RuleName(node)));
      const Dim each = is_opaque ? NoDim() : MacsOf(node, inference_);
      if (const Dim own = each.SameAs(0)
                              ? 0
                              : Counted(each, node, cost_.macs) * Counted(times, node, cost_.macs);
          !own.SameAs(0)) {
        cost_.heaviest.push_back({std::string(graph_.NameOf(node)), std::string(node.op), own});
        total += own;
      }
      Dim dearest = 0;
      for (const Region& inner : node.regions) {
        if (IsInferred(inner)) dearest = Max(dearest, CountMacs(inner, times * Trips(node)));
      }
      cost_.macs.is_bound |= !dearest.SameAs(0);
      total += inference_.solver.Simplify(dearest);
    }
    return total;
  }

  // A branch that is never taken is not.
  bool IsInferred(const Region& region) const {
    return std::ranges::any_of(region.results, [&](ValueId id) {
      return id != kAbsent && inference_.values[id].kind() != Symbolic::Kind::kUnknown;
    });
  }

  Dim BytesOf(const Symbolic& value, const Node& node) {
    Dim bytes = 0;
    if (value.is_list()) {
      for (const Symbolic& item : value.items()) bytes += BytesOf(item, node);
      return value.typical() == nullptr ? bytes
                                        : Counted(value.length(), node, cost_.peak_bytes) *
                                              BytesOf(*value.typical(), node);
    }
    const int bits = value.dtype() == DType::kBool ? 8 : BitWidth(value.dtype());
    if (!value.ranked() || bits == 0) return Counted(NoDim(), node, cost_.peak_bytes);
    Dim count = 1;
    for (const Dim& extent : value.shape()) count *= Counted(extent, node, cost_.peak_bytes);
    return CeilDiv(count * bits, 8);
  }

  static void ForEachUse(const Node& node, const auto& visit) {
    for (const ValueId id : node.inputs) visit(id);
    for (const Region& region : node.regions) {
      for (const ValueId id : region.results) visit(id);
      for (const Node& inner : region.nodes) ForEachUse(inner, visit);
    }
  }

  // What is alive at those nodes of `region` where that may be the most.
  std::vector<NodeCost> Peaks(const Region& region) {
    if (region.nodes.empty()) return {};
    std::unordered_map<ValueId, size_t> last_use;
    for (size_t i = 0; i < region.nodes.size(); ++i)
      ForEachUse(region.nodes[i], [&](ValueId id) { last_use[id] = i; });
    for (const ValueId id : region.results) last_use[id] = region.nodes.size() - 1;
    std::vector<Dim> freed(region.nodes.size(), 0);
    Dim alive = 0;
    const auto allocate = [&](std::span<const ValueId> ids, size_t now) {
      for (const ValueId id : ids) {
        if (id == kAbsent || graph_.values[id].constant != nullptr) continue;
        const Dim bytes = BytesOf(inference_.values[id], region.nodes[now]);
        alive += bytes;
        freed[last_use.try_emplace(id, now).first->second] += bytes;
      }
    };
    allocate(region.arguments, 0);
    std::vector<NodeCost> totals;
    for (size_t i = 0; i < region.nodes.size(); ++i) {
      const Node& node = region.nodes[i];
      if (!IsConstantNode(node)) allocate(node.outputs, i);
      Dim inside = 0;
      for (const Region& inner : node.regions) {
        if (IsInferred(inner)) inside = Max(inside, Greatest(Peaks(inner)));
      }
      if (node.function >= 0) Counted(NoDim(), node, cost_.peak_bytes);
      cost_.peak_bytes.is_bound |= !inside.SameAs(0);
      // Unless something is freed here, the next node has no less.
      if (!freed[i].SameAs(0) || !inside.SameAs(0) || i + 1 == region.nodes.size())
        totals.push_back({std::string(graph_.NameOf(node)), std::string(node.op), alive + inside});
      alive -= freed[i];
    }
    return ranking_.Undominated(std::move(totals));
  }

  const Graph& graph_;
  Inference& inference_;
  Ranking ranking_;
  Solver plain_;
  std::unordered_multimap<size_t, std::pair<Dim, Dim>> bounds_;
  ModelCost cost_;
};

}  // namespace
}  // namespace analysis

absl::StatusOr<ModelCost> CostOf(const Graph& graph, Inference& inference) {
  if (inference.conflict) return absl::FailedPreconditionError(inference.conflict->message);
  ModelCost cost = analysis::CostCounter(graph, inference).Run();
  for (const Quantity* quantity : {&cost.macs, &cost.peak_bytes}) {
    if (quantity->formula.ok()) continue;
    return absl::ResourceExhaustedError("the cost has no formula: " +
                                        std::string(quantity->formula.problem()));
  }
  return cost;
}

}  // namespace dimsat
