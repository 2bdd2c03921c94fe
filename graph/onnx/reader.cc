// ModelProto, GraphProto, FunctionProto and NodeProto: turns names into ids and sorts the nodes.
#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "absl/strings/str_format.h"
#include "dimsat/model_io.h"
#include "dimsat/status_macros.h"
#include "graph_limits.h"
#include "node_order.h"
#include "onnx/attributes.h"
#include "onnx/model_file.h"
#include "onnx/wire.h"

namespace dimsat {
namespace onnx {
namespace {

using Messages = std::vector<std::string_view>;
using Opsets = std::map<std::string_view, int32_t>;
using FunctionKey = std::array<std::string_view, 3>;  // Domain, name and overload.

template <typename... Arguments>
absl::Status Malformed(const absl::FormatSpec<Arguments...>& format,
                       const Arguments&... arguments) {
  return absl::InvalidArgumentError(absl::StrFormat(format, arguments...));
}

std::string_view CanonicalDomain(std::string_view domain) {
  return domain == "ai.onnx" ? std::string_view() : domain;
}

Opset ReadOpset(std::string_view proto) {
  Opset opset{CanonicalDomain(wire::Find(proto, wire::opset::kDomain))};
  for (const wire::Field& field : wire::Fields(proto)) {
    if (field.tag != wire::opset::kVersion) continue;
    opset.version = static_cast<int32_t>(std::clamp<int64_t>(field.Int(), 0, INT32_MAX));
  }
  return opset;
}

// The lists that a graph or a function is made of, not yet read.
struct BodyFields {
  struct Named {
    std::string_view name;
    std::string_view type;
  };

  static Named ValueInfo(std::string_view proto) {
    return {wire::Find(proto, wire::value_info::kName), wire::Find(proto, wire::value_info::kType)};
  }

  static BodyFields OfGraph(std::string_view proto) {
    namespace tag = wire::graph;
    BodyFields fields;
    for (const wire::Field& field : wire::Fields(proto)) {
      switch (field.tag) {
        case tag::kNode:
          fields.nodes.push_back(field.contents);
          break;
        case tag::kInitializer:
          fields.dense.push_back(field.contents);
          break;
        case tag::kSparseInitializer:
          fields.sparse.push_back(field.contents);
          break;
        case tag::kInput:
          fields.inputs.push_back(ValueInfo(field.contents));
          break;
        case tag::kOutput:
          fields.outputs.push_back(ValueInfo(field.contents));
          break;
        case tag::kValueInfo:
          fields.declarations.push_back(ValueInfo(field.contents));
          break;
      }
    }
    return fields;
  }

  static BodyFields OfFunction(std::string_view proto) {
    namespace tag = wire::function;
    BodyFields fields;
    wire::ForEach(proto, tag::kNode, [&](std::string_view node) { fields.nodes.push_back(node); });
    wire::ForEach(proto, tag::kInput,
                  [&](std::string_view name) { fields.inputs.push_back({name}); });
    wire::ForEach(proto, tag::kOutput,
                  [&](std::string_view name) { fields.outputs.push_back({name}); });
    wire::ForEach(proto, tag::kValueInfo,
                  [&](std::string_view info) { fields.declarations.push_back(ValueInfo(info)); });
    return fields;
  }

  Messages nodes, dense, sparse;
  std::vector<Named> inputs, outputs, declarations;
};

// The names of one body, and what in its nodes has to wait until all of them are known.
struct NameScope {
  struct Definition {
    ValueId id = kAbsent;
    int32_t producer = -1;  // The position of its node in the file.
  };
  // An operand that no earlier node of this body defines.
  struct Operand {
    int32_t node = 0;
    std::string_view name;
    ValueId* slot = nullptr;
  };
  struct Subgraph {
    int32_t node = 0;
    std::string_view attribute;
    std::string_view proto;
  };
  // Abseil's hash of its own string_view is much the faster.
  struct Hash {
    size_t operator()(std::string_view name) const {
      return absl::HashOf(absl::string_view(name.data(), name.size()));
    }
  };

  // The innermost definition. Notes whether it comes too late for the node around the use.
  ValueId LookUp(std::string_view name) {
    const auto found = names.find(name);
    if (found == names.end()) return outer == nullptr ? kAbsent : outer->LookUp(name);
    sorted = sorted && found->second.producer < user;
    return found->second.id;
  }

  NameScope* outer = nullptr;
  int depth = 0;
  absl::flat_hash_map<std::string_view, Definition, Hash> names;
  std::vector<Operand> operands;
  std::vector<Subgraph> subgraphs;
  int32_t user = 0;  // The position of the node whose uses are being looked up.
  bool sorted = true;
};

class ModelReader {
 public:
  explicit ModelReader(const std::shared_ptr<ModelFile>& file) : file_(*file), attributes_(*file) {
    graph_.arena = file;
  }

