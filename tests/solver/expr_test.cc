#include "dimsat/expr.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "dimsat/solver.h"
#include "oracle/oracle.h"
#include "oracle/random_queries.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;

// `(add (mod a b) 1)`.
std::string Lisp(const Expr& expr) {
  return Fold<std::string>([](const Expr& part, const std::vector<std::string>& operands) {
    if (operands.empty()) return part.ToString();
    std::string text = "(" + std::string(Name(part.op()));
    for (const std::string& operand : operands) text += " " + operand;
    return text + ")";
  })(expr);
}

TEST(ExprTest, ADimIsWalkedInItsPrintedForm) {
  Solver solver;
  const auto walk = [&](std::string_view text) {
    return std::visit([](const auto& value) { return Lisp(value); }, *solver.Parse(text));
  };
  EXPECT_EQ(walk("a % b + 1"), "(add (mod a b) 1)");
  EXPECT_EQ(walk("a*c + b*c"), "(multiply c (add a b))");
  EXPECT_EQ(walk("-2 * a * b"), "(multiply (multiply -2 a) b)");
  EXPECT_EQ(walk("(a - 3) // 2 + 1"), "(floordiv (subtract a 1) 2)");
  EXPECT_EQ(walk("min(4, b, a)"), "(min (min a b) 4)");
  EXPECT_EQ(walk("max(a - b, b - a)"), "(abs (subtract a b))");
  EXPECT_EQ(walk("scale32(a, 0.75)"), "(scale32 a 3 4)");
  EXPECT_EQ(walk("a + 1 <= b or c == 2"), "(or (greater b a) (equal c 2))");
  EXPECT_EQ(walk("1 < 2"), "True");
}

TEST(ExprTest, LeavesTellTheirNamesDomainsAndValues) {
  Solver solver;
  const Expr sum = *solver.ParseDim("signed(x) + 1267650600228229401496703205376");
  EXPECT_EQ(sum.operands()[0].name(), "x");
  EXPECT_EQ(sum.operands()[0].domain(), Domain::kSigned);
  EXPECT_EQ(sum.operands()[1].AsConstant(), std::nullopt);
  EXPECT_EQ(sum.operands()[1].ToString(), "1267650600228229401496703205376");
  EXPECT_EQ(Expr(solver.Symbol("n")).domain(), Domain::kNonNegative);
  EXPECT_EQ(Expr(-7).AsConstant(), -7);
  EXPECT_EQ(sum.ToPortableString(), "signed(x) + 1267650600228229401496703205376");
}

TEST(ExprTest, TextKeepsItsForm) {
  Solver solver;
  for (const char* text :
       {"a * (b + c) - (a - 1)", "a - -2 * b", "-(a * b) + (-a) // 2", "a // (b // c)",
        "not (a < b) and (b < c or a == 0)", "(a < b) + min(a, min(b, c), 2)"}) {
    const Expr expr = *solver.ParseExpr(text);
    EXPECT_TRUE(solver.ParseExpr(expr.ToString())->SameAs(expr)) << text << " as " << expr;
  }
  EXPECT_EQ(Lisp(*solver.ParseExpr("a * (b + 0)")), "(multiply a (add b 0))");
  EXPECT_FALSE(solver.ParseExpr("a + b")->SameAs(*solver.ParseExpr("b + a")));
}

TEST(ExprTest, EveryOperatorHasItsOwnName) {
  for (int i = 0; i <= static_cast<int>(Operator::kOr); ++i) {
    const auto op = static_cast<Operator>(i);
    EXPECT_FALSE(Name(op).empty()) << i;
    EXPECT_EQ(OperatorNamed(Name(op)), op);
  }
}

