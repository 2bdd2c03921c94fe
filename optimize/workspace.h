// What the rewrites share: the draft, what is proved of its values, and the record of changes.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "dimsat/infer_again.h"
#include "dimsat/optimize.h"

namespace dimsat::optimizer {

// Whether it is that op of the default domain.
bool Is(const DraftNode& node, std::string_view op);
// The same for any of `ops`, which are separated by spaces.
bool IsAnyOf(const DraftNode& node, std::string_view ops);
// Text that two nodes share only if they do the same to their operands.
std::string Fingerprint(const DraftNode& node);

using UseCounts = absl::flat_hash_map<ValueId, int>;

class Workspace {
 public:
  Workspace(const Graph& graph, const Inference& given, Unconditional& sure, Optimization& result,
            bool explains);

  const Graph& graph() const { return graph_; }
  Draft& draft() { return result_.draft; }
  Solver& solver() { return inference_.solver; }
  // Of the default domain.
  int opset() const { return opset_; }
  bool HasRule(const DraftNode& node) const;
  // Whether it is the first to refuse some sizes. Its result is only known where it does not, so a
  // rewrite could make the model run, on nonsense, at those sizes too.
  bool IsGuard(const DraftNode& node) const;
  // See plain_ranks.h.
  bool HasPlainRank(ValueId id) const { return id < std::ssize(is_plain_) && is_plain_[id]; }

  // Unknown for kAbsent, and for what must be withheld. The reference lasts.
  const Symbolic& operator[](ValueId id) const { return id == kAbsent ? unknown_ : values_[id]; }

  // These two remember their answers.
  Dim Simplify(const Dim& dim);
  bool Proves(const Predicate& claim);
  bool Equal(const Dim& a, const Dim& b);
  bool SameShape(ValueId a, ValueId b);
  // A number that is the same for formulas with one simplest form.
  int64_t NumberOf(const Dim& dim);
  // The same for small tensors with equal elements. Empty unless all are known exactly.
  std::string KeyOf(const Symbolic& tensor);
  // The elements as integers, or nothing unless all are known.
  std::optional<std::vector<Dim>> IntegersOf(ValueId id);

  std::string UnusedName(std::string_view stem);
  ValueId NewValue(Symbolic known);
  // An initializer of the model, made once. kAbsent unless the elements are constants.
  ValueId Store(const Symbolic& tensor);
  ValueId StoreInts(const std::vector<int64_t>& elements);

  // Later uses of `old` are of `by`, which must be in scope wherever `old` is.
  void Replace(ValueId old, ValueId by) { replacements_[old] = by; }
  ValueId Resolve(ValueId id) const;
  void ResolveOperands(DraftNode& node) const;
  // Visits the nodes in order, each after those inside it and with its operands resolved. Drops
  // those for which `stays` says false.
  void Filter(absl::FunctionRef<bool(DraftNode&)> stays) { Filter(draft().main, stays); }
  // It resolves all operands too.
  UseCounts CountUses();

  // `fact` is called only if explanations are wanted.
  void Note(const DraftNode& node, std::string_view action, absl::FunctionRef<std::string()> fact);
  const std::string& NameOf(ValueId id) const { return result_.draft.values[id].name; }

 private:
  struct FormHash {
    size_t operator()(const internal::Handle& x) const { return absl::HashOf(x.Hash()); }
  };
  struct SameForm {
    template <typename T>
    bool operator()(const T& a, const T& b) const {
      return a.SameAs(b);
    }
  };

  void Filter(DraftRegion& region, absl::FunctionRef<bool(DraftNode&)> stays);

  const Graph& graph_;
  Inference& inference_;
  Optimization& result_;
  const bool explains_;
  int opset_ = 0;
  const Symbolic unknown_;
  std::deque<Symbolic> values_;
  std::vector<ValueId> replacements_;
  const std::vector<bool> is_plain_;
  absl::flat_hash_set<std::string> names_;
  absl::flat_hash_set<std::string> guards_;
  absl::flat_hash_map<std::string, int64_t> suffixes_;
  absl::flat_hash_map<std::string, ValueId> stored_;
  absl::flat_hash_map<Dim, Dim, FormHash, SameForm> simplified_;
  absl::flat_hash_map<Dim, int64_t, FormHash, SameForm> numbers_;
  absl::flat_hash_map<Predicate, bool, FormHash, SameForm> proved_;
};

}  // namespace dimsat::optimizer
