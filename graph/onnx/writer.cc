// Writes a model by copying the bytes that it was read from, opening only the messages on the way
// to a declaration. Whatever dimsat does not understand is thereby kept.
#include <algorithm>
#include <filesystem>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "dimsat/model_io.h"
#include "dimsat/status_macros.h"
#include "files.h"
#include "onnx/model_file.h"
#include "onnx/wire.h"

namespace dimsat {
namespace onnx {
namespace {

// Protobuf's own limit.
constexpr size_t kMaxMessageBytes = INT32_MAX;

void AppendBytes(std::string& message, uint32_t field, std::string_view contents) {
  protozero::add_varint_to_buffer(&message, field);
  protozero::add_varint_to_buffer(&message, contents.size());
  message.append(contents);
}

void AppendInt(std::string& message, uint32_t field, int64_t number) {
  protozero::pbf_writer(message).add_int64(wire::Number(field), number);
}

// Copies `message`, except for the fields at which `replace(field, contents, copy)` is true.
// `contents` is empty for a number.
template <typename Replace>
std::string Edit(std::string_view message, Replace replace) {
  std::string copy;
  copy.reserve(message.size());
  size_t start = 0;
  for (wire::Reader reader = wire::Open(message); reader.next();) {
    const uint32_t field = reader.tag_and_type();
    std::string_view contents;
    if (field == wire::Packed(field)) {
      contents = wire::View(reader);
    } else {
      reader.skip();
    }
    const size_t end = message.size() - reader.length();
    if (!replace(field, contents, copy)) copy.append(message, start, end - start);
    start = end;
  }
  return copy;
}

std::string Without(std::string_view message, std::initializer_list<uint32_t> fields) {
  return Edit(message, [fields](uint32_t field, std::string_view, std::string&) {
    return std::ranges::find(fields, field) != fields.end();
  });
}

// Whether ONNX can say it. A declaration without an element type is invalid.
bool IsWritable(const Type& type, int depth = 0) {
  if (type.kind == Type::Kind::kTensor) return type.dtype != DType::kUnknown;
  return (type.kind == Type::Kind::kSequence || type.kind == Type::Kind::kOptional) &&
         type.members.size() == 1 && depth < kMaxNesting && IsWritable(type.members[0], depth + 1);
}

// Each of these gives a message that says what it is given, and keeps the rest of `old`.

std::string ShapeProto(std::string_view old, std::span<const Extent> dims) {
  namespace tag = wire::type;
  std::vector<std::string_view> old_dims;
  wire::ForEach(old, tag::kDim, [&old_dims](std::string_view dim) { old_dims.push_back(dim); });
  std::string shape;
  for (size_t i = 0; i < dims.size(); ++i) {
    std::string dim;
    if (dims[i].size >= 0) {
      AppendInt(dim, tag::kSize, dims[i].size);
    } else if (!dims[i].label.empty()) {
      AppendBytes(dim, tag::kLabel, dims[i].label);
    }
    if (old_dims.size() == dims.size()) dim += Without(old_dims[i], {tag::kSize, tag::kLabel});
    AppendBytes(shape, tag::kDim, dim);
  }
  return shape + Without(old, {tag::kDim});
}

std::string TypeProto(std::string_view old, const Type& type) {
  namespace tag = wire::type;
  const uint32_t field = type.kind == Type::Kind::kTensor     ? tag::kTensor
                         : type.kind == Type::Kind::kSequence ? tag::kSequence
                                                              : tag::kOptional;
  const std::string_view old_inner = wire::Find(old, field);
  std::string inner;
  if (field != tag::kTensor) {
    AppendBytes(inner, tag::kMember,
                TypeProto(wire::Find(old_inner, tag::kMember), type.members[0]));
    inner += Without(old_inner, {tag::kMember});
  } else if (type.ranked) {
    AppendInt(inner, tag::kDType, static_cast<int64_t>(type.dtype));
    AppendBytes(inner, tag::kShape, ShapeProto(wire::Find(old_inner, tag::kShape), type.dims));
    inner += Without(old_inner, {tag::kDType, tag::kShape});
  } else {
    AppendInt(inner, tag::kDType, static_cast<int64_t>(type.dtype));
    inner += Without(old_inner, {tag::kDType});
  }
  std::string proto;
  AppendBytes(proto, field, inner);
  return proto + Without(old, {tag::kTensor, tag::kSequence, tag::kOptional, tag::kMap,
                               tag::kOpaque, tag::kSparseTensor});
}

std::string ValueInfoProto(std::string_view old, std::string_view name, const Type& type) {
  namespace tag = wire::value_info;
  std::string proto;
  AppendBytes(proto, tag::kName, name);
  AppendBytes(proto, tag::kType, TypeProto(wire::Find(old, tag::kType), type));
  return proto + Without(old, {tag::kName, tag::kType});
}

class ModelWriter {
 public:
  ModelWriter(const Graph& graph, const ModelFile& file, std::span<const Type> types)
      : graph_(graph), file_(file), types_(types) {}

