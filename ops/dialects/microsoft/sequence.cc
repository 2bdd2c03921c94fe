// Decoding, and other ops on sequences.
#include "dialects/common/operands.h"
#include "dialects/microsoft/rules.h"
#include "dialects/onnx_common/departures.h"
#include "dimsat/shapes/layout.h"

namespace dimsat::onnx::microsoft {
namespace {

// A new axis holds the tokens, unless there is no string.
void Tokenize(Op& op) {
  RequireRankWithin(op, 0, 1, 2);
  const Shape& x = op.ShapeOf(0);
  const Predicate empty = IsEmpty(op, x);
  if (op.Proves(empty)) return op.Return(x.With(-1, 0));
  op.Assume(!empty);
  op.Return(x + Shape{op.Fresh()});
}

// Tokens take one axis or two. Queries, keys and values are [tokens..., heads, size] each, or lie
// side by side in the last axis of operand 0, and then the state tells their sizes.
void GatedDeltaNet(Op& op) {
  const bool packed = !op.Has(1);
  const Shape& query = op.ShapeOfAtLeast(0, packed ? 2 : 3);
  const Shape tokens = query.Slice(0, packed ? -1 : -2);
  RequireFilled(op, tokens);
  Shape state;  // [batch, value heads, value size, key size]
  Dim key_width;
  if (packed) {
    state = op.ShapeOf(6, 4);
    key_width = DivideExactly(op, query[-1] - state[1] * state[2], 2, "each query has a key");
  } else {
    const Shape value = op.ShapeOf(2, query.rank());
    op.RequireSame(op.ShapeOf(1, query.rank()), query, "each query has a key");
    op.RequireSame(value.Slice(0, -2), tokens, "each key has a value");
    op.Require(Mod(value[-2], query[-2]) == 0, "each key head serves a whole group of value heads");
    const Dim batch = op.Has(3)            ? op.ShapeOf(3, 1)[0] - 1
                      : tokens.rank() == 2 ? tokens[0]
                                           : op.ShapeOf(6, 4)[0];
    state = {batch, value[-2], value[-1], query[-1]};
    if (op.Has(6)) op.RequireSame(op.ShapeOf(6, 4), state, "the state matches keys and values");
    key_width = query[-2] * query[-1];
  }
  RequireFilled(op, state);
  if (!op.Has(3)) {
    op.Require(Mod(tokens.Product(), state[0]) == 0, "the requests share the tokens evenly");
  }
  op.Return(tokens + state.Slice(1, 3));
  op.Set(1, DType::kFloat32, state);
  if (op.node().output(2) == kAbsent) return;
  const bool decays_by_key = op.Has(4) && op.ShapeOf(4).rank() == tokens.rank() + 2;
  const Dim step = state[1] * (decays_by_key ? state[3] : 1) + key_width + state[1] * state[2];
  const Dim captured = op.Int("state_update_capacity", 0);
  op.RequireAtMost(0, captured, "no extent is negative");
  op.Set(2, DType::kFloat32, {state[0], op.Simplify(captured * step)});
}

}  // namespace

void AddSequenceRules(RuleTable& table) {
  // Operands 1 and 4 are max_length and num_return_sequences. The optional scores of each step keep
  // their declarations.
  table.Add("BeamSearch WhisperBeamSearch", [](Op& op) {
    const Shape beams = Shape{op.ShapeOfAtLeast(0, 2)[0]} + op.Sizes(4);
    op.Return(DType::kInt32, beams + op.Sizes(1));
    op.Set(1, op.Has(5) ? op.Type(5) : op.Declared(1).dtype, beams);
  });
  table.Add("GreedySearch Sampling", "[b, _], _* -> int32[b, ...$1]");
  table.Add("NGramRepeatBlock", "[b, _], [b, _] -> $1");
  table.Add("BifurcationDetector",
            "[_], [n], _ -> [n], $2 | [_], [n], _, [p] -> [n + r], $2 where 1 <= r <= p");
  table.Add("SpeculativePrefixCommit",
            "[_], _* -> int32[1], $3, $4 | [b, _], _* -> int32[b], $3, $4");

  table.Add("Tokenizer", Tokenize);
  table.Add("WordConvEmbedding", "[n, l], [f, _, k, e], [f], [_, e] -> type(1)[n, f] where k <= l");
  table.Add("NGramHashMapping",
            "[b, s], _* -> [b, s, g * @n_head_per_ngram], [b, g] where g = @max_ngram_size - 1");
  // In these, a vector holds where each request starts, and where the last one ends.
  table.Add("VarlenNGramHashMapping",
            "[t], _, _, [b + 1], _* -> [t, g * @n_head_per_ngram], [b, g], int32[b, g],"
            " [b, @state_update_capacity(0), g] where g = @max_ngram_size - 1,"
            " min(t, 1) <= b, b <= t");
  table.Add("VarlenCausalConvWithState",
            "[t, c], [c, 1, k], [b + 1], [c]?, [b, c, (k - 1) * @dilation(1)], _*"
            " -> $0, $4, [b, @state_update_capacity(0), c] where b <= t, c >= 1");

  table.Add("GatedDeltaNet", GatedDeltaNet);
  table.Add("ConvStateReplay GatedDeltaNetStateReplay", "_* -> $2");
  table.Add("Mamba2Verify",
            "[r, _], [n, c, _], [n, _, _, _], _* -> [r, d], $1, $2, [r, c], float32[r, d]"
            " where d = @heads * @head_dim(64)");
  // The cell also takes the attention: the memory's depth, or what operand 13 projects that to.
  table.Add("AttnLSTM",
            "[s, b, i], [d, 4*h, i + m], [d, 4*h, h], _, _, _, _, _, _, _, _, [b, _, m], _"
            " -> [s, d, b, h], [d, b, h], [d, b, h]"
            " | [s, b, i], [d, 4*h, i + a], [d, 4*h, h], _, _, _, _, _, _, _, _, [b, _, m], _,"
            " [d, m + h, a] -> [s, d, b, h], [d, b, h], [d, b, h]");
  table.Add("DynamicQuantizeLSTM",
            "[s, b, i], [d, i, 4*h], [d, h, 4*h], _* -> [s, d, b, h], [d, b, h], [d, b, h]");
  // The path through the cost matrix.
  table.Add("DynamicTimeWarping",
            "[..., m, n] -> int32[2, r]"
            " where select(min(m, n) == 0, 0, max(m, n)) <= r <= max(m + n - 1, 0)");
}

}  // namespace dimsat::onnx::microsoft
