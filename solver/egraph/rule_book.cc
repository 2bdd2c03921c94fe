#include "egraph/rule_book.h"

#include <algorithm>

#include "dimsat/rules.h"

namespace dimsat::internal {
namespace {

// One that does not compile is missing from Statistics, which fails RulesTest.EachOneCompiles.
std::vector<std::shared_ptr<const CompiledRule>> CompileBuiltInRules() {
  std::vector<std::shared_ptr<const CompiledRule>> rules;
  for (const RewriteRule& rule : AllRewriteRules()) {
    auto compiled =
        CompileRule({std::string(rule.name), std::string(rule.left), std::string(rule.right),
                     std::string(rule.guard)},
                    rule.for_indices ? RuleOrigin::kIndices : RuleOrigin::kBuiltIn, nullptr);
    if (compiled.ok()) rules.push_back(*std::move(compiled));
  }
  return rules;
}

}  // namespace

RuleBook::RuleBook() {
  // Never destroyed, which would only slow the exit.
  static const auto* const kBuiltIn = new RuleBook(CompileBuiltInRules());
  *this = *kBuiltIn;
}

RuleBook::RuleBook(std::vector<std::shared_ptr<const CompiledRule>> rules)
    : rules_(std::move(rules)), on_(rules_.size(), true) {
  Index();
}

std::optional<size_t> RuleBook::Find(std::string_view name) const {
  for (size_t i = 0; i < size(); ++i) {
    if (on_[i] && rules_[i]->text.name == name) return i;
  }
  return std::nullopt;
}

void RuleBook::Add(std::shared_ptr<const CompiledRule> rule) {
  rules_.push_back(std::move(rule));
  on_.push_back(true);
  Index();
}

void RuleBook::Turn(size_t index, bool on) {
  on_[index] = on;
  Index();
}

void RuleBook::Index() {
  for (std::vector<uint32_t>& found : by_kind_) found.clear();
  // The user's come first, since a rule that shortens a term ends the search on it.
  for (const bool is_users : {true, false}) {
    for (uint32_t i = 0; i < size(); ++i) {
      if (!on_[i] || (rules_[i]->origin == RuleOrigin::kUser) != is_users) continue;
      for (size_t kind = 0; kind < kKindCount; ++kind) {
        if (rules_[i]->CanMatch(static_cast<Kind>(kind))) by_kind_[kind].push_back(i);
      }
    }
  }
}

std::vector<size_t> RuleBook::Trusted() const {
  std::vector<size_t> trusted;
  for (size_t i = 0; i < size(); ++i) {
    if (on_[i] && rules_[i]->text.trusted) trusted.push_back(i);
  }
  return trusted;
}

const CompiledRule* RuleBook::RuleConstraining(Int function) const {
  for (const size_t i : Trusted()) {
    if (std::ranges::count(rules_[i]->open_functions, function) > 0) return rules_[i].get();
  }
  return nullptr;
}

}  // namespace dimsat::internal
