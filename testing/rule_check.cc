#include "dimsat/rule_check.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/sketch.h"

namespace dimsat::testing {
namespace {

bool HasGap(const Inference& inference, const Symbolic& value) {
  if (value.is_list()) return false;
  const auto is_unknown = [&inference](const Dim& symbol) {
    return std::any_of(inference.symbols.begin(), inference.symbols.end(),
                       [&](const SymbolInfo& s) {
                         return s.origin == Origin::kUnknown && !s.value && s.symbol.SameAs(symbol);
                       });
  };
  for (const Dim& dim : value.shape()) {
    const std::vector<Dim> symbols = dim.Symbols();
    if (std::any_of(symbols.begin(), symbols.end(), is_unknown)) return true;
  }
  return !value.ranked();
}

}  // namespace

::testing::AssertionResult RulesMatchKernels(const Graph& graph, const InferOptions& infer,
                                             const ValidateOptions& validate) {
  const absl::StatusOr<Inference> inference = Infer(graph, infer);
  if (!inference.ok()) return ::testing::AssertionFailure() << inference.status();
  const absl::StatusOr<Validation> validation = Validate(graph, *inference, validate);
  if (!validation.ok()) return ::testing::AssertionFailure() << validation.status();

  std::vector<std::string> problems;
  for (const Mismatch& mismatch : validation->mismatches) problems.push_back(mismatch.ToString());
  for (const std::string& op : inference->unsupported) problems.push_back(op + " has no rule");
  for (const std::string& op : validation->missing_kernels)
    problems.push_back(op + " has no kernel");
  for (const ValueId id : graph.main.results) {
    if (!HasGap(*inference, inference->values[id])) continue;
    problems.push_back(absl::StrFormat("the rules leave '%s' open: %s", graph.values[id].name,
                                       inference->values[id].ToString()));
  }
  if (!problems.empty()) return ::testing::AssertionFailure() << absl::StrJoin(problems, "\n");
  return ::testing::AssertionSuccess() << validation->runs.size() << " runs agree, and "
                                       << validation->refusals << " bad sizes are refused";
}

::testing::AssertionResult RulesMatchKernels(Dialect dialect, std::string_view sketch,
                                             const InferOptions& infer,
                                             const ValidateOptions& validate) {
  const absl::StatusOr<Graph> graph = ParseSketch(dialect, sketch);
  if (!graph.ok()) return ::testing::AssertionFailure() << graph.status();
  return RulesMatchKernels(*graph, infer, validate);
}

}  // namespace dimsat::testing
