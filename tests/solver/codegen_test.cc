#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "absl/strings/str_format.h"
#include "dimsat/solver.h"
#include "oracle/c_program.h"
#include "oracle/oracle.h"
#include "oracle/random_queries.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;

Solver Assuming(const oracle::Query& query) {
  Solver solver({.smt_rlimit = 0});
  for (const std::string& name : query.signed_names) solver.Symbol(name, Domain::kSigned);
  for (const std::string& fact : query.assumptions) solver.Assume(*solver.ParsePredicate(fact));
  return solver;
}

// Some bindings from `pool` that meet the query's assumptions.
std::vector<oracle::Values> BindingsFor(const oracle::Query& query, size_t most,
                                        const std::vector<int64_t>& pool) {
  std::vector<oracle::Expression> facts;
  for (const std::string& fact : query.assumptions) facts.push_back(oracle::Parse(fact));
  std::mt19937_64 random(query.expression.size());
  std::vector<oracle::Values> bindings;
  for (size_t tries = 0; tries < 10 * most && bindings.size() < most; ++tries) {
    oracle::Values values;
    for (const std::string name : {"a", "b", "c", "m", "n"}) {
      const bool negates = std::ranges::count(query.signed_names, name) > 0 && random() % 2 == 0;
      values[name] = pool[random() % pool.size()] * (negates ? -1 : 1);
    }
    if (std::ranges::all_of(facts, [&](const auto& fact) { return oracle::Holds(fact, values); })) {
      bindings.push_back(values);
    }
  }
  return bindings;
}

// What happens on the way to a value, in the parts that are evaluated.
struct Trace {
  Trace(const oracle::Expression& expression, const oracle::Values& values)
      : value(oracle::Evaluate(expression, values)) {
    if (value) Visit(expression, values);
  }

  __int128 Visit(const oracle::Expression& part, const oracle::Values& values) {
    const bool is_lazy = part.head == "select" || part.head == "and" || part.head == "or";
    const bool divides = part.head == "//" || part.head == "%";
    __int128 first = 0;
    for (size_t i = 0; i < part.operands.size() - (part.head == "scale32" ? 1 : 0); ++i) {
      if (is_lazy && i > 0 && (first != 0) == (i == 2 || part.head == "or")) continue;
      const __int128 operand = Visit(part.operands[i], values);
      if (i == 0) first = operand;
      divides_negative |= divides && operand < 0;
    }
    const __int128 result = *oracle::Evaluate(part, values);
    __int128& greatest = part.operands.empty() ? greatest_leaf : greatest_result;
    greatest = std::max({greatest, result, -result - 1});
    return result;
  }

  std::optional<__int128> value;
  __int128 greatest_leaf = 0;
  __int128 greatest_result = 0;
  bool divides_negative = false;
};

std::string CheapestOf(const char* text, const char* fact = "True", const Costs& costs = {}) {
  Solver solver;
  solver.Assume(*solver.ParsePredicate(fact));
  return solver.Cheapest(*solver.ParseExpr(text), costs).ToString();
}

int64_t CheapestCost(const char* text, const char* fact = "True") {
  return Cost(*Solver().ParseExpr(CheapestOf(text, fact)));
}

TEST(CheapestTest, TakesIndicesApartAndPutsThemTogether) {
  EXPECT_EQ(CheapestOf("((a * m + b) * n + c) // n % m", "b < m and c < n"), "b");
  EXPECT_EQ(CheapestOf("x // n % m * n + x % n", "x < m * n"), "x");
  EXPECT_EQ(CheapestOf("x - x // n * n"), "x % n");
  EXPECT_EQ(CheapestOf("(a * n + c) % n < n"), "True");
}

TEST(CheapestTest, FactorsAndKeepsWhatIsFactored) {
  EXPECT_EQ(CheapestCost("i + 8*j + 8*n*k + 16*n*m", "n >= 1"), 6);
  EXPECT_EQ(CheapestOf("(a + b) * (c + d) + 1"), "(a + b) * (c + d) + 1");
}