  std::string Model() {
    return Edit(file_.contents.bytes, [&](uint32_t field, std::string_view body, std::string& out) {
      in_function_ = field == wire::model::kFunction;
      if (!in_function_ && field != wire::model::kGraph) return false;
      AppendBytes(out, field,
                  Body(body, in_function_ ? wire::function::kNode : wire::graph::kNode));
      return true;
    });
  }

 private:
  // The values of a region that get a new declaration, and whether they have had it.
  using Pending = absl::flat_hash_map<std::string_view, std::pair<const Type*, bool>>;

  // A function has other shapes at each call, so nothing in it is declared.
  Pending PendingIn(const Region& region) const {
    Pending pending;
    const auto add = [&](std::span<const ValueId> ids) {
      for (const ValueId id : ids) {
        if (in_function_ || id == kAbsent || id >= std::ssize(types_)) continue;
        if (IsWritable(types_[id])) pending.try_emplace(graph_.values[id].name, &types_[id], false);
      }
    };
    add(region.arguments);
    add(region.results);
    for (const Node& node : region.nodes) add(node.outputs);
    return pending;
  }

  // A GraphProto or a FunctionProto. Its nodes come out sorted, as onnx's checker demands.
  std::string Body(std::string_view proto, uint32_t node_field) {
    namespace tag = wire::graph;
    const ModelFile::Body& body = file_.bodies.at(proto.data());
    std::vector<std::string_view> nodes;
    wire::ForEach(proto, node_field, [&nodes](std::string_view node) { nodes.push_back(node); });
    Pending pending = PendingIn(body.region);
    size_t next = 0;
    std::string copy = Edit(proto, [&](uint32_t field, std::string_view old, std::string& out) {
      if (field == node_field) {
        const std::string_view node = nodes[body.order.empty() ? next : body.order[next]];
        const bool plain = body.region.nodes[next++].regions.empty();
        AppendBytes(out, field, plain ? node : std::string_view(NodeWithRegions(node)));
        return true;
      }
      const bool declares =
          field == tag::kInput || field == tag::kOutput || field == tag::kValueInfo;
      if (!declares || pending.empty()) return false;
      const auto found = pending.find(wire::Find(old, wire::value_info::kName));
      if (found == pending.end()) return false;
      AppendBytes(out, field, ValueInfoProto(old, found->first, *found->second.first));
      found->second.second = true;
      return true;
    });
    for (const Node& node : body.region.nodes) {
      for (const ValueId id : node.outputs) {
        const auto found = id == kAbsent ? pending.end() : pending.find(graph_.values[id].name);
        if (found == pending.end() || found->second.second) continue;
        AppendBytes(copy, tag::kValueInfo, ValueInfoProto({}, found->first, types_[id]));
      }
    }
    return copy;
  }

