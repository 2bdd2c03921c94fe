#include "infer/declarations.h"

#include <algorithm>
#include <string>
#include <unordered_map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "infer/inputs.h"

namespace dimsat::internal {
namespace {

// After a change of input sizes, every declaration is stale.
constexpr int kMaxStaleWarnings = 5;

std::string DeclaredText(const Type& type) {
  const auto append = [](std::string* out, const Extent& extent) {
    *out += extent.size >= 0       ? absl::StrCat(extent.size)
            : extent.label.empty() ? "?"
                                   : std::string(extent.label);
  };
  return absl::StrFormat("%s[%s]", Name(type.dtype),
                         type.ranked ? absl::StrJoin(type.dims, ", ", append) : "...");
}

class DeclarationChecker {
 public:
  explicit DeclarationChecker(Context& context) : context_(context) {}

  bool IsStale(const Type& declared, const Symbolic& value) {
    if (declared.kind != Type::Kind::kTensor || !value.is_tensor()) return false;
    if (declared.dtype != value.dtype() && declared.dtype != DType::kUnknown &&
        value.dtype() != DType::kUnknown) {
      return true;
    }
    // An empty shape is often written for an unknown one.
    if (declared.dims.empty() || !value.ranked()) return false;
    return !std::equal(declared.dims.begin(), declared.dims.end(), value.shape().begin(),
                       value.shape().end(),
                       [&](const Extent& extent, const Dim& dim) { return MayBe(extent, dim); });
  }

 private:
  bool MayBe(const Extent& extent, const Dim& dim) {
    if (extent.size >= 0) return dim.AsConstant() == extent.size || MayEqual(extent.size, dim);
    const auto [entry, is_new] = labels_.try_emplace(extent.label);
    if (is_new) entry->second = ReadLabel(context_, extent.label);
    return !entry->second || entry->second->SameAs(dim) || MayEqual(*entry->second, dim);
  }

  // Nothing can be held against a dimension that inference left open.
  bool MayEqual(const Dim& declared, const Dim& dim) {
    const auto [entry, is_new] = verdicts_[declared].try_emplace(dim);
    if (is_new) {
      entry->second = context_.symbols.OverInputsAlone(dim)
                          ? context_.solver.Proves(declared == dim)
                          : !context_.solver.Proves(declared != dim);
    }
    return entry->second;
  }

  Context& context_;
  std::unordered_map<std::string_view, std::optional<Dim>> labels_;
  FormMap<Dim, FormMap<Dim, bool>> verdicts_;
};

}  // namespace

std::vector<Replacement> AdoptLabelFormulas(Context& context, Inference& inference) {
  std::vector<Replacement> adopted;
  for (size_t i = 0; i < context.symbols.input_count(); ++i) {
    SymbolInfo& info = context.symbols[i];
    const std::optional<Dim> formula =
        info.label != info.name ? ReadLabel(context, info.label) : std::nullopt;
    if (!formula || context.stance.unconditional || inference.recipe->sizes.contains(info.name))
      continue;
    const std::vector<Replacement> replacement = {{info.symbol, *formula}};
    const Solver::Scope scope(context.solver);
    std::vector<Predicate> needs;
    for (const Requirement& requirement : inference.requirements) {
      const Predicate need = Substitute(requirement.claim, replacement);
      if (need.SameAs(requirement.claim)) {
        context.solver.Assume(need);
      } else {
        needs.push_back(need);
      }
    }
    const auto holds = [&](const Predicate& need) { return context.solver.Proves(need); };
    if (!std::all_of(needs.begin(), needs.end(), holds) || holds(info.symbol != *formula)) {
      inference.warnings.push_back(absl::StrFormat(
          "the input dimension `%s` is taken as a name, since the model does not treat it as that "
          "formula",
          info.label));
      continue;
    }
    info.min = info.max = *formula;
    inference.assumes.push_back(info.symbol == *formula);
    adopted.push_back(replacement[0]);
  }
  return adopted;
}

void WarnOfStaleDeclarations(Context& context, Inference& inference) {
  const Graph& graph = context.graph;
  std::vector<bool> is_input(graph.values.size());
  for (const ValueId id : graph.main.arguments) is_input[static_cast<size_t>(id)] = true;
  DeclarationChecker checker(context);
  int count = 0;
  for (size_t id = 0; id < graph.values.size(); ++id) {
    const Value& value = graph.values[id];
    const Symbolic& inferred = inference.values[id];
    if (is_input[id] || !checker.IsStale(value.declared, inferred)) continue;
    if (++count > kMaxStaleWarnings) continue;
    inference.warnings.push_back(absl::StrFormat("%s is declared as %s, but is %s", value.name,
                                                 DeclaredText(value.declared),
                                                 inferred.Like().ToString()));
  }
  if (count > kMaxStaleWarnings) {
    inference.warnings.push_back(
        absl::StrFormat("%d more values are not as they are declared", count - kMaxStaleWarnings));
  }
}

}  // namespace dimsat::internal
