// A compiler prints a graph as a tree, so its text says the same things again and again. Here each
// group, which is a call or something in parentheses, is read once and built once for a text. The
// terms come out as they would without that, in the same order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "text/syntax.h"

namespace dimsat::internal {

class Groups {
 public:
  // As ParseText, but a name in `code` may stand for a group that came before it.
  absl::Status Parse(std::string_view text, Grammar grammar, std::vector<Instruction>& code,
                     const TermStore& terms);
  // As Lower, for the code of the latest text.
  void Lower(TermStore& terms, std::span<const Instruction> code,
             absl::FunctionRef<Id(std::string_view)> resolve_name, std::vector<Operand>& stack);
  // Whether all of that code is a group, its repeat and a comparison.
  bool ComparesWithItself(std::span<const Instruction> code) const;

 private:
  class Reader;

  struct Group {
    std::string_view text;
    uint32_t end;  // Of its code.
    bool is_condition;
    bool repeats = false;
    uint32_t value = 0;  // Its place in `values_`, if it repeats.
  };

  void Forget();

  std::vector<Group> groups_;  // In the order of their ends.
  std::vector<Operand> values_;
  // By how a group starts, since where it ends is known only once it has been read. Groups are
  // numbered on from text to text, which saves clearing this.
  std::array<size_t, 256> latest_ = {};
  size_t first_number_ = 1;
};

}  // namespace dimsat::internal
