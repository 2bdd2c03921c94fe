// Decoding, and other ops on sequences.
#include "dialects/microsoft/rules.h"

namespace dimsat::onnx::microsoft {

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
  table.Add("DynamicQuantizeLSTM",
            "[s, b, i], [d, i, 4*h], [d, h, 4*h], _* -> [s, d, b, h], [d, b, h], [d, b, h]");
  // The path through the cost matrix.
  table.Add("DynamicTimeWarping",
            "[..., m, n] -> int32[2, r]"
            " where select(min(m, n) == 0, 0, max(m, n)) <= r <= max(m + n - 1, 0)");
}

}  // namespace dimsat::onnx::microsoft
