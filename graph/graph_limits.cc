#include "graph_limits.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/str_format.h"
#include "dimsat/model_io.h"
#include "dimsat/status_macros.h"

namespace dimsat::internal {
namespace {

// What a region would be with every call replaced by its function's body.
struct Expansion {
  int64_t nodes = 0;
  int height = 0;
};

class CallChecker {
 public:
  explicit CallChecker(const Graph& graph)
      : graph_(graph), entered_(graph.functions.size()), expansions_(graph.functions.size()) {}

  absl::StatusOr<Expansion> Expand(const Region& region, int depth) {
    DIMSAT_RETURN_IF_ERROR(CheckNesting(depth, kWhat));
    Expansion total{.nodes = std::ssize(region.nodes)};
    const auto add = [&total](const Expansion& inner) {
      total = {total.nodes + inner.nodes, std::max(total.height, inner.height + 1)};
    };
    for (const Node& node : region.nodes) {
      for (const Region& inner : node.regions) {
        DIMSAT_ASSIGN_OR_RETURN(const Expansion expansion, Expand(inner, depth + 1));
        add(expansion);
      }
      if (node.function < 0) continue;
      DIMSAT_ASSIGN_OR_RETURN(const Expansion expansion, ExpandFunction(node.function, depth + 1));
      add(expansion);
    }
    DIMSAT_RETURN_IF_ERROR(CheckNesting(depth + total.height, kWhat));
    if (total.nodes <= kMaxExpandedSize) return total;
    return absl::ResourceExhaustedError(absl::StrFormat(
        "its function calls expand to more than %d nodes, which is the limit", kMaxExpandedSize));
  }

  absl::StatusOr<Expansion> ExpandFunction(size_t index, int depth) {
    if (const std::optional<Expansion>& known = expansions_[index]) return *known;
    const Function& function = graph_.functions[index];
    if (entered_[index]) {
      return absl::InvalidArgumentError(
          absl::StrFormat("function '%s' calls itself, which ONNX does not allow", function.name));
    }
    entered_[index] = true;
    DIMSAT_ASSIGN_OR_RETURN(const Expansion expansion, Expand(function.body, depth));
    return expansions_[index].emplace(expansion);
  }

 private:
  static constexpr std::string_view kWhat = "function calls and regions";

  const Graph& graph_;
  std::vector<bool> entered_;
  std::vector<std::optional<Expansion>> expansions_;
};

}  // namespace

absl::Status CheckCount(size_t count, std::string_view what) {
  if (count <= kMaxGraphSize) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrFormat("it has more than %d %s, which is the limit", kMaxGraphSize, what));
}

absl::Status CheckNesting(int depth, std::string_view what) {
  if (depth <= kMaxNesting) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrFormat("its %s nest more than %d deep, which is the limit", what, kMaxNesting));
}

absl::Status CheckCalls(const Graph& graph) {
  if (graph.functions.empty()) return absl::OkStatus();
  CallChecker checker(graph);
  for (size_t i = 0; i < graph.functions.size(); ++i) {
    DIMSAT_RETURN_IF_ERROR(checker.ExpandFunction(i, 1).status());
  }
  return checker.Expand(graph.main, 0).status();
}

}  // namespace dimsat::internal
