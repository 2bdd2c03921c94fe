#include "cli/command.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using Prove = CommandTest;
using Simplify = CommandTest;

TEST_F(Prove, GivesEachOutcomeItsExitStatus) {
  const struct {
    const char* arguments;
    const char* outcome;
    int status;
  } cases[] = {
      {"'h // 4 * 4 == h' --assume 'h % 8 == 0'", "proved", 0},
      {"--assume 'h % 2 == 0' 'h // 4 * 4 == h'", "refuted", 1},
      {"'x >= 0'", "proved", 0},
      {"--int x 'x >= 0'", "refuted", 1},
      {"'-h <= 0' --assume '-h > -9'", "proved", 0},
      {"'n == 7' --assume 'n > 3' --assume 'n < 2'", "inconsistent", 3},
      {"'a*a*a + b*b*b != c*c*c' --assume 'a * b > 0' --no-smt", "unknown", 3},
      {"'a * b != 6' --no-smt --samples 0 --linear-steps 0 --rewrites 0", "unknown", 3},
  };
  for (const auto& [arguments, outcome, status] : cases) {
    SCOPED_TRACE(arguments);
    const std::string command = std::string("prove ") + arguments;
    for (const char* flag : {"", " --explain"}) {
      const Finished run = Dimsat(command + flag);
      EXPECT_EQ(run.status, status);
      EXPECT_THAT(run.out, StartsWith(outcome));
      EXPECT_EQ(run.err, "");
    }
    EXPECT_EQ(JsonAt(Dimsat(command + " --json").out, "/verdict"),
              std::string("\"").append(outcome).append("\""));
  }
}

TEST_F(Prove, ShowsTheCounterexample) {
  EXPECT_EQ(Dimsat("prove 'n != 5'").out, "refuted\n  counterexample: n = 5\n");
  EXPECT_EQ(JsonAt(Dimsat("prove 'n != 5' --json").out, "/witness"), R"({"n":5})");
}

TEST_F(Prove, NamesOnlyTheAssumptionsThatMatter) {
  const std::string premises = " --assume 'other > 4' --assume 'h % 8 == 0'";
  EXPECT_EQ(JsonAt(Dimsat("prove 'h % 4 == 0' --explain --json" + premises).out, "/assumptions"),
            R"(["h % 8 == 0"])");
  const Finished conflict = Dimsat("prove 'h > 1' --assume 'h == 3'" + premises);
  EXPECT_THAT(conflict.out, HasSubstr("h == 3"));
  EXPECT_THAT(conflict.out, Not(HasSubstr("other")));
}

TEST_F(Prove, DrawsTheEGraph) {
  for (const char* command : {"prove 'a + 1 > b'", "simplify 'a // 3'"}) {
    const Finished run = Dimsat(std::string(command) + " --assume 'a == 3*b' --dot");
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.out, StartsWith("digraph"));
  }
}

TEST_F(Prove, PointsAtAMalformedExpression) {
  ExpectRefusal("prove 'h + * 2 == 1'", "column 5");
  ExpectRefusal("prove 'h > 0' --assume 'h >'", "assumption 'h >'");
  ExpectRefusal("prove 'h / 2 == 1'", "//");
  ExpectRefusal("prove 'h + 1'", "claim 'h + 1'");
  ExpectRefusal("prove 'x > 0' --int x,y", "'x,y'");
  ExpectRefusal(R"(prove $'h \e[2J')", R"(h \x1b[2J)");
  ExpectRefusal("simplify 'min(h'", "column");
}

TEST_F(Simplify, PrintsOneFormula) {
  EXPECT_EQ(Dimsat("simplify '((h + 1) // 2 + 1) // 2'").out, "(h + 3) // 4\n");
  EXPECT_EQ(Dimsat("simplify 'min(seq, 512)' --assume 'seq <= 128'").out, "seq\n");
  EXPECT_EQ(Dimsat("simplify '-h + h'").out, "0\n");
  EXPECT_EQ(Dimsat("simplify 'n + 1 > 4 and n >= 0'").out, "n >= 4\n");
  EXPECT_EQ(JsonAt(Dimsat("simplify '(n + 8) % 4' --json").out, ""),
            R"({"simplified":"n % 4","min":0,"max":3})");
}

TEST_F(Simplify, ReadsAndPrintsPaddlesSpelling) {
  EXPECT_EQ(Dimsat("simplify 'Add(S0, Mul(S0, 2))' --paddle").out, "Mul(S0, 3)\n");
  ExpectRefusal("simplify 'scale32(h, 0.7)' --paddle", "DimExpr");
}

TEST_F(Simplify, RefusesInconsistentAssumptions) {
  const Finished run = Dimsat("simplify n --assume 'n == 3' --assume 'n == 2'");
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, HasSubstr("n == 2"));
}

}  // namespace
}  // namespace dimsat
