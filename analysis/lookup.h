// Finds the parts of a model that a user names, and says what is known of its symbols.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/check.h"

namespace dimsat::analysis {

// By name or alias, outermost first. kAbsent if there is none.
ValueId FindValue(const Graph& graph, std::string_view name);
std::string_view NameOfValue(const Graph& graph, ValueId id);
// The arguments that have no default.
std::vector<ValueId> InputsOf(const Graph& graph);
// By ValueId, in every region. Null for an argument or a constant.
std::vector<const Node*> ProducersOf(const Graph& graph);

// Null if it is none of them.
const SymbolInfo* InfoOf(const Inference& inference, const Dim& symbol);
// Whether the input sizes determine it.
bool IsDetermined(const Inference& inference, const internal::Handle& x);
// The input symbols of `x` and those behind its computed ones, by their places among the symbols.
std::vector<size_t> InputsBehind(const Inference& inference, const internal::Handle& x);

// By symbol, each once, and with `high` reached by its steps.
absl::StatusOr<std::vector<SizeRange>> BySymbol(const Inference& inference,
                                                std::vector<SizeRange> ranges);
// The model inferred again, if `ranges` reach 0 where `inference` assumes that they do not.
absl::StatusOr<std::optional<Inference>> AllowingEmpty(const Graph& graph,
                                                       const Inference& inference,
                                                       const std::vector<SizeRange>& ranges);
Predicate IsWithin(const Dim& size, const SizeRange& range);
// Why the inference cannot vouch for a run.
std::string DescribeGap(const Inference& inference);

}  // namespace dimsat::analysis
