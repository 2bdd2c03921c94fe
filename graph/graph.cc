#include "dimsat/graph.h"

namespace dimsat {
namespace {

template <typename T>
std::optional<T> Holding(const Attribute* attribute) {
  const T* value = attribute == nullptr ? nullptr : std::get_if<T>(&attribute->value);
  return value == nullptr ? std::nullopt : std::optional(*value);
}

// A Paddle file does not say what an empty list is a list of.
template <typename T>
std::optional<std::span<const T>> HoldingList(const Attribute* attribute) {
  if (const auto list = Holding<std::span<const T>>(attribute)) return list;
  const auto empty = [](const auto& list) { return list && list->empty(); };
  if (empty(Holding<std::span<const int64_t>>(attribute)) ||
      empty(Holding<std::span<const double>>(attribute)) ||
      empty(Holding<std::span<const std::string_view>>(attribute))) {
    return std::span<const T>();
  }
  return std::nullopt;
}

}  // namespace

const Attribute* Node::Find(std::string_view attribute) const {
  for (const Attribute& candidate : attributes) {
    if (candidate.name == attribute) return &candidate;
  }
  return nullptr;
}

std::optional<int64_t> Node::Int(std::string_view attribute) const {
  return Holding<int64_t>(Find(attribute));
}

std::optional<double> Node::Float(std::string_view attribute) const {
  if (const std::optional<int64_t> integer = Int(attribute)) return static_cast<double>(*integer);
  return Holding<double>(Find(attribute));
}

std::optional<std::string_view> Node::String(std::string_view attribute) const {
  return Holding<std::string_view>(Find(attribute));
}

std::optional<std::span<const int64_t>> Node::Ints(std::string_view attribute) const {
  return HoldingList<int64_t>(Find(attribute));
}

std::optional<std::vector<double>> Node::Floats(std::string_view attribute) const {
  if (const auto list = Ints(attribute)) return std::vector<double>(list->begin(), list->end());
  if (const auto list = HoldingList<double>(Find(attribute))) {
    return std::vector<double>(list->begin(), list->end());
  }
  return std::nullopt;
}

std::optional<std::span<const std::string_view>> Node::Strings(std::string_view attribute) const {
  return HoldingList<std::string_view>(Find(attribute));
}

const Constant* Node::Tensor(std::string_view attribute) const {
  return Holding<const Constant*>(Find(attribute)).value_or(nullptr);
}

std::string_view Graph::NameOf(const Node& node) const {
  if (!node.name.empty()) return node.name;
  for (const ValueId result : node.outputs) {
    if (result != kAbsent) return values[result].name;
  }
  return node.op;
}

}  // namespace dimsat
