// Expected values come from brute force, in which Paddle itself does each division.
#include "dimsat/paddle_bridge.h"

#include <algorithm>
#include <random>

#include "gtest/gtest.h"
#include "paddle/pir/include/dialect/shape/utils/dim_expr_util.h"

namespace dimsat {
namespace {

using symbol::DimExpr;

template <template <typename> class Kind>
DimExpr Of(const DimExpr& a, const DimExpr& b) {
  return Kind<DimExpr>{symbol::List<DimExpr>{a, b}};
}

DimExpr Div(const DimExpr& a, const DimExpr& b) { return symbol::Div<DimExpr>(a, b); }

// Empty for a division by zero, or a broadcast that Paddle refuses.
std::optional<int64_t> ValueOf(const DimExpr& expr, const Binding& at) {
  using Value = std::optional<int64_t>;
  const auto reduce = [&](const auto& list, auto combine) -> Value {
    Value result;
    for (const DimExpr& operand : *list.operands) {
      const Value value = ValueOf(operand, at);
      result = value && result ? Value(combine(*result, *value)) : value;
      if (!result) break;
    }
    return result;
  };
  return expr.Match([](int64_t number) -> Value { return number; },
                    [&](const std::string& name) -> Value { return at.at(name); },
                    [&](const symbol::Negative<DimExpr>& e) -> Value {
                      const Value value = ValueOf(e->data, at);
                      return value ? Value(-*value) : value;
                    },
                    [&](const symbol::Div<DimExpr>& e) -> Value {
                      const Value a = ValueOf(e->lhs, at), b = ValueOf(e->rhs, at);
                      if (!a || !b || *b == 0) return std::nullopt;
                      return (DimExpr(*a) / DimExpr(*b)).dyn_cast<int64_t>();
                    },
                    [&](const symbol::Add<DimExpr>& e) { return reduce(e, std::plus()); },
                    [&](const symbol::Mul<DimExpr>& e) { return reduce(e, std::multiplies()); },
                    [&](const symbol::Max<DimExpr>& e) { return reduce(e, std::ranges::max); },
                    [&](const symbol::Min<DimExpr>& e) { return reduce(e, std::ranges::min); },
                    [&](const symbol::Broadcast<DimExpr>& e) {
                      return reduce(e, [](int64_t a, int64_t b) -> Value {
                        if (a != b && a != 1 && b != 1) return std::nullopt;
                        return a == 1 ? b : a;
                      });
                    });
}

DimExpr RandomExpr(std::mt19937& random, int depth) {
  if (depth == 0 || random() % 5 == 0) {
    if (random() % 3 == 0) return static_cast<int64_t>(random() % 9) - 4;
    return std::string(random() % 2 == 0 ? "a" : "b");
  }
  const DimExpr x = RandomExpr(random, depth - 1), y = RandomExpr(random, depth - 1);
  const DimExpr all[] = {Of<symbol::Add>(x, y),
                         Of<symbol::Mul>(x, y),
                         Of<symbol::Max>(x, y),
                         Of<symbol::Min>(x, y),
                         Of<symbol::Broadcast>(x, y),
                         symbol::Negative<DimExpr>(x),
                         Div(x, y),
                         Div(x, 3),
                         Div(x, -2)};
  return all[random() % std::size(all)];
}

std::vector<Binding> Grid(int64_t least) {
  std::vector<Binding> grid;
  for (int64_t a = least; a <= 5; ++a) {
    for (int64_t b = least; b <= 5; ++b) grid.push_back({{"a", a}, {"b", b}});
  }
  return grid;
}

TEST(PaddleBridge, PaddlesDivTruncates) {
  EXPECT_EQ(DimExpr(-7) / DimExpr(2), DimExpr(-3));
  EXPECT_EQ(DimExpr(7) / DimExpr(-2), DimExpr(-3));
  PaddleBridge bridge;
  const DimExpr a("a");
  EXPECT_TRUE(bridge.IsEqual(Div(symbol::Negative<DimExpr>(a), 2), DimExpr(0) - Div(a, 2)));
}

TEST(PaddleBridge, ConvertsAndSimplifiesExactly) {
  std::mt19937 random(1);
  int returned = 0, shortened = 0;
  for (int i = 0; i < 600; ++i) {
    const std::optional<int64_t> least = i % 3 == 2 ? std::nullopt : std::optional(i % 3);
    PaddleBridge bridge(least);
    const DimExpr expr = RandomExpr(random, 3), simpler = bridge.Simplify(expr);
    const Dim dim = bridge.ToDim(expr);
    const absl::StatusOr<DimExpr> back = bridge.ToDimExpr(dim);
    returned += back.ok();
    shortened += simpler != expr;
    for (const Binding& at : Grid(least.value_or(-5))) {
      const std::optional<int64_t> value = ValueOf(expr, at);
      if (!value) continue;
      ASSERT_EQ(Solver::Evaluate(dim, at).value_or(999), *value) << expr;
      ASSERT_EQ(ValueOf(simpler, at), value) << expr << " became " << simpler;
      if (back.ok()) {
        ASSERT_EQ(ValueOf(*back, at), value) << expr << " came back as " << *back;
      }
    }
  }
  EXPECT_GT(returned, 450);
  EXPECT_GT(shortened, 150);
}

TEST(PaddleBridge, SpellsOutWhatDimExprLacks) {
  for (const char* text :
       {"a // 3", "a // -3", "a % 4", "a // (b * b + 1)", "a % (2 * b + 1)",
        "ceildiv(a, 2 * b + 1)", "abs(a - b)", "broadcast(a, b)",
        "select(a < b or a == 3, a, 2 * b)", "select(a != b and not b >= 2, 7, b)",
        "(a <= b) + (a > 1) + (a * b >= 2)"}) {
    PaddleBridge bridge(std::nullopt);
    bridge.ToDim(Of<symbol::Add>(DimExpr("a"), DimExpr("b")));
    const Dim dim = *bridge.solver().ParseDim(text);
    const absl::StatusOr<DimExpr> expr = bridge.ToDimExpr(dim);
    ASSERT_TRUE(expr.ok()) << text;
    for (const Binding& at : Grid(-5)) {
      ASSERT_EQ(ValueOf(*expr, at), *Solver::Evaluate(dim, at)) << text << " as " << *expr;
    }
  }
}

TEST(PaddleBridge, RefusesWhatHasNoEqual) {
  PaddleBridge bridge;
  for (const char* text : {"scale32(a, 0.7)", "select(b == 0, 0, a // b)"}) {
    EXPECT_FALSE(bridge.ToDimExpr(*bridge.solver().ParseDim(text)).ok()) << text;
  }
  Solver other;
  EXPECT_FALSE(bridge.ToDimExpr(other.Symbol("a")).ok());
  EXPECT_FALSE(bridge.ToDimExpr(Dim::Unknown()).ok());
}

TEST(PaddleBridge, KeepsAnyNameApart) {
  PaddleBridge bridge;
  const std::vector<DimExpr> names = {"batch size", "min", "renamed0", "renamed1", "S0"};
  for (const DimExpr& a : names) {
    EXPECT_EQ(*bridge.ToDimExpr(bridge.ToDim(a)), a);
    for (const DimExpr& b : names) EXPECT_EQ(bridge.IsEqual(a, b), a == b);
  }
}

TEST(PaddleBridge, StartsFromPaddlesConstraints) {
  const DimExpr a("a"), b("b"), c("c"), past("past");
  symbol::ConstraintsManager constraints;
  constraints.AddEqCstr(a, b * 2);
  constraints.AddGTOneCstr(c);
  constraints.AddBroadcastableCstr(a, c);
  constraints.AddInputRangeCstr(past, {0, 9});
  PaddleBridge bridge(constraints);
  EXPECT_TRUE(bridge.IsEqual(c / 2, b));
  EXPECT_TRUE(bridge.IsEqual(past / 10, 0));
  EXPECT_FALSE(bridge.IsGreatThanOne(past + 1));
  EXPECT_TRUE(bridge.IsGreatThanOne(b + 1));
  EXPECT_FALSE(bridge.IsBroadcastable(a, b));
  EXPECT_TRUE(bridge.IsShapeEqual({a, b}, {c, b}));
  EXPECT_FALSE(bridge.IsShapeEqual({a, b}, {a}));
  EXPECT_TRUE(bridge.IsSameNumel({a, 3}, {6, b}));
  EXPECT_TRUE(bridge.IsProductEqual({a, past}, {0}, {past, b, 2}, {1, 2}));
  EXPECT_FALSE(bridge.IsProductEqual({a, b}, {0}, {a, b}, {1}));
  EXPECT_FALSE(bridge.IsProductEqual({a}, {-1}, {a}, {-1}));
  bridge.AddEqualCstr(a, 1);
  EXPECT_FALSE(bridge.IsEqual(b, past));
}

}  // namespace
}  // namespace dimsat
