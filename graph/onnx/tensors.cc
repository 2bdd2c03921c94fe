#include "onnx/tensors.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "dimsat/status_macros.h"
#include "onnx/wire.h"

namespace dimsat::onnx {
namespace {

// A sparse tensor can claim any size in a few bytes.
constexpr uint64_t kMaxDenseBytes = uint64_t{256} << 20;

// The value that a tensor's external_data gives to `key`.
std::optional<std::string_view> ExternalEntry(std::string_view proto, std::string_view key) {
  std::optional<std::string_view> value;
  wire::ForEach(proto, wire::tensor::kExternal, [&](std::string_view entry) {
    if (wire::Find(entry, wire::tensor::kKey) == key)
      value = wire::Find(entry, wire::tensor::kValue);
  });
  return value;
}

absl::StatusOr<uint64_t> ExternalNumber(std::string_view proto, std::string_view key,
                                        uint64_t fallback) {
  const std::optional<std::string_view> text = ExternalEntry(proto, key);
  if (!text || absl::SimpleAtoi(std::string(*text), &fallback)) return fallback;
  return absl::InvalidArgumentError(
      absl::StrFormat("the %s of its external data is '%s', not a number", key, *text));
}

// Lays out the typed lists of a TensorProto as its raw_data would be.
std::string DecodeFields(std::string_view proto, DType dtype) {
  // An entry holds one element, or a whole byte of 2-bit or 4-bit ones.
  const int entry_bits = BitWidth(dtype) == 6 ? 6 : std::clamp(BitWidth(dtype), 8, 64);
  std::string bytes;
  size_t bit_count = 0;
  const auto append = [&](uint64_t entry, int bits) {
    if (bits % 8 == 0) {
      bytes.append(reinterpret_cast<const char*>(&entry), bits / 8);
      return;
    }
    for (int bit = 0; bit < bits; ++bit, ++bit_count) {
      if (bit_count % 8 == 0) bytes.push_back(0);
      bytes.back() = static_cast<char>(bytes.back() | (((entry >> bit) & 1) << (bit_count % 8)));
    }
  };
  namespace tag = wire::tensor;
  for (const wire::Field& field : wire::Fields(proto)) {
    switch (field.tag) {
      case tag::kFloats:
        append(field.number, 32);
        break;
      case tag::kDoubles:
        append(field.number, 64);
        break;
      case wire::Packed(tag::kFloats):
      case wire::Packed(tag::kDoubles):
        bytes.append(field.contents);
        break;
      case tag::kInt32s:
      case tag::kInt64s:
      case tag::kUint64s:
      case wire::Packed(tag::kInt32s):
      case wire::Packed(tag::kInt64s):
      case wire::Packed(tag::kUint64s):
        wire::ForEachInt(field, [&](int64_t entry) { append(entry, entry_bits); });
        break;
    }
  }
  return bytes;
}

absl::StatusOr<std::string> Densify(const Constant& dense, const Constant& values,
                                    const Constant& indices) {
  if (BitWidth(dense.dtype) < 8 || internal::ByteCount(dense) > kMaxDenseBytes) {
    return absl::ResourceExhaustedError("this sparse tensor cannot be made dense");
  }
  DIMSAT_ASSIGN_OR_RETURN(const std::span<const std::byte> elements, values.Bytes());
  DIMSAT_ASSIGN_OR_RETURN(const std::vector<int64_t> coordinates, indices.Ints());
  // Each element has either one coordinate for each axis, or a single flat one.
  const int64_t count = dense.element_count();
  const std::span<const int64_t> axes =
      indices.dims.size() == 2 ? dense.dims : std::span(&count, 1);
  const size_t width = BitWidth(dense.dtype) / 8;
  const size_t stored = elements.size() / width;
  const absl::Status misfit =
      absl::InvalidArgumentError("the sparse tensor's indices do not fit it");
  if (coordinates.size() != stored * axes.size()) return misfit;
  std::string bytes(internal::ByteCount(dense), '\0');
  auto coordinate = coordinates.begin();
  for (size_t i = 0; i < stored; ++i) {
    size_t flat = 0;
    for (const int64_t extent : axes) {
      if (*coordinate < 0 || *coordinate >= extent) return misfit;
      flat = flat * extent + *coordinate++;
    }
    std::memcpy(&bytes[flat * width], &elements[i * width], width);
  }
  return bytes;
}

}  // namespace

absl::StatusOr<Tensors::Named> Tensors::ReadDense(std::string_view proto) {
  namespace tag = wire::tensor;
  dims_.clear();
  std::string_view name;
  std::string_view raw;
  DType dtype = DType::kUnknown;
  bool external = false;
  for (const wire::Field& field : wire::Fields(proto)) {
    switch (field.tag) {
      case tag::kDims:
      case wire::Packed(tag::kDims):
        wire::ForEachInt(field, [this](int64_t dim) { dims_.push_back(dim); });
        break;
      case tag::kDType:
        dtype = DTypeFromOnnx(field.Int());
        break;
      case tag::kName:
        name = field.contents;
        break;
      case tag::kRaw:
        raw = field.contents;
        break;
      case tag::kLocation:
        external = field.Int() == 1;
        break;
    }
  }
  if (!external && !raw.empty()) {
    return Finish(name, dtype,
                  model_.HasHoles(raw) ? arena_.New(Source{{raw, this}, Storage::kUnread})
                                       : arena_.New(internal::ConstantSource{.data = raw}));
  }
  if (external) locations_.insert(ExternalEntry(proto, "location").value_or(""));
  return Finish(
      name, dtype,
      arena_.New(Source{{proto, this}, external ? Storage::kExternal : Storage::kFields}));
}

absl::StatusOr<Tensors::Named> Tensors::ReadSparse(std::string_view proto) {
  namespace tag = wire::sparse;
  DIMSAT_ASSIGN_OR_RETURN(const Named values, ReadDense(wire::Find(proto, tag::kValues)));
  DIMSAT_ASSIGN_OR_RETURN(const Named indices, ReadDense(wire::Find(proto, tag::kIndices)));
  dims_.clear();
  for (const wire::Field& field : wire::Fields(proto)) {
    if (field.tag == tag::kDims || field.tag == wire::Packed(tag::kDims)) {
      wire::ForEachInt(field, [this](int64_t dim) { dims_.push_back(dim); });
    }
  }
  const Source source{{proto, this}, Storage::kSparse, values.constant, indices.constant};
  return Finish(values.name, values.constant->dtype, arena_.New(source));
}

absl::StatusOr<Tensors::Named> Tensors::Finish(std::string_view name, DType dtype,
                                               const internal::ConstantSource* source) {
  if (!internal::AreConstantDims(dims_)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("tensor '%s' has a negative dimension or an impossible size", name));
  }
  return Named{name, arena_.New(Constant{dtype, arena_.Copy(dims_), source})};
}

