#include "onnx/tensors.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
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
  for (wire::Reader reader = wire::Open(proto); reader.next();) {
    switch (reader.tag_and_type()) {
      case tag::kFloats:
        append(reader.get_fixed32(), 32);
        break;
      case tag::kDoubles:
        append(reader.get_fixed64(), 64);
        break;
      case wire::Packed(tag::kFloats):
      case wire::Packed(tag::kDoubles):
        bytes.append(wire::View(reader));
        break;
      case tag::kInt32s:
      case tag::kInt64s:
      case tag::kUint64s:
      case wire::Packed(tag::kInt32s):
      case wire::Packed(tag::kInt64s):
      case wire::Packed(tag::kUint64s):
        wire::ForEachInt(reader, [&](int64_t entry) { append(entry, entry_bits); });
        break;
      default:
        reader.skip();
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

absl::StatusOr<std::string> LocateInside(const std::string& folder, std::string_view location) {
  namespace fs = std::filesystem;
  const auto leaves = [](const fs::path& relative) {
    return relative.empty() || relative.is_absolute() || *relative.begin() == "..";
  };
  const fs::path spelt = fs::path(location).lexically_normal();
  if (!leaves(spelt) && location.find('\0') == std::string_view::npos) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(folder / spelt, error);
    if (!error && !leaves(real.lexically_relative(folder))) return real.string();
  }
  return absl::PermissionDeniedError(
      absl::StrFormat("external data '%s' is not inside the model's folder", location));
}

absl::StatusOr<Tensors::Named> Tensors::ReadDense(std::string_view proto) {
  namespace tag = wire::tensor;
  dims_.clear();
  std::string_view name;
  std::string_view raw;
  DType dtype = DType::kUnknown;
  bool external = false;
  for (wire::Reader reader = wire::Open(proto); reader.next();) {
    switch (reader.tag_and_type()) {
      case tag::kDims:
      case wire::Packed(tag::kDims):
        wire::ForEachInt(reader, [this](int64_t dim) { dims_.push_back(dim); });
        break;
      case tag::kDType:
        dtype = DTypeFromOnnx(reader.get_int64());
        break;
      case tag::kName:
        name = wire::View(reader);
        break;
      case tag::kRaw:
        raw = wire::View(reader);
        break;
      case tag::kLocation:
        external = reader.get_int64() == 1;
        break;
      default:
        reader.skip();
    }
  }
  if (!external && !raw.empty()) {
    return Finish(name, dtype, arena_.New(internal::ConstantSource{.data = raw}));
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
  for (wire::Reader reader = wire::Open(proto); reader.next();) {
    if (reader.tag_and_type() == tag::kDims || reader.tag_and_type() == wire::Packed(tag::kDims)) {
      wire::ForEachInt(reader, [this](int64_t dim) { dims_.push_back(dim); });
    } else {
      reader.skip();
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

absl::StatusOr<std::string_view> Tensors::MapExternal(const Constant& constant) const {
  const std::string_view proto = constant.source->data;
  const std::string_view location = ExternalEntry(proto, "location").value_or("");
  if (folder_.empty()) {
    return absl::NotFoundError(absl::StrFormat("no folder was given for '%s'", location));
  }
  auto file = files_.find(location);
  if (file == files_.end()) {
    DIMSAT_ASSIGN_OR_RETURN(const std::string path, LocateInside(folder_, location));
    DIMSAT_ASSIGN_OR_RETURN(internal::SharedBytes mapped, internal::MapFile(path));
    file = files_.emplace(location, std::move(mapped)).first;
  }
  const std::string_view bytes = file->second.bytes;
  DIMSAT_ASSIGN_OR_RETURN(const uint64_t offset, ExternalNumber(proto, "offset", 0));
  DIMSAT_ASSIGN_OR_RETURN(const uint64_t length,
                          ExternalNumber(proto, "length", internal::ByteCount(constant)));
  if (offset > bytes.size() || length > bytes.size() - offset) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "'%s' has %d bytes, too few for %d at offset %d", location, bytes.size(), length, offset));
  }
  return bytes.substr(offset, length);
}

absl::StatusOr<std::string_view> Tensors::Bytes(const Constant& constant) const try {
  const auto& source = static_cast<const Source&>(*constant.source);
  const std::scoped_lock lock(mutex_);
  if (source.storage == Storage::kExternal) return MapExternal(constant);
  if (const auto known = decoded_.find(&source); known != decoded_.end()) return known->second;
  DIMSAT_ASSIGN_OR_RETURN(std::string bytes,
                          source.storage == Storage::kSparse
                              ? Densify(constant, *source.values, *source.indices)
                              : DecodeFields(source.data, constant.dtype));
  return decoded_[&source] = std::move(bytes);
} catch (const protozero::exception&) {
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
