#include "egraph/extraction.h"

#include <cstdint>

#include "terms/kind_info.h"

namespace dimsat::internal {
namespace {

constexpr int kMaxMembersExtracted = 12;
// Forms that a class has had lead to the classes of earlier queries, and so on back to the first.
constexpr int kMaxDetours = 16;

class Extractor {
 public:
  explicit Extractor(Facts& facts)
      : graph_(facts.graph()), terms_(graph_.terms()), substitution_(facts.substitution()) {}

  // kNoTerm for a class that is being extracted further up.
  Id Best(Id term) {
    const Id root = graph_.Find(term);
    if (terms_[root].is_constant()) return root;
    if (const auto [found, is_new] = best_.try_emplace(root, kNoTerm); !is_new)
      return found->second;
    const NestedCall call(depth_);
    Id best = substitution_.WithoutAuxiliaries(root);
    const auto consider = [&](Id member) {
      const int detour = member != root ? 1 : 0;
      if (detours_ + detour > kMaxDetours) return;
      detours_ += detour;
      const Id candidate = FromBestOperands(member);
      detours_ -= detour;
      if (candidate != kNoTerm && candidate != best && Cost(candidate) < Cost(best))
        best = candidate;
    };
    Id member = root;
    for (int seen = 0; seen < kMaxMembersExtracted && (seen == 0 || member != root); ++seen) {
      consider(member);
      member = graph_.NextMember(member);
    }
    if (term != root) consider(term);
    return best_[root] = best;
  }

  // Roughly the length in print, with a penalty on what an answer should avoid.
  int64_t Cost(Id id) {
    const Term& term = terms_[id];
    if (term.is_constant()) return 1;
    if (term.kind == Kind::kSymbol) {
      const Elimination* elimination = substitution_.EliminationOf(id);
      const bool replaced = elimination != nullptr && elimination->auxiliary == kNoTerm;
      return 2 + (replaced ? 16 : 0) + (terms_.symbol(id).origin == Origin::kFresh ? 64 : 0);
    }
    if (const auto found = costs_.find(id); found != costs_.end()) return found->second;
    int64_t cost = term.operand_count - 1;
    for (const Id operand : term.operands()) cost += Cost(operand);
    if (term.kind == Kind::kSum) {
      cost += term.constant != 0 ? 1 : 0;
      for (size_t i = 0; i < term.operand_count; ++i)
        cost += Magnitude(term.coefficients[i]) != 1 ? 1 : 0;
    } else {
      cost += InfoOf(term.kind).length;
    }
    return costs_[id] = cost;
  }

 private:
  Id FromBestOperands(Id member) {
    const Term& term = terms_[member];
    if (term.kind == Kind::kSymbol) return substitution_.WithoutAuxiliaries(member);
    Ids operands;
    for (const Id operand : term.operands()) {
      operands.push_back(Best(operand));
      if (operands.back() == kNoTerm) return kNoTerm;
    }
    return Remake(terms_, member, operands);
  }

  const EGraph& graph_;
  TermStore& terms_;
  Substitution& substitution_;
  TermMap best_;
  absl::flat_hash_map<Id, int64_t> costs_;
  uint32_t depth_ = 0;
  int detours_ = 0;
};

}  // namespace

Id Extract(Facts& facts, Id term) {
  Extractor extractor(facts);
  const Id best = extractor.Best(term);
  return extractor.Cost(term) < extractor.Cost(best) ? term : best;
}

}  // namespace dimsat::internal
