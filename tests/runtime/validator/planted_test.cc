// The validator can fail: wrong rules are planted in each family of ops, and each must be caught,
// at its own node and as its own kind of mismatch.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "dimsat/infer.h"
#include "dimsat/op_rules.h"
#include "dimsat/sketch.h"
#include "dimsat/validate.h"
#include "gmock/gmock.h"

namespace dimsat {
namespace {

using Kind = Mismatch::Kind;

constexpr Dialect kOnnx = Dialect::kOnnx;
constexpr Dialect kPaddle = Dialect::kPaddle;

// The right rule, and then a change to the last extent of its first result.
using Edit = Dim (*)(Op& op, const Dim& right);

OpRule Edited(Dialect dialect, const std::string& name, Edit edit) {
  return [right = OpRules::BuiltIn(dialect, name), edit](Op& op) {
    right(op);
    const Symbolic result = op.Output(0);
    op.Return(result.dtype(), result.shape().With(-1, edit(op, result.shape()[-1])));
  };
}

// The kinds of mismatch at nodes of that op. One at any other node is a failure.
std::vector<Kind> Catch(Dialect dialect, const std::string& sketch, const std::string& name,
                        const OpRule& rule) {
  OpRules rules;
  rules.Add(name, rule);
  const Graph graph = ParseSketch(dialect, sketch).value();
  const absl::StatusOr<Validation> validation =
      Validate(graph, Infer(graph, {.rules = &rules}).value());
  std::vector<Kind> kinds;
  for (const Mismatch& mismatch : validation.value().mismatches) {
    EXPECT_EQ(mismatch.op, name) << mismatch.ToString();
    kinds.push_back(mismatch.kind);
  }
  return kinds;
}

struct Family {
  Dialect dialect;
  std::string op;
  // The last extent of the result is symbolic, and there are sizes that the op refuses.
  std::string sketch;
  // Gives the right result where the op runs, and requires nothing.
  void (*careless)(Op& op);
};

void SameAsFirst(Op& op) { op.Return(op.ShapeOf(0)); }

const std::vector<Family>& Families() {
  static const std::vector<Family> families = {
      {kOnnx, "Add", "Add(float32[a], float32[b])",
       [](Op& op) { op.Return(Shape{Broadcast(op.ShapeOf(0)[0], op.ShapeOf(1)[0])}); }},
      {kOnnx, "MatMul", "MatMul(float32[m, k], float32[j, n])",
       [](Op& op) { op.Return(op.ShapeOf(0).With(1, op.ShapeOf(1)[1])); }},
      {kOnnx, "Conv", "Conv(float32[1, 1, w], float32[1, 1, 3])",
       [](Op& op) { op.Return(op.ShapeOf(0).With(2, Max(op.ShapeOf(0)[2] - 2, 1))); }},
      {kOnnx, "Reshape", "Reshape(float32[n], [3, -1])",
       [](Op& op) { op.Return(Shape{3, FloorDiv(op.ShapeOf(0)[0], 3)}); }},
      {kOnnx, "Concat", "Concat(float32[a, b], float32[c, d], axis=1)",
       [](Op& op) { op.Return(op.ShapeOf(0).With(1, op.ShapeOf(0)[1] + op.ShapeOf(1)[1])); }},
      {kOnnx, "Gather", "Gather(float32[a, b], 2)",
       [](Op& op) { op.Return(op.ShapeOf(0).From(1)); }},
      {kOnnx, "LayerNormalization", "LayerNormalization(float32[a], float32[b])", SameAsFirst},
      {kOnnx, "ReduceSum", "ReduceSum(float32[a, b], [0])", nullptr},
      {kOnnx, "Slice", "Slice(float32[n], [1], [9])", nullptr},
      {kOnnx, "Resize", "Resize(float32[1, 1, w], None, [1.0, 1.0, 1.5])", nullptr},
      {kOnnx, "If",
       "x = float32[n]; If(Less(Size(x), 6), then_branch=lambda: Neg(x), else_branch=lambda: "
       "Abs(x))",
       nullptr},
      {kPaddle, "mv", "mv(float32[m, k], float32[j])",
       [](Op& op) { op.Return(op.ShapeOf(0).Slice(0, 1)); }},
      {kPaddle, "unfold",
       "unfold(float32[1, 1, 1, w], kernel_sizes=[1, 3], strides=[1, 1], paddings=[0, 0, 0, 0], "
       "dilations=[1, 1])",
       [](Op& op) { op.Return(Shape{1, 3, Max(op.ShapeOf(0)[3] - 2, 1)}); }},
      {kPaddle, "grid_sample", "grid_sample(float32[n, 1, 2, 2], float32[m, 1, w, 2])",
       [](Op& op) { op.Return(Shape{op.ShapeOf(0)[0], 1, 1, op.ShapeOf(1)[2]}); }},
      {kPaddle, "gru_unit", "gru_unit(float32[b, g], float32[b, 2], float32[2, 6], None)",
       SameAsFirst},
  };
  return families;
}

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(PlantedRules, TheRightOnesPass) {
  for (const Family& f : Families()) {
    EXPECT_THAT(Catch(f.dialect, f.sketch, f.op, OpRules::BuiltIn(f.dialect, f.op)), IsEmpty())
        << f.op;
  }
}

TEST(PlantedRules, OffByOne) {
  for (const Family& f : Families()) {
    const OpRule rule = Edited(f.dialect, f.op, [](Op&, const Dim& right) { return right + 1; });
    EXPECT_THAT(Catch(f.dialect, f.sketch, f.op, rule), ElementsAre(Kind::kShape)) << f.op;
  }
}

TEST(PlantedRules, BoundTooTight) {
  for (const Family& f : Families()) {
    const OpRule rule = Edited(
        f.dialect, f.op, [](Op& op, const Dim& right) { return op.Fresh(0, Max(right - 1, 0)); });
    EXPECT_THAT(Catch(f.dialect, f.sketch, f.op, rule), Contains(Kind::kBound)) << f.op;
  }
}

TEST(PlantedRules, DroppedRequirement) {
  for (const Family& f : Families()) {
    if (f.careless == nullptr) continue;
    EXPECT_THAT(Catch(f.dialect, f.sketch, f.op, f.careless), ElementsAre(Kind::kRefused)) << f.op;
  }
}

TEST(PlantedRules, InventedRequirement) {
  for (const Family& f : Families()) {
    if (f.op == "gru_unit") continue;  // Its last extent can only be 6.
    const OpRule rule = Edited(f.dialect, f.op, [](Op& op, const Dim& right) {
      op.Require(right != 3, "the result is not 3 wide");
      return right;
    });
    EXPECT_THAT(Catch(f.dialect, f.sketch, f.op, rule), ElementsAre(Kind::kAccepted)) << f.op;
  }
}

// Each of these is right for every other size.
TEST(PlantedRules, CeilingForFloor) {
  const Edit round_up = [](Op& op, const Dim&) { return CeilDiv(op.ShapeOf(0)[-1], 2); };
  const Family halving[] = {
      {kOnnx, "Conv", "Conv(float32[1, 1, w], float32[1, 1, 2], strides=[2])"},
      {kOnnx, "MaxPool", "MaxPool(float32[1, 1, w], kernel_shape=[2], strides=[2])"},
      {kOnnx, "Slice", "Slice(float32[n], [1], [9223372036854775807], [0], [2])"},
      {kOnnx, "Resize", "Resize(float32[1, 1, w], None, [1.0, 1.0, 0.5])"},
      {kPaddle, "pool2d",
       "pool2d(float32[1, 1, 1, w], [1, 2], strides=[1, 2], paddings=[0, 0], pooling_type='max')"},
      {kPaddle, "unfold",
       "unfold(float32[1, 1, 1, w], kernel_sizes=[1, 2], strides=[1, 2], paddings=[0, 0, 0, 0], "
       "dilations=[1, 1])"},
  };
  for (const Family& f : halving) {
    EXPECT_THAT(Catch(f.dialect, f.sketch, f.op, Edited(f.dialect, f.op, round_up)),
                ElementsAre(Kind::kShape))
        << f.op;
  }
}

TEST(PlantedRules, DataDependentBoundsAreReachedAtBothEnds) {
  const Edit too_high = [](Op& op, const Dim&) { return op.Fresh(1, op.ShapeOf(0)[0]); };
  const Edit too_low = [](Op& op, const Dim&) { return op.Fresh(0, Max(op.ShapeOf(0)[0] - 1, 1)); };
  for (const Edit edit : {too_high, too_low}) {
    EXPECT_THAT(Catch(kOnnx, "NonZero(bool[n])", "NonZero", Edited(kOnnx, "NonZero", edit)),
                ElementsAre(Kind::kBound));
  }
}

TEST(PlantedRules, OneSymbolForTwoCounts) {
  const OpRule shared = [first = std::make_shared<std::optional<Dim>>()](Op& op) {
    if (!*first) *first = op.Fresh(0, op.ShapeOf(0)[0]);
    op.Return(DType::kInt64, {1, **first});
  };
  EXPECT_THAT(Catch(kOnnx, "x = bool[n]; (NonZero(x), NonZero(Not(x)))", "NonZero", shared),
              ElementsAre(Kind::kShape));
}

TEST(PlantedRules, WrongTypeOrRank) {
  const std::string sketch = "Less(float32[n], 0.5)";
  EXPECT_THAT(Catch(kOnnx, sketch, "Less", SameAsFirst), ElementsAre(Kind::kType));
  EXPECT_THAT(Catch(kOnnx, sketch, "Less",
                    [](Op& op) { op.Return(DType::kBool, op.ShapeOf(0).Inserting(-1, 1)); }),
              ElementsAre(Kind::kShape));
}

// Only the node at fault is blamed, though all that follows is wrong too.
TEST(PlantedRules, SwappedElements) {
  const OpRule swapped = [](Op& op) {
    op.Return(Symbolic::Vector(DType::kInt64, {op.ShapeOf(0)[1], op.ShapeOf(0)[0]}));
  };
  EXPECT_THAT(Catch(kOnnx, "Neg(ConstantOfShape(Shape(float32[a, b])))", "Shape", swapped),
              ElementsAre(Kind::kElement));
}

TEST(PlantedRules, InsideALoopBody) {
  const OpRule rule = Edited(kOnnx, "Neg", [](Op&, const Dim& right) { return Min(right, 3); });
  EXPECT_THAT(Catch(kOnnx, "x = float32[n]; Loop(2, None, x, body=lambda i, go, y: (go, Neg(x)))",
                    "Neg", rule),
              ElementsAre(Kind::kShape));
}

}  // namespace
}  // namespace dimsat