TEST(CheapestTest, TakesNoRiskThatTheInputDoesNot) {
  // b + c can leave 32 bits where a is 0.
  EXPECT_EQ(CheapestOf("a * b + a * c"), "a * b + a * c");
  EXPECT_EQ(CheapestCost("a * b + a * c", "a >= 1"), 2);
  // h - 1 is negative where h is 0.
  EXPECT_EQ(CheapestOf("(h + 3) // 4 - 1", "h < 99"), "(h + 3) // 4 - 1");
  EXPECT_EQ(CheapestOf("(h + 3) // 4 - 1", "1 <= h < 99"), "(h - 1) // 4");
}

TEST(CheapestTest, FollowsTheCosts) {
  const char* text = "x - x // 3 * 3";
  EXPECT_EQ(Cost(*Solver().ParseExpr(text), {.multiply = 3, .divide_by_constant = 10}), 14);
  EXPECT_EQ(CheapestCost("x + x + x"), 1);
  EXPECT_EQ(CheapestOf("x + x + x", "True", {.multiply = 3}), "x + x + x");
}

TEST(CheapestTest, UsesTheRulesOfTheUser) {
  Solver solver;
  ASSERT_TRUE(solver
                  .AddRules("function start(i)\nfunction length(i)\n"
                            "trust row: start(i + 1) -> start(i) + length(i)")
                  .ok());
  EXPECT_EQ(solver.Cheapest(*solver.ParseExpr("start(r + 1) - start(r)")).ToString(), "length(r)");
  EXPECT_FALSE(solver.Cheapest(Expr::Call("undeclared", {1})).ok());
}

TEST(CheapestTest, KeepsTheValueAndAddsNoCostOrRisk) {
  oracle::RandomQueries queries(21);
  int cheaper = 0;
  for (int i = 0; i < 900 && !HasFailure(); ++i) {
    const oracle::Query query = i % 2 == 0 ? queries.AboutIndices() : queries.Arbitrary();
    Solver solver = Assuming(query);
    const Expr given = *solver.ParseExpr(query.expression);
    const Expr found = solver.Cheapest(given);
    SCOPED_TRACE(query.expression + " as " + found.ToString() + " given " +
                 ::testing::PrintToString(query.assumptions));
    EXPECT_LE(Cost(found), Cost(given));
    cheaper += Cost(found) < Cost(given) ? 1 : 0;
    const oracle::Expression input = oracle::Parse(given.ToString());
    const oracle::Expression output = oracle::Parse(found.ToString());
    for (const oracle::Values& values : BindingsFor(query, 40, {0, 1, 2, 3, 7, 1500, 46341})) {
      const Trace before(input, values);
      if (!before.value) continue;
      const Trace after(output, values);
      SCOPED_TRACE(::testing::PrintToString(values));
      ASSERT_TRUE(after.value == before.value);
      ASSERT_TRUE(after.greatest_result <= INT32_MAX || before.greatest_result > INT32_MAX);
      ASSERT_TRUE(!after.divides_negative || before.divides_negative);
    }
  }
  EXPECT_GT(cheaper, 400);
}

std::string COf(const char* text, const char* fact = "True", const COptions& options = {}) {
  Solver solver;
  solver.Assume(*solver.ParsePredicate(fact));
  const absl::StatusOr<CCode> code = solver.ToC(*solver.ParseExpr(text), options);
  return code.ok() ? code->expression : code.status().ToString();
}

TEST(ToCTest, DividesPlainlyWhereTheSignsAreProved) {
  EXPECT_EQ(COf("(h - 3) // 2 % n", "h >= 3"), "(h - 3) / 2 % n");
  EXPECT_EQ(COf("(h - 3) // 2"), "dimsat_floordiv(h - 3, 2)");
  EXPECT_EQ(COf("(h - 3) // 2 if h > 2 else 0"), "h > 2 ? (h - 3) / 2 : 0");
}

