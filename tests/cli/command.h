// Runs the built command as a user would: from a shell, in a folder of its own.
#pragma once

#include <string>
#include <vector>

#include "graph/support.h"

namespace dimsat {

struct Finished {
  int status = -1;
  std::string out;
  std::string err;

  std::vector<std::string> Lines() const;
};

// The minified JSON at `pointer`, such as "/values/y/shape", or else what is wrong.
std::string JsonAt(const std::string& json, const std::string& pointer);

class CommandTest : public ::testing::Test {
 protected:
  // The folder starts with examples/ in it, and `dimsat` is on the path.
  CommandTest();

  Finished Shell(const std::string& script, const std::string& input = "") const;
  Finished Dimsat(const std::string& arguments, const std::string& input = "") const {
    return Shell("dimsat " + arguments, input);
  }
  // Expects exit status 2, no result, and one line of diagnostics that holds `cause`.
  void ExpectRefusal(const std::string& arguments, const std::string& cause) const;

  const ScratchFolder folder_;
};

}  // namespace dimsat
