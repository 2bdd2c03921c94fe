// Writes a draft from the bytes of the nodes and tensors that it was made of.
#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "dimsat/draft.h"
#include "dimsat/status_macros.h"
#include "onnx/rope.h"

namespace dimsat {
namespace onnx {
namespace {

DraftRegion DraftOfRegion(const Region& region) {
  DraftRegion draft = {&region,
                       {region.constants.begin(), region.constants.end()},
                       {},
                       {region.results.begin(), region.results.end()}};
  draft.nodes.reserve(region.nodes.size());
  for (const Node& node : region.nodes) {
    draft.nodes.push_back({&node,
                           node.op,
                           std::string(node.name),
                           {node.inputs.begin(), node.inputs.end()},
                           {node.outputs.begin(), node.outputs.end()}});
    for (const Region& inner : node.regions)
      draft.nodes.back().regions.push_back(DraftOfRegion(inner));
  }
  return draft;
}

bool HoldsGraph(const wire::Field& field) {
  return field.tag == wire::attribute::kGraph || field.tag == wire::attribute::kGraphs;
}

// `message`, with `name` in the field `tag`.
Rope Named(std::string_view message, uint32_t tag, std::string_view name) {
  Rope copy = Edit(message, [tag](const wire::Field& field, Rope&) { return field.tag == tag; });
  copy.Append(wire::Encode(tag, name));
  return copy;
}

class DraftWriter {
 public:
  DraftWriter(const Graph& graph, const ModelFile& file, const Draft& draft, bool with_weights)
      : graph_(graph), file_(file), draft_(draft), with_weights_(with_weights) {}

  Rope Model() {
    namespace tag = wire::model;
    size_t function = 0;
    Rope model = Edit(file_.bytes.image(), [&](const wire::Field& field, Rope& out) {
      if (field.tag == tag::kFunction) return !draft_.keeps_function[function++];
      if (field.tag != tag::kGraph) return field.tag == tag::kMetadata;
      Index(field.contents);
      out.AppendField(field.tag, Body(field.contents, draft_.main));
      return true;
    });
    for (const auto& [key, value] : draft_.metadata) {
      model.Append(wire::Encode(tag::kMetadata, wire::Encode(wire::tensor::kKey, key) +
                                                    wire::Encode(wire::tensor::kValue, value)));
    }
    return model;
  }

 private:
  // Finds the bytes of each node, initializer and declaration in a GraphProto and those inside it.
  void Index(std::string_view proto) {
    namespace tag = wire::graph;
    const ModelFile::Body& body = file_.bodies.at(proto.data());
    absl::flat_hash_map<std::string_view, ValueId> ids;
    const auto add = [&](std::span<const ValueId> all) {
      for (const ValueId id : all) {
        if (id != kAbsent) ids[graph_.values[id].name] = id;
      }
    };
    add(body.region.arguments);
    add(body.region.constants);
    for (const Node& node : body.region.nodes) add(node.outputs);
    std::vector<std::string_view> nodes;
    for (const wire::Field& field : wire::Fields(proto)) {
      const auto file = [&](auto& fields, std::string_view message, uint32_t name_tag) {
        const auto found = ids.find(wire::Find(message, name_tag));
        if (found != ids.end()) fields[found->second] = field;
      };
      if (field.tag == tag::kNode) nodes.push_back(field.contents);
      if (field.tag == tag::kInput) file(inputs_, field.contents, wire::value_info::kName);
      if (field.tag == tag::kValueInfo)
        file(declarations_, field.contents, wire::value_info::kName);
      if (field.tag == tag::kInitializer) file(tensors_, field.contents, wire::tensor::kName);
      if (field.tag == tag::kSparseInitializer)
        file(tensors_, wire::Find(field.contents, wire::sparse::kValues), wire::tensor::kName);
    }
    for (size_t i = 0; i < nodes.size(); ++i) {
      const std::string_view node = nodes[body.order.empty() ? i : body.order[i]];
      nodes_[&body.region.nodes[i]] = node;
      if (body.region.nodes[i].regions.empty()) continue;
      wire::ForEach(node, wire::node::kAttribute, [this](std::string_view attribute) {
        for (const wire::Field& field : wire::Fields(attribute)) {
          if (HoldsGraph(field)) Index(field.contents);
        }
      });
    }
  }

  std::string_view NameOf(ValueId id) const {
    return id == kAbsent ? std::string_view() : draft_.values[id].name;
  }

