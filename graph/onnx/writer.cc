// Writes a model by copying the bytes that it was read from, opening only the messages on the way
// to a declaration. Whatever dimsat does not understand is thereby kept.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "dimsat/model_io.h"
#include "dimsat/status_macros.h"
#include "onnx/rope.h"

namespace dimsat {
namespace onnx {
namespace {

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
      dim += wire::Header(tag::kSize, dims[i].size);
    } else if (!dims[i].label.empty()) {
      dim += wire::Encode(tag::kLabel, dims[i].label);
    }
    if (old_dims.size() == dims.size()) dim += Without(old_dims[i], {tag::kSize, tag::kLabel});
    shape += wire::Encode(tag::kDim, dim);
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
    inner +=
        wire::Encode(tag::kMember, TypeProto(wire::Find(old_inner, tag::kMember), type.members[0]));
    inner += Without(old_inner, {tag::kMember});
  } else if (type.ranked) {
    inner += wire::Header(tag::kDType, static_cast<uint64_t>(type.dtype));
    inner += wire::Encode(tag::kShape, ShapeProto(wire::Find(old_inner, tag::kShape), type.dims));
    inner += Without(old_inner, {tag::kDType, tag::kShape});
  } else {
    inner += wire::Header(tag::kDType, static_cast<uint64_t>(type.dtype));
    inner += Without(old_inner, {tag::kDType});
  }
  return wire::Encode(field, inner) + Without(old, {tag::kTensor, tag::kSequence, tag::kOptional,
                                                    tag::kMap, tag::kOpaque, tag::kSparseTensor});
}

std::string ValueInfoProto(std::string_view old, std::string_view name, const Type& type) {
  namespace tag = wire::value_info;
  return wire::Encode(tag::kName, name) +
         wire::Encode(tag::kType, TypeProto(wire::Find(old, tag::kType), type)) +
         Without(old, {tag::kName, tag::kType});
}

class ModelWriter {
 public:
  ModelWriter(const Graph& graph, const ModelFile& file, std::span<const Type> types)
      : graph_(graph), file_(file), types_(types) {}

  Rope Model() {
    return Edit(file_.bytes.image(), [&](const wire::Field& field, Rope& out) {
      in_function_ = field.tag == wire::model::kFunction;
      if (!in_function_ && field.tag != wire::model::kGraph) return false;
      out.AppendField(field.tag, Body(field.contents,
                                      in_function_ ? wire::function::kNode : wire::graph::kNode));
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
  Rope Body(std::string_view proto, uint32_t node_tag) {
    namespace tag = wire::graph;
    const ModelFile::Body& body = file_.bodies.at(proto.data());
    std::vector<wire::Field> nodes;
    for (const wire::Field& field : wire::Fields(proto)) {
      if (field.tag == node_tag) nodes.push_back(field);
    }
    Pending pending = PendingIn(body.region);
    size_t next = 0;
    Rope copy = Edit(proto, [&](const wire::Field& field, Rope& out) {
      if (field.tag == node_tag) {
        const wire::Field& node = nodes[body.order.empty() ? next : body.order[next]];
        if (body.region.nodes[next++].regions.empty()) {
          out.AppendOriginal(node.encoded);
        } else {
          out.AppendField(node_tag, NodeWithRegions(node.contents));
        }
        return true;
      }
      const bool declares =
          field.tag == tag::kInput || field.tag == tag::kOutput || field.tag == tag::kValueInfo;
      if (!declares || pending.empty()) return false;
      const auto found = pending.find(wire::Find(field.contents, wire::value_info::kName));
      if (found == pending.end()) return false;
      out.Append(wire::Encode(field.tag,
                              ValueInfoProto(field.contents, found->first, *found->second.first)));
      found->second.second = true;
      return true;
    });
    for (const Node& node : body.region.nodes) {
      for (const ValueId id : node.outputs) {
        const auto found = id == kAbsent ? pending.end() : pending.find(graph_.values[id].name);
        if (found == pending.end() || found->second.second) continue;
        copy.Append(wire::Encode(tag::kValueInfo, ValueInfoProto({}, found->first, types_[id])));
      }
    }
    return copy;
  }

  Rope NodeWithRegions(std::string_view node) {
    namespace tag = wire::attribute;
    const auto edit_graph = [this](const wire::Field& field, Rope& out) {
      if (field.tag != tag::kGraph && field.tag != tag::kGraphs) return false;
      out.AppendField(field.tag, Body(field.contents, wire::graph::kNode));
      return true;
    };
    return Edit(node, [&](const wire::Field& field, Rope& out) {
      if (field.tag != wire::node::kAttribute) return false;
      out.AppendField(field.tag, Edit(field.contents, edit_graph));
      return true;
    });
  }

  const Graph& graph_;
  const ModelFile& file_;
  std::span<const Type> types_;
  bool in_function_ = false;
};

absl::StatusOr<Rope> WithTypes(const Graph& graph, std::span<const Type> types) {
  return Composed(graph,
                  [&](const ModelFile& file) { return ModelWriter(graph, file, types).Model(); });
}

}  // namespace
}  // namespace onnx

absl::Status StreamOnnx(const Graph& graph, std::span<const Type> types, ByteSink sink) {
  DIMSAT_ASSIGN_OR_RETURN(const onnx::Rope model, onnx::WithTypes(graph, types));
  return model.Stream(onnx::FileOf(graph)->bytes, sink);
}

absl::StatusOr<std::string> SerializeOnnx(const Graph& graph, std::span<const Type> types) {
  DIMSAT_ASSIGN_OR_RETURN(const onnx::Rope model, onnx::WithTypes(graph, types));
  return onnx::Serialized(graph, model);
}

absl::Status WriteOnnx(const Graph& graph, std::span<const Type> types, const std::string& path) {
  DIMSAT_ASSIGN_OR_RETURN(const onnx::Rope model, onnx::WithTypes(graph, types));
  return onnx::WriteWithData(graph, model, path);
}

}  // namespace dimsat
