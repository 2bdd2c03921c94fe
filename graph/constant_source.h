// Where a Constant's elements are.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/graph.h"

namespace dimsat::internal {

// Fetches elements that a model does not hold as plain bytes. Thread-safe.
class ConstantDecoder {
 public:
  virtual ~ConstantDecoder() = default;
  virtual absl::StatusOr<std::string_view> Bytes(const Constant& constant) const = 0;
  virtual absl::StatusOr<std::vector<std::string_view>> Strings(const Constant& constant) const = 0;
};

class ConstantSource {
 public:
  // The elements, or if there is a decoder, whatever it needs to find them.
  std::string_view data;
  const ConstantDecoder* decoder = nullptr;
};

// Whether `dims` meets the promise of Constant::dims.
bool AreConstantDims(std::span<const int64_t> dims);

// The length of Constant::Bytes.
uint64_t ByteCount(const Constant& constant);

}  // namespace dimsat::internal
