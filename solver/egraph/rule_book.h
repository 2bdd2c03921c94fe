// The rewrite rules of one solver: those of rules/, and then the user's.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "egraph/pattern.h"

namespace dimsat::internal {

class RuleBook {
 public:
  RuleBook();

  // A rule keeps its index when it is turned off. Copies of the book share the rules.
  size_t size() const { return rules_.size(); }
  const CompiledRule& operator[](size_t index) const { return *rules_[index]; }
  bool is_on(size_t index) const { return on_[index]; }
  // Among those that are on.
  std::optional<size_t> Find(std::string_view name) const;

  void Add(std::shared_ptr<const CompiledRule> rule);
  void Turn(size_t index, bool on);

  // The rules that are on and can match a term of this kind, in the order in which to try them.
  std::span<const uint32_t> For(Kind kind) const { return by_kind_[static_cast<size_t>(kind)]; }

  // Those that are on, and were not proved.
  std::vector<size_t> Trusted() const;
  // A trusted rule that calls the function. No table of values can be checked against such a rule,
  // since it speaks of all arguments.
  const CompiledRule* RuleConstraining(Int function) const;

 private:
  explicit RuleBook(std::vector<std::shared_ptr<const CompiledRule>> rules);
  void Index();

  std::vector<std::shared_ptr<const CompiledRule>> rules_;
  std::vector<bool> on_;
  std::array<std::vector<uint32_t>, kKindCount> by_kind_;
};

// Turns some rules off for its lifetime.
class RulesOff {
 public:
  RulesOff(RuleBook& book, std::vector<size_t> rules) : book_(book), rules_(std::move(rules)) {
    for (const size_t index : rules_) book_.Turn(index, /*on=*/false);
  }
  ~RulesOff() {
    for (const size_t index : rules_) book_.Turn(index, /*on=*/true);
  }
  RulesOff(const RulesOff&) = delete;
  RulesOff& operator=(const RulesOff&) = delete;

 private:
  RuleBook& book_;
  std::vector<size_t> rules_;
};

}  // namespace dimsat::internal
