// An e-graph whose nodes are the store's terms.
//
// The root of each class is its representative. Rebuild restores congruence modulo the normal
// form: a node with an operand that is no longer a root is made again from the roots, and merged
// with the result. Everything in it follows from the assumptions, so stopping early loses
// precision and nothing else. Changes are trailed, and Rewind undoes them.
//
// A tighter bound is pushed to the latest users of its class. If there are many, the others fetch
// it when they are next added, so that a symbol with n users and n bounds does not cost n * n.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "terms/polynomial.h"
#include "terms/value_set.h"

namespace dimsat::internal {

// Why two terms are equal: a rewrite rule's name, or one of these.
using Reason = std::string_view;
inline constexpr Reason kByAssumption = "assumption";
inline constexpr Reason kByCongruence = "congruence";
inline constexpr Reason kByBounds = "bounds";
inline constexpr Reason kByEquation = "solve";
inline constexpr Reason kByCancelling = "cancel";
inline constexpr Reason kByLinearReasoning = "linear";
inline constexpr Reason kBySmt = "smt";

struct Equality {
  Id from;
  Id to;
  Reason reason;
};

// term == scale * base + offset, where `base` leads positive and has no constant and no content.
struct Affine {
  Id base;
  Int scale;
  Int offset;
};
Affine AffineOf(TermStore& terms, Id term);

class EGraph {
 public:
  struct Mark {
    size_t trail;
    size_t uses;
    size_t equalities;
    uint64_t epoch;
    uint32_t deferrals;
    bool contradictory;
  };

  explicit EGraph(TermStore& terms) : terms_(terms) {}

  TermStore& terms() const { return terms_; }

  // Adds `term` and its parts, or brings their bounds up to date.
  void Add(Id term);
  // Prefers `to` as the representative. Adds both.
  void Merge(Id from, Id to, Reason reason);
  // Records that `term` lies in `values`.
  void Narrow(Id term, const ValueSet& values);
  void Rebuild();

  // Merges `fact` with True. The fact, and every form that it is later rewritten to, comes out of
  // TakeAsserted once.
  void Assert(Id fact);
  std::vector<Id> TakeAsserted() { return std::exchange(asserted_, {}); }

  bool contradictory() const { return contradictory_; }
  bool Has(Id term) const { return term < nodes_.size() && nodes_[term].parent != kNoTerm; }
  // Whether Add has nothing to do.
  bool IsCurrent(Id term) const { return Has(term) && nodes_[term].deferrals == deferrals_; }
  // A term that was never added is alone in its class.
  Id Find(Id term) const;
  Id NextMember(Id term) const { return Has(term) ? nodes_[term].next : term; }
  // Whether congruence has replaced `term` by a newer form.
  bool IsStale(Id term) const { return Has(term) && nodes_[term].stale; }
  ValueSet ValuesOf(Id term) const;
  bool IsKnownNonZero(Id term) const;

  // Lets saturation skip the nodes that it has seen under the same assumptions.
  uint64_t StampOf(Id term) const { return nodes_[term].stamp; }
  void Stamp(Id term, uint64_t stamp) { Edit(term).stamp = stamp; }

  std::span<const Equality> equalities() const { return equalities_; }
  // The merges, oldest first, that took `term` to its representative.
  std::vector<Equality> Derivation(Id term) const;

  Mark Checkpoint();
  void Rewind(const Mark& mark);

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Node {
    ValueSet values;  // Of a root.
    uint64_t saved_in = 0;
    uint64_t stamp = 0;
    Id parent = kNoTerm;
    Id next = kNoTerm;  // The members of a class form a ring.
    uint32_t first_use = kNone;
    uint32_t merged_by = kNone;  // The equality that ended its time as a root.
    uint32_t deferrals = 0;      // How many its bounds have caught up with.
    bool stale = false;
    bool asserted = false;
  };
  struct Use {
    Id user;
    uint32_t next;
  };
  struct Saved {
    Id id;
    Node node;
  };

  Node& Edit(Id term);
  void AddUse(Id used, Id user);
  void MarkAsserted(Id term);
  // False if it stopped at the limit.
  bool ScheduleUsers(Id root, size_t limit = SIZE_MAX);
  void CatchUp(Id term, uint32_t deferrals, uint32_t depth);
  void Repair(Id term);
  void Tighten(Id root, const ValueSet& values);
  bool NeedsRemaking(const Term& term) const;
  bool ShouldLead(Id from, Id from_root, Id to_root) const;
  void Trace(Id term, uint32_t before, std::vector<bool>& used) const;

  TermStore& terms_;
  std::vector<Node> nodes_;
  std::vector<Use> uses_;
  std::vector<Equality> equalities_;
  std::vector<Id> pending_;
  std::vector<Id> asserted_;
  std::vector<Saved> trail_;
  uint64_t epoch_ = 0;  // 0 outside every checkpoint, where nothing is trailed.
  uint64_t last_epoch_ = 0;
  uint32_t deferrals_ = 0;  // Bounds that did not reach all their users.
  bool contradictory_ = false;
};

}  // namespace dimsat::internal
