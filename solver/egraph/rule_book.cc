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
  static const auto kBuiltIn = CompileBuiltInRules();
  rules_ = kBuiltIn;
  on_.assign(rules_.size(), true);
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
  for (size_t kind = 0; kind < kKindCount; ++kind) {
    std::vector<uint32_t>& found = by_kind_[kind];
    found.clear();
    for (uint32_t i = 0; i < size(); ++i) {
      if (on_[i] && rules_[i]->CanMatch(static_cast<Kind>(kind))) found.push_back(i);
    }
    // The user's come first, since a rule that shortens a term ends the search on it.
    std::stable_partition(found.begin(), found.end(),
                          [&](uint32_t i) { return rules_[i]->origin == RuleOrigin::kUser; });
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
