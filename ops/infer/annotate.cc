#include <algorithm>
#include <deque>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "context/symbol_table.h"
#include "dimsat/infer.h"
#include "dimsat/model_io.h"
#include "dimsat/op_rules.h"
#include "dimsat/status_macros.h"
#include "infer/recipe.h"
#include "infer/withheld.h"

namespace dimsat {
namespace {

// The inferred values as declarations, and the storage that those refer to.
class Annotations {
 public:
  // `sizes_changed` says that the user gave the inputs other shapes than the model declares.
  Annotations(const Graph& graph, const Inference& inference, std::vector<bool> untouched,
              bool sizes_changed)
      : sizes_changed_(sizes_changed) {
    for (const SymbolInfo& info : inference.symbols) origins_[info.symbol] = info.origin;
    MarkResultsWithoutRule(graph.main, inference, untouched);
    // An input dimension that the model names keeps that name, whatever it is.
    for (const ValueId id : graph.main.arguments) Reserve(graph.values[id].declared);
    for (const SymbolInfo& info : inference.symbols) {
      if (info.origin != Origin::kInput) continue;
      texts_[info.symbol] = reserved_.contains(info.label) ? info.label : info.name;
    }
    for (size_t id = 0; id < graph.values.size(); ++id) {
      if (untouched[id] || HasGap(inference.values[id])) Reserve(graph.values[id].declared);
    }
    for (size_t id = 0; id < graph.values.size(); ++id) {
      const Symbolic& value = inference.values[id];
      const Type& declared = graph.values[id].declared;
      const bool adds = value.ranked() || declared.kind != Type::Kind::kTensor;
      types_.push_back(untouched[id] ? Unchanged(declared, value)
                       : adds        ? TypeOf(value, declared)
                                     : Type());
    }
  }

  const std::vector<Type>& types() const { return types_; }

 private:
  // Their declarations are all that a runtime's plug-in may have to go by.
  static void MarkResultsWithoutRule(const Region& region, const Inference& inference,
                                     std::vector<bool>& marks) {
    if (inference.unsupported.empty()) return;
    for (const Node& node : region.nodes) {
      for (const Region& inner : node.regions) MarkResultsWithoutRule(inner, inference, marks);
      if (!std::ranges::binary_search(inference.unsupported, RuleName(node))) continue;
      for (const ValueId id : node.outputs) {
        if (id != kAbsent) marks[id] = true;
      }
    }
  }

  void Reserve(const Type& declared) {
    for (const Extent& extent : declared.dims) reserved_.insert(extent.label);
  }

  bool IsGap(const Dim& dim) {
    if (!dim.ok() || dim.AsConstant()) return !dim.ok();
    const auto [entry, is_new] = origins_.try_emplace(dim, Origin::kInput);
    Origin& origin = entry->second;
    for (const Dim& symbol : is_new ? dim.Symbols() : std::vector<Dim>()) {
      origin = std::max(origin, origins_.try_emplace(symbol, Origin::kUnknown).first->second);
    }
    return origin == Origin::kUnknown;
  }

  bool HasGap(const Symbolic& value) {
    return !value.ranked() ||
           std::ranges::any_of(value.shape(), [this](const Dim& dim) { return IsGap(dim); });
  }

  // Nothing, unless the user's shapes have made some of the declared sizes false.
  Type Unchanged(const Type& declared, const Symbolic& value) {
    if (!sizes_changed_ || !declared.ranked || value.shape().rank() != std::ssize(declared.dims)) {
      return {};
    }
    std::vector<Extent>& dims = extents_.emplace_back(declared.dims.begin(), declared.dims.end());
    for (int64_t i = 0; i < value.shape().rank(); ++i) {
      const Dim dim = value.shape()[i];
      if (dims[i].size >= 0 && !dim.SameAs(dims[i].size) && !IsGap(dim)) dims[i] = {};
    }
    return {Type::Kind::kTensor, declared.dtype, true, dims};
  }

  Extent ExtentOf(const Dim& dim) {
    if (!dim.ok() || dim.AsConstant())
      return {.size = std::max<int64_t>(dim.AsConstant().value_or(-1), -1)};
    const auto [entry, is_new] = texts_.try_emplace(dim);
    if (is_new) {
      // Runtimes take equal names for equal sizes, and the model may mean another by this one.
      entry->second = dim.ToString();
      while (reserved_.contains(entry->second)) entry->second = "(" + entry->second + ")";
    }
    return {.label = entry->second};
  }

