// The little that readers and writers ask of the file system.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace dimsat::internal {

// Takes bytes a piece at a time.
using Sink = absl::FunctionRef<absl::Status(std::string_view)>;

struct AppendTo {
  absl::Status operator()(std::string_view piece) const {
    bytes.append(piece);
    return absl::OkStatus();
  }

  std::string& bytes;
};

// An open regular file. It is read and never mapped, since a mapping kills the process once the
// file is cut short. Reading fails if the file was changed after it was opened. Thread-safe.
class InputFile {
 public:
  static absl::StatusOr<std::unique_ptr<InputFile>> Open(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  uint64_t size() const { return static_cast<uint64_t>(opened_.st_size); }
  absl::Status Read(uint64_t offset, std::span<char> into) const;
  // In pieces, so that any amount takes little memory.
  absl::Status Stream(uint64_t offset, uint64_t length, Sink sink) const;

 private:
  InputFile(std::string path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}

  std::string path_;
  int descriptor_;
  struct stat opened_ = {};
};

// Gives `path` what `produce` passes to its sink, in one step, or fails and leaves it as it was.
// An existing file keeps its permissions, and a link to one stays a link. A signal that ends the
// process, such as Ctrl-C, leaves nothing behind.
absl::Status ReplaceFile(const std::string& path, absl::FunctionRef<absl::Status(Sink)> produce);

}  // namespace dimsat::internal
