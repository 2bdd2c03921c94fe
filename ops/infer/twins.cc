#include "infer/twins.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace dimsat::internal {
namespace {

constexpr int kMaxTwinDepth = 8;

// Empty unless every element is known exactly.
std::string KeyOfElements(const Symbolic& value) {
  if (value.elements().empty()) return "";
  std::string key = value.Like().ToString();
  for (const Element& element : value.elements()) {
    if (const std::optional<Dim> integer = element.dim()) {
      key += ";" + integer->ToString();
    } else if (const std::optional<double> number = element.number()) {
      absl::StrAppendFormat(&key, ";%a", *number);
    } else {
      return "";
    }
  }
  return key;
}

}  // namespace

bool Twins::IsRepeatable(const Node& node) const {
  return node.regions.empty() && node.function < 0 && !node.inputs.empty() &&
         !values_.has_overwrites() && !dialect_.IsInPlace(node.op) &&
         dialect_.Find(node.domain, node.op) != nullptr && dialect_.contents_from != nullptr &&
         dialect_.contents_from(node.op) != ContentsFrom::kChance;
}

void Twins::NoteSourceOfSymbols(const Node& node) {
  if (IsRepeatable(node)) waiting_[node.op].push_back(&node);
}

const Node* Twins::EarlierTwinOf(const Node& node) {
  const auto kin = waiting_.empty() ? waiting_.end() : waiting_.find(node.op);
  if (kin == waiting_.end() || !IsRepeatable(node)) return nullptr;
  if (producers_.empty()) {
    producers_.resize(graph_.values.size());
    for (const Node& producer : graph_.main.nodes) {
      for (const ValueId id : producer.outputs) {
        if (id != kAbsent) producers_[id] = &producer;
      }
    }
  }
  for (const Node* source : std::exchange(kin->second, {}))
    sources_.emplace(KeyOf(*source, 0), source);
  const auto found = sources_.find(KeyOf(node, 0));
  return found != sources_.end() ? found->second : nullptr;
}

std::string Twins::KeyOf(const Node& node, int depth) {
  std::string key = node.Fingerprint();
  for (const ValueId id : node.inputs) absl::StrAppend(&key, NumberOf(id, depth), ",");
  return key;
}

int64_t Twins::NumberOf(ValueId id, int depth) {
  if (id == kAbsent) return kAbsent;
  if (const auto found = numbers_.find(id); found != numbers_.end()) return found->second;
  std::string key = KeyOfElements(values_.Read(id));
  const Node* producer = producers_[id];
  if (key.empty() && producer != nullptr && depth < kMaxTwinDepth && IsRepeatable(*producer)) {
    key = KeyOf(*producer, depth + 1);
    absl::StrAppend(&key, "#",
                    std::ranges::find(producer->outputs, id) - producer->outputs.begin());
  }
  const int64_t number = key.empty() ? id : by_key_.try_emplace(std::move(key), id).first->second;
  return numbers_[id] = number;
}

}  // namespace dimsat::internal
