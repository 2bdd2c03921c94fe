// Formulas inferred on symbols, against plain arithmetic at many sizes.
#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "absl/strings/str_format.h"
#include "graph/support.h"
#include "ops/inferred.h"

namespace dimsat {
namespace {

int Between(std::mt19937& random, int low, int high) {
  return low + static_cast<int>(random() % static_cast<unsigned>(high - low + 1));
}

int64_t ExtentAt(const Symbolic& value, int64_t axis, const Binding& sizes) {
  return Solver::Evaluate(value.shape()[axis], sizes).value_or(-1);
}

// By the text of ONNX's Slice.
int CountSlice(int n, int start, int end, int step) {
  const int top = step > 0 ? n : n - 1;
  start = std::min(std::max(start < 0 ? start + n : start, 0), top);
  end = std::min(std::max(end < 0 ? end + n : end, step > 0 ? 0 : -1), top);
  int count = 0;
  for (int i = start; step > 0 ? i < end : i > end; i += step) ++count;
  return count;
}

TEST(Properties, SliceCountsItsElements) {
  std::mt19937 random(2);
  for (int round = 0; round < 60; ++round) {
    // Each bound is `offset + sign * k`.
    const std::array offset = {Between(random, -6, 6), Between(random, -6, 6)};
    const std::array sign = {Between(random, -1, 1), Between(random, -1, 1)};
    const int step = Between(random, 1, 3) * (round % 2 == 0 ? 1 : -1);
    const std::string text = absl::StrFormat(
        "x = float32[n]; w = float32[k]; s = Shape(w); a = Mul(s, [%d]); b = Mul(s, [%d]);"
        "start = Add(a, [%d]); end = Add(b, [%d]); y = Slice(x, start, end, [0], [%d])",
        sign[0], sign[1], offset[0], offset[1], step);
    const Inferred model(text, {.allow_empty = {"n", "k"}});
    for (int n = 0; n < 10; ++n) {
      for (int k = 0; k < 14; ++k) {
        ASSERT_EQ(ExtentAt(model["y"], 0, {{"n", n}, {"k", k}}),
                  CountSlice(n, offset[0] + sign[0] * k, offset[1] + sign[1] * k, step))
            << text << " gives " << model["y"].ToString() << " at " << n << ", " << k;
      }
    }
  }
}

// By the text of ONNX's Reshape. Empty if it fails.
std::vector<int> ReshapeTo(std::array<int, 2> from, std::vector<int> to) {
  for (size_t i = 0; i < 2; ++i) to[i] = to[i] == 0 ? from[i] : to[i];
  const int count = from[0] * from[1];
  for (size_t i = 0; i < 2; ++i) {
    if (to[i] == -1 && to[1 - i] > 0) to[i] = count / to[1 - i];
  }
  return to[0] >= 0 && to[1] >= 0 && to[0] * to[1] == count ? to : std::vector<int>();
}

TEST(Properties, ReshapeReadsZeroAndMinusOneAtRunTime) {
  for (const auto& [p_offset, q_scale, q_offset] :
       {std::array{-2, 1, -2}, {-2, 0, 2}, {0, 0, -1}, {-2, 0, -1}, {0, 1, 0}, {-3, 0, 0}}) {
    const std::string text = absl::StrFormat(
        "y = Reshape(float32[a, b], Add(Mul(Shape(float32[p, q]), [1, %d]), [%d, %d]))", q_scale,
        p_offset, q_offset);
    const Inferred model(text, {.allow_empty = {"a", "b", "p", "q"}});
    for (int code = 0; code < 5 * 5 * 6 * 6; ++code) {
      const int p = code / 25 % 6;
      const int q = code / 150;
      const Binding sizes = {{"a", code % 5}, {"b", code / 5 % 5}, {"p", p}, {"q", q}};
      const std::vector<int> real =
          ReshapeTo({code % 5, code / 5 % 5}, {p + p_offset, q * q_scale + q_offset});
      const std::string where = text + " at " + ::testing::PrintToString(sizes);
      ASSERT_EQ(IsAccepted(model, sizes), !real.empty()) << where;
      for (int axis = 0; axis < std::ssize(real); ++axis) {
        ASSERT_EQ(ExtentAt(model["y"], axis, sizes), real.begin()[axis]) << where;
      }
    }
  }
}

TEST(Properties, FloatArithmeticIsExactOrBounded) {
  constexpr std::array kConstants = {0.5F, 2.0F, 3.0F, 7.0F, 1.5F, 0.7F, 0.1F, 2.5F, 1.0F, 160.0F};
  constexpr std::array kOps = {"Add", "Sub", "Mul", "Div", "Mul", "Div", "Max"};
  std::mt19937 random(3);
  int exact = 0;
  int compared = 0;
  for (int round = 0; round < 200; ++round) {
    std::string text = "x = float32[n]; s = Size(x); f = Cast(s, to=1);";
    std::vector<std::pair<std::string_view, float>> steps;
    for (int count = Between(random, 1, 3); count > 0; --count) {
      const char* op = kOps.begin()[Between(random, 0, kOps.size() - 1)];
      steps.emplace_back(op, kConstants.begin()[Between(random, 0, kConstants.size() - 1)]);
      absl::StrAppendFormat(&text, "f = %s(f, %.12f);", op, steps.back().second);
    }
    const std::string_view last = std::array{"Floor", "Ceil", "Identity"}.begin()[round % 3];
    const Inferred model(absl::StrFormat("%s f = %s(f); y = Cast(f, to=7)", text, last));
    const std::optional<Dim> formula = model["y"].elements().at(0).dim();
    if (!formula) continue;
    const SymbolInfo& fresh = model.symbols.back();
    exact += fresh.origin == Origin::kInput ? 1 : 0;
    for (int64_t n = 1; n < (1 << 25); n += 1 + n / 40) {
      const Binding sizes = {{"n", n}};
      const auto holds = [&](const Predicate& p) { return Must(Solver::Evaluate(p, sizes)); };
      if (!std::all_of(model.assumes.begin(), model.assumes.end(), holds)) continue;
      ++compared;
      auto f = static_cast<float>(n);
      for (const auto& [op, c] : steps) {
        f = op == "Add"   ? f + c
            : op == "Sub" ? f - c
            : op == "Mul" ? f * c
            : op == "Div" ? f / c
                          : std::max(f, c);
      }
      const auto real = static_cast<int64_t>(last == "Floor"  ? std::floor(f)
                                             : last == "Ceil" ? std::ceil(f)
                                                              : f);
      ASSERT_TRUE(holds(fresh.origin == Origin::kInput ? *formula == real
                                                       : *fresh.min <= real && real <= *fresh.max))
          << text << last << " gives " << *formula << ", but " << real << " at " << n;
    }
  }
  EXPECT_GE(exact, 80);
  EXPECT_GE(compared, 20'000);
}

TEST(Properties, AcceptedSizesAreThoseThatRun) {
  std::mt19937 random(4);
  for (int round = 0; round < 40; ++round) {
    // An encoder and a decoder, with a skip connection at each level.
    const int depth = Between(random, 1, 3);
    std::vector<std::array<int, 3>> levels;
    std::string down = "d0 = float32[1, 1, h];";
    std::string up;
    for (int i = 0; i < depth; ++i) {
      const auto [kernel, stride, pad] = levels.emplace_back(
          std::array{Between(random, 2, 4), Between(random, 2, 3), Between(random, 0, 1)});
      absl::StrAppendFormat(&down,
                            "d%d = MaxPool(d%d, kernel_shape=[%d], strides=[%d], pads=[%d, %d]);",
                            i + 1, i, kernel, stride, pad, pad);
      up = absl::StrFormat("r = Resize(d%d, None, [1.0, 1.0, %d.0]); j = Concat(r, d%d, axis=1);",
                           i + 1, stride, i) +
           up;
    }
    const Inferred model(down + up, {.runtime = Runtime::kSpec});
    EXPECT_LE(model.requirements.size(), 2) << ::testing::PrintToString(model.Claims());
    for (int h = 1; h < 150; ++h) {
      bool runs = true;
      int size = h;
      for (const auto& [kernel, stride, pad] : levels) {
        const int next = size + 2 * pad < kernel ? 0 : (size + 2 * pad - kernel) / stride + 1;
        runs = runs && next >= 1 && next * stride == size;
        size = next;
      }
      ASSERT_EQ(IsAccepted(model, {{"h", h}}), runs) << down << " at " << h;
    }
  }
}

TEST(Properties, ElementsFollowLayoutOps) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"Transpose(m)", "int64[3, 2] = {a, d, b, e, c, f}"},
      {"Slice(m, [-1], [-9], [1], [-2])", "int64[2, 2] = {c, a, f, d}"},
      {"Gather(m, [2, -3], axis=1)", "int64[2, 2] = {c, a, f, d}"},
      {"Concat(m, m, axis=1)", "int64[2, 6] = {a, b, c, a, b, c, d, e, f, d, e, f}"},
      {"Tile(column, [2, 2])", "int64[4, 2] = {a, a, d, d, a, a, d, d}"},
      {"Expand(column, [1, 3])", "int64[2, 3] = {a, a, a, d, d, d}"},
      {"Sub(m, column)", "int64[2, 3] = {0, b - a, c - a, 0, e - d, f - d}"},
      {"ReduceProd(column, keepdims=0)", "int64[] = {a * d}"},
      {"ScatterElements(s, [-1, 0], [7, 8])", "int64[6] = {8, b, c, d, e, 7}"},
      {"Concat(column, hidden, axis=1)", "int64[2, 2] = {a, ?, d, ?}"},
  };
  for (const auto& [call, expected] : cases) {
    const Inferred model(
        "s = Shape(float32[a, b, c, d, e, f]); hidden = int64[2, 1]; m = Reshape(s, [2, 3]);"
        "column, rest = Split(m, [1, 2], axis=1); y = " +
        call);
    EXPECT_EQ(model["y"].ToString(), expected) << call;
  }
}

}  // namespace
}  // namespace dimsat
