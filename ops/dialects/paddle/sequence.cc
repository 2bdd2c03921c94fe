// Recurrent networks and other ops on sequences. A program holds no sequence offsets, so a number
// of sequences that only they would give is a fresh symbol.
#include "dialects/paddle/rules.h"

namespace dimsat::paddle {

void AddSequenceRules(RuleTable& table) {
  // Results 1 and 3 are scratch space, whose form depends on the back end.
  table.Add("rnn", 5, [](Op& op) {
    const Shape x = op.ShapeOf(0, 3);
    const Dim hidden = op.Positive("hidden_size");
    const Dim directions = op.Flag("is_bidirec") ? 2 : 1;
    const Shape state = {directions * op.Positive("num_layers", 1), x[1], hidden};
    std::vector<Symbolic> states = op.Items(1);
    for (Symbolic& item : states) {
      if (item.ranked())
        op.RequireSame(item.shape(), state, "each layer has a state for the batch");
      item = Symbolic::Tensor(op.Type(0), state);
    }
    op.Set(0, Shape{x[0], x[1], hidden * directions});
    op.Set(1, Symbolic::Unranked(DType::kUint8));
    op.Set(2, Symbolic::List(std::move(states), op.Type(0)));
    op.Set(3, Symbolic::Unranked(DType::kUnknown));
  });
  table.Add("cudnn_lstm", 6, [](Op& op) {
    op.Apply(R"([t, n, _], [l, n, h], [l, n, h], _*
                -> [t, n, @hidden_size * (1 + @is_bidirec(0))], $1, $2)");
    for (const int scratch : {3, 4}) op.Set(scratch, Symbolic::Unranked(DType::kUint8));
  });

  table.Add("add_position_encoding", "_ -> $0");
  table.Add("chunk_eval",
            "_, _, _ -> float32[1], float32[1], float32[1], int64[1], int64[1], int64[1]");
  table.Add("crf_decoding",
            R"([n, t, k], [k + 2, k], _, _ -> int64[n, t]
             | [t, k], [k + 2, k], _, _ -> int64[t, 1])");
  table.Add("ctc_align", "[n, t], _ if has(1) -> [n, t], [n, 1] | _, _ -> [_, 1]");
  table.Add("edit_distance",
            R"([n, _], [n, _], _, _ if has(2) -> int64[1], float32[n, 1]
             | _, _, _, _ -> int64[1], float32[_, 1])");
  // With is_test, the kernel writes only the last result.
  table.Add("gru", "[t, 3*d], [_, d]?, [d, 3*d], [1, 3*d]? -> [t, 3*d], [t, d], [t, d], [t, d]");
  table.Add("gru_unit", "[b, 3*d], [_, d], [d, 3*d], [1, 3*d]? -> [b, 3*d], [b, d], [b, d]");
  table.Add("lstm", "[t, 4*d], [_, d]?, [_, d]?, [d, 4*d], _ -> [t, d], [t, d], [t, 4*d], [t, d]");
  table.Add("match_matrix_tensor", "[t, d], [_, e], [d, k, e] -> [_, 1], [t*k*e, 1]");
  table.Add("pyramid_hash",
            R"([t, w], _, _, _ -> type(1)[_, @num_emb], int32[t * w * @pyramid_layer, 1],
                 float32[t, w])");
  table.Add("row_conv", "[..., d], [_, d] -> $0");
  table.Add("sequence_conv", "[t, d], _, [d * @context_length, k] -> [t, k]");
  table.Add("sequence_pool", "[_, ...s] -> [n, ...s], int32[n, ...s] where 0 <= n");
  table.Add("viterbi_decode", "[n, t, k], [k, k], [n] -> [n], int64[n, r] where 0 <= r <= t");
  table.Add("warpctc",
            R"([t, n, c], _, _, _ if has(2) -> [n, 1], [t, n, c]
             | [_, c], _, _, _ -> [n, 1], [_, n, c] where 0 <= n)");
  table.Add("warprnnt", "[n, _, _, _], _, _, _ -> [n], $0");
}

}  // namespace dimsat::paddle