  Rope Body(std::string_view proto, const DraftRegion& region) {
    namespace tag = wire::graph;
    auto result = region.results.begin();
    Rope body = Edit(proto, [&](const wire::Field& field, Rope& out) {
      if (field.tag == tag::kOutput) {
        out.AppendField(field.tag,
                        Named(field.contents, wire::value_info::kName, NameOf(*result++)));
      }
      return field.tag == tag::kOutput || field.tag == tag::kInput || field.tag == tag::kNode ||
             field.tag == tag::kValueInfo || field.tag == tag::kInitializer ||
             field.tag == tag::kSparseInitializer;
    });
    for (const DraftNode& node : region.nodes) body.AppendField(tag::kNode, NodeProto(node));
    for (const ValueId id : region.original->arguments) {
      AppendInput(id, body);
      if (tensors_.contains(id)) AppendTensor(id, body);
    }
    for (const ValueId id : region.constants) {
      // Before version 4 every initializer had to be listed as an input.
      if (graph_.version < 4 && &region == &draft_.main) AppendInput(id, body);
      AppendTensor(id, body);
    }
    for (const DraftNode& node : region.nodes) {
      for (const ValueId id : node.outputs) {
        const auto found = declarations_.find(id);
        if (found == declarations_.end() || !draft_.values[id].stays_declared) continue;
        body.AppendField(tag::kValueInfo,
                         Named(found->second.contents, wire::value_info::kName, NameOf(id)));
      }
    }
    return body;
  }

  void AppendInput(ValueId id, Rope& body) const {
    namespace tag = wire::type;
    std::string declaration;
    if (const std::optional<DraftValue::Tensor>& tensor = draft_.values[id].tensor) {
      std::string shape;
      for (const int64_t size : tensor->dims)
        shape += wire::Encode(tag::kDim, wire::Header(tag::kSize, size));
      const std::string type = wire::Header(tag::kDType, static_cast<uint64_t>(tensor->dtype)) +
                               wire::Encode(tag::kShape, shape);
      declaration = wire::Encode(wire::value_info::kType, wire::Encode(tag::kTensor, type));
    } else if (const auto found = inputs_.find(id); found != inputs_.end()) {
      declaration = found->second.contents;
    } else {
      return;
    }
    Rope input;
    input.Append(Without(declaration, {wire::value_info::kName}) +
                 wire::Encode(wire::value_info::kName, NameOf(id)));
    body.AppendField(wire::graph::kInput, input);
  }

  void AppendTensor(ValueId id, Rope& body) const {
    namespace tag = wire::tensor;
    const auto head = [&](DType dtype, std::span<const int64_t> dims) {
      std::string bytes = wire::Encode(tag::kName, NameOf(id)) +
                          wire::Header(tag::kDType, static_cast<uint64_t>(dtype));
      for (const int64_t size : dims) bytes += wire::Header(tag::kDims, size);
      return bytes;
    };
    if (const std::optional<DraftValue::Tensor>& tensor = draft_.values[id].tensor) {
      return body.Append(
          wire::Encode(wire::graph::kInitializer,
                       head(tensor->dtype, tensor->dims) + wire::Encode(tag::kRaw, tensor->bytes)));
    }
    const wire::Field& field = tensors_.at(id);
    if (!with_weights_ && field.encoded.size() >= ModelBytes::kMinHole) {
      const Constant& constant = *graph_.values[id].constant;
      const std::string location =
          wire::Encode(tag::kKey, "location") + wire::Encode(tag::kValue, "missing");
      return body.Append(
          wire::Encode(wire::graph::kInitializer, head(constant.dtype, constant.dims) +
                                                      wire::Header(tag::kLocation, 1) +
                                                      wire::Encode(tag::kExternal, location)));
    }
    if (NameOf(id) == graph_.values[id].name) return body.AppendOriginal(field.encoded);
    const auto rename_values = [&](const wire::Field& part, Rope& out) {
      if (part.tag == wire::sparse::kValues)
        out.AppendField(part.tag, Named(part.contents, tag::kName, NameOf(id)));
      return part.tag == wire::sparse::kValues;
    };
    body.AppendField(field.tag, field.tag == wire::graph::kInitializer
                                    ? Named(field.contents, tag::kName, NameOf(id))
                                    : Edit(field.contents, rename_values));
  }

