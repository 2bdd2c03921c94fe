#include "dialects/onnx_common/departures.h"
#include "dialects/onnx_common/departures/disputes.h"
#include "dimsat/shapes/contraction.h"
#include "dimsat/shapes/layout.h"

namespace dimsat::onnx {

// These are the steps of that function, each of which broadcasts or reshapes where it can.
void ExpandedAttention(Op& op) {
  const Shape q = op.ShapeOfAtLeast(0, 3);
  const auto reshape = [&op](const Symbolic& x, const Shape& to) {
    return Reshape(op, x, {to.begin(), to.end()}, /*zero_copies=*/true);
  };
  const auto heads = [&](int i, int past) {
    Symbolic x = op.Input(i).Like();
    if (q.rank() == 3) {
      const int64_t count = op.Positive(i == 0 ? "q_num_heads" : "kv_num_heads");
      x = Transpose(op, reshape(x, {q[0], op.ShapeOf(std::min(i, 1))[-2], count, -1}),
                    {{0, 2, 1, 3}});
    }
    return op.Has(past) ? ConcatParts(op, {op.Input(past), x}, 2) : x;
  };
  const Symbolic queries = heads(0, op.input_count()), keys = heads(1, 4), values = heads(2, 5);
  if (!keys.ranked() || !values.ranked()) return op.GiveUp();
  const Shape &query = queries.shape(), &key = keys.shape();
  const Dim group = op.Choose(Mod(query[1], key[1]) == 0, FloorDiv(query[1], key[1]), 1);
  const auto for_each_head = [&](const Symbolic& x, const Dim& size) {
    const Symbolic repeated =
        Expand(op, Unsqueeze(op, x, {{2}}), {q[0], key[1], group, key[2], size});
    return reshape(repeated, {q[0], query[1], key[2], size}).shape();
  };
  const Shape products = MatMul(op, query, Transposed(for_each_head(keys, query[3])));
  Shape scores = products;
  if (op.Has(3)) scores = BroadcastShapes(op, scores, op.ShapeOf(3).With(-1, key[2]));
  if (op.Has(6)) scores = BroadcastShapes(op, scores, {op.ShapeOf(6, 1)[0], 1, 1, 1});
  const Shape y = MatMul(op, scores, for_each_head(values, values.shape()[3]));
  RequireInSpec(op, key[0] == q[0] && values.shape()[2] == key[2], "keys and values match");
  Dispute(op, query.Slice(0, 3), y.Slice(0, -1));
  if (q.rank() == 3) Dispute(op, op.ShapeOf(2)[2], values.shape()[3] * key[1]);
  if (q.rank() == 3) Dispute(op, op.ShapeOf(1).Without(1), {q[0], key[3] * key[1]});
  op.Return(q.rank() == 3 ? Shape{y[0], y[2], y[1] * y[3]} : y);
  op.Set(1, keys);
  op.Set(2, values);
  op.Set(3, op.Int("qk_matmul_output_mode", 0) < 2 ? products : scores);
}

}  // namespace dimsat::onnx
