// What recorded shapes cannot show: which symbols a rule brings in, and how it refuses bad nodes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "dimsat/graph_builder.h"
#include "dimsat/infer.h"
#include "dimsat/model_io.h"
#include "dimsat/op_rules.h"
#include "ops/paddle/recording.h"

namespace dimsat::paddle {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class PaddleRule : public ::testing::Test {
 protected:
  ValueId Floats(const std::vector<ExtentSpec>& dims) { return Input(DType::kFloat32, dims); }
  // An integer that no shape reveals.
  ValueId Hidden() { return Input(DType::kInt64, {}); }
  ValueId SizeOf(const char* label) {
    return b_.Op("squeeze", {b_.Op("shape64", {Floats({label})}), b_.Ints({0})});
  }
  ValueId Combine(const std::vector<ValueId>& values) { return b_.Op("builtin.combine", values); }

  absl::Status Run() {
    absl::StatusOr<Inference> inference = Infer(std::move(b_).Finish({}));
    if (!inference.ok()) return inference.status();
    inference_ = *std::move(inference);
    return absl::OkStatus();
  }

  // The shape, with `?` for each extent that has a fresh symbol in it.
  std::string Known(ValueId value) const {
    Shape known;
    for (const Dim& extent : inference_.values[value].shape()) {
      const Origin origin = OriginOf(inference_, Symbolic::Tensor(DType::kUnknown, {extent}));
      known.Append(origin == Origin::kInput ? extent : NoDim());
    }
    return known.ToString();
  }

  bool Proves(const std::string& claim) {
    return inference_.solver.Prove(inference_.solver.ParsePredicate(claim).value()).proved();
  }

  GraphBuilder b_{Dialect::kPaddle};
  Inference inference_;

 private:
  ValueId Input(DType dtype, const std::vector<ExtentSpec>& dims) {
    return b_.Input("x" + std::to_string(input_count_++), dtype, dims);
  }

