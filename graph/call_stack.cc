#include "dimsat/call_stack.h"

#include <algorithm>
#include <utility>

namespace dimsat {
namespace {

bool Encloses(const Region& region, const Node& node) {
  return std::ranges::any_of(region.nodes, [&node](const Node& own) {
    return &own == &node || std::ranges::any_of(own.regions, [&node](const Region& inner) {
      return Encloses(inner, node);
    });
  });
}

template <typename T>
const T* GivenOrDefault(std::span<const T> given, std::span<const T> defaults,
                        std::string_view name) {
  for (const std::span<const T> list : {given, defaults}) {
    const auto found = std::ranges::find(list, name, &T::name);
    if (found != list.end()) return &*found;
  }
  return nullptr;
}

}  // namespace

bool CallStack::IsRunning(const Function& function) const {
  return std::ranges::find(calls_, &function, &Call::function) != calls_.end();
}

const CallStack::Call* CallStack::Around(const Node& node) const {
  for (auto call = calls_.rbegin(); call != calls_.rend(); ++call) {
    // Only through a region that it was given can a call run nodes from elsewhere.
    if (call->node->regions.empty() || Encloses(call->function->body, node)) return &*call;
  }
  return nullptr;
}

CallStack::Resolved::Resolved(const CallStack& stack, const Node& written) : node_(written) {
  const auto is_reference = [](const Attribute& attribute) {
    return std::holds_alternative<Attribute::Reference>(attribute.value);
  };
  if (std::ranges::none_of(written.attributes, is_reference)) return;
  const Call* const call = stack.Around(written);
  regions_.assign(written.regions.begin(), written.regions.end());
  for (const Attribute& attribute : written.attributes) {
    if (!is_reference(attribute)) attributes_.push_back(attribute);
    if (!is_reference(attribute) || call == nullptr) continue;
    const std::string_view name = std::get<Attribute::Reference>(attribute.value).name;
    if (const Region* region =
            GivenOrDefault(call->node->regions, call->function->default_regions, name)) {
      regions_.emplace_back(*region).name = attribute.name;
    } else if (const Attribute* source =
                   GivenOrDefault(call->node->attributes, call->function->defaults, name)) {
      attributes_.push_back({attribute.name, source->value});
    }
  }
  if (regions_.size() == 2 && regions_[1].name == "then_branch")
    std::swap(regions_[0], regions_[1]);
  node_.attributes = attributes_;
  node_.regions = regions_;
}

}  // namespace dimsat