  absl::StatusOr<Graph> Read() && {
    try {
      DIMSAT_RETURN_IF_ERROR(ReadModel());
    } catch (const wire::Corrupt&) {
      if (graph_.version <= 0) return absl::InvalidArgumentError(kNotAModel);
      return Malformed("the ONNX model is truncated or corrupt");
    }
    DIMSAT_RETURN_IF_ERROR(internal::CheckCalls(graph_));
    return std::move(graph_);
  }

 private:
  static constexpr char kNotAModel[] = "this is not an ONNX model";

  absl::Status ReadModel() {
    namespace tag = wire::model;
    Messages graphs;
    Messages functions;
    for (const wire::Field& field : wire::Fields(file_.bytes.image())) {
      switch (field.tag) {
        case tag::kIrVersion:
          graph_.version = field.Int();
          break;
        case tag::kGraph:
          graphs.push_back(field.contents);
          break;
        case tag::kOpset:
          graph_.opsets.push_back(ReadOpset(field.contents));
          break;
        case tag::kFunction:
          functions.push_back(field.contents);
          break;
      }
    }
    if (graphs.empty() && graph_.version <= 0) return absl::InvalidArgumentError(kNotAModel);
    if (graphs.empty())
      return Malformed("this is not an ONNX model, or is truncated: it has no graph");
    if (graphs.size() > 1) return Malformed("the ONNX model is corrupt: it has several graphs");
    if (graph_.opsets.empty()) {
      // Opsets came with version 3 of the format.
      if (graph_.version != 1 && graph_.version != 2) {
        return Malformed("the ONNX model is truncated or corrupt: it imports no opset");
      }
      graph_.opsets.push_back({.version = 1});
    }
    for (const Opset& opset : graph_.opsets) opsets_[opset.domain] = opset.version;
    for (int32_t i = 0; const std::string_view function : functions) {
      functions_[KeyOf(function)] = i++;
    }
    DIMSAT_ASSIGN_OR_RETURN(graph_.main,
                            ReadBody(graphs[0], BodyFields::OfGraph(graphs[0]), nullptr));
    for (const std::string_view function : functions) {
      DIMSAT_RETURN_IF_ERROR(ReadFunction(function));
    }
    return absl::OkStatus();
  }

  static FunctionKey KeyOf(std::string_view function) {
    return {CanonicalDomain(wire::Find(function, wire::function::kDomain)),
            wire::Find(function, wire::function::kName),
            wire::Find(function, wire::function::kOverload)};
  }

  absl::Status ReadFunction(std::string_view proto) {
    function_opsets_.clear();
    wire::ForEach(proto, wire::function::kOpset, [this](std::string_view import) {
      const Opset opset = ReadOpset(import);
      function_opsets_[opset.domain] = opset.version;
    });
    Messages defaults;
    wire::ForEach(proto, wire::function::kDefault,
                  [&](std::string_view attribute) { defaults.push_back(attribute); });
    const std::span<Attribute> attributes = file_.Array<Attribute>(defaults.size());
    std::vector<Region> regions;
    for (size_t i = 0; i < defaults.size(); ++i) {
      DIMSAT_RETURN_IF_ERROR(attributes_.Read(defaults[i], attributes[i]));
      if (attributes_.graphs().empty()) continue;
      const std::string_view graph = attributes_.graphs()[0];
      DIMSAT_ASSIGN_OR_RETURN(regions.emplace_back(),
                              ReadBody(graph, BodyFields::OfGraph(graph), nullptr));
      regions.back().name = attributes[i].name;
    }
    const FunctionKey key = KeyOf(proto);
    DIMSAT_ASSIGN_OR_RETURN(const Region body,
                            ReadBody(proto, BodyFields::OfFunction(proto), nullptr));
    graph_.functions.push_back({key[0], key[1], attributes, body, file_.Copy(regions)});
    return absl::OkStatus();
  }

