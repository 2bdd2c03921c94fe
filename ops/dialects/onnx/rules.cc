#include "dialects/onnx/rules.h"

#include "absl/strings/str_split.h"

namespace dimsat::onnx {
namespace {

// As of onnx 1.24. scripts/onnx/node_tests.py names any that a later release adds.
constexpr char kOps[] =
    "Abs Acos Acosh Add AffineGrid And ArgMax ArgMin Asin Asinh Atan Atanh Attention AveragePool "
    "BatchNormalization Bernoulli BitCast BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor "
    "BlackmanWindow Cast CastLike CausalConvWithState Ceil Celu CenterCropPad Clip Col2Im "
    "Compress Concat ConcatFromSequence Constant ConstantOfShape Conv ConvInteger ConvTranspose "
    "Cos Cosh CumProd CumSum DFT DeformConv DepthToSpace DequantizeLinear DequantizePacked Det "
    "Div Dropout DynamicQuantizeLinear Einsum Elu Equal Erf Exp Expand Expm1 EyeLike Flatten "
    "Floor GRU Gather GatherElements GatherND GeGLU Gelu Gemm GlobalAveragePool GlobalLpPool "
    "GlobalMaxPool Greater GreaterOrEqual GridSample GroupNormalization GroupedMatMul "
    "HammingWindow HannWindow HardSigmoid HardSwish Hardmax Identity If ImageDecoder "
    "InstanceNormalization IsInf IsNaN LRN LSTM LayerNormalization LeakyRelu Less LessOrEqual "
    "LinearAttention Log Log1p LogCumSumExp LogSoftmax Loop LpNormalization LpPool MatMul "
    "MatMulInteger Max MaxPool MaxRoiPool MaxUnpool Mean MeanVarianceNormalization "
    "MelWeightMatrix Min Mish Mod Mul Multinomial Neg NegativeLogLikelihoodLoss NonMaxSuppression "
    "NonZero Not OneHot Optional OptionalGetElement OptionalHasElement Or PRelu Pack Pad Pow "
    "QLinearConv QLinearMatMul QuantizeLinear RMSNormalization RNN RandomNormal RandomNormalLike "
    "RandomUniform RandomUniformLike Range Reciprocal ReduceL1 ReduceL2 ReduceLogSum "
    "ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare "
    "RegexFullMatch Relu Reshape Resize ReverseSequence RoiAlign RotaryEmbedding Round STFT Scan "
    "Scatter ScatterElements ScatterND Selu SequenceAt SequenceConstruct SequenceEmpty "
    "SequenceErase SequenceInsert SequenceLength SequenceMap Shape Shrink Sigmoid Sign Sin Sinh "
    "Size Slice Softmax SoftmaxCrossEntropyLoss Softplus Softsign SpaceToDepth Split "
    "SplitToSequence Sqrt Squeeze StringConcat StringNormalizer StringSplit Sub Sum SwiGLU Swish "
    "Tan Tanh TensorScatter TfIdfVectorizer ThresholdedRelu Tile TopK Transpose Trilu Unique "
    "Unpack Unsqueeze Upsample Where Xor";

ContentsFrom SourceOf(std::string_view op) {
  if (op == "Shape" || op == "Size" || op == "SequenceLength" || op == "EyeLike") {
    return ContentsFrom::kExtents;
  }
  const bool random =
      op.starts_with("Random") || op == "Bernoulli" || op == "Multinomial" || op == "Dropout";
  return random ? ContentsFrom::kChance : ContentsFrom::kOperands;
}

}  // namespace

DialectRules MakeDialect() {
  // Before IR version 4, every initializer had to be listed as an input too.
  DialectRules dialect = {
      .name = "onnx", .first_version_with_defaults = 4, .contents_from = SourceOf};
  for (const auto add : {AddAttentionRules, AddControlRules, AddCreationRules, AddDetectionRules,
                         AddElementwiseRules, AddExperimentalRules, AddIndexingRules,
                         AddLayoutRules, AddLinearAlgebraRules, AddQuantizationRules,
                         AddReductionRules, AddResizeRules, AddSequenceRules, AddWindowRules}) {
    add(dialect.rules);
  }
  return dialect;
}

std::vector<std::string> KnownOps() { return absl::StrSplit(kOps, ' '); }

}  // namespace dimsat::onnx
