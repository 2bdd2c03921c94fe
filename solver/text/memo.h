// Remembers long texts. A compiler repeats its assumptions from question to question, and they
// repeat each other's parts, so a text that recurs is no longer parsed, and in a row of them each
// part is built once. The terms come out as they would without it, in the same order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "text/syntax.h"

namespace dimsat::internal {

class ConditionMemo {
 public:
  using Part = uint32_t;

  // Notes that `text` has come, and says whether it has come before and is worth remembering.
  bool Recurs(std::string_view text);
  std::optional<Part> Find(std::string_view text) const;
  // `code` is that of `text`, and has no call. It may forget the texts before it.
  Part Add(std::string_view text, std::span<const Instruction> code);
  const Operand& Lower(TermStore& terms, Part part,
                       absl::FunctionRef<Id(std::string_view)> resolve_name);

 private:
  using Operands = absl::InlinedVector<Part, 4>;
  struct Node {
    Int number;
    std::string name;
    Operands operands;
    Op op;
    // Holds for as long as the store has not been rewound again.
    Operand value;
    uint64_t rewinds = UINT64_MAX;
  };

  absl::flat_hash_set<size_t> seen_;  // Hashes.
  absl::flat_hash_map<std::string, Part> texts_;
  absl::flat_hash_map<std::tuple<Op, int64_t, int64_t, std::string, Operands>, Part> parts_;
  std::vector<Node> nodes_;
  size_t bytes_ = 0;  // Roughly.
};

}  // namespace dimsat::internal
