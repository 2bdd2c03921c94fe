#include "absl/strings/str_join.h"
#include "dimsat/op_rules.h"
#include "graph/support.h"
#include "ops/inferred.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;

const std::string kOperands =
    "x = float32[n, 6]; v = float32[k]; i = int64[n, 1, k]; blob = float32; d = int64[2];"
    "s = Shape(x);";

OpRules RulesFor(const std::string& signature) {
  OpRules rules;
  const absl::Status status = rules.Declare("my.Op: " + signature);
  EXPECT_TRUE(status.ok()) << status;
  return rules;
}

TEST(Signatures, GiveResultsAndRequirements) {
  struct Case {
    std::string signature, call, result, accepts = "0 == 0";
  };
  const std::vector<Case> cases = {
      {"[m, j], [j] -> [m]", "x, v", "float32[n]", "k == 6"},
      {"[m, 3*h] -> [h, m]", "x", "float32[2, n]"},
      {"[2*h + 1] -> [h]", "v", "float32[k // 2]", "k % 2 == 1"},
      {"[...s], [3]? -> bool[...s, 2]", "x, None", "bool[n, 6, 2]"},
      {"[..., c] -> [c, ...]", "i", "int64[k, n, 1]"},
      {"[~...s], [~...s] -> type(1)[...s]", "x, i", "int64[n, n, 6]", "k == 6 or k == 1"},
      {"[...s], [^...s] -> $0", "x, v", "float32[n, 6]", "k == 6 or k == 1"},
      {"[m, ...]* -> [m]", "x, v, i", "float32[n]", "n == k"},
      {"[...a, m at @axis(-1), ...b] -> [numel(a), m, rank(b)]", "i, axis=1", "int64[n, 1, 1]"},
      {"[...s] -> [s[-1] * @by[1], ...@tail]", "x, by=[2, 3], tail=[4, 5]", "float32[18, 4, 5]"},
      {"_, _ -> type(@to, int32)[...$1, $1[0] + $2(7)]", "x, s", "int32[n, 6, n + 7]"},
      {"[a] -> [a] | [a, b] -> [b]", "x", "float32[6]"},
      {R"([a, b] if @mode("row") == "row" -> [a] | [a, b] -> [b])", "x, mode='col'", "float32[6]"},
      {"[a], _ -> [select(has(1) and $1 > 0, 1, a)]", "v", "float32[k]"},
      {"[a] -> [h] where h = a // @heads, a % @heads == 0", "v, heads=4", "float32[k // 4]",
       "k % 4 == 0"},
      {"[a] -> [a - 3]", "v", "float32[k - 3]", "k >= 3"},
      {"[in, or] -> [or, scale32(in, 0.7), -(1 < in < 1)]", "x", "float32[6, scale32(n, 0.7), 0]"},
      {"[a, b], [b] -> [b]", "blob, v", "float32[k]"},
      {"[~...s], [~...s] -> [...s]", "x, blob", "float32[...]"},
      {"[a] -> [1] | [a, b] -> [2]", "blob", "float32[...]"},
  };
  for (const Case& c : cases) {
    const OpRules rules = RulesFor(c.signature);
    Inferred model(kOperands + "y = my.Op(" + c.call + ")", {.rules = &rules});
    EXPECT_EQ(model["y"].ToString(), c.result) << c.signature;
    EXPECT_TRUE(model.Accepts(c.accepts)) << c.signature;
  }
}

TEST(Signatures, ShareABoundedFreshSymbol) {
  const OpRules rules = RulesFor("[m] -> [r], int64[r, 2]* where 0 < r <= 2 * m");
  const Inferred model(kOperands + "a, b, c = my.Op(v)", {.rules = &rules});
  const SymbolInfo& count = model.SymbolAt("a", 0);
  EXPECT_EQ(count.origin, Origin::kData);
  EXPECT_EQ(count.min.value_or(NoDim()).ToString(), "1");
  EXPECT_EQ(count.max.value_or(NoDim()).ToString(), "2 * k");
  EXPECT_EQ(model["c"].ToString(), "int64[" + count.name + ", 2]");
}

TEST(Signatures, NameWhatANodeGetsWrong) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"[a], [a] -> [a]", "v", "operand 1 is missing"},
      {"[a] -> [a]", "v, v", "at most 1 operands"},
      {"[a] -> [a]", "x", "operand 0 has the rank"},
      {"[a, 5] -> [a]", "x", "5 against 6"},
      {"int64[a] -> [a]", "v", "is int64, not float32"},
      {"[a] -> [@size]", "v", "`size` is missing"},
      {"[a, b] -> [a] where b % 4 == 0", "x", "b % 4 == 0"},
      {"[a] if @mode(0) -> [a] | [a] if a < 0 -> []", "v", "fit a form"},
  };
  for (const auto& [signature, call, message] : cases) {
    const OpRules rules = RulesFor(signature);
    EXPECT_THAT(ProblemWith(kOperands + "y = my.Op(" + call + ")", {.rules = &rules}),
                HasSubstr(message));
  }
}

TEST(Signatures, ErrorsGiveThePlaceAndAddNothing) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"B [n] -> [n]", "line 2, column 3: expected ':'"},
      {"B: [n] -> [m]", "line 2, column 12: 'm' is in no operand"},
      {"B: [n] -> [n / 2]", "column 14: '/' does not say how to round"},
      {"B: [n] -> [n] where n = 2", "write '=='"},
      {"B: [n] -> [n] where n > 1 && n < 5", "write 'and'"},
      {"B: [n] -> [log(n)]", "unknown function 'log'"},
      {"B: [n] -> [ceildiv(n)]", "another argument"},
      {"B: [...a, ...b] -> []", "two '...'"},
      {"B: [...a] -> [a]", "both for one axis and for several"},
      {"B: float[n] -> [n]", "element type"},
      {"B: [n] -> [99999999999999999999]", "63 bits"},
      {"B: [n]", "expected '->'"},
      {"A: [] -> []", "declared twice"},
      {"B: [n] -> [" + std::string(100000, '('), "nests more than"},
      {"B: [n] -> [" + absl::StrJoin(std::vector<std::string>(5000, "n"), " + ") + "]", "too long"},
  };
  for (const auto& [text, message] : cases) {
    OpRules rules;
    EXPECT_THAT(MessageOf(rules.Declare("A: [] -> []\n" + text)), HasSubstr(message));
    EXPECT_EQ(rules.Find("A"), nullptr);
  }
}

TEST(Signatures, AreReadAsPeopleSaveThem) {
  OpRules rules;
  ASSERT_TRUE(rules
                  .Declare("\xEF\xBB\xBF# Ours.\r\n\r\nmy.Op: [a] -> [a]  # Vectors.\r\n"
                           "     | [a, b] -> [b, a]\r\nRelu: [a] -> [a + 1]")
                  .ok());
  Inferred model(kOperands + "y = my.Op(x); z = Relu(v)", {.rules = &rules});
  EXPECT_TRUE(model.Has("y", "[6, n]"));
  EXPECT_TRUE(model.Has("z", "[k + 1]"));
}

}  // namespace
}  // namespace dimsat
