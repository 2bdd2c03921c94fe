// AttributeProto and TypeProto.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/graph.h"
#include "onnx/model_file.h"

namespace dimsat::onnx {

class AttributeReader {
 public:
  explicit AttributeReader(ModelFile& file) : file_(file) {}

  absl::Status Read(std::string_view proto, Attribute& attribute);
  // The GraphProtos in the attribute that was read last.
  const std::vector<std::string_view>& graphs() const { return graphs_; }

  absl::Status ReadType(std::string_view proto, Type& type, int depth = 0);

 private:
  void ReadTensorType(std::string_view proto, Type& type);

  ModelFile& file_;
  // Reused from one message to the next.
  std::vector<int64_t> ints_;
  std::vector<double> floats_;
  std::vector<std::string_view> strings_;
  std::vector<std::string_view> graphs_;
  std::vector<Extent> extents_;
};

}  // namespace dimsat::onnx