  std::string NodeWithRegions(std::string_view node) {
    const auto edit_graph = [this](uint32_t field, std::string_view graph, std::string& out) {
      if (field != wire::attribute::kGraph && field != wire::attribute::kGraphs) return false;
      AppendBytes(out, field, Body(graph, wire::graph::kNode));
      return true;
    };
    return Edit(node, [&](uint32_t field, std::string_view attribute, std::string& out) {
      if (field != wire::node::kAttribute) return false;
      AppendBytes(out, field, Edit(attribute, edit_graph));
      return true;
    });
  }

  const Graph& graph_;
  const ModelFile& file_;
  std::span<const Type> types_;
  bool in_function_ = false;
};

struct DataCopy {
  internal::SharedBytes data;
  std::filesystem::path target;
};

// The data files that a model written to `path` would lack. Fails if that, or copying them, would
// destroy data.
absl::StatusOr<std::vector<DataCopy>> PlanDataCopies(const Tensors& tensors,
                                                     const std::string& path) {
  namespace fs = std::filesystem;
  std::vector<DataCopy> copies;
  std::error_code error;
  const fs::path folder = fs::canonical(("." / fs::path(path)).parent_path(), error);
  if (folder.empty() || tensors.folder().empty()) return copies;
  for (const std::string_view location : tensors.locations()) {
    // Data that the model could not use where it was stays out of reach.
    const absl::StatusOr<std::string> source = LocateInside(tensors.folder(), location);
    if (!source.ok() || !fs::exists(*source, error)) continue;
    DIMSAT_ASSIGN_OR_RETURN(const std::string target, LocateInside(folder, location));
    if (const fs::path model = fs::weakly_canonical(path, error);
        model == *source || model == target) {
      return absl::InvalidArgumentError(
          absl::StrFormat("cannot write %s: that is the name of the model's external data", path));
    }
    if (fs::equivalent(*source, target, error)) continue;
    DIMSAT_ASSIGN_OR_RETURN(internal::SharedBytes data, internal::MapFile(*source));
    const absl::StatusOr<internal::SharedBytes> present = internal::MapFile(target);
    if (absl::IsNotFound(present.status())) {
      copies.push_back({std::move(data), target});
    } else if (!present.ok() || present->bytes != data.bytes) {
      return absl::AlreadyExistsError(absl::StrFormat(
          "cannot write %s: it needs its external data at %s, where there is another file", path,
          target));
    }
  }
  return copies;
}

}  // namespace
}  // namespace onnx

absl::StatusOr<std::string> SerializeOnnx(const Graph& graph, std::span<const Type> types) try {
  const auto* file = dynamic_cast<const onnx::ModelFile*>(graph.arena.get());
  if (file == nullptr) {
    return absl::InvalidArgumentError(
        "only a model that was read from ONNX can be written as ONNX");
  }
  std::string bytes = onnx::ModelWriter(graph, *file, types).Model();
  if (bytes.size() <= onnx::kMaxMessageBytes) return bytes;
  return absl::ResourceExhaustedError("with its shapes the model is past protobuf's limit of 2 GB");
} catch (const protozero::exception&) {
  return absl::InvalidArgumentError("a declaration in the ONNX model is corrupt");
}

absl::Status WriteOnnx(const Graph& graph, std::span<const Type> types, const std::string& path) {
  DIMSAT_ASSIGN_OR_RETURN(const std::string bytes, SerializeOnnx(graph, types));
  const auto& file = static_cast<const onnx::ModelFile&>(*graph.arena);
  DIMSAT_ASSIGN_OR_RETURN(const auto copies, onnx::PlanDataCopies(file.tensors, path));
  for (const onnx::DataCopy& copy : copies) {
    std::error_code reported_by_the_write;
    std::filesystem::create_directories(copy.target.parent_path(), reported_by_the_write);
    DIMSAT_RETURN_IF_ERROR(internal::ReplaceFile(copy.target, copy.data.bytes));
  }
  return internal::ReplaceFile(path, bytes);
}

}  // namespace dimsat