  absl::StatusOr<Region> ReadBody(std::string_view proto, const BodyFields& fields,
                                  NameScope* outer) {
    NameScope scope{.outer = outer, .depth = outer == nullptr ? 0 : outer->depth + 1};
    node_count_ += fields.nodes.size();
    DIMSAT_RETURN_IF_ERROR(internal::CheckNesting(scope.depth, "regions"));
    DIMSAT_RETURN_IF_ERROR(internal::CheckCount(node_count_, "nodes"));
    // Most nodes have one result.
    const size_t expected = fields.nodes.size() + fields.inputs.size() + fields.dense.size();
    scope.names.reserve(expected);
    if (graph_.values.empty()) graph_.values.reserve(expected + expected / 2);

    ModelFile::Body body;
    DIMSAT_RETURN_IF_ERROR(ReadSources(fields, scope, body.region));
    const std::span<Node> nodes = file_.Array<Node>(fields.nodes.size());
    for (int32_t i = 0; i < std::ssize(nodes); ++i) {
      DIMSAT_RETURN_IF_ERROR(ReadNode(fields.nodes[i], i, scope, nodes[i]));
    }
    DIMSAT_RETURN_IF_ERROR(internal::CheckCount(graph_.values.size(), "values"));
    DIMSAT_RETURN_IF_ERROR(ResolveUses(scope, nodes));
    if (!scope.sorted) DIMSAT_RETURN_IF_ERROR(Sort(nodes, body.order));
    body.region.nodes = nodes;
    DIMSAT_RETURN_IF_ERROR(ReadResults(fields, scope, body.region));
    return file_.bodies.insert_or_assign(proto.data(), std::move(body)).first->second.region;
  }

  // False if the name is taken.
  bool Define(NameScope& scope, std::string_view name, int32_t producer, ValueId& id) {
    const auto [entry, added] = scope.names.try_emplace(
        name, NameScope::Definition{static_cast<ValueId>(graph_.values.size()), producer});
    if (added) graph_.values.push_back({.name = name});
    id = entry->second.id;
    return added;
  }

  // Inputs and initializers.
  absl::Status ReadSources(const BodyFields& fields, NameScope& scope, Region& region) {
    std::vector<ValueId> arguments;
    for (const BodyFields::Named& input : fields.inputs) {
      if (!Define(scope, input.name, -1, arguments.emplace_back())) {
        return Malformed("two inputs are called '%s'", input.name);
      }
      DIMSAT_RETURN_IF_ERROR(attributes_.ReadType(input.type, graph_.values.back().declared));
    }
    std::vector<ValueId> constants;
    for (const Messages* list : {&fields.dense, &fields.sparse}) {
      for (const std::string_view proto : *list) {
        DIMSAT_ASSIGN_OR_RETURN(const Tensors::Named tensor, list == &fields.dense
                                                                 ? file_.tensors.ReadDense(proto)
                                                                 : file_.tensors.ReadSparse(proto));
        ValueId id = kAbsent;
        if (Define(scope, tensor.name, -1, id)) constants.push_back(id);
        graph_.values[id].constant = tensor.constant;
      }
    }
    // Before version 4 every initializer had to be listed as an input, and none could be replaced.
    if (graph_.version > 0 && graph_.version < 4) {
      const auto is_fixed = [this](ValueId id) { return graph_.values[id].constant != nullptr; };
      std::ranges::copy_if(arguments, std::back_inserter(constants), is_fixed);
      std::erase_if(arguments, is_fixed);
    }
    region.arguments = file_.Copy(arguments);
    region.constants = file_.Copy(constants);
    return absl::OkStatus();
  }

  absl::Status ReadNode(std::string_view proto, int32_t position, NameScope& scope, Node& node) {
    namespace tag = wire::node;
    inputs_.clear();
    outputs_.clear();
    node_attributes_.clear();
    std::string_view overload;
    for (const wire::Field& field : wire::Fields(proto)) {
      switch (field.tag) {
        case tag::kInput:
          inputs_.push_back(field.contents);
          break;
        case tag::kOutput: {
          const std::string_view name = field.contents;
          ValueId& id = outputs_.emplace_back(kAbsent);
          if (!name.empty() && !Define(scope, name, position, id)) {
            return Malformed("value '%s' is defined twice", name);
          }
          break;
        }
        case tag::kName:
          node.name = field.contents;
          break;
        case tag::kOp:
          node.op = field.contents;
          break;
        case tag::kDomain:
          node.domain = CanonicalDomain(field.contents);
          break;
        case tag::kOverload:
          overload = field.contents;
          break;
        case tag::kAttribute: {
          Attribute& attribute = node_attributes_.emplace_back();
          DIMSAT_RETURN_IF_ERROR(attributes_.Read(field.contents, attribute));
          for (const std::string_view graph : attributes_.graphs()) {
            scope.subgraphs.push_back({position, attribute.name, graph});
          }
          if (!attributes_.graphs().empty()) node_attributes_.pop_back();
          break;
        }
      }
    }
    node.inputs = ReadOperands(position, scope);
    node.outputs = file_.Copy(outputs_);
    node.attributes = file_.Copy(node_attributes_);
    for (const Opsets* opsets : {&opsets_, &function_opsets_}) {
      if (const auto found = opsets->find(node.domain); found != opsets->end()) {
        node.opset = found->second;
      }
    }
    if (functions_.empty()) return absl::OkStatus();
    const auto called = functions_.find({node.domain, node.op, overload});
    if (called != functions_.end()) node.function = called->second;
    return absl::OkStatus();
  }

