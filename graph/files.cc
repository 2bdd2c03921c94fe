#include "files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "dimsat/model_io.h"
#include "dimsat/status_macros.h"

namespace dimsat::internal {
namespace {

constexpr uint64_t kPieceBytes = uint64_t{1} << 20;

absl::Status FileError(std::string_view verb, const std::string& path, int error) {
  return {absl::ErrnoToStatusCode(error),
          absl::StrFormat("cannot %s %s: %s", verb, path, std::generic_category().message(error))};
}

absl::Status NotRegular(std::string_view verb, const std::string& path, const struct stat& info) {
  return absl::InvalidArgumentError(absl::StrFormat(
      "cannot %s %s: it is %s", verb, path, S_ISDIR(info.st_mode) ? "a folder" : "not a file"));
}

// While it lives, the signals that would end the process at once wait, so that it can tidy up.
class FatalSignalsHeld {
 public:
  FatalSignalsHeld() {
    sigemptyset(&held_);
    pthread_sigmask(SIG_BLOCK, nullptr, &before_);
    for (const int signal : kSignals) {
      struct sigaction action = {};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler == SIG_DFL && sigismember(&before_, signal) == 0) {
        sigaddset(&held_, signal);
      }
    }
    pthread_sigmask(SIG_BLOCK, &held_, nullptr);
  }
  FatalSignalsHeld(const FatalSignalsHeld&) = delete;
  FatalSignalsHeld& operator=(const FatalSignalsHeld&) = delete;
  ~FatalSignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  bool AnyWaits() const {
    sigset_t pending;
    sigpending(&pending);
    return std::ranges::any_of(kSignals, [&](int signal) {
      return sigismember(&held_, signal) == 1 && sigismember(&pending, signal) == 1;
    });
  }

 private:
  static constexpr int kSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};
  sigset_t held_;
  sigset_t before_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<InputFile>> InputFile::Open(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return FileError("read", path, errno);
  std::unique_ptr<InputFile> file(new InputFile(path, descriptor));
  if (fstat(descriptor, &file->opened_) != 0) return FileError("read", path, errno);
  if (!S_ISREG(file->opened_.st_mode)) return NotRegular("read", path, file->opened_);
  return file;
}

InputFile::~InputFile() { close(descriptor_); }

absl::Status InputFile::Read(uint64_t offset, std::span<char> into) const {
  while (!into.empty()) {
    const ssize_t count = pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return FileError("read", path_, errno);
    if (count < 0) continue;
    into = into.subspan(count);
    offset += count;
  }
  struct stat now = {};
  if (fstat(descriptor_, &now) != 0) return FileError("read", path_, errno);
  if (into.empty() && now.st_size == opened_.st_size &&
      now.st_mtim.tv_sec == opened_.st_mtim.tv_sec &&
      now.st_mtim.tv_nsec == opened_.st_mtim.tv_nsec) {
    return absl::OkStatus();
  }
  return absl::DataLossError(
      absl::StrFormat("cannot read %s: it has changed since it was opened", path_));
}

absl::Status InputFile::Stream(uint64_t offset, uint64_t length, Sink sink) const {
  std::string piece;
  for (const uint64_t end = offset + length; offset < end; offset += piece.size()) {
    piece.resize(std::min(end - offset, kPieceBytes));
    DIMSAT_RETURN_IF_ERROR(Read(offset, piece));
    DIMSAT_RETURN_IF_ERROR(sink(piece));
  }
  return absl::OkStatus();
}

absl::Status ReplaceFile(const std::string& path, absl::FunctionRef<absl::Status(Sink)> produce) {
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return NotRegular("write", path, old);
  std::error_code error;
  const std::string target = std::filesystem::weakly_canonical(path, error);
  if (error) return FileError("write", path, error.value());

  const FatalSignalsHeld signals;
  // mkstemp would ignore the umask.
  std::string draft;
  int file = -1;
  for (int attempt = 0; file < 0; ++attempt) {
    draft = absl::StrFormat("%s.%d.tmp", target, attempt);
    file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 && errno != EEXIST) return FileError("write", path, errno);
  }
  const absl::Cleanup closer = [file] { close(file); };
  absl::Cleanup remover = [&draft] { unlink(draft.c_str()); };
  if (exists && fchmod(file, old.st_mode & ACCESSPERMS) != 0) {
    return FileError("write", path, errno);
  }
  DIMSAT_RETURN_IF_ERROR(produce([&](std::string_view piece) {
    while (!piece.empty()) {
      if (signals.AnyWaits()) return FileError("write", path, EINTR);
      const ssize_t written = write(file, piece.data(), piece.size());
      if (written < 0 && errno != EINTR) return FileError("write", path, errno);
      if (written > 0) piece.remove_prefix(written);
    }
    return absl::OkStatus();
  }));
  if (fsync(file) != 0 || rename(draft.c_str(), target.c_str()) != 0) {
    return FileError("write", path, errno);
  }
  std::move(remover).Cancel();
  return absl::OkStatus();
}

}  // namespace dimsat::internal

absl::Status dimsat::WriteTextFile(const std::string& path, std::string_view text) {
  return internal::ReplaceFile(path, [&](internal::Sink sink) { return sink(text); });
}
