#include "macs.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace dimsat::analysis {
namespace {

class Operands {
 public:
  Operands(const Node& node, const Inference& inference) : node(node), inference_(inference) {}

  // A shape of unknown rank is one of unknown extents.
  Shape in(size_t i) const { return ShapeOf(node.input(i)); }
  Shape out(size_t i = 0) const { return ShapeOf(node.output(i)); }
  bool Has(size_t i) const { return node.input(i) != kAbsent; }

  const Node& node;

 private:
  Shape ShapeOf(ValueId id) const {
    return id != kAbsent && inference_.values[id].ranked() ? inference_.values[id].shape()
                                                           : Shape{NoDim(), NoDim()};
  }

  const Inference& inference_;
};

template <size_t Filter>
Dim Convolution(const Operands& x) {
  return x.out().Product() * x.in(Filter).From(1).Product();
}

Dim TransposedConvolution(const Operands& x) {
  return x.in(0).Product() * x.in(1).From(1).Product();
}

Dim Product(const Operands& x) {
  const Shape left = x.in(0);
  const bool is_transposed =
      left.rank() > 1 && x.node.Int("transA", x.node.Int("transpose_x", 0)) != 0;
  if (x.node.Int("transBatchA", 0) != 0) return NoDim();
  return x.out().Product() * left[is_transposed ? -2 : -1];
}

// Each step multiplies the input and the state of each sequence by all the weights.
Dim Recurrent(const Operands& x) {
  return x.in(0).Slice(0, 2).Product() * (x.in(1).Product() + x.in(2).Product());
}

// As one loop over all the labels. With more operands it depends on their order.
Dim Einsum(const Operands& x) {
  if (x.node.inputs.size() != 2)
    return x.node.inputs.size() == 1 && x.node.domain.empty() ? Dim(0) : NoDim();
  std::string equation(x.node.String("equation", ""));
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::vector<std::string> terms = absl::StrSplit(equation.substr(0, arrow), ',');
  std::map<char, Dim> summed;
  for (size_t i = 0; i < std::min<size_t>(terms.size(), 2); ++i) {
    const std::string& term = terms[i];
    for (size_t k = 0; k < term.size(); ++k) {
      const bool is_kept = arrow != std::string::npos
                               ? equation.find(term[k], arrow) != std::string::npos
                               : std::ranges::count(equation, term[k]) == 1;
      if (!absl::ascii_isalpha(term[k]) || is_kept) continue;
      const Dim extent = x.in(i)[static_cast<int64_t>(term.find('.') < k ? k - term.size() : k)];
      if (Dim& known = summed.try_emplace(term[k], 1).first->second; known.SameAs(1))
        known = extent;
    }
  }
  Dim macs = x.out().Product();
  for (const auto& [label, extent] : summed) macs *= extent;
  return macs;
}

// Each query meets each key, and each score weighs a value. No mask is taken to save any of that.
Dim Attention(const Dim& queries, const Dim& results, const Dim& keys) {
  return (queries + results) * keys;
}

Dim StandardAttention(const Operands& x) {
  const Dim past = x.Has(4) ? x.in(4)[2] : 0;
  return Attention(x.in(0).Product(), x.out().Product(), past + x.in(1)[-2]);
}

// It projects its input first.
Dim ProjectingAttention(const Operands& x) {
  const bool has_past = x.node.op == "Attention" ? x.Has(4) : x.Has(8);
  const Dim keys = has_past ? x.out(1)[3] : x.in(0)[1];
  const auto sizes = x.node.Ints("qkv_hidden_sizes");
  const Dim rows = x.in(0).Slice(0, 2).Product();
  const Dim width = sizes && !sizes->empty() ? Dim(sizes->front()) : x.out()[-1];
  return rows * x.in(1).Product() + Attention(rows * width, x.out().Product(), keys);
}

Dim CachingAttention(const Operands& x) {
  const bool has_present = x.node.output(1) != kAbsent;
  const Shape key = x.Has(1) ? x.in(1) : x.in(0);
  const Dim keys = has_present ? x.out(1)[2] : key[key.rank() == 4 ? 2 : 1];
  return Attention(x.in(0).rank() == 3 && x.Has(1) ? x.in(0).Product() : x.out().Product(),
                   x.out().Product(), keys);
}

Dim Uncounted(const Operands& /*x*/) { return NoDim(); }

using Formula = Dim (*)(const Operands&);

const std::map<std::string, Formula, std::less<>>& MacFormulas() {
  static const auto formulas = [] {
    const std::pair<const char*, Formula> families[] = {
        {"Conv ConvInteger DeformConv FusedConv NhwcConv conv2d conv3d depthwise_conv2d",
         Convolution<1>},
        {"QLinearConv", Convolution<3>},
        {"deformable_conv", Convolution<2>},
        {"ConvTranspose ConvTransposeWithDynamicPads conv2d_transpose conv3d_transpose "
         "depthwise_conv2d_transpose",
         TransposedConvolution},
        {"MatMul Gemm MatMulInteger QLinearMatMul FusedMatMul FusedGemm TransposeMatMul QGemm "
         "MatMulNBits "
         "MatMulBnb4 MatMulFpQ4 MatMulInteger16 MatMulIntegerToFloat DynamicQuantizeMatMul "
         "GemmFastGelu "
         "GemmFloat8 matmul bmm mv linear_v2",
         Product},
        {"LSTM GRU RNN DynamicQuantizeLSTM", Recurrent},
        {"Einsum", Einsum},
        {"MultiHeadAttention GroupQueryAttention", CachingAttention},
        {"QAttention", ProjectingAttention},
        {"DFT STFT MoE QMoE AttnLSTM LongformerAttention DecoderAttention PackedAttention "
         "PackedMultiHeadAttention SparseAttention PagedAttention DecoderMaskedSelfAttention "
         "DecoderMaskedMultiHeadAttention LinearAttention CausalConvWithState NhwcFusedConv CDist "
         "addmm baddbmm bilinear einsum multi_dot rnn cudnn_lstm gru lstm flash_attn "
         "memory_efficient_attention weight_only_linear llm_int8_linear",
         Uncounted}};
    std::map<std::string, Formula, std::less<>> all;
    for (const auto& [names, formula] : families) {
      for (const auto name : absl::StrSplit(names, ' ')) all.emplace(name, formula);
    }
    return all;
  }();
  return formulas;
}

}  // namespace

Dim MacsOf(const Node& node, const Inference& inference) {
  const Operands x(node, inference);
  if (node.op == "Attention")
    return node.domain.empty() ? StandardAttention(x) : ProjectingAttention(x);
  const auto found = MacFormulas().find(node.op);
  return found != MacFormulas().end() ? found->second(x) : 0;
}

}  // namespace dimsat::analysis
