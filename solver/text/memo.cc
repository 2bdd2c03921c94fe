#include "text/memo.h"

#include <utility>

namespace dimsat::internal {
namespace {

constexpr size_t kMaxSeen = 3000;
constexpr size_t kMaxBytes = size_t{4} << 20;

}  // namespace

bool ConditionMemo::Recurs(std::string_view text) {
  // A short text is quicker to parse, and a very long one would be too deep to build from here.
  if (text.size() < 24 || text.size() > 4096) return false;
  if (seen_.size() == kMaxSeen) seen_.clear();
  return !seen_.insert(absl::Hash<absl::string_view>()({text.data(), text.size()})).second;
}

std::optional<ConditionMemo::Part> ConditionMemo::Find(std::string_view text) const {
  const auto found = texts_.find(absl::string_view(text.data(), text.size()));
  return found == texts_.end() ? std::nullopt : std::optional(found->second);
}

ConditionMemo::Part ConditionMemo::Add(std::string_view text, std::span<const Instruction> code) {
  if (bytes_ > kMaxBytes) *this = {};
  std::vector<Part> stack;
  for (const Instruction& step : code) {
    const auto first = stack.end() - static_cast<ptrdiff_t>(OperandCount(step));
    Operands operands(first, stack.end());
    stack.erase(first, stack.end());
    const auto [entry, is_new] =
        parts_.try_emplace({step.op, static_cast<int64_t>(step.value >> 64),
                            static_cast<int64_t>(step.value), std::string(step.name), operands},
                           static_cast<Part>(nodes_.size()));
    if (is_new) {
      Node& node = nodes_.emplace_back();
      std::tie(node.number, node.name, node.operands, node.op) =
          std::tuple(step.value, step.name, std::move(operands), step.op);
      bytes_ += sizeof(Node) + step.name.size();
    }
    stack.push_back(entry->second);
  }
  bytes_ += text.size();
  return texts_[std::string(text)] = stack[0];
}

const Operand& ConditionMemo::Lower(TermStore& terms, Part part,
                                    absl::FunctionRef<Id(std::string_view)> resolve_name) {
  Node& node = nodes_[part];
  if (node.rewinds == terms.rewinds()) return node.value;
  const size_t held = node.value.number.summands.capacity();
  if (node.operands.empty()) {
    node.value = LowerLeaf(terms, {node.number, node.name, node.op}, resolve_name);
  } else {
    absl::InlinedVector<Operand, 2> operands;
    for (const Part operand : node.operands)
      operands.push_back(Lower(terms, operand, resolve_name));
    Apply(terms, node.op, operands);
    node.value = std::move(operands[0]);
  }
  bytes_ += (node.value.number.summands.capacity() - held) * sizeof(Summand);
  node.rewinds = terms.rewinds();
  return node.value;
}

}  // namespace dimsat::internal