absl::StatusOr<std::string> Tensors::ReadExternal(const Constant& constant) const {
  const std::string_view proto = constant.source->data;
  const std::string_view location = ExternalEntry(proto, "location").value_or("");
  DIMSAT_ASSIGN_OR_RETURN(const std::filesystem::path path, folders_.Locate(location));
  DIMSAT_ASSIGN_OR_RETURN(const auto file, internal::InputFile::Open(path));
  DIMSAT_ASSIGN_OR_RETURN(const uint64_t offset, ExternalNumber(proto, "offset", 0));
  DIMSAT_ASSIGN_OR_RETURN(const uint64_t length,
                          ExternalNumber(proto, "length", internal::ByteCount(constant)));
  if (offset > file->size() || length > file->size() - offset) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "'%s' has %d bytes, too few for %d at offset %d", location, file->size(), length, offset));
  }
  std::string bytes(length, '\0');
  DIMSAT_RETURN_IF_ERROR(file->Read(offset, bytes));
  return bytes;
}

absl::StatusOr<std::string> Tensors::Decode(const Constant& constant) const {
  const auto& source = static_cast<const Source&>(*constant.source);
  if (source.storage == Storage::kExternal) return ReadExternal(constant);
  if (source.storage == Storage::kSparse) return Densify(constant, *source.values, *source.indices);
  DIMSAT_ASSIGN_OR_RETURN(std::string bytes, model_.Fetch(source.data));
  if (source.storage == Storage::kUnread) return bytes;
  return DecodeFields(bytes, constant.dtype);
}

absl::StatusOr<std::string_view> Tensors::Bytes(const Constant& constant) const try {
  const std::scoped_lock lock(mutex_);
  const auto known = decoded_.find(constant.source);
  if (known != decoded_.end()) return known->second;
  DIMSAT_ASSIGN_OR_RETURN(std::string bytes, Decode(constant));
  return decoded_[constant.source] = std::move(bytes);
} catch (const wire::Corrupt&) {
  return absl::InvalidArgumentError("the tensor's list of elements is corrupt");
}

absl::StatusOr<std::vector<std::string_view>> Tensors::Strings(const Constant& constant) const {
  // Reading the tensor has already walked these fields, so nothing throws.
  std::vector<std::string_view> strings;
  wire::ForEach(constant.source->data, wire::tensor::kStrings,
                [&strings](std::string_view text) { strings.push_back(text); });
  if (std::ssize(strings) == constant.element_count()) return strings;
  return absl::InvalidArgumentError(
      absl::StrFormat("a tensor of %d strings holds %d", constant.element_count(), strings.size()));
}

}  // namespace dimsat::onnx
