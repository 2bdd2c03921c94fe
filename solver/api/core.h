// What lies behind the public handles.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "dimsat/solver.h"
#include "dimsat/stack_room.h"
#include "ladder/prover.h"
#include "text/groups.h"
#include "text/memo.h"
#include "text/syntax.h"

namespace dimsat::internal {

// Signed symbols that ended with their scope. Text that names one still means it.
class EndedSymbols {
 public:
  void Add(std::string_view name) { latest_.emplace_back(name); }
  void Remove(std::string_view name) {
    if (!names().empty()) names_.erase(std::string(name));
  }
  void Clear() {
    latest_.clear();
    names_.clear();
  }
  const std::set<std::string, std::less<>>& names() {
    for (; !latest_.empty(); latest_.pop_back()) names_.insert(std::move(latest_.back()));
    return names_;
  }

 private:
  // They join the set when it is next read, since a batch clears it first.
  std::vector<std::string> latest_;
  std::set<std::string, std::less<>> names_;
};

struct Core : Workspace {
  Prover prover{*this};
  std::vector<Era*> open_eras;  // The root, then each open scope.
  std::map<std::string, int64_t, std::less<>> fresh_counts;
  EndedSymbols ended_signed;
  Statistics statistics;
  // Kept between parses, to save their allocations.
  std::vector<Instruction> code;
  std::vector<Operand> stack;
  Groups groups;
  ConditionMemo conditions;
};

// The symbol called `name`, declared on first use. Empty if the name cannot be such a symbol's.
std::optional<Id> SymbolNamed(Core& core, std::string_view name, Domain domain,
                              Origin origin = Origin::kNamed);
// Declares the symbols of `expr`, and checks that it is ok() and that its functions are declared.
absl::Status Admit(Core& core, const Expr& expr);

// The user's symbols, and the parts of the assumptions in scope.
std::vector<Id> StatedTerms(const Core& core);
// Does the work of a public call that searches.
template <typename Work>
auto Query(Core& core, const Work& work) {
  auto result = WithStackRoom(work);
  // What an interrupted call failed to prove must not be remembered as unprovable.
  if (std::exchange(core.terms.interruption().fired, false)) core.prover.ForgetAnswers();
  return result;
}

// The terms made while one scope was innermost. Each handle holds the era in which it was made,
// each era its parent, and the root the core. So a scope that ends as the only holder of its era
// can drop those terms.
struct Era : std::enable_shared_from_this<Era> {
  std::shared_ptr<Era> parent;
  std::unique_ptr<Core> owned;
  Core* core = nullptr;
  TermStore::Mark start = {};
  bool open = true;
};

// Call after assumptions have been made again, from the era at `first` on. What an outer one now
// rests on was made while the inner ones were open, so those must not drop it when they end.
inline void KeepTermsSoFar(Core& core, size_t first) {
  for (size_t i = first + 1; i < core.open_eras.size(); ++i)
    core.open_eras[i]->start = core.terms.mark();
}

struct Access {
  static Fault FaultOf(const Handle& handle) { return handle.fault_; }
  static Core* CoreOf(const Handle& handle) { return handle.era_ ? handle.era_->core : nullptr; }
  // Why `handle` cannot be used with `core`, if it cannot.
  static Fault FaultIn(const Core& core, const Handle& handle) {
    const bool is_foreign = handle.era_ != nullptr && handle.era_->core != &core;
    return is_foreign ? Fault::kMixedSolvers : handle.fault_;
  }

  static Partial Read(Core& core, const Dim& dim) {
    return dim.era_ ? Unpack(dim) : Partial{core.terms.Number(dim.bits_)};
  }
  static Partial Read(Core& /*core*/, const Predicate& predicate) {
    return predicate.era_ ? Unpack(predicate) : Partial{predicate.bits_ != 0 ? kTrue : kFalse};
  }
  // `handle` is not a constant.
  static Partial Unpack(const Handle& handle) {
    const auto bits = static_cast<uint64_t>(handle.bits_);
    return {static_cast<Id>(bits), static_cast<Id>(bits >> 32)};
  }

  template <typename T>
  static T Wrap(Core& core, Partial partial) {
    T result;
    const Term& term = core.terms[partial.term];
    if (term.is_constant() && partial.defined == kTrue && Fits64(term.constant)) {
      result.bits_ = partial.term == kTrue ? 1 : static_cast<int64_t>(term.constant);
    } else {
      result.era_ = core.open_eras.back()->shared_from_this();
      result.bits_ = static_cast<int64_t>(uint64_t{partial.defined} << 32 | partial.term);
    }
    return result;
  }

  template <typename T>
  static T Failed(Fault fault) {
    T result;
    result.fault_ = fault;
    return result;
  }
};

}  // namespace dimsat::internal
