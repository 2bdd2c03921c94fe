// Attention in all its forms, with its caches and its position encodings.
#include <string_view>
#include <vector>

#include "onnx/departures/departures.h"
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

void RequireTokens(Op& op, const Heads& heads) { RequireFilled(op, {heads.batch, heads.length}); }

void StandardAttention(Op& op) {
  Attention attention = AttendSeparate(op, "q_num_heads", "kv_num_heads");
  op.Require(Mod(attention.query.count, attention.key.count) == 0,
             "each key head serves a whole group of query heads");
  RequireTokens(op, attention.query);
  RequireTokens(op, attention.key);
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

// Operands 7 and 8 hold a row of cosines and of sines for each position.
void RequireRotaryTables(Op& op, const Dim& total, const Dim& head_size) {
  for (const int i : {7, 8}) {
    if (!op.Has(i)) continue;
    const Shape table = op.ShapeOf(i, 2);
    op.RequireAtMost(total, table[0], "each position has a row in the rotary tables");
    op.RequireAtMost(table[1] * 2, head_size, "the rotary tables are no wider than half a head");
    if (op.Has(7)) op.RequireEqual(table[1], op.ShapeOf(7, 2)[1], "each cosine has a sine");
  }
}

// The new keys are either appended to the whole cache or written into it.
void RequireRoomInCache(Op& op, const Attention& attention, const Dim& total) {
  const Dim past = op.Has(3) ? op.ShapeOf(3, 4)[2] : 0;
  const Dim added = attention.key.length;
  op.RequireAtMost(1, total, "there is a token to attend to");
  op.Require(added == attention.query.length || added == 0, "each query has a key");
  // With operand 16, only some of the new keys count.
  if (op.Flag("sliding_window_cache") || op.Has(16)) return;
  op.RequireAtMost(added, total, "the total length covers the new keys");
  op.RequireRelation(total <= past || total == past + added, total, past + added,
                     "the total length is that of the cache and the new keys, or fits the cache");
  const Dim queries = attention.query.length;
  RequireInOnnxRuntime(op, attention.query.batch == 1 || queries == 1 || queries == total,
                       "several tokens follow a past only in a batch of one");
}

// Operand 6 is the total length. A cache that is long enough is used in place.
void GroupedQuery(Op& op) {
  const Attention attention = AttendGrouped(op);
  const Dim total = op.Integer(6);
  op.Require(Mod(attention.query.count, attention.key.count) == 0,
             "each key head serves a whole group of query heads");
  if (op.Input(5).ranked()) {
    op.RequireEqual(op.ShapeOf(5).Product(), attention.query.batch, "each sequence has a length");
  }
  RequireTokens(op, attention.query);
  RequireRotaryTables(op, total, attention.query.size);
  RequireRoomInCache(op, attention, total);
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
    if (op.Type(past) == op.Type(0)) {
      op.RequireEqual(cache[3], attention.key.size, "the cache matches the keys");
    }
    op.RequireEqual(cache[2], op.ShapeOf(3, 4)[2], "each cached key has a value");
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

// Operand `table` and the next hold cosines and sines: rows that operand `positions` picks, or else
// one row for each token.
void Rotate(Op& op, int positions, int table) {
  LikeInput(op);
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
  if (op.Input(positions).shape().rank() != 2) return;
  op.RequireSame(op.ShapeOf(positions), tokens, "each token has a position");
  RequireInRange(op, op.Input(positions), cosines[0]);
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
            "[b, c, _], [c, 1, k], [c]?, [b, c, (k - 1) * @dilation(1)]?"
            " if @input_channels(0) + @channels_last(0) + @state_window(0) + @state_length(0) == 0"
            " -> $0, [b, c, (k - 1) * @dilation(1)]"
            " | _, _, _, [...] if @input_channels(0) == 0 -> $0, $3"
            " | _* if @input_channels(0) == 0 -> $0"
            " | [...s, _], _* -> [...s, @input_channels]");
  table.Add("com.microsoft.LinearAttentionGate com.microsoft.EngramGate", "_* -> $0, $0");
  table.Add("TensorScatter", ScatterIntoCache);
}

}  // namespace dimsat::onnx
