#include <algorithm>
#include <deque>
#include <set>
#include <string>
#include <vector>

#include "dimsat/infer.h"
#include "dimsat/model_io.h"
#include "pass/symbol_table.h"

namespace dimsat {
namespace {

// The inferred values as declarations, and the storage that those refer to.
class Annotations {
 public:
  Annotations(const Graph& graph, const Inference& inference) {
    // An input dimension that the model names keeps that name, whatever it is.
    for (const ValueId id : graph.main.arguments) {
      const std::span<const Extent> declared = graph.values[static_cast<size_t>(id)].declared.dims;
      for (const Extent& extent : declared) named_.insert(extent.label);
    }
    for (const SymbolInfo& info : inference.symbols) {
      if (!info.label.empty() && named_.contains(info.label)) texts_[info.symbol] = info.label;
    }
    for (size_t id = 0; id < inference.values.size() && id < graph.values.size(); ++id) {
      const Symbolic& value = inference.values[id];
      const bool adds = value.ranked() || graph.values[id].declared.kind != Type::Kind::kTensor;
      types_.push_back(adds ? TypeOf(value) : Type());
    }
  }

  const std::vector<Type>& types() const { return types_; }

 private:
  Extent ExtentOf(const Dim& dim) {
    if (!dim.ok() || dim.AsConstant())
      return {.size = std::max<int64_t>(dim.AsConstant().value_or(-1), -1)};
    const auto [entry, is_new] = texts_.try_emplace(dim);
    if (is_new) entry->second = dim.ToString();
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

  Type TypeOf(const Symbolic& value) {
    if (value.dtype() == DType::kUnknown) return {};
    if (value.is_list()) {
      const bool optional = value.kind() == Symbolic::Kind::kOptional;
      const Type item = ItemType(value);
      if (item.kind == Type::Kind::kUnknown) return {};
      return {.kind = optional ? Type::Kind::kOptional : Type::Kind::kSequence,
              .members = std::span(&members_.emplace_back(item), 1)};
    }
    std::vector<Extent>& dims = extents_.emplace_back();
    for (const Dim& dim : value.shape()) dims.push_back(ExtentOf(dim));
    return {Type::Kind::kTensor, value.dtype(), value.ranked(), dims};
  }

  std::set<std::string_view> named_;
  internal::FormMap<Dim, std::string> texts_;
  std::deque<std::vector<Extent>> extents_;
  std::deque<Type> members_;
  std::vector<Type> types_;
};

}  // namespace

absl::StatusOr<std::string> SerializeAnnotated(const Graph& graph, const Inference& inference) {
  return SerializeOnnx(graph, Annotations(graph, inference).types());
}

absl::Status WriteAnnotated(const Graph& graph, const Inference& inference,
                            const std::string& path) {
  return WriteOnnx(graph, Annotations(graph, inference).types(), path);
}

}  // namespace dimsat
