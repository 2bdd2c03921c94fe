// Every built-in rule, on operands and attributes that make no sense.
#include <array>
#include <cstdlib>
#include <limits>
#include <random>

#include "dimsat/binder.h"
#include "dimsat/graph_builder.h"
#include "dimsat/op_rules.h"
#include "ops/inferred.h"

namespace dimsat {
namespace {

constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();
constexpr std::array<int64_t, 12> kIntegers = {0, 0, 1, 1, 1, 2, 2, -1, -2, 7, kLowest, kHighest};
constexpr std::array kIntegerAttributes = {
    "axis",        "keepdims",    "group", "blocksize", "num_heads", "batch_dims",
    "num_outputs", "hidden_size", "to",    "k",         "ceil_mode", "num_scan_inputs"};
constexpr std::array kListAttributes = {"axes",     "perm",        "kernel_shape", "pads",
                                        "paddings", "strides",     "dilations",    "split",
                                        "shape",    "output_shape"};

class RandomCall {
 public:
  RandomCall(Dialect dialect, std::mt19937& random)
      : random_(random), builder_(dialect, 9 + static_cast<int>(Below(16))) {}

  Graph Build(const std::string& op) && {
    std::vector<ValueId> operands(Below(3) == 0 ? Below(9) : 1 + Below(3));
    for (ValueId& operand : operands) operand = Operand();
    std::vector<AttributeSpec> attributes;
    for (const char* name : kIntegerAttributes) {
      if (Below(2) == 0) attributes.emplace_back(name, Integer());
    }
    for (const char* name : kListAttributes) {
      if (Below(3) == 0) attributes.emplace_back(name, Integers());
    }
    const std::vector<ValueId> results = builder_.Ops(op, operands, Below(4), attributes);
    return std::move(builder_).Finish(results);
  }

 private:
  size_t Below(size_t end) { return random_() % end; }
  int64_t Integer() { return kIntegers[Below(kIntegers.size())]; }
  std::vector<int64_t> Integers() {
    std::vector<int64_t> integers(Below(5));
    for (int64_t& integer : integers) integer = Integer();
    return integers;
  }

  ValueId Operand() {
    const std::string name = "x" + std::to_string(inputs_++);
    switch (Below(10)) {
      case 0:
        return kAbsent;
      case 1:
        return builder_.Input(name);
      case 2:
        return builder_.Int(Integer());
      case 3:
      case 4:
        return builder_.Ints(Integers());
      case 5:
        return builder_.Floats(std::vector(Below(5), static_cast<double>(Integer()) * 0.7));
      default:
        std::vector<ExtentSpec> dims;
        for (size_t rank = Below(5); rank > 0; --rank) {
          dims.push_back(Below(2) == 0 ? ExtentSpec(Integer())
                                       : ExtentSpec(Below(2) == 0 ? "n" : "m"));
        }
        return builder_.Input(name, Below(3) == 0 ? DType::kInt64 : DType::kFloat32, dims);
    }
  }

  std::mt19937& random_;
  GraphBuilder builder_;
  int inputs_ = 0;
};

TEST(Robustness, EachRuleGivesAnErrorOrSensibleShapes) {
  const char* rounds = std::getenv("DIMSAT_ROBUSTNESS_ROUNDS");
  std::mt19937 random(5);
  int answered = 0;
  for (const Dialect dialect : {Dialect::kOnnx, Dialect::kPaddle}) {
    for (const std::string& op : OpRules::BuiltInNames(dialect)) {
      for (int round = rounds != nullptr ? std::stoi(rounds) : 20; round > 0; --round) {
        const absl::StatusOr<Inference> inference = Infer(RandomCall(dialect, random).Build(op));
        if (!inference.ok()) {
          ASSERT_THAT(std::string(inference.status().message()), ::testing::HasSubstr("node "))
              << op;
          continue;
        }
        ++answered;
        for (const Symbolic& value : inference->values) {
          for (const Dim& dim : value.shape()) {
            ASSERT_TRUE(dim.ok() && dim.AsConstant().value_or(0) >= 0)
                << op << " " << value.ToString();
          }
        }
        ASSERT_EQ(Binder::Compile(*inference).ok(), !inference->conflict) << op;
      }
    }
  }
  EXPECT_GT(answered, 1000);
}

}  // namespace
}  // namespace dimsat
