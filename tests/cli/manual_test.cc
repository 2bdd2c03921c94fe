// Runs the ```console blocks of the manual. A line that starts with `$ ` is a command, and the
// lines up to the next one are exactly what it prints.
#include "cli/command.h"

namespace dimsat {
namespace {

struct Example {
  std::string command;
  std::string output;
};

std::vector<Example> ExamplesIn(const std::filesystem::path& page) {
  std::vector<Example> examples;
  std::ifstream file(page);
  bool inside = false;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("```")) {
      inside = line == "```console";
    } else if (inside && line.starts_with("$ ")) {
      examples.push_back({line.substr(2), ""});
    } else if (inside && !examples.empty()) {
      Example& last = examples.back();
      last.command.ends_with('\\') ? last.command += "\n" + line : last.output += line + "\n";
    }
  }
  return examples;
}

class Manual : public CommandTest, public ::testing::WithParamInterface<const char*> {};

TEST_P(Manual, PrintsWhatItShows) {
  const std::vector<Example> examples =
      ExamplesIn(std::filesystem::path(DIMSAT_SOURCE_DIR) / GetParam());
  ASSERT_FALSE(examples.empty());
  for (const auto& [command, output] : examples) {
    const Finished run = Shell(command);
    EXPECT_EQ(run.out + run.err, output) << "$ " << command;
  }
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual,
                         ::testing::Values("README.md", "docs/command-line.md", "docs/compilers.md",
                                           "docs/expressions.md", "docs/architecture.md",
                                           "docs/optimize.md", "docs/analyses.md"));

}  // namespace
}  // namespace dimsat
