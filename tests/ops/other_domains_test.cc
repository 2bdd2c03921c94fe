// What tests/recordings cannot hold: maps, sparse tensors, the blocks of another processor, and ops
// that onnxruntime neither runs on a CPU nor infers.
#include "dimsat/graph_builder.h"
#include "graph/support.h"
#include "ops/inferred.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;

// The result of `op` on an input of type `first`, and on a float32[k, n] if `with_matrix` is set.
std::string ResultOfOpaque(std::string_view op, const Type& first,
                           const std::vector<AttributeSpec>& attributes, bool with_matrix = false) {
  GraphBuilder b;
  std::vector<ValueId> operands = {b.Input("x", first)};
  if (with_matrix) operands.push_back(b.Input("w", DType::kFloat32, {"k", "n"}));
  const ValueId y = b.Op(op, operands, attributes);
  return Must(Infer(std::move(b).Finish({y}))).values[y].ToString();
}

TEST(OtherDomains, AMapBecomesOneRow) {
  const Type map = {.kind = Type::Kind::kOpaque, .map_values = DType::kFloat64};
  EXPECT_EQ(ResultOfOpaque("ai.onnx.ml.DictVectorizer", map, {{"int64_vocabulary", {7, 8, 9}}}),
            "float64[1, 3]");
  EXPECT_EQ(ResultOfOpaque("ai.onnx.ml.CastMap", map,
                           {{"cast_to", "TO_INT64"}, {"map_form", "SPARSE"}, {"max_map", 5}}),
            "int64[1, 5]");
  EXPECT_EQ(ResultOfOpaque("ai.onnx.ml.CastMap", map, {}), "float32[1, u0]");
}

TEST(OtherDomains, ASparseFactorLeavesTheRowsOpen) {
  const Type sparse = {.kind = Type::Kind::kOpaque};
  EXPECT_EQ(ResultOfOpaque("com.microsoft.SparseToDenseMatMul", sparse, {{"transB", 1}}, true),
            "float32[u0, k]");
}

// 24 channels are reordered and pooled. They, or else a plain image, then meet `filters`.
Inference ReorderBeside(const std::vector<int64_t>& filters, bool convolved) {
  GraphBuilder b;
  const ValueId x = b.Input("x", DType::kFloat32, {"n", 24, 5, 5});
  const ValueId pooled =
      b.Op("com.microsoft.nchwc.GlobalMaxPool", {b.Op("com.microsoft.nchwc.ReorderInput", {x})});
  const ValueId image = b.Input("image", DType::kFloat32, {1, 3, 5, 5});
  const ValueId w = b.Initializer(b.MakeRawConstant(DType::kFloat32, filters));
  const ValueId y = b.Op("com.microsoft.nchwc.Conv", {convolved ? pooled : image, w});
  return Must(Infer(std::move(b).Finish({y})));
}

TEST(OtherDomains, FiltersTellTheLengthOfABlock) {
  const auto reordered = [](const Inference& inference) {
    return inference.values[1].shape().ToString();
  };
  EXPECT_EQ(reordered(ReorderBeside({16, 24, 1, 1}, true)), "[n, 24, 5, 5]");
  EXPECT_EQ(reordered(ReorderBeside({16, 32, 1, 1}, true)), "[n, 32, 5, 5]");
  EXPECT_EQ(reordered(ReorderBeside({8, 3, 1, 1}, false)), "[n, 24, 5, 5]");
  EXPECT_TRUE(ReorderBeside({16, 48, 1, 1}, true).conflict);

  const Inference open = ReorderBeside({16, 3, 1, 1}, false);
  EXPECT_EQ(reordered(open), "[n, u0, 5, 5]");
  EXPECT_EQ(open.symbols.back().origin, Origin::kUnknown);
  EXPECT_EQ(open.symbols.back().min.value_or(0).ToString(), "24");
  EXPECT_EQ(open.symbols.back().max.value_or(0).ToString(), "32");
}

TEST(OtherDomains, FollowTheirSchemasWhereNothingRunsThem) {
  const std::pair<const char*, const char*> cases[] = {
      {"_, y = com.microsoft.BitmaskDropout(float32[5, 13])", "uint32[3]"},
      {"y = com.microsoft.ComplexMulConj(float32[n, 1, 2], float32[m, 2])", "float32[n, m, 2]"},
      {"y = com.microsoft.Rfft(float32[b, 8])", "float32[b, 5, 2]"},
      {"y = com.microsoft.Irfft(float32[b, 5, 2], signal_ndim=1)", "float32[b, u0]"},
      {"y = com.microsoft.ReduceSumInteger(uint8[a, b], axes=[0], keepdims=0)", "uint32[b]"},
      {"q, s, t = com.microsoft.QuantizeBFP(float32[a, b]);"
       " y = com.microsoft.DequantizeBFP(q, s, t, dtype=10)",
       "float16[a, b]"},
      {"y = com.ms.internal.nhwc.QLinearConvTranspose(uint8[n, h, 3], 1.0, uint8(0),"
       " uint8[3, 4, 2], 1.0, uint8(0), 1.0, int8(0), strides=[2])",
       "int8[n, 2 * h, 4]"},
  };
  for (const auto& [sketch, result] : cases) EXPECT_EQ(Inferred(sketch)["y"].ToString(), result);
}

TEST(OtherDomains, TheSpecificationRefusesWhatOnlyOnnxruntimeTakes) {
  for (const char* text : {"ai.onnx.ml.LinearRegressor(float32[n, 1], coefficients=[1.0, 2.0])",
                           "opset = 10; Unsqueeze(float32[n], axes=[-1])"}) {
    EXPECT_THAT(Inferred(text).warnings, ::testing::Contains(HasSubstr("other engines may")));
    EXPECT_NE(ProblemWith(text, {.runtime = Runtime::kSpec}), "") << text;
  }
  EXPECT_THAT(ProblemWith("opset = 9; Upsample(float32[n], [0.5])"), HasSubstr("below 1"));
}

}  // namespace
}  // namespace dimsat
