// The files that hold a model's weights: finding them, and taking them along when it is written.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace dimsat::onnx {

// Where a model's data files may be: in the folder that it was opened in and, if the model is a
// link, in the folder of the file that it leads to. A Hugging Face cache is made of such links.
class DataFolders {
 public:
  DataFolders() = default;
  static DataFolders At(const std::filesystem::path& folder);
  static DataFolders Beside(const std::filesystem::path& model);

  // The real path of the file that the model calls `location`. NotFound if there is none, and
  // PermissionDenied if it is outside the folders, by its spelling or through a link.
  absl::StatusOr<std::filesystem::path> Locate(std::string_view location) const;
  // Whether the model was opened in the folder whose real path this is.
  bool IsAt(const std::filesystem::path& real) const {
    return !folders_.empty() && folders_[0] == real;
  }

 private:
  void Add(const std::filesystem::path& folder);
  bool Contains(const std::filesystem::path& real) const;

  std::vector<std::filesystem::path> folders_;  // Real paths.
};

// Copies the files that a model written to `path` would lack. A file that the model lacks already
// is passed over. If any other cannot be copied, or data would be destroyed, nothing is written.
absl::Status CarryDataAlong(const DataFolders& from, const std::set<std::string_view>& locations,
                            const std::string& path);

}  // namespace dimsat::onnx
