// Every include inside ops/ points down.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>

#include "gmock/gmock.h"

namespace dimsat {
namespace {

namespace fs = std::filesystem;

// A file may include those of its own folder and of a lower level.
const std::map<std::string, int> kLevels = {{"value", 0},
                                            {"context", 1},
                                            {"shapes", 2},
                                            {"signature", 3},
                                            {"control", 4},
                                            {"dialects/common", 5},
                                            {"dialects/onnx_common", 6},
                                            {"dialects/paddle", 6},
                                            {"dialects/onnx", 7},
                                            {"dialects/microsoft", 7},
                                            {"dialects/ml", 7},
                                            {"dialects", 8},
                                            {"infer", 9}};

// The public headers that are not of `infer`.
const std::map<std::string, std::string> kHomes = {{"shape.h", "value"},
                                                   {"symbolic.h", "value"},
                                                   {"findings.h", "context"},
                                                   {"op.h", "context"},
                                                   {"shapes", "shapes"},
                                                   {"control_flow.h", "control"},
                                                   {"dialect.h", "dialects/common"},
                                                   {"known_ops.h", "dialects"}};

std::string FolderOf(fs::path file) {
  if (*file.begin() == "include") {
    const auto home = kHomes.find(*std::next(file.begin(), 2));
    return home != kHomes.end() ? home->second : "infer";
  }
  while (file.has_parent_path() && !kLevels.contains(file)) file = file.parent_path();
  return file;
}

bool MayInclude(const fs::path& file, const fs::path& included) {
  const std::string from = FolderOf(file);
  const std::string to = FolderOf(included);
  const bool crosses_dialects = to == "dialects/paddle" && from.starts_with("dialects/");
  return from == to || (kLevels.at(to) < kLevels.at(from) && !crosses_dialects &&
                        !(from == "infer" && *included.begin() == "dialects"));
}

TEST(Layers, NoIncludePointsUp) {
  const fs::path root = DIMSAT_SOURCE_DIR "/ops";
  std::set<std::string> folders;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    const fs::path file = entry.path().lexically_relative(root);
    std::ifstream in(entry.path());
    for (std::string line; entry.is_regular_file() && std::getline(in, line);) {
      if (!line.starts_with("#include ")) continue;
      fs::path included = line.substr(10, line.find_first_of("\">", 10) - 10);
      if (fs::exists(root / "include" / included)) included = "include" / included;
      if (!fs::is_regular_file(root / included)) continue;
      EXPECT_TRUE(MayInclude(file, included)) << file << " includes " << included;
      folders.insert(FolderOf(file));
    }
  }
  EXPECT_EQ(folders.size(), kLevels.size());
}

}  // namespace
}  // namespace dimsat