  int input_count_ = 0;
};

TEST_F(PaddleRule, ProposalsShareOneBoundedCount) {
  const ValueId anchors = Floats({"h", "w", 3, 4});
  const std::vector<ValueId> results = b_.Ops(
      "generate_proposals",
      {Floats({"n", 3, "h", "w"}), Floats({"n", 12, "h", "w"}), Floats({"n", 2}), anchors, anchors},
      3, {{"pre_nms_top_n", 6000}, {"post_nms_top_n", 100}, {"nms_thresh", 0.7}});
  ASSERT_TRUE(Run().ok());
  const std::string count = inference_.values[results[0]].shape()[0].AsSymbol().value();
  EXPECT_EQ(inference_.values[results[0]].shape().ToString(), "[" + count + ", 4]");
  EXPECT_EQ(inference_.values[results[1]].shape().ToString(), "[" + count + ", 1]");
  EXPECT_EQ(Known(results[2]), "[n]");
  EXPECT_EQ(OriginOf(inference_, inference_.values[results[0]]), Origin::kData);
  EXPECT_TRUE(Proves(count + " <= n * 100"));
  EXPECT_FALSE(Proves(count + " < n * 100"));
}

TEST_F(PaddleRule, GruGivesAllResultsWhenTesting) {
  const std::vector<ValueId> results =
      b_.Ops("gru", {Floats({"t", 12}), kAbsent, Floats({4, 12}), kAbsent}, 4, {{"is_test", 1}});
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(Known(results[0]), "[t, 12]");
  for (const int i : {1, 2, 3}) EXPECT_EQ(Known(results[i]), "[t, 4]");
}

TEST_F(PaddleRule, OnlyUnknownElementsGetFreshSymbols) {
  const ValueId x = Floats({"n", 1, "c"});
  const ValueId sizes = Combine({SizeOf("n"), Hidden(), SizeOf("c")});
  const ValueId stacked = b_.Op("stack", {sizes}, {{"axis", 0}});
  const ValueId expanded = b_.Op("expand", {x, stacked});
  const ValueId filled = b_.Op("full_with_tensor", {Floats({1}), sizes}, {{"dtype", "float32"}});
  const ValueId tiled = b_.Op("tile", {x, Combine({b_.Int(2), Hidden(), SizeOf("n")})});
  const ValueId reshaped =
      b_.Op("reshape", {Floats({"n", "c", 6}), Combine({SizeOf("n"), Hidden(), b_.Int(-1)})});
  const ValueId sliced =
      b_.Op("slice", {Floats({"n", "c"}), Combine({b_.Int(1), Hidden()}), b_.Ints({INT32_MAX, 5})},
            {{"axes", {0, 1}}});
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(Known(expanded), "[n, ?, c]");
  EXPECT_EQ(Known(filled), "[n, ?, c]");
  EXPECT_EQ(Known(tiled), "[2 * n, ?, c * n]");
  EXPECT_EQ(Known(reshaped), "[n, ?, ?]");
  EXPECT_EQ(Known(sliced), "[n - 1, ?]");
}

TEST_F(PaddleRule, InPlaceOpsChangeTheirOperand) {
  const ValueId x = Floats({"n", 6});
  b_.Op("reshape_", {x, b_.Ints({-1, 3})});
  const ValueId reshaped = b_.Op("relu", {x});
  const ValueId size = SizeOf("m");
  b_.Op("increment_", {b_.Op("increment_", {size}, {{"value", 1.0}})}, {{"value", 2.0}});
  const ValueId grown = b_.Op("empty", {Combine({size})}, {{"dtype", "float32"}});
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(Known(reshaped), "[2 * n, 3]");
  EXPECT_EQ(Known(grown), "[m + 3]");
}

TEST_F(PaddleRule, AnInPlaceOpWithNoRuleLeavesNoElementKnown) {
  const ValueId size = SizeOf("m");
  b_.Op("scramble_", {size});
  const ValueId made = b_.Op("empty", {Combine({size})}, {{"dtype", "float32"}});
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(Known(made), "[?]");
}

TEST_F(PaddleRule, ADeclarationIsDroppedOnceTheOperandOutgrowsItsOwn) {
  const ValueId x = b_.Declare(b_.Op("relu", {Floats({4})}), b_.TensorType(DType::kFloat32, {2}));
  const ValueId y = b_.Declare(b_.Op("flash_attn", {x}), b_.TensorType(DType::kFloat32, {2}));
  ASSERT_TRUE(Run().ok());
  EXPECT_NE(Known(y), "[2]");
}

TEST_F(PaddleRule, AnAssertionOnSizesIsARequirement) {
  b_.Ops("assert", {b_.Op("greater_than", {SizeOf("n"), b_.Int(4)}), Combine({})}, 0);
  ASSERT_TRUE(Run().ok());
  ASSERT_EQ(inference_.requirements.size(), 1);
  EXPECT_EQ(inference_.requirements[0].claim.ToString(), "n >= 5");
}

TEST_F(PaddleRule, BuiltinSlicePicksAMember) {
  const ValueId second =
      b_.Op("builtin.slice", {Combine({Floats({"n"}), Floats({"m", 2})})}, {{"index", 1}});
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(Known(second), "[m, 2]");
}

TEST_F(PaddleRule, SelectInputKeepsWhatItsCandidatesShare) {
  const ValueId a = Floats({"n", 2});
  const ValueId b = Floats({"m", 2});
  const ValueId second = b_.Op("select_input", {b_.Int(1), a, b});
  const ValueId either = b_.Op("select_input", {Hidden(), a, b});
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(Known(second), "[m, 2]");
  EXPECT_EQ(Known(either), "[?, 2]");
}

TEST_F(PaddleRule, AnOpWithNoRuleKeepsItsDeclaredShape) {
  const ValueId y =
      b_.Declare(b_.Op("flash_attn", {Floats({"n", 8})}), b_.TensorType(DType::kFloat16, {-1, 8}));
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(Known(y), "[?, 8]");
  EXPECT_THAT(inference_.unsupported, ::testing::ElementsAre("flash_attn"));
}

TEST_F(PaddleRule, TooManyOperandsAreAnError) {
  const ValueId x = Floats({"n"});
  b_.Rename(b_.Op("relu", {x, x}), "%7");
  EXPECT_THAT(Run().ToString(), AllOf(HasSubstr("%7"), HasSubstr("relu"), HasSubstr("operand")));
}

TEST_F(PaddleRule, AMissingOperandIsAnError) {
  b_.Rename(b_.Op("matmul", {Floats({"n", 2})}), "%7");
  EXPECT_THAT(Run().ToString(), AllOf(HasSubstr("%7"), HasSubstr("matmul"), HasSubstr("operand")));
}

// Under the sanitizers, this finds a rule that trusts its node.
// Paddle 3.0, which writes format 1, resizes 10 pixels to 7. 0.7 as a float32 is a little less.
TEST(PaddleRules, ScaleInThePrecisionOfTheReleaseThatSaved) {
  for (const auto& [format, expected] : {std::pair{1, "[1, 1, 7, 14]"}, {4, "[1, 1, 6, 13]"}}) {
    GraphBuilder b(Dialect::kPaddle);
    const ValueId y = b.Op("nearest_interp", {b.Input("x", DType::kFloat32, {1, 1, 10, 20})},
                           {{"scale", std::vector<double>{0.7F, 0.7F}}});
    Graph graph = std::move(b).Finish({y});
    Node saved = graph.main.nodes[0];
    saved.opset = format;
    graph.main.nodes = {&saved, 1};
    EXPECT_EQ(Infer(graph).value().values[y].shape().ToString(), expected);
  }
}

TEST(PaddleRules, SurviveSenselessNodes) {
  for (const std::string& op : OpRules::BuiltInNames(Dialect::kPaddle)) {
    for (size_t operands = 0; operands <= 6; ++operands) {
      for (const size_t rank : {0, 1, 4}) {
        GraphBuilder b(Dialect::kPaddle);
        const ValueId x = b.Input("x", DType::kFloat32, std::vector<ExtentSpec>(rank, "n"));
        b.Ops(op, std::vector(operands, x), 1, {{"axis", 7}, {"strides", {0, -1}}, {"axes", {9}}});
        const absl::Status status = Infer(std::move(b).Finish({})).status();
        EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << op << ": " << status;
      }
    }
  }
}

TEST(PaddleCorpus, HasNoGaps) {
  const std::string folder = DIMSAT_SOURCE_DIR "/../shared/corpus/paddle";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is not there";
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".json") continue;
    SCOPED_TRACE(entry.path());
    const Inference inference = Infer(ReadModel(entry.path()).value()).value();
    EXPECT_FALSE(inference.conflict);
    EXPECT_THAT(inference.unsupported, IsEmpty());
    EXPECT_EQ(std::ranges::count(inference.symbols, Origin::kUnknown, &SymbolInfo::origin), 0);
  }
}

}  // namespace
}  // namespace dimsat::paddle
