#include <algorithm>

#include "context/context.h"
#include "dialects/paddle/rules.h"

namespace dimsat::paddle {
namespace {

bool IsDeclaredAlike(const Type& a, const Type& b) {
  return a.dtype == b.dtype && std::ranges::equal(a.dims, b.dims, {}, &Extent::size, &Extent::size);
}

Symbolic WithoutElements(const Symbolic& value) {
  if (value.is_tensor()) return value.Like();
  return value.is_list() ? MapItems(value, value.length(), WithoutElements) : value;
}

// These keep the shape of each operand, and result 0 is not the one that they write to.
bool WritesToState(std::string_view name) {
  return name == "fused_batch_norm_act_" || name == "fused_bn_add_activation_" ||
         name == "fused_multi_transformer_" || name == "masked_multihead_attention_" ||
         name == "random_routing_" || name == "sync_batch_norm_";
}

}  // namespace

void ApplyInPlace(Op& op, bool has_rule) {
  const std::string_view name = op.node().op;
  // These write to their running state, which is not result 0, and keep its shape.
  if (name.starts_with("fake_") || name.ends_with("quantize_linear_") || name == "batch_norm_" ||
      name == "rnn_" || name == "moving_average_abs_max_scale_") {
    return;
  }
  if ((has_rule && !WritesToState(name)) || name == "set_") {
    const int changed = name == "where_" || name == "assign_out_" ? 1 : 0;
    if (op.node().output(0) == kAbsent || !op.Has(changed)) return;
    return op.context().values.Overwrite(op.node().input(changed), op.node().output(0),
                                         op.Output(0));
  }
  // Any operand may have been written to. Only operand 0 is ever given another shape, and then the
  // declaration of result 0 shows it.
  for (int i = 0; i < op.input_count(); ++i) {
    if (!op.Has(i)) continue;
    const ValueId id = op.node().input(i);
    const Symbolic& before = op.Input(i);
    const bool reshaped = !has_rule && i == 0 && op.node().output(0) != kAbsent &&
                          !IsDeclaredAlike(op.context().graph.values[id].declared, op.Declared(0));
    op.context().values.Overwrite(id, kAbsent, reshaped ? op.Output(0) : WithoutElements(before));
  }
}

}  // namespace dimsat::paddle
