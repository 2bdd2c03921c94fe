// A model that is being written, made mostly of the bytes that it was read from.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "dimsat/model_io.h"
#include "dimsat/status_macros.h"
#include "onnx/model_file.h"
#include "onnx/wire.h"

namespace dimsat::onnx {

// A message in pieces. Its long stretches of the original are not copied, since weights are there.
class Rope {
 public:
  size_t size() const { return size_; }

  void Append(std::string_view bytes) {
    if (pieces_.empty() || !pieces_.back().original.empty()) pieces_.emplace_back();
    pieces_.back().own.append(bytes);
    size_ += bytes.size();
  }

  void AppendOriginal(std::string_view part) {
    if (part.size() < ModelBytes::kMinHole) return Append(part);
    Append({});
    pieces_.back().original = part;
    size_ += part.size();
  }

  void AppendField(uint32_t tag, const Rope& contents) {
    Append(wire::Header(tag, contents.size()));
    for (const Piece& piece : contents.pieces_) {
      Append(piece.own);
      AppendOriginal(piece.original);
    }
  }

  absl::Status Stream(const ModelBytes& original, internal::Sink sink) const {
    for (const Piece& piece : pieces_) {
      DIMSAT_RETURN_IF_ERROR(sink(piece.own));
      DIMSAT_RETURN_IF_ERROR(original.Stream(piece.original, sink));
    }
    return absl::OkStatus();
  }

 private:
  struct Piece {
    std::string own;
    std::string_view original;  // Comes after it.
  };

  std::vector<Piece> pieces_;
  size_t size_ = 0;
};

// Copies `message`, except for the fields at which `replace(field, copy)` is true.
template <typename Replace>
Rope Edit(std::string_view message, Replace replace) {
  Rope copy;
  for (const wire::Field& field : wire::Fields(message)) {
    if (!replace(field, copy)) copy.AppendOriginal(field.encoded);
  }
  return copy;
}

inline std::string Without(std::string_view message, std::initializer_list<uint32_t> tags) {
  std::string rest;
  for (const wire::Field& field : wire::Fields(message)) {
    if (std::ranges::find(tags, field.tag) == tags.end()) rest.append(field.encoded);
  }
  return rest;
}

// Null unless `graph` was read from ONNX.
const ModelFile* FileOf(const Graph& graph);
// What `compose` makes of the file of `graph`, if there is one and the result is not too long.
absl::StatusOr<Rope> Composed(const Graph& graph,
                              absl::FunctionRef<Rope(const ModelFile&)> compose);

// `model` was composed of `graph`.
absl::StatusOr<std::string> Serialized(const Graph& graph, const Rope& model);
absl::Status WriteWithData(const Graph& graph, const Rope& model, const std::string& path);

}  // namespace dimsat::onnx
