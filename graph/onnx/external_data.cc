#include "onnx/external_data.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "dimsat/status_macros.h"
#include "files.h"

namespace dimsat::onnx {
namespace {

namespace fs = std::filesystem;

bool Leaves(const fs::path& relative) {
  return relative.empty() || relative.is_absolute() || *relative.begin() == "..";
}

fs::path FolderOf(const fs::path& file) { return ("." / file).parent_path(); }

bool HaveSameContents(const fs::path& one, const fs::path& other) {
  const auto a = internal::InputFile::Open(one);
  const auto b = internal::InputFile::Open(other);
  if (!a.ok() || !b.ok() || (*a)->size() != (*b)->size()) return false;
  uint64_t offset = 0;
  std::string theirs;
  const auto compare = [&](std::string_view ours) {
    theirs.resize(ours.size());
    DIMSAT_RETURN_IF_ERROR((*b)->Read(std::exchange(offset, offset + ours.size()), theirs));
    return ours == theirs ? absl::OkStatus() : absl::CancelledError();
  };
  return (*a)->Stream(0, (*a)->size(), compare).ok();
}

absl::Status CopyData(const fs::path& source, const fs::path& target) {
  DIMSAT_ASSIGN_OR_RETURN(const auto file, internal::InputFile::Open(source));
  std::error_code reported_by_the_write;
  fs::create_directories(target.parent_path(), reported_by_the_write);
  return internal::ReplaceFile(
      target, [&file](internal::Sink sink) { return file->Stream(0, file->size(), sink); });
}

}  // namespace

DataFolders DataFolders::At(const fs::path& folder) {
  DataFolders folders;
  folders.Add(folder);
  return folders;
}

DataFolders DataFolders::Beside(const fs::path& model) {
  DataFolders folders = At(FolderOf(model));
  std::error_code error;
  if (fs::is_symlink(model, error)) folders.Add(fs::canonical(model, error).parent_path());
  return folders;
}

void DataFolders::Add(const fs::path& folder) {
  std::error_code error;
  fs::path real = fs::canonical(folder, error);
  if (!error) folders_.push_back(std::move(real));
}

bool DataFolders::Contains(const fs::path& real) const {
  return std::ranges::any_of(folders_, [&real](const fs::path& folder) {
    return !Leaves(real.lexically_relative(folder));
  });
}

absl::StatusOr<fs::path> DataFolders::Locate(std::string_view location) const {
  const fs::path spelt = fs::path(location).lexically_normal();
  bool outside = Leaves(spelt) || location.find('\0') != std::string_view::npos;
  for (size_t i = 0; !outside && i < folders_.size(); ++i) {
    std::error_code error;
    fs::path real = fs::canonical(folders_[i] / spelt, error);
    if (!error && Contains(real)) return real;
    outside = !error;
  }
  if (outside) {
    return absl::PermissionDeniedError(
        absl::StrFormat("external data '%s' is not inside the model's folder", location));
  }
  return absl::NotFoundError(folders_.empty()
                                 ? absl::StrFormat("no folder was given for '%s'", location)
                                 : absl::StrFormat("external data '%s' is missing", location));
}

absl::Status CarryDataAlong(const DataFolders& from, const std::set<std::string_view>& locations,
                            const std::string& path) {
  const auto refusal = [&path](absl::StatusCode code, std::string_view cause) {
    return absl::Status(code, absl::StrFormat("cannot write %s: %s", path, cause));
  };
  std::error_code error;
  const fs::path folder = fs::canonical(FolderOf(path), error);
  if (error) return absl::OkStatus();  // Writing the model will say so.
  const fs::path model = fs::weakly_canonical(path, error);
  std::vector<std::pair<fs::path, fs::path>> copies;
  for (const std::string_view location : locations) {
    const absl::StatusOr<fs::path> source = from.Locate(location);
    if (absl::IsNotFound(source.status())) continue;
    const fs::path target = fs::weakly_canonical(folder / location, error);
    if (model == target || (source.ok() && model == *source)) {
      return refusal(absl::StatusCode::kInvalidArgument,
                     "that is the name of the model's external data");
    }
    if (!source.ok()) {
      if (from.IsAt(folder)) continue;  // The name means what it meant.
      return refusal(source.status().code(),
                     absl::StrFormat("%s, so it cannot be taken along. Write into that folder",
                                     source.status().message()));
    }
    if (fs::equivalent(*source, target, error)) continue;
    if (!fs::exists(target, error) && !Leaves(target.lexically_relative(folder))) {
      copies.emplace_back(*source, target);
    } else if (!HaveSameContents(*source, target)) {
      return refusal(
          absl::StatusCode::kAlreadyExists,
          absl::StrFormat("it needs its external data at %s, where there is another file",
                          (folder / location).string()));
    }
  }
  for (const auto& [source, target] : copies) DIMSAT_RETURN_IF_ERROR(CopyData(source, target));
  return absl::OkStatus();
}

}  // namespace dimsat::onnx
