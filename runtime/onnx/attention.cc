// ONNX's attention and rotary embeddings. Inside, all is [batch, heads, tokens, size].

#include <algorithm>
#include <cmath>

#include "executor/adapters.h"
#include "tensor/indexing.h"
#include "tensor/layout.h"
#include "tensor/product.h"
#include "tensor/reduce.h"

namespace dimsat::runtime::onnx {
namespace {

// From [batch, tokens, heads * size], unless it is split already.
Tensor SplitHeads(const Tensor& x, int64_t heads) {
  if (x.rank() == 4) return x;
  if (!x.Require(x.rank() == 3 && heads >= 1 && x.dim(2) % heads == 0,
                 "the heads share the hidden size evenly")) {
    return {};
  }
  return MoveAxis(x.As({x.dim(0), x.dim(1), heads, x.dim(2) / heads}), 2, 1);
}

void RequireTokens(const Call& c, const Tensor& x) {
  c.RequireInOnnxRuntime(x.dim(0) > 0 && x.dim(2) > 0, "there is a token");
}

Tensor MergeHeads(const Tensor& x) {
  return MoveAxis(x, 1, 2).As({x.dim(0), x.dim(2), Times(x.dim(1), x.dim(3))});
}

// What to add to the scores, so that only `visible` keys count.
Tensor Hiding(const Tensor& visible, const Tensor& like) {
  return Map(Fn::kWhere, {visible, like.Scalar(0), like.Scalar(-kInfinity)});
}

Tensor Attend(const Call& c, const Tensor& query, const Tensor& key, const Tensor& value,
              const Tensor& bias) {
  c.Require(key.dim(0) == query.dim(0) && key.dim(3) == query.dim(3), "the keys match the queries");
  c.Require(value.dims(0, 3) == key.dims(0, 3), "each key has a value");
  if (!c.Require(key.dim(1) > 0 && query.dim(1) % key.dim(1) == 0,
                 "each key head serves a whole group of query heads")) {
    return {};
  }
  const Tensor heads = Iota(query, query.dim(1)) / query.Indices({query.dim(1) / key.dim(1)});
  const double scale = c.Float("scale", 0);
  Tensor scores = MatMul(query, TransposeIf(true, Take(key, heads, 1))) *
                  (scale != 0 ? scale : 1 / std::sqrt(static_cast<double>(query.dim(3))));
  if (const double cap = c.Float("softcap", 0); cap > 0) {
    scores = Map(Fn::kTanh, {scores * (1 / cap)}) * cap;
  }
  const Tensor weights = Softmax(scores + BroadcastTo(bias, scores.dims()), 3);
  // A query that sees no key gives zeros.
  return MatMul(Map(Fn::kWhere, {Map(Fn::kIsNan, {weights}), weights.Scalar(0), weights}),
                Take(value, heads, 1));
}

void Attention(Call& c) {
  c.Supports(!c.Has(6), "no key is padding");
  c.Require(c[0].rank() == c[1].rank() && c[0].rank() == c[2].rank(), "the operands have one rank");
  const Tensor query = SplitHeads(c[0], c.Int("q_num_heads", 0));
  Tensor key = SplitHeads(c[1], c.Int("kv_num_heads", 0));
  Tensor value = SplitHeads(c[2], c.Int("kv_num_heads", 0));
  // From opset 25, onnxruntime has no kernel and runs the op's definition, which needs less.
  if (c.node().opset < 25) {
    RequireTokens(c, query);
    RequireTokens(c, key);
  } else {
    const bool rows_fit =
        !c.Has(3) || c[3].rank() < 2 || c[3].dim(-2) == 1 || c[3].dim(-2) == query.dim(2);
    c.Supports(key.dim(0) == query.dim(0) && value.dim(0) == query.dim(0) &&
                   value.dim(2) == key.dim(2) && rows_fit,
               "only the mask is broadcast");
  }
  const int64_t past = c.Has(4) ? c[4].dim(2) : 0;
  if (c.Has(4)) {
    key = Concat({c[4], key}, 2);
    value = Concat({c[5], value}, 2);
  }
  c.RequireInOnnxRuntime(query.dim(1) > 0 && Count(key.dims(1)) > 0 && value.dim(3) > 0,
                         "there is something to attend to");
  Tensor bias = query.Scalar(0);
  if (c.Has(3)) {
    bias = c[3].dtype() == DType::kBool ? Hiding(c[3], query) : c[3];
    const int64_t missing = bias.dim(-1) > 1 ? std::max<int64_t>(key.dim(2) - bias.dim(-1), 0) : 0;
    if (missing > 0) bias = Pad(bias, -1, 0, missing, Padding::kConstant, bias.Scalar(-kInfinity));
  }
  // How far back and ahead a query sees, or -1 if there is no limit.
  const int64_t back = std::min(c.Int("left_window_size", -1), kMaxExtent);
  const int64_t ahead =
      c.Flag("is_causal") ? 0 : std::min(c.Int("right_window_size", -1), kMaxExtent);
  if (back >= 0 || ahead >= 0) {
    Tensor visible = BroadcastTo(query.Scalar(1), {query.dim(2), key.dim(2)});
    if (back >= 0) visible = Triangle(visible, past - back, /*upper=*/true);
    if (ahead >= 0) visible = Triangle(visible, past + ahead, /*upper=*/false);
    bias = bias + Hiding(visible, query);
  }
  const Tensor y = Attend(c, query, key, value, bias);
  c.ReturnAll({c[0].rank() == 4 ? y : MergeHeads(y), key, value});
}

// Turns pairs from the front of each head. `cosines` and `sines` are [batch, tokens, pairs].
Tensor Rotate(const Tensor& x, const Tensor& cosines, const Tensor& sines, bool interleaved) {
  const int64_t pairs = cosines.dim(2);
  const int64_t step = interleaved ? 2 : 1;
  if (!x.Require(2 * pairs <= x.dim(3), "no more is turned than a head has")) return {};
  const Tensor first = Narrow(x, 3, 0, pairs, step);
  const Tensor second = Narrow(x, 3, interleaved ? 1 : pairs, pairs, step);
  const Tensor cos = Unsqueeze(cosines, {1});
  const Tensor sin = Unsqueeze(sines, {1});
  const Tensor turned =
      Stack({first * cos - second * sin, first * sin + second * cos}, interleaved ? 4 : 3);
  return Concat({turned.As(x.With(3, 2 * pairs)), Slice(x, 3, 2 * pairs, kMaxExtent, 1)}, 3);
}

// Operands `table` and the next have a row for each position.
Tensor RotateTo(const Call& c, const Tensor& x, const Tensor& positions, size_t table,
                int64_t pairs, bool interleaved) {
  c.Require(c[table].rank() == 2 && c[table].dims(1) == c[table + 1].dims(1),
            "each cosine has a sine");
  const Tensor rows = CheckIndices(positions, c[table].dim(0), /*wraps=*/false);
  const auto angles = [&](size_t i) { return Take(Narrow(c[i], 1, 0, pairs), rows, 0); };
  return Rotate(x, angles(table), angles(table + 1), interleaved);
}

template <size_t kPositions, size_t kTable>
void RotaryEmbedding(Call& c) {
  const int64_t width = c[kTable].dim(-1);
  const int64_t heads = c.Int("num_heads", 0);
  const Tensor x =
      SplitHeads(c[0], heads > 0 ? heads : c[0].dim(2) / std::max<int64_t>(2 * width, 1));
  const int64_t turned = c.Int("rotary_embedding_dim", 0);
  const int64_t pairs = (turned > 0 ? turned : x.dim(3)) / 2;
  c.Require(width == pairs || width == x.dim(3) / 2, "each pair has an angle");
  const Dims tokens = {x.dim(0), x.dim(2)};
  c.Require(c[kTable].dims() == c[kTable + 1].dims(), "each cosine has a sine");
  Tensor y;
  if (c.Has(kPositions)) {
    c.RequireInOnnxRuntime(x.dim(2) <= c[kTable].dim(0), "the tables are as long as the sequence");
    // onnxruntime's own op also takes just the first position.
    const Tensor given = c[kPositions];
    const bool offset = kPositions == 1 && given.rank() <= 1 && given.size() == 1;
    c.Require(offset || given.dims() == tokens, "each token has a position");
    const Tensor positions = offset ? Unsqueeze(Iota(x, x.dim(2)) + given, {0}) : given;
    y = RotateTo(c, x, positions, kTable, pairs, c.Flag("interleaved"));
  } else {
    c.Require(c[kTable].dims(0, -1) == tokens, "each token has its angles");
    y = Rotate(x, Narrow(c[kTable], 2, 0, pairs), Narrow(c[kTable + 1], 2, 0, pairs),
               c.Flag("interleaved"));
  }
  c.Return(c[0].rank() == 4 ? y : MergeHeads(y));
}

// The first `kept` [batch, 1] rows of each sequence in `past`, then `fresh`, then zeros.
Tensor Append(const Tensor& past, const Tensor& fresh, const Tensor& kept, int64_t length) {
  const Tensor rows = Pad(Concat({past, fresh}, 2), 2, 0, 1, Padding::kConstant, fresh.Scalar(0));
  const Tensor place = Iota(fresh, length);
  const Tensor source = Map(Fn::kWhere, {Map(Fn::kLess, {place, kept}), place,
                                         place - kept + place.Indices({past.dim(2)})});
  const Tensor row = Map(Fn::kMin, {source, place.Indices({rows.dim(2) - 1})});
  return GatherElements(rows, BroadcastTo(Unsqueeze(row, {1, 3}), fresh.With(2, length)), 2);
}

// Queries, keys and values, from operands 0 to 2 or side by side in operand 0.
std::vector<Tensor> GroupedHeads(const Call& c) {
  const int64_t heads = std::clamp<int64_t>(c.Int("num_heads", 0), 0, kMaxExtent);
  const int64_t groups = std::clamp<int64_t>(c.Int("kv_num_heads", 0), 0, kMaxExtent);
  c.Require(c[0].rank() == 3, "the queries have 3 axes");
  if (!c.Has(1)) return Split(SplitHeads(c[0], heads + 2 * groups), 1, {heads, groups, groups});
  return {SplitHeads(c[0], heads), SplitHeads(c[1], groups), SplitHeads(c[2], groups)};
}

// Operand 5 has the last position of each sequence, and operand 6 the length of the longest.
void GroupQueryAttention(Call& c) {
  for (size_t i = 10; i < c.operands().size(); ++i)
    c.Supports(!c.Has(i), "it has no bias, sink or norm");
  c.Supports(!c.Flag("sliding_window_cache") && c.Int("smooth_softmax", 0) != 1 &&
                 c.Flag("causal", true) && !c.Flag("kv_cache_bit_width"),
             "it is causal, with a plain cache and softmax");
  const std::vector<Tensor> heads = GroupedHeads(c);
  Tensor query = heads[0];
  Tensor key = heads[1];
  const int64_t batch = query.dim(0);
  const int64_t tokens = query.dim(2);
  const int64_t total = c.Int(6);
  const auto past = [&](size_t i) { return c.Has(i) ? c[i] : key.New(key.With(2, 0)); };
  const int64_t cached = past(3).dim(2);
  RequireTokens(c, query);
  c.Supports(key.dim(2) > 0 || tokens == 0, "it has keys of its own");
  c.Require(key.dim(0) == batch && key.dim(2) == tokens, "each query has a key");
  c.Require(past(3).dims() == past(4).dims(), "each cached key has a value");
  c.Require(total >= std::max<int64_t>(tokens, 1) && (total <= cached || total == cached + tokens),
            "the total length is that of the cache and the new keys, or fits the cache");
  c.RequireInOnnxRuntime(batch == 1 || tokens == 1 || tokens == total,
                         "several tokens follow a past only in a batch of one");
  if (!c.Require(c[5].size() == batch, "each sequence has a length")) return;

  const int64_t length = std::max(cached, total);
  const Tensor last = CheckIndices(c[5].As({batch, 1}), length, /*wraps=*/false);
  const Tensor kept = tokens == total
                          ? last * 0
                          : CheckIndices(last + static_cast<double>(1 - tokens), cached + 1, false);
  const Tensor positions = kept + Iota(query, tokens);
  for (const size_t i : {7, 8})
    c.Require(!c.Has(i) || total <= c[i].dim(0), "each position has a row in the rotary tables");
  if (c.Flag("do_rotary")) {
    for (Tensor* x : {&query, &key}) {
      *x = RotateTo(c, *x, c.Has(9) ? c[9] : positions, 7, c[7].dim(1),
                    c.Flag("rotary_interleaved"));
    }
  }
  const Tensor keys = Append(past(3), key, kept, length);
  const Tensor values = Append(past(4), heads[2], kept, length);
  const Tensor place = Iota(query, length);
  const Tensor age = Unsqueeze(positions, {1, 3}) - place;
  const int64_t window = c.Int("local_window_size", -1);
  const Tensor recent =
      Map(Fn::kAnd, {Map(Fn::kGreaterEqual, {age, age.Scalar(0)}),
                     Map(Fn::kLess, {age, age.Indices({window < 0 ? length : window})})});
  const Tensor written = Map(Fn::kLessEqual, {place, Unsqueeze(last, {1, 3})});
  const Tensor bias = Hiding(Map(Fn::kAnd, {recent, written}), query);
  c.ReturnAll({MergeHeads(Attend(c, query, keys, values, bias)), keys, values});
}

constexpr Adapter kAttentionAdapters[] = {
    {"Attention", Attention},
    {"RotaryEmbedding", RotaryEmbedding<3, 1>},
    {"com.microsoft.GroupQueryAttention", GroupQueryAttention},
    {"com.microsoft.RotaryEmbedding", RotaryEmbedding<1, 2>},
};

}  // namespace

Adapters AttentionAdapters() { return kAttentionAdapters; }

}  // namespace dimsat::runtime::onnx
