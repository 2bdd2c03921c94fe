// Fused activations.
#include "dialects/microsoft/rules.h"

namespace dimsat::onnx::microsoft {

void AddElementwiseRules(RuleTable& table) {
  table.Add("BiasAdd BiasSoftmax GatedAdd Gelu HyperConnectionPostMix MoE QuickGelu ScaledSiLU",
            LikeInput);
  table.Add("BiasGelu FastGelu", "[..., d], [d] -> $0 | _ -> $0");
  table.Add("BiasSplitGelu", "[...s, 2*d], [2*d] -> [...s, d]");
  table.Add("BiasDropout", "_* -> $0, bool $0");
}

}  // namespace dimsat::onnx::microsoft
