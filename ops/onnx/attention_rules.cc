// Attention in all its forms, with its caches and its position encodings.
#include <string_view>
#include <vector>

#include "onnx/other_rules.h"
#include "shapes/elementwise.h"
#include "shapes/indexing.h"
#include "shapes/layout.h"

namespace dimsat::onnx {
namespace {

// Queries, keys or values, however the operand lays them out.
struct Heads {
  Dim batch;
  Dim count;
  Dim length;
  Dim size;

  Shape Split() const { return {batch, count, length, size}; }
  Shape Merged() const { return {batch, length, count * size}; }
};

Dim HeadSize(Op& op, const Dim& hidden, const Dim& count) {
  return DivideExactly(op, hidden, count, "the heads share the hidden size evenly");
}

// Operand `i` is [batch, count, length, size], or [batch, length, count * size] with the count in
// an attribute.
Heads HeadsOf(Op& op, int i, std::string_view count_attribute) {
  const Shape& given = op.ShapeOf(i);
  if (given.rank() == 4) return {given[0], given[1], given[2], given[3]};
  const Shape x = op.ShapeOf(i, 3);
  const int64_t count = op.Positive(count_attribute);
  return {x[0], count, x[1], HeadSize(op, x[2], count)};
}

struct Attention {
  Heads query;
  Heads key;
  Heads value;

