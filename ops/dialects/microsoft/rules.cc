#include "dialects/microsoft/rules.h"

#include "absl/strings/str_split.h"

namespace dimsat::onnx::microsoft {
namespace {

// As of onnxruntime 1.32.
constexpr char kOps[] =
    "Attention AttnLSTM BeamSearch BiasAdd BiasDropout BiasGelu BiasSoftmax BiasSplitGelu "
    "BifurcationDetector BitmaskBiasDropout BitmaskDropout BranchwiseRMSNorm CDist "
    "CausalConvWithState ComplexMul ComplexMulConj ConvStateReplay ConvTransposeWithDynamicPads "
    "CropAndResize DecoderAttention DecoderMaskedMultiHeadAttention DecoderMaskedSelfAttention "
    "DequantizeBFP DequantizeLinear DequantizeWithOrder DynamicQuantizeLSTM DynamicQuantizeMatMul "
    "DynamicSparseAttention DynamicTimeWarping EPContext EmbedLayerNormalization EngramGate "
    "ExpandDims FastGelu FusedConv FusedGemm FusedMatMul FusedMatMulActivation GatedAdd "
    "GatedDeltaNet GatedDeltaNetStateReplay GatedRMSNorm GatedRelativePositionBias "
    "GatherBlockQuantized GatherND GatherPacked Gelu GemmFastGelu GemmFloat8 GemmaRotaryEmbedding "
    "GreedySearch GridSample GroupNorm GroupQueryAttention HyperConnectionLowRankMix "
    "HyperConnectionPostMix HyperConnectionPreMix Inverse Irfft IsAllFinite LinearAttention "
    "LinearAttentionGate LongformerAttention MRotaryEmbedding Mamba2Verify "
    "MatMulBlockQuantizedFp4Weight MatMulBlockQuantizedFp8Weight MatMulBnb4 MatMulFpQ4 "
    "MatMulInteger16 MatMulIntegerToFloat MatMulNBits MatMulNBitsMlp MatMulNBitsQLoRA "
    "MatMulNBitsQkv MatMulPacked MaxpoolWithMask MoE MoEGroupRouter MoEPacked MulInteger "
    "MultiHeadAttention MurmurHash3 NGramHashMapping NGramRepeatBlock NhwcConv NhwcFusedConv "
    "NhwcMaxPool PackedAttention PackedMultiHeadAttention PackedSparseAttentionIndexer "
    "PackedSparseAttentionIndexerMerge Pad PagedAttention QAttention QEmbedLayerNormalization "
    "QGemm QLinearAdd QLinearAveragePool QLinearConcat QLinearConv QLinearGlobalAveragePool "
    "QLinearLeakyRelu QLinearMul QLinearReduceMean QLinearSigmoid QLinearSoftmax QLinearWhere "
    "QMoE QOrderedAttention QOrderedGelu QOrderedLayerNormalization QOrderedLongformerAttention "
    "QOrderedMatMul QuantizeBFP QuantizeLinear QuantizeWithOrder QuickGelu RMSNormRotary Range "
    "ReduceSumInteger RelativePositionBias RemovePadding RestorePadding Rfft RotaryEmbedding "
    "RouterGateUpProj SampleOp Sampling ScaledSiLU SkipGroupNorm SkipLayerNormalization "
    "SkipSimplifiedLayerNormalization Snpe SparseAttention SparseAttentionIndexer "
    "SparsePagedAttention SparseToDenseMatMul SpeculativePrefixCommit SwiGLU Tokenizer "
    "TorchEmbedding TransposeMatMul Trilu UnfoldTensor Unique VarlenCausalConvWithState "
    "VarlenNGramHashMapping WhisperBeamSearch WordConvEmbedding";

}  // namespace

RuleTable MakeRules(const RuleTable& standard) {
  RuleTable table;
  for (const auto add :
       {AddAttentionRules, AddElementwiseRules, AddIndexingRules, AddLinearAlgebraRules,
        AddQuantizationRules, AddReductionRules, AddSequenceRules, AddWindowRules}) {
    add(table);
  }
  for (const char* op : {"DequantizeLinear", "GridSample", "LinearAttention", "QLinearConv",
                         "QuantizeLinear", "Trilu"}) {
    table.Add(op, *standard.Find("", op));
  }
  table.Add("FusedConv", *standard.Find("", "Conv"));
  return table;
}

std::vector<std::string> KnownOps() { return absl::StrSplit(kOps, ' '); }

}  // namespace dimsat::onnx::microsoft
