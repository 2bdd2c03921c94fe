// Attention, with its caches and its position encodings.
#include "dialects/onnx_common/attention.h"
#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dimsat/shapes/broadcast.h"

namespace dimsat::onnx {

void AddAttentionRules(RuleTable& table) {
  table.Add("Attention", [](Op& op) {
    if (FollowsOnnxRuntime(op) && op.opset() >= 25) return ExpandedAttention(op);
    Attention attention = AttendSeparate(op, "q_num_heads", "kv_num_heads");
    op.Require(Mod(attention.query.count, attention.key.count) == 0,
               "each key head serves a whole group of query heads");
    RequireTokens(op, attention.query);
    RequireTokens(op, attention.key);
    RequireFilled(
        op, {attention.query.count, attention.key.count, attention.key.size, attention.value.size});
    PrependCache(op, attention, 4);
    if (op.Has(3) && op.Input(3).shape().rank() > 0) {
      const Shape& mask = op.ShapeOf(3);
      RequireBroadcastsTo(op, mask.Without(-1), attention.Scores().Without(-1));
      op.RequireAtMost(mask[-1], Max(attention.key.length, 1),
                       "the mask is no longer than the keys");
    }
    op.Return(op.ShapeOf(0).rank() == 4 ? attention.Result().Split() : attention.Result().Merged());
    op.Set(1, attention.key.Split());
    op.Set(2, op.Type(2), attention.value.Split());
    op.Set(3, attention.Scores());
  });
  table.Add("RotaryEmbedding", [](Op& op) { Rotate(op, 3, 1); });
  table.Add("LinearAttention", [](Op& op) {
    const bool own_values = op.Int("v_num_heads", 0) > 0;
    const Heads query = HeadsOf(op, 0, "q_num_heads");
    const Heads value = HeadsOf(op, 2, own_values ? "v_num_heads" : "kv_num_heads");
    op.RequireSame(op.ShapeOf(1, 3).Slice(0, 2), {query.batch, query.length},
                   "each query has a key");
    op.RequireSame({value.batch, value.length}, {query.batch, query.length},
                   "each key has a value");
    RequireFilled(op, {query.size});
    const Shape state{query.batch, value.count, query.size, value.size};
    const DType state_type = op.Type(op.Has(3) ? 3 : 0);
    op.Return({query.batch, query.length, Max(query.count, value.count) * value.size});
    if (op.Int("state_window", 0) != 0) return;
    op.Set(1, state_type, state);
    op.Set(2, state_type, state.Inserting(1, query.length));
  });
  table.Add("CausalConvWithState",
            "[b, c, _], [c, 1, k], [c]?, _ -> $0, [b, c, (k - 1) * @dilation(1)]");
  table.Add("TensorScatter", [](Op& op) {
    const Shape& cache = op.ShapeOf(0);
    const Shape update = op.ShapeOf(1, cache.rank());
    const int64_t axis = op.Axis(op.Int("axis", -2), cache.rank());
    op.RequireSame(update.Without(axis), cache.Without(axis), "the other axes agree");
    op.RequireAtMost(update[axis], cache[axis], "the update fits the cache");
    op.Return(cache);
  });
}

}  // namespace dimsat::onnx