  Rope NodeProto(const DraftNode& node) {
    namespace tag = wire::node;
    constexpr uint64_t kIntKind = 2;
    const auto edit_graph = [&](const wire::Field& field, Rope& out) {
      if (!HoldsGraph(field)) return false;
      const Region& region = file_.bodies.at(field.contents.data()).region;
      const auto is_it = [&](const DraftRegion& inner) {
        return inner.original->results.data() == region.results.data() &&
               inner.original->nodes.data() == region.nodes.data() &&
               inner.original->arguments.data() == region.arguments.data();
      };
      out.AppendField(field.tag, Body(field.contents, *std::ranges::find_if(node.regions, is_it)));
      return true;
    };
    const auto edit = [&](const wire::Field& field, Rope& out) {
      if (field.tag != tag::kAttribute) {
        return field.tag == tag::kInput || field.tag == tag::kOutput || field.tag == tag::kName ||
               field.tag == tag::kOp;
      }
      if (node.integers.contains(wire::Find(field.contents, wire::attribute::kName))) return true;
      if (!node.regions.empty()) out.AppendField(field.tag, Edit(field.contents, edit_graph));
      return !node.regions.empty();
    };
    Rope proto = Edit(node.original != nullptr ? nodes_.at(node.original) : "", edit);
    for (const ValueId id : node.inputs) proto.Append(wire::Encode(tag::kInput, NameOf(id)));
    for (const ValueId id : node.outputs) proto.Append(wire::Encode(tag::kOutput, NameOf(id)));
    if (!node.name.empty()) proto.Append(wire::Encode(tag::kName, node.name));
    proto.Append(wire::Encode(tag::kOp, node.op));
    for (const auto& [name, value] : node.integers) {
      proto.Append(
          wire::Encode(tag::kAttribute, wire::Encode(wire::attribute::kName, name) +
                                            wire::Header(wire::attribute::kInt, value) +
                                            wire::Header(wire::attribute::kKind, kIntKind)));
    }
    return proto;
  }

  const Graph& graph_;
  const ModelFile& file_;
  const Draft& draft_;
  const bool with_weights_;
  absl::flat_hash_map<const Node*, std::string_view> nodes_;
  absl::flat_hash_map<ValueId, wire::Field> inputs_;
  absl::flat_hash_map<ValueId, wire::Field> tensors_;
  absl::flat_hash_map<ValueId, wire::Field> declarations_;
};

absl::StatusOr<Rope> RopeOf(const Graph& graph, const Draft& draft, bool with_weights = true) {
  return Composed(graph, [&](const ModelFile& file) {
    return DraftWriter(graph, file, draft, with_weights).Model();
  });
}

}  // namespace
}  // namespace onnx

absl::StatusOr<Draft> DraftOf(const Graph& graph) {
  namespace wire = onnx::wire;
  Draft draft = {.main = onnx::DraftOfRegion(graph.main),
                 .keeps_function = std::vector(graph.functions.size(), true)};
  for (const Value& value : graph.values) draft.values.push_back({std::string(value.name)});
  const auto read_metadata = [&](const onnx::ModelFile& file) {
    wire::ForEach(file.bytes.image(), wire::model::kMetadata, [&](std::string_view entry) {
      draft.metadata[std::string(wire::Find(entry, wire::tensor::kKey))] =
          wire::Find(entry, wire::tensor::kValue);
    });
    return onnx::Rope();
  };
  DIMSAT_RETURN_IF_ERROR(onnx::Composed(graph, read_metadata).status());
  return draft;
}

absl::StatusOr<std::string> SerializeDraft(const Graph& graph, const Draft& draft) {
  DIMSAT_ASSIGN_OR_RETURN(const onnx::Rope model, onnx::RopeOf(graph, draft));
  return onnx::Serialized(graph, model);
}

absl::Status StreamDraft(const Graph& graph, const Draft& draft, ByteSink sink) {
  DIMSAT_RETURN_IF_ERROR(CheckStreamable(graph));
  DIMSAT_ASSIGN_OR_RETURN(const onnx::Rope model, onnx::RopeOf(graph, draft));
  return model.Stream(onnx::FileOf(graph)->bytes, sink);
}

absl::Status WriteDraft(const Graph& graph, const Draft& draft, const std::string& path) {
  DIMSAT_ASSIGN_OR_RETURN(const onnx::Rope model, onnx::RopeOf(graph, draft));
  return onnx::WriteWithData(graph, model, path);
}

absl::StatusOr<Graph> PreviewDraft(const Graph& graph, const Draft& draft) {
  DIMSAT_ASSIGN_OR_RETURN(const onnx::Rope model,
                          onnx::RopeOf(graph, draft, /*with_weights=*/false));
  DIMSAT_ASSIGN_OR_RETURN(std::string bytes, onnx::Serialized(graph, model));
  return onnx::ReadModelProto(onnx::ModelBytes(std::move(bytes)),
                              onnx::FileOf(graph)->tensors.folders());
}

}  // namespace dimsat
