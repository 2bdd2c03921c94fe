#include "onnx/rope.h"

#include "absl/strings/str_format.h"
#include "files.h"

namespace dimsat::onnx {

const ModelFile* FileOf(const Graph& graph) {
  return dynamic_cast<const ModelFile*>(graph.arena.get());
}

absl::StatusOr<Rope> Composed(const Graph& graph,
                              absl::FunctionRef<Rope(const ModelFile&)> compose) try {
  constexpr size_t kMaxMessageBytes = INT32_MAX;
  if (FileOf(graph) == nullptr) {
    return absl::InvalidArgumentError(
        "only a model that was read from ONNX can be written as ONNX");
  }
  Rope model = compose(*FileOf(graph));
  if (model.size() <= kMaxMessageBytes) return model;
  return absl::ResourceExhaustedError("the model would be past protobuf's limit of 2 GB");
} catch (const wire::Corrupt&) {
  return absl::InvalidArgumentError("a declaration in the ONNX model is corrupt");
}

absl::StatusOr<std::string> Serialized(const Graph& graph, const Rope& model) {
  std::string bytes;
  bytes.reserve(model.size());
  DIMSAT_RETURN_IF_ERROR(model.Stream(FileOf(graph)->bytes, internal::AppendTo{bytes}));
  return bytes;
}

absl::Status WriteWithData(const Graph& graph, const Rope& model, const std::string& path) {
  const ModelFile& file = *FileOf(graph);
  DIMSAT_RETURN_IF_ERROR(CarryDataAlong(file.tensors.folders(), file.tensors.locations(), path));
  return internal::ReplaceFile(path,
                               [&](internal::Sink sink) { return model.Stream(file.bytes, sink); });
}

}  // namespace dimsat::onnx

namespace dimsat {

std::vector<DataFile> DataFilesOf(const Graph& graph) {
  std::vector<DataFile> files;
  if (const onnx::ModelFile* model = onnx::FileOf(graph)) {
    for (const std::string_view location : model->tensors.locations()) {
      files.push_back({location, model->tensors.folders().Locate(location).status()});
    }
  }
  return files;
}

std::vector<std::string> MissingDataWarnings(const Graph& graph) {
  std::vector<std::string> warnings;
  for (const DataFile& file : DataFilesOf(graph)) {
    if (!absl::IsNotFound(file.status)) continue;
    warnings.push_back(
        absl::StrFormat("%s, so the written model lacks it too", file.status.message()));
  }
  return warnings;
}

absl::Status CheckStreamable(const Graph& graph) {
  for (const DataFile& file : DataFilesOf(graph)) {
    if (absl::IsNotFound(file.status)) continue;
    return absl::InvalidArgumentError(absl::StrFormat(
        "the external data '%s' cannot be taken along in a stream; write the model to a file",
        file.location));
  }
  return absl::OkStatus();
}

}  // namespace dimsat
