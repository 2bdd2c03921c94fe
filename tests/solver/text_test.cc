#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "dimsat/solver.h"

namespace dimsat {
namespace {

using TextPairs = std::vector<std::pair<std::string, std::string>>;

std::string Reprinted(const std::string& text) {
  Solver solver;
  const auto parsed = solver.Parse(text);
  if (!parsed.ok()) return std::string(parsed.status().message());
  return std::visit([](const auto& value) { return value.ToString(); }, *parsed);
}

std::string Repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

TEST(TextTest, PrintsWhatAPersonWouldWrite) {
  const TextPairs cases = {
      {"(((((h - 1) // 2 + 1 - 1) // 2 + 1 - 1) // 2 + 1 - 1) // 2 + 1 - 1) // 2 + 1",
       "(h + 31) // 32"},
      {"seq + past", "past + seq"},
      {"((h - 3) // 2 + 1) * ((w - 3) // 2 + 1) * b", "b * ((h - 1) // 2) * ((w - 1) // 2)"},
      {"h - h // 8 * 8 == 0", "h % 8 == 0"},
      {"(h + 1) // 2 == (h + 3) // 4 * 2", "(h + 1) // 2 % 2 == 0"},
      {"(h + 1) % 4 != 3", "h % 4 != 2"},
      {"h // 4 % 2", "h // 4 % 2"},
      {"(7 - h % 7) % 7", "(-h) % 7"},
      {"h + -h % 8", "8 * ((h + 7) // 8)"},
      {"max(0, n - 3)", "max(n - 3, 0)"},
      {"abs(3 - a)", "abs(a - 3)"},
      {"ceildiv(h, s)", "ceildiv(h, s)"},
      {"b * s * 64 // (s * b)", "64"},
      {"(h - 3) // 2 + 1 >= 1", "h >= 3"},
      {"total >= past + seq", "past + seq <= total"},
      {"not (a < b or a == 3)", "a >= b and a != 3"},
      {"1 <= n < 8", "n >= 1 and n <= 7"},
      {"scale32(h, 0.7)", "scale32(h, 0.7)"},
      {"(a > 1) + 1", "select(a >= 2, 1, 0) + 1"},
      {" 9_223_372_036_854_775_807 + 1\r\n", "9223372036854775808"},
  };
  for (const auto& [text, printed] : cases) EXPECT_EQ(Reprinted(text), printed) << text;
}

TEST(TextTest, ReadsPowersShiftsAndConditionals) {
  const TextPairs cases = {
      {"(a + 1) ** 3", "(a + 1) * (a + 1) * (a + 1)"},
      {"-a ** 2 * 3", "-3 * a * a"},
      {"2 ** 3 ** 2 + (-2) ** 3 + a ** (3 - 2)", "a + 504"},
      {"a ** 0 + 0 ** 0", "2"},
      {"a + 1 << 2 + 1", "8 * a + 8"},
      {"a >> 1 >> 2 < 1 << 4", "a // 8 < 16"},
      {"a if a > b else b if b > 1 else 0", "select(a > b, a, select(b > 1, b, 0))"},
      {"min(a + 1 if a < b or b == 0 else 2, 9)", "min(select(a < b or b == 0, a + 1, 2), 9)"},
      {"a > 1 if b > 2 else c > 3", "(b > 2 and a > 1) or (b <= 2 and c > 3)"},
      {"a > 1 if b > 2 else 5", "select(b > 2, select(a > 1, 1, 0), 5)"},
  };
  for (const auto& [text, meant] : cases) {
    Solver solver;
    const auto number = [&](const std::string& either) {
      return *solver.ParseDim("(" + either + ") + 0");
    };
    EXPECT_TRUE(solver.Prove(number(text) == number(meant)).proved()) << text;
  }
  Solver solver;
  EXPECT_EQ(*Solver::Evaluate(*solver.ParseDim("6 // a if a != 0 else 1"), {{"a", 0}}), 1);
  EXPECT_FALSE(Solver::Evaluate(*solver.ParseDim("(6 // a) ** 0"), {{"a", 0}}).ok());
}

TEST(TextTest, ReadsAndWritesPaddlesSpelling) {
  const TextPairs cases = {
      {"Add(S0, Mul(S1, 2))", "Add(S0, Mul(S1, 2))"},
      {"Broadcast(S0, 1, S1)", "Broadcast(S0, S1)"},
      {"Add(Mul(S0, 2), -S0, -1)", "Add(S0, -1)"},
      {"-Mul(S0, 2)", "-Mul(S0, 2)"},
      {"Add(Mul(Add(S0, -1), 1 / (2)), 1)", "Div(Add(S0, 1), 2)"},
      {"Mul(1 / (4), S0, 1 / (2), S1)", "Div(Mul(S0, S1), 8)"},
      {"Max(3, Min(S0, S1))", "Max(Min(S0, S1), 3)"},
      {"select(S0 > 1, S0, S1)", "none"},
  };
  for (const auto& [text, spelled] : cases) {
    Solver solver;
    EXPECT_EQ(ToPaddleString(*solver.ParseDim(text)).value_or("none"), spelled);
  }
}

TEST(TextTest, ErrorsGiveTheColumnAndWhatToWrite) {
  const TextPairs cases = {
      {"", "column 1: expected a number, a name or '(', found the end"},
      {"(a + b", "column 7: expected ')', found the end"},
      {"a b", "column 3: expected an operator or the end, found 'b'"},
      {"a / b", "column 3: '/' does not say how to round; write 'a // b' or 'ceildiv(a, b)'"},
      {"a = b", "column 3: write '==' instead of '='"},
      {"a > 0 && b > 0", "column 7: write 'and' instead of '&&'"},
      {"a \u2265 1", "column 3: write '>=' instead"},
      {"a ** b", "column 6: an exponent must be a constant from 0 to 64"},
      {"a ** -1", "column 6: an exponent must be a constant from 0 to 64"},
      {"3 ** 100", "column 3: the power has more than 120 bits"},
      {"1 << a", "column 6: a shift must be a constant from 0 to 119"},
      {"a ^ 2", "column 3: write '**' instead of '^'"},
      {"2n", "column 1: '2n' is not an integer"},
      {"a and b > 0", "column 1: expected a condition"},
      {"floor(a)", "column 1: unknown function 'floor'"},
      {"ceildiv(a)", "column 10: expected ',' and another argument"},
      {"scale32(a, b)", "column 12: expected a factor"},
      {"lambda + 1", "column 1: 'lambda' is reserved"},
      {"a if a > 0", "column 11: expected 'else'"},
      {"a if a else b", "column 6: expected a condition"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(Reprinted(text), ::testing::StartsWith(message));
}

TEST(TextTest, LimitsAreRefusedClearly) {
  const TextPairs cases = {
      {Repeated("(", 5000) + "a" + Repeated(")", 5000), "nests more than 400 deep"},
      {Repeated("-", 5000) + "a", "nests more than 400 deep"},
      {"a" + Repeated(" + a", 200000), "more than 200000 parts"},
      {"1" + Repeated("0", 40), "more than 120 bits"},
      {"a" + Repeated(" * 4294967296", 5), "too large"},
      {"1" + Repeated(" * (a + b + c + d + e)", 40), "more than 2000 terms"},
      {"a" + Repeated(" % (b + 1) % (c + 1)", 40), "more than 50000 parts"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(Reprinted(text), ::testing::HasSubstr(message));
  EXPECT_EQ(Reprinted("a" + Repeated(" + a", 49999)), "50000 * a");
}

TEST(TextTest, AFailedParseDeclaresNothing) {
  Solver solver;
  EXPECT_FALSE(solver.ParseShape("[n, 3").ok());
  EXPECT_FALSE(solver.FindSymbol("n").has_value());
  EXPECT_EQ(solver.ParseShape("[n, 3,]")->size(), 2);
}

}  // namespace
}  // namespace dimsat
