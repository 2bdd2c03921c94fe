// Equality saturation near one term: the rules are applied to its class and, first, to the classes
// under it, until none adds an equality or the budget is spent.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "egraph/facts.h"
#include "egraph/matcher.h"
#include "egraph/rule_book.h"

namespace dimsat::internal {

class Saturation {
 public:
  static constexpr uint64_t kStampsPerVersion = 4;

  struct Options {
    // Nodes that carry this stamp, or a greater one of its kStampsPerVersion, are not visited
    // again.
    uint64_t stamp;
    int64_t matches;
    const RuleBook& rules;
    // Counts merges, by index in the book, and is extended to the book's size.
    std::vector<int64_t>& firings;
    // The rules for indices are used only where remainders stay whole.
    Remainders remainders = Remainders::kExpanded;
  };

  // Asked about each guard, with the kind of the term that would be rewritten.
  using Proves = absl::FunctionRef<bool(Id, Kind)>;

  Saturation(Facts& facts, const Options& options, Proves proves)
      : facts_(facts),
        graph_(facts.graph()),
        terms_(graph_.terms()),
        options_(options),
        proves_(proves) {
    options.firings.resize(options.rules.size());
  }

  void SaturateClass(Id term);
  // For an assumption, whose class is all of True.
  void SaturateNode(Id term);

  bool exhausted() const { return options_.matches <= 0; }

 private:
  bool IsDone(Id term) const {
    return graph_.StampOf(term) - options_.stamp <
           kStampsPerVersion - options_.stamp % kStampsPerVersion;
  }
  bool Cancel(const Term& quotient);
  bool Try(size_t index, Id subject, const Match& match, const Site& site);
  std::optional<Polynomial> Cofactor(const Polynomial& left, Id subject, const Site& site);
  Id Side(std::span<const Instruction> code, const Match& match);

  Facts& facts_;
  EGraph& graph_;
  TermStore& terms_;
  Options options_;
  Proves proves_;
  std::vector<Operand> stack_;
  uint32_t depth_ = 0;
};

}  // namespace dimsat::internal