  // What all items of `list` are.
  Type ItemType(const Symbolic& list) {
    if (list.typical() != nullptr) return TypeOf(*list.typical());
    const std::span<const Symbolic> items = list.items();
    const auto like_first = [&](const Symbolic& item) {
      return item.ranked() && item.shape().SameAs(items[0].shape());
    };
    if (!items.empty() &&
        (items.size() == 1 || std::all_of(items.begin(), items.end(), like_first))) {
      return TypeOf(items[0]);
    }
    return TypeOf(Symbolic::Unranked(list.dtype()));
  }

  Type TypeOf(const Symbolic& value, const Type& declared = {}) {
    if (value.dtype() == DType::kUnknown) return {};
    if (value.is_list()) {
      const bool optional = value.kind() == Symbolic::Kind::kOptional;
      const Type item = ItemType(value);
      if (item.kind == Type::Kind::kUnknown) return {};
      return {.kind = optional ? Type::Kind::kOptional : Type::Kind::kSequence,
              .members = std::span(&members_.emplace_back(item), 1)};
    }
    std::vector<Extent>& dims = extents_.emplace_back();
    // Where inference has a gap, the model's own word is the better one.
    const bool comparable = !sizes_changed_ && value.shape().rank() == std::ssize(declared.dims);
    for (const Dim& dim : value.shape()) {
      const Extent old = comparable ? declared.dims[dims.size()] : Extent();
      const bool says_more = (old.size >= 0 || !old.label.empty()) && IsGap(dim);
      dims.push_back(says_more ? old : ExtentOf(dim));
    }
    return {Type::Kind::kTensor, value.dtype(), value.ranked(), dims};
  }

  const bool sizes_changed_;
  std::set<std::string_view> reserved_;  // Names that stay in the model.
  internal::FormMap<Dim, Origin> origins_;
  internal::FormMap<Dim, std::string> texts_;
  std::deque<std::vector<Extent>> extents_;
  std::deque<Type> members_;
  std::vector<Type> types_;
};

void Warn(const Graph& graph, const std::vector<bool>& withheld, ValueId cause,
          std::vector<std::string>& warnings) {
  if (const auto count = std::ranges::count(withheld, true); count > 0) {
    warnings.push_back(absl::StrFormat(
        "%d values are left as they were declared: told more, ONNX's own inference would get %s "
        "wrong or refuse it",
        count, graph.values[cause].name));
  }
  for (std::string& warning : MissingDataWarnings(graph)) warnings.push_back(std::move(warning));
}

// Calls `write` with what may be declared for each value.
template <typename Write>
auto WithAnnotations(const Graph& graph, const Inference& inference,
                     std::vector<std::string>* warnings, const Write& write)
    -> decltype(write(std::span<const Type>())) {
  if (graph.dialect != Dialect::kOnnx) return write({});  // It says why not.
  internal::Recipe recipe = internal::RecipeOf(inference);
  recipe.unconditional = true;
  const bool sizes_changed = !recipe.options.inputs.empty();
  std::vector<internal::Dispute> disputes;
  DIMSAT_ASSIGN_OR_RETURN(const Inference sure, InferBy(graph, std::move(recipe), &disputes));
  std::vector<bool> withheld = WithheldValues(graph, sure, disputes);
  if (warnings != nullptr) {
    Warn(graph, withheld, disputes.empty() ? kAbsent : disputes[0].result, *warnings);
  }
  return write(Annotations(graph, sure, std::move(withheld), sizes_changed).types());
}

}  // namespace

absl::StatusOr<std::string> SerializeAnnotated(const Graph& graph, const Inference& inference,
                                               std::vector<std::string>* warnings) {
  return WithAnnotations(graph, inference, warnings,
                         [&](std::span<const Type> types) { return SerializeOnnx(graph, types); });
}

absl::Status StreamAnnotated(const Graph& graph, const Inference& inference, ByteSink sink,
                             std::vector<std::string>* warnings) {
  DIMSAT_RETURN_IF_ERROR(CheckStreamable(graph));
  return WithAnnotations(graph, inference, warnings, [&](std::span<const Type> types) {
    return StreamOnnx(graph, types, sink);
  });
}

absl::Status WriteAnnotated(const Graph& graph, const Inference& inference, const std::string& path,
                            std::vector<std::string>* warnings) {
  return WithAnnotations(graph, inference, warnings, [&](std::span<const Type> types) {
    return WriteOnnx(graph, types, path);
  });
}

}  // namespace dimsat
