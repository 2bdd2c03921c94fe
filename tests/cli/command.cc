#include "cli/command.h"

#include <sys/wait.h>

#include "absl/strings/str_split.h"
#include "simdjson.h"

namespace dimsat {

std::vector<std::string> Finished::Lines() const {
  return absl::StrSplit(out, '\n', absl::SkipEmpty());
}

std::string JsonAt(const std::string& json, const std::string& pointer) {
  simdjson::dom::parser parser;
  simdjson::dom::element element;
  const simdjson::error_code error = parser.parse(json).at_pointer(pointer).get(element);
  return error == simdjson::SUCCESS ? simdjson::minify(element) : simdjson::error_message(error);
}

CommandTest::CommandTest() {
  std::filesystem::create_symlink(DIMSAT_COMMAND, folder_.Path(".bin/dimsat"));
  std::filesystem::create_symlink(DIMSAT_COMMAND, folder_.Path("scripts/run"));
  std::filesystem::create_directory_symlink(DIMSAT_SOURCE_DIR "/examples",
                                            folder_.Path("examples"));
}

Finished CommandTest::Shell(const std::string& script, const std::string& input) const {
  folder_.Write(".script", script);
  folder_.Write(".in", input);
  const std::string command =
      "cd '" + folder_.Path("") + "' && PATH=\"$PWD/.bin:$PATH\" bash .script <.in >.out 2>.err";
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, folder_.Read(".out"), folder_.Read(".err")};
}

void CommandTest::ExpectRefusal(const std::string& arguments, const std::string& cause) const {
  SCOPED_TRACE(arguments);
  const Finished run = Dimsat(arguments);
  EXPECT_EQ(run.status, 2);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, ::testing::MatchesRegex("dimsat: error: [^\n]*\n"));
  EXPECT_THAT(run.err, ::testing::HasSubstr(cause));
}

}  // namespace dimsat
