#include "onnx/attributes.h"

#include <algorithm>

#include "dimsat/status_macros.h"
#include "graph_limits.h"
#include "onnx/wire.h"

namespace dimsat::onnx {
namespace {

// Some writers leave out a zero or an empty value, and so does every writer for an empty list.
// `kind` is an AttributeProto.AttributeType.
decltype(Attribute::value) OmittedValue(int64_t kind) {
  enum : uint8_t { kFloat = 1, kInt = 2, kString = 3, kFloats = 6, kInts = 7, kStrings = 8 };
  switch (kind) {
    case kFloat:
      return 0.0;
    case kInt:
      return int64_t{0};
    case kString:
      return std::string_view();
    case kFloats:
      return std::span<const double>();
    case kInts:
      return std::span<const int64_t>();
    case kStrings:
      return std::span<const std::string_view>();
    default:
      return {};
  }
}

Extent ReadExtent(std::string_view proto) {
  Extent extent;
  for (wire::Reader reader = wire::Open(proto); reader.next();) {
    if (reader.tag_and_type() == wire::type::kSize) {
      extent = {.size = std::max<int64_t>(reader.get_int64(), -1)};
    } else if (reader.tag_and_type() == wire::type::kLabel) {
      extent = {.label = wire::View(reader)};
    } else {
      reader.skip();
    }
  }
  return extent;
}

}  // namespace

absl::Status AttributeReader::Read(std::string_view proto, Attribute& attribute) {
  namespace tag = wire::attribute;
  ints_.clear();
  floats_.clear();
  strings_.clear();
  graphs_.clear();
  int64_t kind = 0;
  std::string_view reference;
  for (wire::Reader reader = wire::Open(proto); reader.next();) {
    switch (const uint32_t field = reader.tag_and_type()) {
      case tag::kName:
        attribute.name = wire::View(reader);
        break;
      case tag::kKind:
        kind = reader.get_int64();
        break;
      case tag::kReference:
        reference = wire::View(reader);
        break;
      case tag::kFloat:
        attribute.value = double{reader.get_float()};
        break;
      case tag::kInt:
        attribute.value = reader.get_int64();
        break;
      case tag::kString:
        attribute.value = wire::View(reader);
        break;
      case tag::kFloats:
        floats_.push_back(reader.get_float());
        break;
      case wire::Packed(tag::kFloats): {
        // get_packed_float() asserts that the length is a multiple of four.
        const std::string_view packed = wire::View(reader);
        for (size_t i = 0; i + sizeof(float) <= packed.size(); i += sizeof(float)) {
          floats_.push_back(*protozero::const_fixed_iterator<float>(&packed[i]));
        }
        break;
      }
      case tag::kInts:
      case wire::Packed(tag::kInts):
        wire::ForEachInt(reader, [this](int64_t number) { ints_.push_back(number); });
        break;
      case tag::kStrings:
        strings_.push_back(wire::View(reader));
        break;
      case tag::kGraph:
      case tag::kGraphs:
        graphs_.push_back(wire::View(reader));
        break;
      case tag::kTensor:
      case tag::kTensors:  // No op takes a list, but the writer must know of its external data.
      case tag::kSparseTensor: {
        DIMSAT_ASSIGN_OR_RETURN(const Tensors::Named tensor,
                                field == tag::kSparseTensor
                                    ? file_.tensors.ReadSparse(wire::View(reader))
                                    : file_.tensors.ReadDense(wire::View(reader)));
        if (field != tag::kTensors) attribute.value = tensor.constant;
        break;
      }
      case tag::kType: {
        Type* type = file_.New(Type{});
        DIMSAT_RETURN_IF_ERROR(ReadType(wire::View(reader), *type));
        attribute.value = type;
        break;
      }
      default:
        reader.skip();
    }
  }
  if (!reference.empty()) {
    attribute.value = Attribute::Reference{reference};
  } else if (!ints_.empty()) {
    attribute.value = file_.Copy(ints_);
  } else if (!floats_.empty()) {
    attribute.value = file_.Copy(floats_);
  } else if (!strings_.empty()) {
    attribute.value = file_.Copy(strings_);
  } else if (std::holds_alternative<std::monostate>(attribute.value)) {
    attribute.value = OmittedValue(kind);
  }
  return absl::OkStatus();
}

void AttributeReader::ReadTensorType(std::string_view proto, Type& type) {
  namespace tag = wire::type;
  type = {.kind = Type::Kind::kTensor};
  for (wire::Reader reader = wire::Open(proto); reader.next();) {
    if (reader.tag_and_type() == tag::kDType) {
      type.dtype = DTypeFromOnnx(reader.get_int64());
    } else if (reader.tag_and_type() == tag::kShape) {
      extents_.clear();
      wire::ForEach(wire::View(reader), tag::kDim,
                    [this](std::string_view dim) { extents_.push_back(ReadExtent(dim)); });
      type.ranked = true;
      type.dims = file_.Copy(extents_);
    } else {
      reader.skip();
    }
  }
}

absl::Status AttributeReader::ReadType(std::string_view proto, Type& type, int depth) {
  namespace tag = wire::type;
  for (wire::Reader reader = wire::Open(proto); reader.next();) {
    switch (const uint32_t field = reader.tag_and_type()) {
      case tag::kTensor:
        ReadTensorType(wire::View(reader), type);
        break;
      case tag::kSequence:
      case tag::kOptional: {
        DIMSAT_RETURN_IF_ERROR(internal::CheckNesting(depth + 1, "types"));
        const std::span<Type> member = file_.Array<Type>(1);
        type = {.kind = field == tag::kSequence ? Type::Kind::kSequence : Type::Kind::kOptional,
                .members = member};
        DIMSAT_RETURN_IF_ERROR(
            ReadType(wire::Find(wire::View(reader), tag::kMember), member[0], depth + 1));
        break;
      }
      case tag::kMap:
      case tag::kOpaque:
      case tag::kSparseTensor:
        type = {.kind = Type::Kind::kOpaque};
        [[fallthrough]];
      default:
        reader.skip();
    }
  }
  return absl::OkStatus();
}

}  // namespace dimsat::onnx
