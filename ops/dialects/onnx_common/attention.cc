#include "dialects/onnx_common/attention.h"

#include "dialects/onnx_common/departures.h"
#include "dimsat/shapes/indexing.h"
#include "dimsat/shapes/layout.h"

namespace dimsat::onnx {

Dim HeadSize(Op& op, const Dim& hidden, const Dim& count) {
  return DivideExactly(op, hidden, count, "the heads share the hidden size evenly");
}

Heads HeadsOf(Op& op, int i, std::string_view count_attribute) {
  const Shape& given = op.ShapeOf(i);
  if (given.rank() == 4) return {given[0], given[1], given[2], given[3]};
  const Shape x = op.ShapeOf(i, 3);
  const int64_t count = op.Positive(count_attribute);
  return {x[0], count, x[1], HeadSize(op, x[2], count)};
}

void RequireTokens(Op& op, const Heads& heads) { RequireFilled(op, {heads.batch, heads.length}); }

Attention Attend(Op& op, const Heads& query, const Heads& key, const Heads& value) {
  op.RequireEqual(query.batch, key.batch, "queries and keys have one batch size");
  op.RequireEqual(query.size, key.size, "queries and keys have one head size");
  op.RequireSame(key.Split().Without(-1), value.Split().Without(-1), "each key has a value");
  return {query, key, value};
}

Attention AttendSeparate(Op& op, std::string_view query_count, std::string_view key_count) {
  const Heads query = HeadsOf(op, 0, query_count);
  const Heads key = HeadsOf(op, 1, key_count);
  return Attend(op, query, key, HeadsOf(op, 2, key_count));
}

void PrependCache(Op& op, Attention& attention, int past, bool shared) {
  if (!op.Has(past)) return;
  const Shape keys = op.ShapeOf(past, 4);
  op.RequireSame(keys, attention.key.Split().With(2, keys[2]), "the cache matches the keys");
  op.RequireSame(op.ShapeOf(past + 1, 4), attention.value.Split().With(2, keys[2]),
                 "the cache matches the values");
  attention.key.length = attention.value.length = shared ? keys[2] : keys[2] + attention.key.length;
}

void Rotate(Op& op, int positions, int table) {
  op.Return(op.Input(0).Like());
  if (!op.Input(0).ranked()) return;
  const Shape& x = op.ShapeOfAtLeast(0, 3);
  const Shape tokens = {x[0], x[-2]};
  const int64_t rank = op.Has(positions) ? 2 : 3;
  const Shape cosines = op.RequireSame(op.ShapeOf(table, rank), op.ShapeOf(table + 1, rank),
                                       "each cosine has a sine");
  const int64_t heads = op.Int("num_heads", 0);
  const Dim head_size = x.rank() == 4 ? x[3] : heads > 0 ? HeadSize(op, x[2], heads) : NoDim();
  const int64_t turned = op.Int("rotary_embedding_dim", 0);
  if (!head_size.ok() && turned == 0) HeadSize(op, x[2], cosines[-1] * 2);
  const Predicate half_a_head = cosines[-1] == FloorDiv(head_size, 2);
  op.Require(turned > 0 ? cosines[-1] == turned / 2 || half_a_head : half_a_head,
             "the tables have an angle for each pair that is turned");
  op.RequireAtMost(turned, head_size, "no more is turned than a head has");
  if (!op.Has(positions)) {
    op.RequireSame(cosines.Without(-1), tokens, "each token has its angles");
    return;
  }
  RequireInOnnxRuntime(op, x[-2] <= cosines[0], "the tables are as long as the sequence");
  // onnxruntime's own op also takes just the first position.
  if (const Symbolic& given = op.Input(positions);
      given.shape().rank() < 2 && given.elements().size() == 1) {
    const Dim first = given.elements()[0].dim().value_or(0);
    op.Require(first >= 0 && first + x[-2] <= cosines[0], "the tables have every position");
  }
  if (op.Input(positions).shape().rank() != 2) return;
  op.RequireSame(op.ShapeOf(positions), tokens, "each token has a position");
  RequireInRange(op, op.Input(positions), cosines[0]);
}

}  // namespace dimsat::onnx
