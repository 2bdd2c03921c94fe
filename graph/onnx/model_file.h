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
#include "onnx/tensors.h"

namespace dimsat::onnx {

struct ModelFile final : internal::Arena {
  // What became of one GraphProto or FunctionProto.
  struct Body {
    Region region;
    // For each of the region's nodes, its position in the file. Empty if none has moved.
    std::vector<uint32_t> order;
  };

  ModelFile(ModelBytes model, DataFolders folders)
      : bytes(std::move(model)), tensors(*this, bytes, std::move(folders)) {}

  ModelBytes bytes;
  Tensors tensors;
  std::map<const char*, Body> bodies;  // By the address of the message's first byte.
};

absl::StatusOr<Graph> ReadModelProto(ModelBytes bytes, DataFolders folders);

}  // namespace dimsat::onnx
