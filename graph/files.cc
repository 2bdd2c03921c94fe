#include "files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"

namespace dimsat::internal {
namespace {

// Up to this size, one call that maps every page is cheaper than a fault for each.
constexpr size_t kPopulateLimit = size_t{8} << 20;

absl::Status FileError(std::string_view verb, const std::string& path, int error) {
  return {absl::ErrnoToStatusCode(error),
          absl::StrFormat("cannot %s %s: %s", verb, path, std::generic_category().message(error))};
}

absl::Status NotRegular(std::string_view verb, const std::string& path, const struct stat& info) {
  return absl::InvalidArgumentError(absl::StrFormat(
      "cannot %s %s: it is %s", verb, path, S_ISDIR(info.st_mode) ? "a folder" : "not a file"));
}

bool WriteAll(int file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) contents.remove_prefix(written);
  }
  return fsync(file) == 0;
}

}  // namespace

absl::StatusOr<SharedBytes> MapFile(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return FileError("read", path, errno);
  const absl::Cleanup closer = [file] { close(file); };
  struct stat info = {};
  if (fstat(file, &info) != 0) return FileError("read", path, errno);
  if (!S_ISREG(info.st_mode)) return NotRegular("read", path, info);
  const auto size = static_cast<size_t>(info.st_size);
  if (size == 0) return SharedBytes{};
  const int flags = MAP_PRIVATE | (size <= kPopulateLimit ? MAP_POPULATE : 0);
  void* start = mmap(nullptr, size, PROT_READ, flags, file, 0);
  if (start == MAP_FAILED) return FileError("read", path, errno);
  return SharedBytes{{static_cast<const char*>(start), size},
                     {start, [size](void* mapped) { munmap(mapped, size); }}};
}

absl::Status ReplaceFile(const std::string& path, std::string_view contents) {
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return NotRegular("write", path, old);
  std::error_code error;
  const std::string target = std::filesystem::weakly_canonical(path, error);
  if (error) return FileError("write", path, error.value());

  // mkstemp would ignore the umask.
  std::string draft;
  int file = -1;
  for (int attempt = 0; file < 0; ++attempt) {
    draft = absl::StrFormat("%s.%d.tmp", target, attempt);
    file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 && errno != EEXIST) return FileError("write", path, errno);
  }
  const absl::Cleanup closer = [file] { close(file); };
  if ((!exists || fchmod(file, old.st_mode & ACCESSPERMS) == 0) && WriteAll(file, contents) &&
      rename(draft.c_str(), target.c_str()) == 0) {
    return absl::OkStatus();
  }
  const int cause = errno;
  unlink(draft.c_str());
  return FileError("write", path, cause);
}

}  // namespace dimsat::internal
