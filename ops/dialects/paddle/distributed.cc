// Messages between devices, and layers that are spread over them.
#include "dialects/paddle/rules.h"

namespace dimsat::paddle {

void AddDistributedRules(RuleTable& table) {
  // With dynamic_shape, the sender chooses even the rank.
  table.Add("p_recv recv_v2", 0, [](Op& op) {
    if (op.Flag("dynamic_shape")) return op.Return(Symbolic::Unranked(op.TypeAttribute("dtype")));
    op.Apply("-> type(@dtype)[...@out_shape]");
  });
  table.Add("margin_cross_entropy", 2, [](Op& op) {
    const bool column = op.ShapeOf(1).rank() == op.ShapeOf(0).rank();
    op.Apply(column ? "[...s, _], [...s, 1] -> $0, [...s, 1]"
                    : "[...s, _], [...s] -> $0, [...s, 1]");
  });

  // The routing of tokens to experts. The kernels of the first two size their results themselves.
  table.Add("assign_pos", "_, _, _ -> type(1)[$2[0]]");
  table.Add("number_count", "_ -> [@upper_range]");
  table.Add("moe", "_, _, _, _, _, _ -> $0");
  table.Add("prune_gate_by_capacity", "_, [...s] -> $0 where numel(s) == @n_expert * @n_worker");
  table.Add("random_routing", "[n, ...], [n, ...s], [n, ...s] -> $2");
}

}  // namespace dimsat::paddle
