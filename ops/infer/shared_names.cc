#include "infer/shared_names.h"

#include <map>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "infer/inputs.h"
#include "infer/recipe.h"

namespace dimsat::internal {
namespace {

// Each costs an inference.
constexpr size_t kMaxTriedAlone = 6;

using Names = std::set<std::string>;

class NameSeparator {
 public:
  NameSeparator(const Graph& graph, const Inference& inference)
      : graph_(graph), inference_(inference) {}

  Names Shared() const {
    Names seen;
    Names shared;
    for (const ValueId id : graph_.main.arguments) {
      for (const Dim& dim : inference_.values[id].shape()) {
        const std::optional<std::string> name = dim.AsSymbol();
        if (name && !seen.insert(*name).second) shared.insert(*name);
      }
    }
    return shared;
  }

  // Input shapes in which each use of `names` after the first is a symbol of its own.
  std::vector<std::string> Overrides(const Names& names) const {
    std::vector<std::string> overrides;
    std::map<std::string, int> uses;
    for (const ValueId id : graph_.main.arguments) {
      std::vector<std::string> dims;
      bool changed = false;
      for (const Dim& dim : inference_.values[id].shape()) {
        const std::string name = dims.emplace_back(dim.ToString());
        if (!names.contains(name) || ++uses[name] == 1) continue;
        changed = true;
        do {
          dims.back() = absl::StrCat(name, "_", uses[name]);
        } while (inference_.solver.FindSymbol(dims.back()) && ++uses[name] > 0);
      }
      if (!changed) continue;
      overrides.push_back(
          absl::StrFormat("%s=[%s]", InputName(graph_.values[id]), absl::StrJoin(dims, ", ")));
    }
    return overrides;
  }

  bool Works(const std::vector<std::string>& overrides) const {
    Recipe recipe = RecipeOf(inference_);
    recipe.options.inputs.insert(recipe.options.inputs.end(), overrides.begin(), overrides.end());
    const absl::StatusOr<Inference> separated = InferBy(graph_, std::move(recipe));
    return separated.ok() && !separated->conflict;
  }

 private:
  const Graph& graph_;
  const Inference& inference_;
};

}  // namespace

std::string BlameSharedNames(const Graph& graph, const Inference& inference) {
  const NameSeparator separator(graph, inference);
  const Names shared = separator.Shared();
  if (shared.empty() || !separator.Works(separator.Overrides(shared))) return "";
  Names culprits = shared;
  size_t tried = 0;
  for (const std::string& name : shared) {
    if (culprits.size() == 1 || ++tried > kMaxTriedAlone) break;
    culprits.erase(name);
    if (!separator.Works(separator.Overrides(culprits))) culprits.insert(name);
  }
  return absl::StrFormat(
      ". The cause is that several input axes are all called `%s`; to separate them, pass "
      "--input '%s'",
      absl::StrJoin(culprits, "` or `"),
      absl::StrJoin(separator.Overrides(culprits), "' --input '"));
}

}  // namespace dimsat::internal
