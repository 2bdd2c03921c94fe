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
  for (const wire::Field& field : wire::Fields(proto)) {
    if (field.tag == wire::type::kSize) {
      extent = {.size = std::max<int64_t>(field.Int(), -1)};
    } else if (field.tag == wire::type::kLabel) {
      extent = {.label = field.contents};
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
  for (const wire::Field& field : wire::Fields(proto)) {
    switch (field.tag) {
      case tag::kName:
        attribute.name = field.contents;
        break;
      case tag::kKind:
        kind = field.Int();
        break;
      case tag::kReference:
        reference = field.contents;
        break;
      case tag::kFloat:
        attribute.value = double{field.Float()};
        break;
      case tag::kInt:
        attribute.value = field.Int();
        break;
      case tag::kString:
        attribute.value = field.contents;
        break;
      case tag::kFloats:
        floats_.push_back(field.Float());
        break;
      case wire::Packed(tag::kFloats):
        for (std::string_view rest = field.contents; rest.size() >= sizeof(float);) {
          floats_.push_back(wire::PopFixed<float>(rest));
        }
        break;
      case tag::kInts:
      case wire::Packed(tag::kInts):
        wire::ForEachInt(field, [this](int64_t number) { ints_.push_back(number); });
        break;
      case tag::kStrings:
        strings_.push_back(field.contents);
        break;
      case tag::kGraph:
      case tag::kGraphs:
        graphs_.push_back(field.contents);
        break;
      case tag::kTensor:
      case tag::kTensors:  // No op takes a list, but the writer must know of its external data.
      case tag::kSparseTensor: {
        DIMSAT_ASSIGN_OR_RETURN(const Tensors::Named tensor,
                                field.tag == tag::kSparseTensor
                                    ? file_.tensors.ReadSparse(field.contents)
                                    : file_.tensors.ReadDense(field.contents));
        if (field.tag != tag::kTensors) attribute.value = tensor.constant;
        break;
      }
      case tag::kType: {
        Type* type = file_.New(Type{});
        DIMSAT_RETURN_IF_ERROR(ReadType(field.contents, *type));
        attribute.value = type;
        break;
      }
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
  for (const wire::Field& field : wire::Fields(proto)) {
    if (field.tag == tag::kDType) {
      type.dtype = DTypeFromOnnx(field.Int());
    } else if (field.tag == tag::kShape) {
      extents_.clear();
      wire::ForEach(field.contents, tag::kDim,
                    [this](std::string_view dim) { extents_.push_back(ReadExtent(dim)); });
      type.ranked = true;
      type.dims = file_.Copy(extents_);
    }
  }
}

absl::Status AttributeReader::ReadType(std::string_view proto, Type& type, int depth) {
  namespace tag = wire::type;
  for (const wire::Field& field : wire::Fields(proto)) {
    switch (field.tag) {
      case tag::kTensor:
        ReadTensorType(field.contents, type);
        break;
      case tag::kSequence:
      case tag::kOptional: {
        DIMSAT_RETURN_IF_ERROR(internal::CheckNesting(depth + 1, "types"));
        const std::span<Type> member = file_.Array<Type>(1);
        type = {.kind = field.tag == tag::kSequence ? Type::Kind::kSequence : Type::Kind::kOptional,
                .members = member};
        DIMSAT_RETURN_IF_ERROR(
            ReadType(wire::Find(field.contents, tag::kMember), member[0], depth + 1));
        break;
      }
      case tag::kMap: {
        Type values;
        ReadTensorType(wire::Find(wire::Find(field.contents, tag::kMapValues), tag::kTensor),
                       values);
        type = {.kind = Type::Kind::kOpaque, .map_values = values.dtype};
        break;
      }
      case tag::kOpaque:
      case tag::kSparseTensor:
        type = {.kind = Type::Kind::kOpaque};
    }
  }
  return absl::OkStatus();
}

}  // namespace dimsat::onnx