TEST(ToCTest, ChecksOnlyWhatCanFail) {
  EXPECT_EQ(COf("(a + 1) * b", "a < 99", {.failure_flag = "bad"}),
            "dimsat_checked_multiply(a + 1, b, &bad)");
}

TEST(ToCTest, TakesNamesAndRefusesWhatCCannotSay) {
  EXPECT_EQ(COf("int * n", "True", {.names = {{"int", "dims[0]"}, {"n", "*p + 1"}}}),
            "dims[0] * (*p + 1)");
  for (const char* text : {"int + 1", "INT64_MAX", "__LINE__", "dimsat_min"}) {
    EXPECT_THAT(COf(text), HasSubstr("is reserved in C"));
  }
  EXPECT_THAT(COf("n + 2 ** 70"), HasSubstr("does not fit 64 bits"));
}

TEST(ToCTest, FitsInt32AsksAboutEveryPart) {
  const auto fits = [](const char* text, const char* fact) {
    Solver solver;
    solver.Assume(*solver.ParsePredicate(fact));
    return solver.FitsInt32(*solver.ParseExpr(text));
  };
  EXPECT_TRUE(fits("i * n + j", "i < m and j < n and m * n <= 2 ** 31 - 1"));
  EXPECT_FALSE(fits("i * n + j", "i < m and j < n and m * n <= 2 ** 31 + 1"));
  EXPECT_FALSE(fits("a * a // a", "a <= 46341"));
  EXPECT_TRUE(fits("a * a if a <= 46340 else 0", "a <= 99999"));
}

TEST(ToCTest, LongAndDeepExpressionsAreSafe) {
  Solver solver;
  Expr sum = Expr::Symbol("a");
  for (int i = 1; i <= 3000; ++i) {
    sum = Expr::Make(Operator::kAdd, {sum, 1});
    if (i != 2400 && i != 3000) continue;
    EXPECT_EQ(solver.ToC(sum).ok(), i == 2400);
    EXPECT_FALSE(solver.FitsInt32(sum));
    EXPECT_EQ(Cost(solver.Cheapest(sum)), i == 2400 ? 1 : i);
  }
}

// One C program that evaluates many expressions, each at several bindings.
class CBatch {
 public:
  // The program prints the value, or "failed". Each call comes with what it must print.
  void Add(const CCode& code, const char* type,
           const std::vector<std::pair<oracle::Values, std::string>>& calls) {
    const size_t number = expected_.size();
    if (calls.empty()) return;
    for (const auto& [name, definition] : code.helpers) functions_ += definition;
    absl::StrAppendFormat(&functions_,
                          "static void f%1$d(%2$s a, %2$s b, %2$s c, %2$s m, %2$s n) {\n"
                          "  int bad = 0; long long value = %3$s;\n"
                          "  printf(bad ? \"failed\\n\" : \"%%lld\\n\", value);\n}\n",
                          number, type, code.expression);
    for (const auto& [values, expected] : calls) {
      const std::string call =
          absl::StrFormat("f%d(%d, %d, %d, %d, %d);\n", number, values.at("a"), values.at("b"),
                          values.at("c"), values.at("m"), values.at("n"));
      main_ += call;
      expected_.emplace_back(expected, code.expression + " at " + call);
    }
  }

  void RunAndCompare() const {
    const std::vector<std::string> lines =
        oracle::RunC("#include <stdint.h>\n#include <stdio.h>\n" + functions_ +
                         "int main(void) {\n" + main_ + "}\n",
                     "-x c -std=c99 -w");
    ASSERT_EQ(lines.size(), expected_.size());
    for (size_t i = 0; i < lines.size(); ++i) {
      ASSERT_EQ(lines[i], expected_[i].first) << expected_[i].second;
    }
  }