  std::span<ValueId> ReadOperands(int32_t position, NameScope& scope) {
    const std::span<ValueId> ids = file_.Array<ValueId>(inputs_.size());
    for (size_t i = 0; i < ids.size(); ++i) {
      ids[i] = kAbsent;
      if (inputs_[i].empty()) continue;
      const auto found = scope.names.find(inputs_[i]);
      if (found != scope.names.end() && found->second.producer < position) {
        ids[i] = found->second.id;
      } else {
        scope.operands.push_back({position, inputs_[i], &ids[i]});
      }
    }
    return ids;
  }

  absl::Status ResolveUses(NameScope& scope, std::span<Node> nodes) {
    for (const NameScope::Operand& operand : scope.operands) {
      scope.user = operand.node;
      *operand.slot = scope.LookUp(operand.name);
      if (*operand.slot != kAbsent) continue;
      return Malformed("node '%s' (%s) uses '%s', which nothing defines",
                       graph_.NameOf(nodes[operand.node]), nodes[operand.node].op, operand.name);
    }
    for (auto subgraph = scope.subgraphs.begin(); subgraph != scope.subgraphs.end();) {
      scope.user = subgraph->node;
      std::vector<Region> regions;
      for (; subgraph != scope.subgraphs.end() && subgraph->node == scope.user; ++subgraph) {
        DIMSAT_ASSIGN_OR_RETURN(
            regions.emplace_back(),
            ReadBody(subgraph->proto, BodyFields::OfGraph(subgraph->proto), &scope));
        regions.back().name = subgraph->attribute;
      }
      if (regions.size() == 2 && regions[1].name == "then_branch") {
        std::swap(regions[0], regions[1]);
      }
      nodes[scope.user].regions = file_.Copy(regions);
    }
    return absl::OkStatus();
  }

  absl::Status Sort(std::span<Node> nodes, std::vector<uint32_t>& order) {
    auto outcome = internal::OrderNodes(nodes);
    if (const auto* cycle = std::get_if<internal::Cycle>(&outcome)) {
      const Node& node = nodes[cycle->member];
      return Malformed("node '%s' (%s) depends on its own result", graph_.NameOf(node), node.op);
    }
    order = std::get<0>(std::move(outcome));
    const std::vector<Node> unsorted(nodes.begin(), nodes.end());
    for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = unsorted[order[i]];
    return absl::OkStatus();
  }

  // Outputs and declarations. The first to give a value's type counts, and inputs came first.
  absl::Status ReadResults(const BodyFields& fields, NameScope& scope, Region& region) {
    for (const auto* list : {&fields.outputs, &fields.declarations}) {
      for (const BodyFields::Named& declaration : *list) {
        const auto found = scope.names.find(declaration.name);
        if (found == scope.names.end()) continue;
        Type& declared = graph_.values[found->second.id].declared;
        const bool is_input = found->second.producer < 0 && declared.kind != Type::Kind::kUnknown;
        if (declared.ranked || is_input) continue;
        DIMSAT_RETURN_IF_ERROR(attributes_.ReadType(declaration.type, declared));
      }
    }
    const std::span<ValueId> results = file_.Array<ValueId>(fields.outputs.size());
    for (size_t i = 0; i < results.size(); ++i) {
      results[i] = scope.LookUp(fields.outputs[i].name);
      if (results[i] == kAbsent) {
        return Malformed("nothing defines the output '%s'", fields.outputs[i].name);
      }
    }
    region.results = results;
    return absl::OkStatus();
  }

  ModelFile& file_;
  AttributeReader attributes_;
  Graph graph_;
  Opsets opsets_;
  Opsets function_opsets_;  // Of the function being read. They override the model's.
  std::map<FunctionKey, int32_t> functions_;
  size_t node_count_ = 0;
  // Reused from one node to the next.
  Messages inputs_;
  std::vector<ValueId> outputs_;
  std::vector<Attribute> node_attributes_;
};

}  // namespace

absl::StatusOr<Graph> ReadModelProto(ModelBytes bytes, DataFolders folders) {
  return ModelReader(std::make_shared<ModelFile>(std::move(bytes), std::move(folders))).Read();
}

}  // namespace onnx

absl::StatusOr<Graph> ParseOnnx(std::string bytes, const std::string& folder) {
  return onnx::ReadModelProto(onnx::ModelBytes(std::move(bytes)), onnx::DataFolders::At(folder));
}

}  // namespace dimsat
