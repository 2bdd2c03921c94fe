// The little that readers and writers ask of the file system.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace dimsat::internal {

// Bytes that last as long as any copy of `owner`.
struct SharedBytes {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

// Maps a regular file. Its pages cost memory only once they are touched.
absl::StatusOr<SharedBytes> MapFile(const std::string& path);

// Gives `path` these contents in one step, or fails and leaves it as it was. An existing file
// keeps its permissions, and a link to one stays a link.
absl::Status ReplaceFile(const std::string& path, std::string_view contents);

}  // namespace dimsat::internal
