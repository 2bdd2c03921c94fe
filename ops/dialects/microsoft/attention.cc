// Attention in all its fused forms.
#include "dialects/onnx_common/attention.h"
#include "dialects/microsoft/rules.h"
#include "dialects/onnx_common/departures.h"

namespace dimsat::onnx::microsoft {
namespace {

// Operand 0 is [batch, length, hidden], with all three side by side in its last axis.
Attention AttendPacked(Op& op, int64_t query_count, int64_t key_count) {
  const Shape x = op.ShapeOf(0, 3);
  const Dim count = Dim(key_count) * 2 + query_count;
  const Dim size = op.Has(16) ? FloorDiv(x[2], count) : HeadSize(op, x[2], count);
  const Heads key{x[0], key_count, x[1], size};
  return {{x[0], query_count, x[1], size}, key, key};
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

// With operand 16, the kernel takes the heads that it needs from each row and ignores the rest.
Attention AttendGrouped(Op& op) {
  if (!op.Has(1)) return AttendPacked(op, op.Positive("num_heads"), op.Positive("kv_num_heads"));
  if (!op.Has(16)) return AttendSeparate(op, "num_heads", "kv_num_heads");
  const Shape x = op.ShapeOf(0, 3);
  const Dim count = op.Positive("num_heads");
  const Heads key = HeadsOf(op, 1, "kv_num_heads");
  return Attend(op, {x[0], count, x[1], FloorDiv(x[2], count)}, key,
                HeadsOf(op, 2, "kv_num_heads"));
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
  op.Return(op.Has(16) && op.Has(1) ? op.ShapeOf(0) : attention.Result().Merged());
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

// A cache is written in place. With none, operand 10 is the length of the new one.
void AttendSelected(Op& op) {
  const int64_t count = op.Positive("num_heads");
  const int64_t key_count = op.Positive("kv_num_heads");
  const Shape x = op.ShapeOf(0, 3);
  const Dim size = HeadSize(op, x[2], op.Has(1) ? Dim(count) : Dim(key_count) * 2 + count);
  op.Return(op.Flag("output_bf16") ? DType::kBfloat16 : op.Type(0), x.With(2, size * count));
  if (op.Has(3)) {
    for (const int i : {1, 2}) op.Set(i, op.Input(i + 2).Like());
  } else if (op.output_count() > 1) {
    const Shape cache = {x[0], key_count, op.Sizes(10)[0], size};
    for (const int i : {1, 2}) op.Set(i, cache);
  }
  op.Set(3, Symbolic::Unranked(DType::kInt32));
}

// How many entries an indexer selects for each query.
Dim SelectedEntries(Op& op) {
  if (op.String("policy_mode") == "csa") return op.Positive("index_topk");
  return Dim(op.Positive("token_budget")) + op.Positive("compress_ratio") - 1;
}

// The cache gains a key for each token, or with the policy `csa` for each whole window of them.
// Operand 13 then buffers the last whole window and the tokens after it.
void IndexSparsely(Op& op) {
  const Shape x = op.ShapeOf(0, 3);
  op.Return(DType::kInt32, x.With(2, SelectedEntries(op)));
  Dim added = x[1];
  if (op.String("policy_mode") == "csa") {
    const Dim window = op.Positive("compress_ratio");
    const Shape buffer = op.ShapeOf(13, 4);
    const Dim tokens = buffer[2] + x[1];
    op.RequireAtMost(buffer[2], window * 2 - 1, "the buffer holds less than two windows");
    added = FloorDiv(tokens, window) - FloorDiv(buffer[2], window);
    op.Set(2, buffer.With(2, op.Simplify(Min(tokens, window + Mod(tokens, window)))));
  }
  const Shape cache = op.ShapeOf(7, 3);
  op.Set(1, op.Has(12) ? cache : cache.With(1, op.Simplify(cache[1] + added)));
}

// Its states, operands 12 to 15, have a fixed size.
void IndexPackedSparsely(Op& op) {
  const Dim tokens = op.ShapeOf(0, 2)[0];
  // onnxruntime's inference ignores `max_output_entries`, which its schema calls the width.
  const bool disputed = op.node().Int("max_output_entries").has_value();
  op.Return(DType::kInt32, {tokens, disputed ? op.Unknown() : SelectedEntries(op)});
  for (const int i : {1, 7}) op.Set(i, DType::kInt32, {tokens});
  for (const int i : {2, 3, 4, 5}) {
    if (op.Has(i + 10)) op.Set(i, op.Input(i + 10).Like());
  }
  const Shape keys = op.ShapeOf(12, 3);
  const Dim captured = op.Int("state_update_capacity", 0);
  op.RequireAtMost(0, captured, "no extent is negative");
  op.Set(6, keys.With(1, captured));
  op.Set(8, DType::kInt32, {keys[0]});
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
  RequireFilled(op, {value.size});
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

}  // namespace

void AddAttentionRules(RuleTable& table) {
  table.Add("MultiHeadAttention", [](Op& op) { MultiHead(op, 6); });
  table.Add("DecoderMaskedMultiHeadAttention", [](Op& op) { MultiHead(op, 5); });
  table.Add("GroupQueryAttention", GroupedQuery);
  table.Add("SparseAttention", [](Op& op) {
    op.Return(AttendGrouped(op).Result().Merged());
    for (const int result : {1, 2}) op.Set(result, op.Input(result + 2).Like());
  });
  table.Add("DynamicSparseAttention", AttendSelected);
  table.Add("SparseAttentionIndexer", IndexSparsely);
  table.Add("PackedSparseAttentionIndexer", IndexPackedSparsely);
  table.Add("PackedSparseAttentionIndexerMerge",
            "_, _, [n], _* -> [n, @max_output_entries], [n], [n]");
  table.Add("Attention DecoderMaskedSelfAttention",
            [](Op& op) { ProjectAndAttend(op, op.Type(0), 3, 4); });
  table.Add("QAttention", [](Op& op) { ProjectAndAttend(op, op.Type(2), 5, 8); });
  table.Add(
      "LongformerAttention QOrderedLongformerAttention "
      "DecoderAttention",
      LikeInput);
  // Its schema leaves open what values of another size give.
  table.Add("QOrderedAttention",
            "[_, _, h], _, _, _, _, _, _, [_, v], _* if h == v -> $0 | _* -> _");

  // These take all tokens of a batch in one axis, without padding.
  table.Add("RemovePadding",
            "[b, s, h], [b] -> [t, h], int32[b, s], int32[b + 1], int32[1] where 0 <= t <= b*s");
  table.Add("RestorePadding", "[_, h], [b, s] -> [b, s, h]");
  table.Add("PackedAttention",
            [](Op& op) { op.Return({op.ShapeOf(0, 2)[0], ProjectedSize(op, 2)}); });
  table.Add("PackedMultiHeadAttention",
            "[t, n, 3, d], _* -> [t, n*d] | [t, _], [t, _], [t, v], _* -> [t, v]");
  table.Add("PagedAttention SparsePagedAttention",
            "[t, _], _* if @v_head_size(0) > 0 -> [t, @num_heads * @v_head_size], $3"
            " | [t, h], _* if has(1) -> [t, h], $3, $4"
            " | [t, h], _* -> [t, h // (@num_heads + 2*@kv_num_heads) * @num_heads], $3, $4");

  table.Add("RotaryEmbedding", [](Op& op) { Rotate(op, 1, 2); });
  table.Add(
      "MRotaryEmbedding",
      "[..., s, _], _, [n, _], _ if not @is_packed_batching(0) -> $0 where s <= n | _* -> $0");
  table.Add("GemmaRotaryEmbedding", "_* -> $1, $3");
  table.Add("RelativePositionBias", "[_, n], _, _ -> [1, n, $1, $2]");
  table.Add("GatedRelativePositionBias",
            "[b, s, _], _* -> [b, @num_heads, s, s]"
            " | [_, _], _, _, _, _, _, [b, s] -> [b, @num_heads, s, s]");

  table.Add("CausalConvWithState",
            "[b, c, _], [c, 1, k], [c]?, [b, c, (k - 1) * @dilation(1)]?"
            " if @input_channels(0) + @channels_last(0) + @state_window(0) + @state_length(0) == 0"
            " -> $0, [b, c, (k - 1) * @dilation(1)]"
            " | _, _, _, [...] if @input_channels(0) == 0 -> $0, $3"
            " | _* if @input_channels(0) == 0 -> $0"
            " | [...s, _], _* -> [...s, @input_channels]");
  table.Add("LinearAttentionGate EngramGate", "_* -> $0, $0");
}

}  // namespace dimsat::onnx::microsoft
