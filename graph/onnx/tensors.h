// TensorProto and SparseTensorProto as constants, decoded only on demand.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "arena.h"
#include "constant_source.h"
#include "onnx/external_data.h"
#include "onnx/model_bytes.h"

namespace dimsat::onnx {

// The constants of one model. Its memory is the arena's, and it must last as long.
class Tensors final : public internal::ConstantDecoder {
 public:
  struct Named {
    std::string_view name;
    const Constant* constant = nullptr;
  };

  Tensors(internal::Arena& arena, const ModelBytes& model, DataFolders folders)
      : arena_(arena), model_(model), folders_(std::move(folders)) {}

  absl::StatusOr<Named> ReadDense(std::string_view proto);
  absl::StatusOr<Named> ReadSparse(std::string_view proto);

  const DataFolders& folders() const { return folders_; }
  // The data files named by all that was read, as the model spells them.
  const std::set<std::string_view>& locations() const { return locations_; }

  absl::StatusOr<std::string_view> Bytes(const Constant& constant) const override;
  absl::StatusOr<std::vector<std::string_view>> Strings(const Constant& constant) const override;

 private:
  enum class Storage : uint8_t { kUnread, kFields, kExternal, kSparse };

  // `data` is the whole message, or for kUnread the hole that its raw data left.
  struct Source : internal::ConstantSource {
    Storage storage = Storage::kFields;
    const Constant* values = nullptr;
    const Constant* indices = nullptr;
  };

  absl::StatusOr<Named> Finish(std::string_view name, DType dtype,
                               const internal::ConstantSource* source);
  absl::StatusOr<std::string> Decode(const Constant& constant) const;
  absl::StatusOr<std::string> ReadExternal(const Constant& constant) const;

  internal::Arena& arena_;
  const ModelBytes& model_;
  DataFolders folders_;
  std::set<std::string_view> locations_;
  std::vector<int64_t> dims_;  // Of the tensor being read.

  mutable std::recursive_mutex mutex_;  // Decoding a sparse tensor decodes its two parts.
  mutable std::map<const internal::ConstantSource*, std::string> decoded_;
};

}  // namespace dimsat::onnx
