// Recurrent networks, and other ops on sequences and text.
#include <algorithm>

#include "dialects/onnx/rules.h"
#include "dialects/onnx_common/departures.h"

namespace dimsat::onnx {
namespace {

template <int Gates>
void RecurrentRule(Op& op) {
  const bool batch_first = op.Flag("layout");
  const Shape x = op.ShapeOf(0, 3);
  const Dim steps = x[batch_first ? 1 : 0];
  const Dim batch = x[batch_first ? 0 : 1];
  const Dim ways = op.String("direction") == "bidirectional" ? 2 : 1;
  const Dim hidden =
      op.node().Int("hidden_size") ? op.Positive("hidden_size") : op.ShapeOf(2, 3)[2];
  const Shape state = batch_first ? Shape{batch, ways, hidden} : Shape{ways, batch, hidden};
  const std::vector<Shape> expected = {{ways, hidden * Gates, x[2]},
                                       {ways, hidden * Gates, hidden},
                                       {ways, hidden * Gates * 2},
                                       {batch},
                                       state,
                                       state,
                                       {ways, hidden * 3}};
  for (int i = 1; i <= std::ssize(expected); ++i) {
    const Shape& shape = expected[i - 1];
    if (i > 2 && !op.Has(i)) continue;
    op.RequireSame(op.ShapeOf(i, shape.rank()), shape, "the weights and states fit the input");
  }
  op.Return(state.Inserting(batch_first ? 1 : 0, steps));
  op.Set(1, state);
  op.Set(2, state);
}

}  // namespace

void AddSequenceRules(RuleTable& table) {
  table.Add("RNN", RecurrentRule<1>);
  table.Add("GRU", RecurrentRule<3>);
  table.Add("LSTM", RecurrentRule<4>);
  table.Add("ReverseSequence", [](Op& op) {
    const Shape& x = op.ShapeOfAtLeast(0, 2);
    op.RequireEqual(op.ShapeOf(1, 1)[0], x[op.Axis(op.Int("batch_axis", 1), 2)],
                    "each sequence has a length");
    op.Return(x);
  });
  // If every word is a stop word, one empty string is left.
  table.Add("StringNormalizer", [](Op& op) {
    RequireFilled(op, op.Input(0).shape());
    op.Apply(
        "[..., n] if not has(@stopwords) -> $0"
        " | [...s, n] -> [...s, r] where min(n, 1) <= r <= max(n, 1)");
  });
  table.Add("StringSplit",
            "[...s] if @maxsplit(-1) >= 0 -> [...s, r], int64[...s] where 0 <= r <= @maxsplit + 1"
            " | [...s] -> [...s, _], int64[...s]");
  table.Add("TfIdfVectorizer", [](Op& op) {
    const std::vector<int64_t> slots = op.Ints("ngram_indexes");
    const Dim width = slots.empty() ? Dim(0) : Dim(std::ranges::max(slots)) + 1;
    op.Check(!slots.empty() && std::ranges::min(slots) >= 0, "ngram_indexes lists positions");
    const Shape& x = op.ShapeOfAtLeast(0, 1);
    RequireFilled(op, x.Without(-1));
    op.Return(DType::kFloat32, x.With(-1, width));
  });
}

}  // namespace dimsat::onnx
