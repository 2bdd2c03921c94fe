#include "oracle/c_program.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace dimsat::oracle {

std::vector<std::string> RunC(std::string_view source, std::string_view flags) {
  std::string folder = std::filesystem::temp_directory_path() / "dimsat-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  std::ofstream(folder + "/program.c") << source;
  const std::string command =
      "cd '" + folder + "' && { '" DIMSAT_COMPILER "' " + std::string(flags) +
      " -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error"
      " program.c -o program && ./program; } >output 2>&1";
  const int status = std::system(command.c_str());
  std::vector<std::string> lines;
  std::ifstream output(folder + "/output");
  for (std::string line; std::getline(output, line);) lines.push_back(line);
  std::filesystem::remove_all(folder);
  if (status == 0) return lines;
  std::string message = "the C program failed with status " + std::to_string(status);
  lines.resize(std::min<size_t>(lines.size(), 20));
  for (const std::string& line : lines) message += "\n" + line;
  throw std::runtime_error(message);
}

}  // namespace dimsat::oracle