  Heads Result() const { return {query.batch, query.count, query.length, value.size}; }
  Shape Scores() const { return {query.batch, query.count, query.length, key.length}; }
};

Attention Attend(Op& op, const Heads& query, const Heads& key, const Heads& value) {
  op.RequireEqual(query.batch, key.batch, "queries and keys have one batch size");
  op.RequireEqual(query.size, key.size, "queries and keys have one head size");
  op.RequireSame(key.Split().Without(-1), value.Split().Without(-1), "each key has a value");
  return {query, key, value};
}

// Operands 0, 1 and 2.
Attention AttendSeparate(Op& op, std::string_view query_count, std::string_view key_count) {
  const Heads query = HeadsOf(op, 0, query_count);
  const Heads key = HeadsOf(op, 1, key_count);
  return Attend(op, query, key, HeadsOf(op, 2, key_count));
}

// Operand 0 is [batch, length, hidden], with all three side by side in its last axis.
Attention AttendPacked(Op& op, int64_t query_count, int64_t key_count) {
  const Shape x = op.ShapeOf(0, 3);
  const Dim size = HeadSize(op, x[2], Dim(key_count) * 2 + query_count);
  const Heads key{x[0], key_count, x[1], size};
  return {{x[0], query_count, x[1], size}, key, key};
}

// Puts the cached keys and values, operands `past` and `past + 1`, before the new ones. A buffer
// that past and present share already has room for them.
void PrependCache(Op& op, Attention& attention, int past, bool shared = false) {
  if (!op.Has(past)) return;
  const Shape keys = op.ShapeOf(past, 4);
  op.RequireSame(keys, attention.key.Split().With(2, keys[2]), "the cache matches the keys");
  op.RequireSame(op.ShapeOf(past + 1, 4), attention.value.Split().With(2, keys[2]),
                 "the cache matches the values");
  attention.key.length = attention.value.length = shared ? keys[2] : keys[2] + attention.key.length;
}

void StandardAttention(Op& op) {
  Attention attention = AttendSeparate(op, "q_num_heads", "kv_num_heads");
  op.Require(Mod(attention.query.count, attention.key.count) == 0,
             "each key head serves a whole group of query heads");
  PrependCache(op, attention, 4);
  if (op.Has(3) && op.Input(3).shape().rank() > 0) {
    const Shape& mask = op.ShapeOf(3);
    RequireBroadcastsTo(op, mask.Without(-1), attention.Scores().Without(-1));
    op.RequireAtMost(mask[-1], Max(attention.key.length, 1), "the mask is no longer than the keys");
  }
  op.Return(op.ShapeOf(0).rank() == 4 ? attention.Result().Split() : attention.Result().Merged());
  op.Set(1, attention.key.Split());
  op.Set(2, op.Type(2), attention.value.Split());
  op.Set(3, attention.Scores());
}

// onnxruntime's many layouts for one number of heads.
Attention AttendMultiHead(Op& op) {
  const Shape& query = op.ShapeOf(0);
  if (query.rank() == 5) {  // [batch, length, count, 3, size]
    const Heads all{query[0], query[2], query[1], query[4]};
    return {all, all, all};
  }
  if (!op.Has(1)) return AttendPacked(op, op.Positive("num_heads"), op.Positive("num_heads"));
  const Shape& key = op.ShapeOf(1);
  if (key.rank() != 5) return AttendSeparate(op, "num_heads", "num_heads");
  const Heads both{key[0], key[2], key[1], key[4]};  // [batch, length, count, 2, size]
  return Attend(op, HeadsOf(op, 0, "num_heads"), both, both);
}

// The cache starts at operand `past`, and is shared if its used length follows it.
void MultiHead(Op& op, int past) {
  Attention attention = AttendMultiHead(op);
  const Dim fresh_keys = attention.key.length;
  const bool shared = op.Has(past) && op.Has(past + 2);
  PrependCache(op, attention, past, shared);
  op.Return(attention.Result().Merged());
  op.Set(1, attention.key.Split());
  op.Set(2, attention.value.Split());
  if (op.node().output(3) == kAbsent) return;
  if (shared) attention.key.length = op.Integer(past + 2) + fresh_keys;
  // Nothing but the model's declaration gives the type of the scores.
  op.Set(3, op.Declared(3).dtype, attention.Scores());
}

Attention AttendGrouped(Op& op) {
  return op.Has(1) ? AttendSeparate(op, "num_heads", "kv_num_heads")
                   : AttendPacked(op, op.Positive("num_heads"), op.Positive("kv_num_heads"));
}

// Operand 6 is the total length. A cache that is long enough is used in place.
void GroupedQuery(Op& op) {
  const Attention attention = AttendGrouped(op);
  const Dim total = op.Integer(6);
  op.Return(attention.Result().Merged());
  for (const int result : {1, 2}) {
    const int past = result + 2;
    if (!op.Has(past)) {
      op.Set(result, attention.key.Split().With(2, total));
      continue;
    }
    // A quantised cache has its own type, and may have two elements to a byte.
    const Shape cache = op.ShapeOf(past, 4);
    op.RequireSame(cache.Slice(0, 2), attention.key.Split().Slice(0, 2),
                   "the cache matches the keys");
    const Dim length = op.Flag("sliding_window_cache") ? cache[2] : Max(cache[2], total);
    op.Set(result, op.Type(past), cache.With(2, op.Simplify(length)));
  }
  op.Set(3, attention.Scores().With(-1, total));
}

// The size of the values that operand 1 projects operand 0 to, along with queries and keys.
Dim ProjectedSize(Op& op, int64_t input_rank) {
  const Shape weights = op.ShapeOf(1, 2);
  op.RequireEqual(op.ShapeOf(0, input_rank)[-1], weights[0], "the input matches the weights");
  if (op.Ints("qkv_hidden_sizes").empty()) return HeadSize(op, weights[1], 3);
  return op.Ints("qkv_hidden_sizes", 3, 0).back();
}

// Attention with its own projection. The cache is [2, batch, count, length, size].
void ProjectAndAttend(Op& op, DType dtype, int mask, int past) {
  const Shape x = op.ShapeOf(0, 3);
  const int64_t count = op.Positive("num_heads");
  Heads value{x[0], count, x[1], HeadSize(op, ProjectedSize(op, 3), count)};
  op.Return(dtype, value.Merged());
  if (op.Has(past)) {
    const Shape cache = op.ShapeOf(past, 5);
    op.RequireSame(cache, Shape{2} + value.Split().With(2, cache[3]),
                   "the cache matches the input");
    if (op.Flag("past_present_share_buffer")) return op.Set(1, dtype, cache);
    value.length += cache[3];
  }
  if (op.Has(mask) && op.Input(mask).shape().rank() == 2) {
    const Shape& given = op.ShapeOf(mask);
    op.Require(given[1] == value.length || given[1] == 1, "the mask covers past and new tokens");
  }
  op.Set(1, dtype, Shape{2} + value.Split());
}

// Operand `positions` picks rows of operand `table`.
void Rotate(Op& op, int positions, int table) {
  if (op.Has(positions) && op.Input(positions).shape().rank() == 2) {
    const Shape& x = op.ShapeOfAtLeast(0, 3);
    op.RequireSame(op.ShapeOf(positions), {x[0], x[-2]}, "each token has a position");
    RequireInRange(op, op.Input(positions), op.ShapeOf(table, 2)[0]);
  }
  LikeInput(op);
}

void RecurrentAttention(Op& op) {
  const bool own_values = op.Int("v_num_heads", 0) > 0;
  const Heads query = HeadsOf(op, 0, "q_num_heads");
  const Heads value = HeadsOf(op, 2, own_values ? "v_num_heads" : "kv_num_heads");
  op.RequireSame(op.ShapeOf(1, 3).Slice(0, 2), {query.batch, query.length}, "each query has a key");
  op.RequireSame({value.batch, value.length}, {query.batch, query.length}, "each key has a value");
  const Shape state{query.batch, value.count, query.size, value.size};
  const DType state_type = op.Type(op.Has(3) ? 3 : 0);
  op.Return({query.batch, query.length, Max(query.count, value.count) * value.size});
  if (op.Int("state_window", 0) != 0) return;
  op.Set(1, state_type, state);
  op.Set(2, state_type, state.Inserting(1, query.length));
}

void ScatterIntoCache(Op& op) {
  const Shape& cache = op.ShapeOf(0);
  const Shape update = op.ShapeOf(1, cache.rank());
  const int64_t axis = op.Axis(op.Int("axis", -2), cache.rank());
  op.RequireSame(update.Without(axis), cache.Without(axis), "the other axes agree");
  op.RequireAtMost(update[axis], cache[axis], "the update fits the cache");
  op.Return(cache);
}

}  // namespace

void AddAttentionRules(RuleTable& table) {
  table.Add("Attention", StandardAttention);
  table.Add("com.microsoft.MultiHeadAttention", [](Op& op) { MultiHead(op, 6); });
  table.Add("com.microsoft.DecoderMaskedMultiHeadAttention", [](Op& op) { MultiHead(op, 5); });
  table.Add("com.microsoft.GroupQueryAttention", GroupedQuery);
  table.Add("com.microsoft.SparseAttention", [](Op& op) {
    op.Return(AttendGrouped(op).Result().Merged());
    for (const int result : {1, 2}) op.Set(result, op.Input(result + 2).Like());
  });
  table.Add("com.microsoft.Attention com.microsoft.DecoderMaskedSelfAttention",
            [](Op& op) { ProjectAndAttend(op, op.Type(0), 3, 4); });
  table.Add("com.microsoft.QAttention", [](Op& op) { ProjectAndAttend(op, op.Type(2), 5, 8); });
  table.Add(
      "com.microsoft.LongformerAttention com.microsoft.QOrderedLongformerAttention "
      "com.microsoft.DecoderAttention",
      LikeInput);
  // Its schema leaves open what values of another size give.
  table.Add("com.microsoft.QOrderedAttention",
            "[_, _, h], _, _, _, _, _, _, [_, v], _* if h == v -> $0 | _* -> _");

  // These take all tokens of a batch in one axis, without padding.
  table.Add("com.microsoft.RemovePadding",
            "[b, s, h], [b] -> [t, h], int32[b, s], int32[b + 1], int32[1] where 0 <= t <= b*s");
  table.Add("com.microsoft.RestorePadding", "[_, h], [b, s] -> [b, s, h]");
  table.Add("com.microsoft.PackedAttention",
            [](Op& op) { op.Return({op.ShapeOf(0, 2)[0], ProjectedSize(op, 2)}); });
  table.Add("com.microsoft.PackedMultiHeadAttention",
            "[t, n, 3, d], _* -> [t, n*d] | [t, _], [t, _], [t, v], _* -> [t, v]");
  table.Add("com.microsoft.PagedAttention",
            "[t, _], _* if @v_head_size(0) > 0 -> [t, @num_heads * @v_head_size], $3"
            " | [t, h], _* if has(1) -> [t, h], $3, $4"
            " | [t, h], _* -> [t, h // (@num_heads + 2*@kv_num_heads) * @num_heads], $3, $4");

  table.Add("RotaryEmbedding", [](Op& op) { Rotate(op, 3, 1); });
  table.Add("com.microsoft.RotaryEmbedding", [](Op& op) { Rotate(op, 1, 2); });
  table.Add("com.microsoft.MRotaryEmbedding", LikeInput);
  table.Add("com.microsoft.GemmaRotaryEmbedding", "_* -> $1, $3");
  table.Add("com.microsoft.RelativePositionBias", "[_, n], _, _ -> [1, n, $1, $2]");
  table.Add("com.microsoft.GatedRelativePositionBias",
            "[b, s, _], _* -> [b, @num_heads, s, s]"
            " | [_, _], _, _, _, _, _, [b, s] -> [b, @num_heads, s, s]");

  table.Add("LinearAttention com.microsoft.LinearAttention", RecurrentAttention);
  table.Add("CausalConvWithState",
            "[b, c, _], [c, 1, k], [c]?, _ -> $0, [b, c, (k - 1) * @dilation(1)]");
  table.Add("com.microsoft.CausalConvWithState",
            "_, _, _, [...] if @input_channels(0) == 0 -> $0, $3"
            " | _* if @input_channels(0) == 0 -> $0"
            " | [...s, _], _* -> [...s, @input_channels]");
  table.Add("com.microsoft.LinearAttentionGate com.microsoft.EngramGate", "_* -> $0, $0");
  table.Add("TensorScatter", ScatterIntoCache);
}

}  // namespace dimsat::onnx
