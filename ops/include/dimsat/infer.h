// Gives every value of a graph a shape in terms of the sizes of its inputs.
//
//   DIMSAT_ASSIGN_OR_RETURN(const Graph graph, ReadModel("unet.onnx"));
//   DIMSAT_ASSIGN_OR_RETURN(Inference shapes, Infer(graph));
//   shapes.values[graph.main.results[0]].shape();  // [batch, 2, height, width]
//   shapes.requirements[0].claim;                  // height % 8 == 0
//
// Each statement holds in every run of the model that succeeds and meets `assumes`. binder.h turns
// input sizes into concrete shapes, and shape_queries.h compares values.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/dim.h"
#include "dimsat/findings.h"
#include "dimsat/graph.h"
#include "dimsat/model_io.h"
#include "dimsat/solver.h"
#include "dimsat/symbolic.h"

namespace dimsat {

class OpRules;
struct DialectRules;

namespace internal {
struct Recipe;
}  // namespace internal

struct InferOptions {
  // Facts about the input symbols, such as "height % 32 == 0".
  std::vector<std::string> assume = {};
  // Input dimensions that may be 0, by label or symbol. The others are at least 1.
  std::vector<std::string> allow_empty = {};
  // Shapes that replace the declared ones, such as "x=[n, 3, h, 2 * h]".
  std::vector<std::string> inputs = {};
  // Rules to use before the built-in ones. The inference keeps a copy, to infer again with.
  const OpRules* rules = nullptr;
  Runtime runtime = Runtime::kOnnxRuntime;
  // Asked often, perhaps on another thread. If it says true, Infer gives Cancelled.
  std::function<bool()> interrupt = {};
  // In place of the built-in rules for the graph's dialect. It must outlive the Inference.
  const DialectRules* dialect = nullptr;
  // Whether Z3 is asked about a min, max, branch or requirement that the other rungs leave open.
  // Without it, the result's solver never calls Z3 either.
  bool use_smt = true;
  // All the elements of small integer or bool inputs, flattened, such as "grid=[h, w]". Each name
  // is an input symbol: an integer is at least 1 unless it may be empty, and a bool is 0 or 1.
  std::vector<std::string> values = {};
  // Takes each input that has a default to be that constant.
  bool freeze_defaults = false;
};

// Why no input size can work.
struct Conflict {
  // The node that cannot run, then those whose requirements rule it out.
  std::vector<std::string> nodes;
  std::string message;
  std::string what;  // What the first node needs, in words.
};

// Like its solver, it belongs to one thread at a time. It does not refer to the graph.
struct Inference {
  // Has assumed `assumes`, the requirements and the bounds of the symbols.
  Solver solver;
  // Input symbols first, in the order of the inputs; then the others that anything here mentions.
  std::vector<SymbolInfo> symbols;
  // By ValueId. A value inside a branch or a loop is described as it is when it is computed. One
  // that is never computed, or is in a function body, is Kind::kUnknown. Each Dim in the shape of a
  // tensor is ok().
  std::vector<Symbolic> values;
  // What the results rest on besides the requirements. It goes without saying that each input
  // dimension is below 2^31, that the extents of a tensor multiply to less than 2^48, zeros left
  // out, and that no loop runs that often.
  std::vector<Predicate> assumes;
  // The accepted input sizes: a short list over the input symbols and computed ones, with nothing
  // redundant.
  std::vector<Requirement> requirements;
  // What each node demands, in the order of execution and before any reduction. It may mention
  // symbols of any origin.
  std::vector<Requirement> checks;
  // Ops with no rule, sorted.
  std::vector<std::string> unsupported;
  std::vector<std::string> warnings;
  // If set, inference ended at that node, and later values are Kind::kUnknown.
  std::optional<Conflict> conflict;
  Runtime runtime = Runtime::kOnnxRuntime;
  // Of the assumptions that an input dimension is at least 1, some that onnxruntime requires too.
  std::vector<Requirement> assumed_requirements;
  // Whether a rule lost track of something, so that sizes which meet the requirements may still be
  // shown to fail once they are given. InferAt, in binder.h, does that.
  bool has_gaps = false;
  std::shared_ptr<const internal::Recipe> recipe;
};

// InvalidArgument for a malformed node or option; FailedPrecondition if `options.assume`
// contradicts itself. An op with no rule is no error.
absl::StatusOr<Inference> Infer(const Graph& graph, const InferOptions& options = {});

// The symbols of `inference` that have a value, in order.
std::vector<ComputedSymbol> ComputedSymbols(const Inference& inference);
// `sizes`, which are by symbol, and each computed symbol that they determine.
Binding WithComputed(const Inference& inference, Binding sizes);

// The ONNX model that `graph` was read from, with its shapes declared in it. See SerializeOnnx,
// StreamOnnx and WriteOnnx in model_io.h.
//
// Runtimes trust declarations, so these hold in every run that meets what the options stated, and
// rest on no other assumption. For that the model is inferred again. A value stays as it was
// declared if its op has no rule, or if ONNX's own inference would dispute or misuse its shape;
// `warnings` gets a line about the latter, and one for each data file that is missing.
absl::StatusOr<std::string> SerializeAnnotated(const Graph& graph, const Inference& inference,
                                               std::vector<std::string>* warnings = nullptr);
absl::Status StreamAnnotated(const Graph& graph, const Inference& inference, ByteSink sink,
                             std::vector<std::string>* warnings = nullptr);
absl::Status WriteAnnotated(const Graph& graph, const Inference& inference, const std::string& path,
                            std::vector<std::string>* warnings = nullptr);

}  // namespace dimsat
