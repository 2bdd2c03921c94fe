// What a Graph keeps of the ONNX file behind it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "arena.h"
#include "dimsat/graph.h"
#include "files.h"
#include "onnx/tensors.h"

namespace dimsat::onnx {

struct ModelFile final : internal::Arena {
  // What became of one GraphProto or FunctionProto.
  struct Body {
    Region region;
    // For each of the region's nodes, its position in the file. Empty if none has moved.
    std::vector<uint32_t> order;
  };

  ModelFile(internal::SharedBytes model, std::string folder)
      : contents(std::move(model)), tensors(*this, std::move(folder)) {}

  internal::SharedBytes contents;
  Tensors tensors;
  std::map<const char*, Body> bodies;  // By the address of the message's first byte.
};

// External data is inside `folder`, or missing if that is empty.
absl::StatusOr<Graph> ReadModelProto(internal::SharedBytes model, const std::string& folder);

}  // namespace dimsat::onnx