TEST(ExprTest, UnsuitableOperandsGiveAnExprThatIsNotOk) {
  const Expr a = Expr::Symbol("a");
  const Expr less = Expr::Make(Operator::kLess, {a, 1});
  for (const Expr& bad :
       {Expr::Make(Operator::kAdd, {a}), Expr::Make(Operator::kAdd, {a, less}),
        Expr::Make(Operator::kNot, {a}), Expr::Make(Operator::kName, {}),
        Expr::Make(Operator::kScale32, {a, a, 1}), Expr::Make(Operator::kCall, {a}),
        Expr::Symbol("a b"), Expr::Make(Operator::kNegate, {Dim::Unknown()})}) {
    EXPECT_FALSE(bad.ok());
    EXPECT_FALSE(Solver().ToDim(bad).ok());
  }
  Solver solver;
  solver.Symbol("a", Domain::kSigned);
  EXPECT_THAT(solver.ToDim(a).status().ToString(), HasSubstr("'a' is used as a non-negative"));
  EXPECT_THAT(solver.ToDim(Expr::Call("f", {1})).status().ToString(), HasSubstr("no function 'f'"));
  EXPECT_FALSE(Solver().ToDim(less).ok());
}

TEST(ExprTest, AFoldVisitsWhatIsSharedOnce) {
  Solver solver;
  int visits = 0;
  Fold<int> fold([&](const Expr&, const std::vector<int>&) { return ++visits; });
  fold(*solver.ParseExpr("(a + b) * (a + b)"));
  EXPECT_EQ(visits, 4);
  fold(*solver.ParseExpr("(a + b) // 2"));
  EXPECT_EQ(visits, 6);
}

TEST(ExprTest, DeepTreesNeedNoDeepStack) {
  const Expr a = Expr::Symbol("a");
  Expr deep = a;
  for (int i = 0; i < 200000; ++i) deep = Expr::Make(Operator::kSubtract, {a, deep});
  EXPECT_EQ(Solver().ToDim(deep)->ToString(), "a");
  EXPECT_GT(deep.ToString().size(), 1000000);
  for (int i = 0; i < 3; ++i) deep = Expr::Make(Operator::kAdd, {deep, deep});
  EXPECT_FALSE(deep.ok());
}

TEST(ExprTest, TheFormIsDefinedWhereverTheValueIs) {
  Solver solver;
  const Predicate guarded =
      *solver.ParsePredicate("c // d > 0");  // The older one is printed first.
  const Predicate both = *solver.ParsePredicate("d // b > 0") && guarded;
  const oracle::Values values = {{"b", 1}, {"c", 1}, {"d", 0}};
  EXPECT_EQ(oracle::Evaluate(oracle::Parse(Expr(both).ToString()), values), 0);
}

TEST(ExprTest, WalkingAndRebuildingKeepTheValue) {
  oracle::RandomQueries queries(11);
  for (int i = 0; i < 600 && !HasFailure(); ++i) {
    const std::string text = queries.Arbitrary().expression;
    Solver solver;
    for (const char* name : {"a", "b", "c"}) solver.Symbol(name, Domain::kSigned);
    const Dim dim = *solver.ParseDim("(" + text + ") + 0");
    Fold<Expr> rebuild([](const Expr& part, const std::vector<Expr>& operands) {
      if (part.op() == Operator::kName) return Expr::Symbol(part.name(), part.domain());
      return operands.empty() ? part : Expr::Make(part.op(), operands);
    });
    const Expr rebuilt = rebuild(dim);
    EXPECT_TRUE(solver.ParseExpr(rebuilt.ToString())->SameAs(rebuilt)) << rebuilt;
    Solver other;
    const Dim moved = *other.ToDim(rebuilt);
    const oracle::Expression expected = oracle::Parse(text);
    const oracle::Expression written = oracle::Parse(rebuilt.ToString());
    oracle::ForAll({"a", "b", "c"}, {-5, -1, 0, 1, 6}, [&](const oracle::Values& values) {
      if (const std::optional<__int128> value = oracle::Evaluate(expected, values)) {
        EXPECT_TRUE(oracle::Evaluate(written, values) == value) << text << " as " << rebuilt;
        EXPECT_TRUE(Solver::Evaluate(moved, values).value_or(INT64_MIN) == *value) << text;
      }
      return !HasFailure();
    });
  }
}

}  // namespace
}  // namespace dimsat
