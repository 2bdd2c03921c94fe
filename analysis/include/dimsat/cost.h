// What a model costs, as formulas of its input sizes.
//
//   DIMSAT_ASSIGN_OR_RETURN(const ModelCost cost, CostOf(graph, inference));
//   cost.macs.formula;  // 576 * batch * height * width
//
// These count the graph as it is written. A runtime's scratch space and its fusion are not counted.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/infer.h"

namespace dimsat {

struct Quantity {
  Dim formula;  // Over input symbols and computed ones.
  // Sizes that depend on data, branches or trip counts were taken at their greatest.
  bool is_bound = false;
  // The nodes that add to it by an amount that is unknown, and are left out.
  std::vector<std::string> uncounted = {};
};

struct NodeCost {
  std::string node;
  std::string op;
  Dim amount;
};

struct ModelCost {
  // Multiply-accumulates of convolutions, matrix products, recurrent layers and attention.
  Quantity macs;
  // Initializers, parameters and the tensors of Constant nodes.
  int64_t weight_bytes = 0;
  // The most that is alive during any node, in the order of the file: its operands and results, and
  // whatever a later node or an output needs. Weights do not count.
  Quantity peak_bytes;
  // The greatest first, as ranked at typical sizes: some nodes by their multiply-accumulates, and
  // each at which the peak may be.
  std::vector<NodeCost> heaviest;
  std::vector<NodeCost> peaks;
};

// `inference` is of `graph`, and may come from InferAt. Fails if it ended in a conflict.
absl::StatusOr<ModelCost> CostOf(const Graph& graph, Inference& inference);

struct Fit {
  std::string symbol;
  // The greatest size found that the model accepts, and at which the weights and the peak together
  // take no more than was allowed. Nothing if there is none.
  std::optional<int64_t> size;
  int64_t bytes = 0;       // At that size.
  bool is_proved = false;  // That no greater one fits.
};

// Fails unless exactly one input dimension of `inference` is without a size.
absl::StatusOr<Fit> LargestFit(Inference& inference, const ModelCost& cost, int64_t bytes);

// "8GiB", "1.5 GB" or "4096".
absl::StatusOr<int64_t> ParseBytes(std::string_view text);

}  // namespace dimsat
