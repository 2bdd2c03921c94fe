// An ONNX model that is being changed, and how to write it.
//
//   Draft draft = DraftOf(graph);
//   draft.main.nodes[3].inputs[0] = graph.main.arguments[0];
//   DIMSAT_RETURN_IF_ERROR(WriteDraft(graph, draft, "changed.onnx"));
//
// A draft refers to its graph, which must outlive it. Nodes and constants may move from one region
// to another, but not into or out of a function. All else in the file is kept byte for byte. It is
// for whoever changes a draft to keep it sorted, and its names distinct.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "dimsat/model_io.h"

namespace dimsat {

struct DraftNode;

struct DraftRegion {
  const Region* original = nullptr;  // It gives the arguments, and the types of the results.
  std::vector<ValueId> constants;
  std::vector<DraftNode> nodes;
  std::vector<ValueId> results;
};

struct DraftNode {
  // It gives the domain and the attributes. Null for a new node, which is in the default domain.
  const Node* original = nullptr;
  std::string_view op;
  std::string name = {};
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  // Integer attributes, beside the original's or in their place.
  std::map<std::string_view, int64_t> integers = {};
  std::vector<DraftRegion> regions = {};  // Those of the original, in order.
};

struct DraftValue {
  struct Tensor {
    DType dtype;
    std::vector<int64_t> dims;
    std::string bytes;  // As Constant::Bytes has them.
  };

  std::string name;
  // Whether what the model declares of a node's result is written again.
  bool stays_declared = true;
  std::optional<Tensor> tensor = {};  // Of a new constant.
};

struct Draft {
  std::vector<DraftValue> values;  // By ValueId: those of the graph, and then new ones.
  DraftRegion main;
  std::vector<bool> keeps_function;
  std::map<std::string, std::string> metadata;
};

// Fails unless `graph` was read from ONNX.
absl::StatusOr<Draft> DraftOf(const Graph& graph);

// As SerializeOnnx, StreamOnnx and WriteOnnx. A model with external data cannot be streamed.
absl::StatusOr<std::string> SerializeDraft(const Graph& graph, const Draft& draft);
absl::Status StreamDraft(const Graph& graph, const Draft& draft, ByteSink sink);
absl::Status WriteDraft(const Graph& graph, const Draft& draft, const std::string& path);
// What reading the written draft would give, but with its large weights missing.
absl::StatusOr<Graph> PreviewDraft(const Graph& graph, const Draft& draft);

}  // namespace dimsat
