#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/graph.h"

namespace dimsat {

// A folder that lasts as long as one test.
class ScratchFolder {
 public:
  ScratchFolder() { EXPECT_NE(mkdtemp(root_.data()), nullptr); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(root_); }

  // Makes the folders on the way.
  std::string Path(const std::string& name) const {
    const std::filesystem::path path = std::filesystem::path(root_) / name;
    std::filesystem::create_directories(path.parent_path());
    return path;
  }
  std::string Write(const std::string& name, const std::string& contents) const {
    std::ofstream(Path(name), std::ios::binary) << contents;
    return Path(name);
  }
  std::string Read(const std::string& name) const {
    std::ostringstream contents;
    contents << std::ifstream(Path(name), std::ios::binary).rdbuf();
    return contents.str();
  }

 private:
  std::string root_ = ::testing::TempDir() + "dimsat-XXXXXX";
};

// The models under those folders of the source tree. `../shared/corpus` need not be there.
inline std::vector<std::filesystem::path> ModelsIn(std::initializer_list<const char*> folders) {
  namespace fs = std::filesystem;
  std::vector<fs::path> models;
  std::error_code missing;
  for (const char* folder : folders) {
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(fs::path(DIMSAT_SOURCE_DIR) / folder, missing)) {
      const fs::path& path = entry.path();
      const bool is_program = path.extension() == ".json" && !path.stem().has_extension();
      if (is_program || path.extension() == ".onnx") models.push_back(path);
    }
  }
  EXPECT_FALSE(models.empty());
  return models;
}

inline std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }
template <typename T>
std::string MessageOf(const absl::StatusOr<T>& result) {
  return MessageOf(result.status());
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(MessageOf(result));
  return *std::move(result);
}

inline const Value& Named(const Graph& graph, std::string_view name) {
  for (const Value& value : graph.values) {
    if (value.name == name) return value;
  }
  throw std::runtime_error("no such value");
}

// "float32[n,3,?]", "seq(int64)".
inline std::string Outline(const Type& type) {
  constexpr const char* kKinds[] = {"none", "", "seq", "tuple", "optional", "opaque"};
  std::string text = kKinds[static_cast<int>(type.kind)];
  for (const Type& member : type.members) text.append("(").append(Outline(member)).append(")");
  if (type.kind == Type::Kind::kTensor) text = Name(type.dtype);
  if (!type.ranked) return text;
  text += '[';
  for (const Extent& dim : type.dims) {
    if (text.back() != '[') text += ',';
    text += dim.size >= 0       ? std::to_string(dim.size)
            : dim.label.empty() ? "?"
                                : std::string(dim.label);
  }
  return text + ']';
}

// "(x) const(w) y=Add(x,w) z=If(c){...}{...} -> (z)", with `_` for an absent value.
inline std::string Outline(const Graph& graph, const Region& region) {
  const auto names = [&graph](std::span<const ValueId> ids) {
    std::string list;
    for (const ValueId id : ids) {
      list.append(list.empty() ? "" : ",").append(id == kAbsent ? "_" : graph.values[id].name);
    }
    return list;
  };
  std::ostringstream text;
  text << '(' << names(region.arguments) << ')';
  if (!region.constants.empty()) text << " const(" << names(region.constants) << ')';
  for (const Node& node : region.nodes) {
    text << ' ' << names(node.outputs) << '=' << node.op << '(' << names(node.inputs) << ')';
    for (const Region& inner : node.regions) text << '{' << Outline(graph, inner) << '}';
  }
  text << " -> (" << names(region.results) << ')';
  return text.str();
}

inline std::string Outline(const Graph& graph) { return Outline(graph, graph.main); }

}  // namespace dimsat
