// The bytes of a model, less its weights.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "files.h"

namespace dimsat::onnx {

// An image of a model's file, with a hole for each long list of a tensor's elements. A hole costs
// neither time nor memory, and its bytes stay in the file until they are streamed. Thread-safe.
class ModelBytes {
 public:
  // No hole is smaller, so a shorter part of the image can be read as it is.
  static constexpr size_t kMinHole = size_t{32} << 10;

  explicit ModelBytes(std::string bytes);
  // A file that is small, or is no ModelProto, has no holes.
  static absl::StatusOr<ModelBytes> Load(std::unique_ptr<internal::InputFile> file);

  std::string_view image() const { return image_; }

  // `part` is a run of whole fields of image(), or the contents of one.
  bool HasHoles(std::string_view part) const;
  absl::Status Stream(std::string_view part, internal::Sink sink) const;
  absl::StatusOr<std::string> Fetch(std::string_view part) const;

 private:
  ModelBytes() = default;
  std::span<const std::string_view> HolesIn(std::string_view part) const;

  std::string_view image_;
  std::shared_ptr<const void> owner_;
  std::vector<std::string_view> holes_;        // In order.
  std::unique_ptr<internal::InputFile> file_;  // Kept open only for them.
};

}  // namespace dimsat::onnx