  size_t size() const { return expected_.size(); }

 private:
  std::string functions_;
  std::string main_;
  std::vector<std::pair<std::string, std::string>> expected_;
};

// The expression is walked and rebuilt, saved and loaded, and made cheap, all before it is
// compiled.
TEST(ToCTest, CompiledCodeKeepsTheValueThroughEveryStep) {
  oracle::RandomQueries queries(22);
  Fold<Expr> rebuild([](const Expr& part, const auto& operands) { return part.With(operands); });
  CBatch batch;
  int narrow = 0;
  for (int i = 0; i < 400; ++i) {
    oracle::Query query = i % 4 == 0 ? queries.AboutIndices() : queries.Arbitrary();
    if (i % 2 == 0)
      query.assumptions.emplace_back("max(abs(a), abs(b), abs(c), m, abs(n)) <= 1500");
    Solver first = Assuming(query);
    const Expr given = *first.ParseExpr("(" + query.expression + ") + 0");
    LoadedSolver loaded = *Solver::Load(*first.Save({*first.ToDim(rebuild(given))}));
    Solver& solver = loaded.solver;
    const oracle::Expression input = oracle::Parse(query.expression);
    for (const Expr& form : {given, solver.Cheapest(std::get<Dim>(loaded.expressions[0]))}) {
      const bool fits = solver.FitsInt32(form);
      narrow += fits ? 1 : 0;
      std::vector<std::pair<oracle::Values, std::string>> calls;
      for (const oracle::Values& values : BindingsFor(query, 8, {0, 1, 2, 5, 12, 1500})) {
        const std::optional<__int128> value = oracle::Evaluate(input, values);
        if (!value) continue;
        const Trace trace(oracle::Parse(form.ToString()), values);
        ASSERT_TRUE(!fits || std::max(trace.greatest_leaf, trace.greatest_result) <= INT32_MAX)
            << form;
        if (trace.greatest_result > INT64_MAX) continue;
        calls.emplace_back(values, std::to_string(static_cast<int64_t>(*value)));
      }
      batch.Add(*solver.ToC(form), fits ? "int32_t" : "int64_t", calls);
    }
  }
  EXPECT_GT(narrow, 200);
  EXPECT_GT(batch.size(), 3000);
  batch.RunAndCompare();
}

TEST(ToCTest, CheckedCodeFailsExactlyWhereTheArithmeticDoes) {
  CBatch batch;
  const std::vector<int64_t> edges = {INT64_MIN + 1, -3037000500, -2, -1, 0, 1,
                                      3037000499,    INT64_MAX};
  for (const char* text :
       {"a + b", "a - b", "a * b", "-(a - 1) + b % 2", "abs(a - 1)", "(a - 1) // b", "(a - 1) % b",
        "ceildiv(a - 1, b)", "truncdiv(a - 1, b)", "scale32(a, 1.5)", "a // (b * b + 1)",
        "select(b * b > 0, a // b, 7)", "select(a + b < a - b or b > 0, (a - 1) // b, 0)"}) {
    Solver solver = Assuming({.signed_names = {"a", "b"}});
    std::vector<std::pair<oracle::Values, std::string>> calls;
    oracle::ForAll({"a", "b"}, edges, [&](oracle::Values values) {
      values.insert({{"c", 0}, {"m", 0}, {"n", 0}});
      const Trace trace(oracle::Parse(text), values);
      const bool fails = !trace.value || trace.greatest_result > INT64_MAX;
      calls.emplace_back(values,
                         fails ? "failed" : std::to_string(static_cast<int64_t>(*trace.value)));
      return true;
    });
    batch.Add(*solver.ToC(*solver.ParseExpr(text), {.failure_flag = "bad"}), "int64_t", calls);
  }
  batch.RunAndCompare();
}

}  // namespace
}  // namespace dimsat
