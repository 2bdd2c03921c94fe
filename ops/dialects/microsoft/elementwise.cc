// Fused activations, and other ops on each element.
#include "dialects/microsoft/rules.h"

namespace dimsat::onnx::microsoft {

void AddElementwiseRules(RuleTable& table) {
  table.Add(
      "BiasAdd BiasSoftmax GatedAdd Gelu HyperConnectionPostMix MoE MoEPacked QuickGelu "
      "SampleOp ScaledSiLU",
      LikeInput);
  table.Add("BiasGelu FastGelu", "[..., d], [d] -> $0 | _ -> $0");
  table.Add("BiasSplitGelu", "[...s, 2*d], [2*d] -> [...s, d]");
  table.Add("BiasDropout", "_* -> $0, bool $0");
  table.Add("BitmaskBiasDropout BitmaskDropout", "[...s], _* -> $0, uint32[ceildiv(numel(s), 32)]");
  table.Add("SwiGLU", "[...s], [...s] -> [...s] | [...s, 2*d] -> [...s, d]");
  table.Add("ComplexMul ComplexMulConj", "[~...s], [~...s] -> [...s]");
  table.Add("MurmurHash3", "_ if @positive(1) == 1 -> uint32 $0 | _ -> int32 $0");
}

}  // namespace dimsat::onnx::microsoft
