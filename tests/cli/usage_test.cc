#include "cli/command.h"

namespace dimsat {
namespace {

using ::testing::HasSubstr;
using Usage = CommandTest;

TEST_F(Usage, EveryCommandHasHelpWithExamples) {
  for (const std::string name : {"prove", "simplify", "infer", "validate", "coverage"}) {
    EXPECT_THAT(Dimsat("--help").out, HasSubstr("\n  " + name));
    const Finished run = Dimsat(name + " -h");
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.out, HasSubstr("Examples:\n  dimsat " + name));
  }
}

TEST_F(Usage, PrintsTheVersion) {
  EXPECT_THAT(Dimsat("--version").out, ::testing::MatchesRegex("dimsat [0-9]+(\\.[0-9]+){2}\n"));
}

TEST_F(Usage, NamesWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "dimsat --help"},
      {"solve", "unknown command 'solve'"},
      {"prove", "CLAIM or --batch"},
      {"prove a == a", "quotes"},
      {"prove 'a == a' --fast", "unknown option '--fast'"},
      {"prove 'a == a' --assume", "--assume"},
      {"prove 'a == a' --batch -", "--batch"},
      {"prove 'a == a' --json --dot", "--dot"},
      {"prove 'a == a' --samples -1", "not '-1'"},
      {"prove 'a == a' --samples 99999999999999999999", "--samples"},
      {"infer", "MODEL"},
      {"infer examples/unet.onnx -x", "unknown option '-x'"},
      {"validate examples/unet.onnx --device tpu", "tpu"},
      {"validate examples/unet.onnx --runs 0", "--runs"},
  };
  for (const auto& [arguments, cause] : cases) ExpectRefusal(arguments, cause);
}

TEST_F(Usage, FailsIfTheResultCannotBeWritten) {
  ExpectRefusal("prove 'a == a' >/dev/full", "cannot write");
}

}  // namespace
}  // namespace dimsat
