// Attention and fused transformer layers. Their kernels need a GPU, so the requirements here are
// those of InferMeta. The element types are the kernels', since InferMeta leaves many unset.
#include <array>

#include "dialects/paddle/rules.h"
#include "dimsat/shapes/layout.h"

namespace dimsat::paddle {
namespace {

// The other results are the weights, their logarithmic sums, and the state of the generator.
void FlashAttention(Op& op) {
  constexpr int64_t kBlock = 128;
  const Shape queries = op.ShapeOf(0, 4);
  const Shape heads = {queries[0], queries[2]};
  const auto padded = [&](const Dim& length) { return CeilDiv(length, kBlock) * kBlock; };
  op.Set(0, queries.With(3, op.ShapeOf(2, 4)[3]));
  op.Set(1, heads + Shape{padded(queries[1]), padded(op.ShapeOf(1, 4)[1])});
  op.Set(2, DType::kFloat32, heads + Shape{queries[1]});
  op.Set(3, DType::kInt64, {2});
}

// Axis -3 holds the groups of queries, and then the keys and the values.
template <int kRank>
void PackedFlashAttention(Op& op) {
  const Shape packed = op.ShapeOf(0, kRank);
  op.RequireAtMost(2, packed[-3], "there are keys and values");
  op.Set(0, packed.Slice(0, -3) + Shape{(packed[-3] - 2) * packed[-2], packed[-1]});
  op.Set(1, Symbolic::Unranked(op.Type(0)));
  op.Set(2, Symbolic::Unranked(DType::kFloat32));
  op.Set(3, DType::kInt64, {2});
}

// One step of decoding. Each row of operand 0 holds the heads of the query, the key and the value.
void MaskedAttention(Op& op) {
  const Shape& x = op.ShapeOfAtLeast(0, 2);
  const Shape cache = op.ShapeOf(1, 5);
  op.RequireEqual(cache[0], 2, "the cache holds keys and values");
  op.Require(cache[2] >= 1 && cache[4] >= 1, "the heads are not empty");
  const Dim heads = FloorDiv(x[-1], cache[4]) - cache[2] * 2;
  op.RequireAtMost(0, heads, "each row has a key and a value");
  const std::string_view computed = op.String("compute_dtype", "default");
  DType dtype = op.Type(0);
  if (computed == "fp16") dtype = DType::kFloat16;
  if (computed == "bf16") dtype = DType::kBfloat16;
  if (computed == "fp32") dtype = DType::kFloat32;
  if (op.node().Float("out_scale", -1) > 0) dtype = DType::kInt8;
  op.Set(0, dtype, {x[0], heads * cache[4]});
  op.Set(1, op.Type(1), cache);
  if (op.Has(7)) op.Set(2, op.Input(7).Like());
}

// The number of heads on this device, and their size.
Shape FusedHeads(Op& op, const Dim& width) {
  const bool whole = op.Int("ring_id", -1) == -1;
  if (!op.Flag("transpose_qkv_wb")) {
    const Shape weights = op.ShapeOf(3, 4);
    op.RequireEqual(weights[0], 3, "there are weights for queries, keys and values");
    op.RequireEqual(weights[3], width, "the weights match the input");
    if (whole) op.RequireEqual(weights[1] * weights[2], width, "the heads make up the width");
    return weights.Slice(1, 3);
  }
  const Shape weights = op.ShapeOf(3, 2);
  const int64_t heads = op.Positive("num_heads");
  op.RequireEqual(weights[0], width, "the weights match the input");
  const Dim size = DivideExactly(op, width, heads, "the heads are equal");
  if (whole) {
    op.RequireEqual(weights[1], width * 3, "there are weights for queries, keys and values");
    return {heads, size};
  }
  op.Require(weights[1] >= 1 && weights[1] <= width * 3, "the device has a share of the weights");
  return {heads, FloorDiv(size, FloorDiv(width * 3, weights[1]))};
}

// Result 19 is the layer's. The others are kept for the gradient, or extend the cache.
void FusedAttention(Op& op) {
  const Shape x = op.ShapeOf(0, 3);
  const Shape heads = FusedHeads(op, x[2]);
  const Shape tokens = x.Slice(0, 2);
  const Shape by_head = {x[0], heads[0], x[1], heads[1]};
  Dim keys = x[1];
  if (op.Has(5)) {
    const Shape cache = op.ShapeOf(5, 5);
    op.RequireSame(cache.Without(3), Shape{2} + by_head.Without(2), "the cache matches the heads");
    keys += cache[3];
  }
  const Shape projected =
      tokens + (op.Flag("transpose_qkv_wb") ? Shape{heads.Product() * 3} : Shape{3} + heads);
  const Shape scores = by_head.With(3, keys);
  for (const int i : {0, 1, 15, 16}) op.Set(i, StatisticsType(op), {tokens.Product()});
  for (const int i : {2, 13, 17, 19}) op.Set(i, x);
  for (const int i : {3, 4}) op.Set(i, projected);
  for (const int i : {6, 8, 10, 11}) op.Set(i, scores);
  op.Set(5, Shape{3} + by_head);
  op.Set(7, by_head);
  op.Set(9, DType::kUint8, scores);
  op.Set(12, tokens + heads);
  op.Set(14, DType::kUint8, x);
  op.Set(18, Shape{2} + by_head.With(2, keys));
}

void FusedAttentionGradient(Op& op) {
  // The operand that each result is the gradient of.
  constexpr std::array kOperands = {3,  4,  6,  8,  9,  10, 11, 12, 1,  2, 7,
                                    13, 18, 19, 22, 20, 21, 23, 25, 26, 27};
  for (int result = 0; const int i : kOperands) {
    op.Set(result++, op.Has(i) ? op.Input(i).Like() : Symbolic::Unranked(DType::kUnknown));
  }
}

// Result 0 is the layer's. The others are kept for the gradient.
void FusedFeedForward(Op& op) {
  const Shape& x = op.ShapeOfAtLeast(0, 2);
  op.RequireAtMost(2, x[-1], "there are features to normalise");
  const Shape hidden = x.With(-1, op.ShapeOfAtLeast(3, 1)[-1]);
  for (const int i : {0, 8, 10}) op.Set(i, x);
  for (const int i : {3, 4, 5, 6}) op.Set(i, StatisticsType(op), {x.Without(-1).Product()});
  for (const int i : {7, 9}) op.Set(i, hidden);
  op.Set(1, DType::kUint8, hidden);
  op.Set(2, DType::kUint8, x);
}

// The operands from 1 on are lists, with an item for each layer. Result 0 is the caches again.
void FusedTransformer(Op& op) {
  const Shape x = op.ShapeOf(0, 3);
  op.Set(1, x);
  op.Set(0, Symbolic::List(op.Has(5) ? ItemsLike(op, 5) : std::vector<Symbolic>(), op.Type(0)));
  const std::vector<Symbolic> weights = op.Items(3);
  if (!op.Check(!weights.empty(), "there is a layer") || weights[0].shape().rank() == 0) return;
  op.RequireEqual(weights[0].shape()[op.Flag("trans_qkvw", true) ? -1 : 0], x[2],
                  "the weights match the input");
}

}  // namespace

void AddAttentionRules(RuleTable& table) {
  table.Add("flash_attn flashmask_attention", 5, FlashAttention);
  table.Add("flash_attn_qkvpacked", 3, PackedFlashAttention<5>);
  table.Add("flash_attn_varlen_qkvpacked", 7, PackedFlashAttention<4>);
  table.Add("masked_multihead_attention", 11, MaskedAttention);
  table.Add("fused_attention", 11, FusedAttention);
  table.Add("fused_attention_grad", 29, FusedAttentionGradient);
  table.Add("fused_feedforward", 11, FusedFeedForward);
  table.Add("fused_multi_transformer", 20, FusedTransformer);
  // InferMeta gives result 1 two axes, and the kernel three.
  table.Add("memory_efficient_attention", 10, [](Op& op) {
    op.Apply("[b, s, h, d], [b, t, h, d], [b, t, h, e], _* -> [b, s, h, e], _, int64[2]");
    op.Set(1, Symbolic::Unranked(DType::kFloat32));
  });
  table.Add("sparse_attention",
            "[b, h, _, _], _, _, _, [_, _, z], _, _ -> $0, [b, h, z], [b, h, z]");
}

}  // namespace dimsat::paddle
