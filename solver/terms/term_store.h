// Immutable, hash-consed terms: two terms are identical exactly if their ids are. A term's id is
// greater than those of its operands. Terms are built through normal_form.h, not directly.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "terms/integer.h"
#include "terms/interruption.h"
#include "terms/kind.h"
#include "terms/user_function.h"

namespace dimsat::internal {

using Id = uint32_t;
using Ids = absl::InlinedVector<Id, 6>;

inline constexpr Id kFalse = 0;
inline constexpr Id kTrue = 1;
inline constexpr Id kZeroTerm = 2;
inline constexpr Id kOneTerm = 3;  // Also the empty monomial.
inline constexpr Id kNoTerm = UINT32_MAX;

inline constexpr uint32_t kMaxTermSize = 50000;  // Nodes, written out as a tree.
inline constexpr uint32_t kMaxTermDepth = 400;
inline constexpr size_t kMaxSummands = 2000;
inline constexpr size_t kMaxDegree = 64;

struct Term {
  Int constant;  // Of a sum; for a symbol, its index.
  const Id* operand_data;
  const Int* coefficients;  // Of a sum.
  uint64_t symbol_filter;   // Bit (index % 64) of each symbol inside, and one for each function.
  uint32_t hash;            // For a symbol, that of its name.
  uint32_t operand_count;
  uint32_t size;
  Id id;
  uint16_t depth;
  Kind kind;
  bool is_nonlinear;      // Has a product, or may be undefined.
  bool may_be_undefined;  // Divides by something that is not a constant.

  std::span<const Id> operands() const { return {operand_data, operand_count}; }
  Id operand(size_t index) const { return operand_data[index]; }
  bool is_predicate() const { return kind >= Kind::kNonNegative; }
  bool is_number() const { return kind == Kind::kSum && operand_count == 0; }
  // A number, True or False.
  bool is_constant() const { return operand_count == 0 && kind != Kind::kSymbol; }
};

enum class Origin : uint8_t {
  kNamed,
  kFresh,
  kAuxiliary,  // Stands for a quotient, and never reaches the user.
};

struct Symbol {
  std::string name;
  Id id;
  Domain domain;
  Origin origin;
};

// References to terms stay valid until the store is rewound past them.
class TermStore {
 public:
  struct Mark {
    size_t terms;
    size_t symbols;
    size_t block;
    size_t used;
  };

  TermStore();

  const Term& operator[](Id id) const { return *terms_[id]; }
  size_t size() const { return terms_.size(); }

  Id Intern(Kind kind, std::span<const Id> operands, std::span<const Int> coefficients = {},
            Int constant = 0);
  Id Number(Int value) { return Intern(Kind::kSum, {}, {}, Checked(value)); }

  // `name` must be unused. Auxiliary symbols cannot be found by name.
  Id Declare(std::string name, Domain domain, Origin origin);
  std::optional<Id> FindSymbol(std::string_view name) const {
    const Id found = table_[SlotOfSymbol(name)];
    return found != kNoTerm ? std::optional(found) : std::nullopt;
  }
  const Symbol& symbol(Id id) const { return symbols_[static_cast<size_t>(terms_[id]->constant)]; }
  std::span<const Symbol> symbols() const { return symbols_; }

  // Functions are never dropped. Copies of a solver share them.
  void AddFunction(std::shared_ptr<const UserFunction> function) {
    functions_.push_back(std::move(function));
  }
  // Its index.
  std::optional<Int> FindFunction(std::string_view name) const;
  const UserFunction& function(Int index) const { return *functions_[static_cast<size_t>(index)]; }
  const UserFunction& function_of(const Term& call) const {
    return function(terms_[call.operand(0)]->constant);
  }
  std::span<const std::shared_ptr<const UserFunction>> functions() const { return functions_; }

  // The symbols inside `roots`, in the order of their declaration.
  Ids SymbolsOf(std::span<const Id> roots) const;
  // `roots` and all that is inside them, each once, in the order of their ids.
  std::vector<Id> PartsOf(std::span<const Id> roots) const;
  bool Contains(Id term, Id part) const;

  Mark mark() const { return {terms_.size(), symbols_.size(), block_, used_}; }
  // Drops every term and symbol made since `mark`.
  void Rewind(const Mark& mark);
  uint64_t rewinds() const { return rewinds_; }

  // Here because every search has the store at hand.
  Interruption& interruption() { return interruption_; }

 private:
  // Where it is in the table, or would be.
  size_t SlotOfSymbol(std::string_view name) const;
  // Room for a term and its lists. It has the next id, and is not in the store until entered.
  Term& Start(Kind kind, Int constant, uint32_t hash, size_t list_bytes);
  Id Enter(const Term& term, size_t slot);
  std::byte* Allocate(size_t bytes);
  void FindBlock(size_t bytes);
  void Grow();

  std::vector<const Term*> terms_;
  std::vector<Id> table_;  // Open addressing, filled in id order so that Rewind can undo it.
  std::vector<Symbol> symbols_;
  std::vector<std::shared_ptr<const UserFunction>> functions_;

  struct Block {
    std::unique_ptr<std::byte[]> bytes;
    size_t size;
  };
  std::vector<Block> blocks_;
  size_t block_ = 0;
  size_t used_ = 0;
  uint64_t rewinds_ = 0;
  Interruption interruption_;
};

// Limits a recursion that the depth of one term does not.
class NestedCall {
 public:
  explicit NestedCall(uint32_t& depth) : depth_(depth) {
    if (depth_ >= kMaxTermDepth) throw LimitExceeded{Fault::kTooDeep};
    ++depth_;
  }
  ~NestedCall() { --depth_; }
  NestedCall(const NestedCall&) = delete;
  NestedCall& operator=(const NestedCall&) = delete;

 private:
  uint32_t& depth_;
};

// Drops the terms made during its lifetime. Nothing may keep their ids.
class ScratchTerms {
 public:
  explicit ScratchTerms(TermStore& terms) : terms_(terms), mark_(terms.mark()) {}
  ~ScratchTerms() { terms_.Rewind(mark_); }
  ScratchTerms(const ScratchTerms&) = delete;
  ScratchTerms& operator=(const ScratchTerms&) = delete;

 private:
  TermStore& terms_;
  TermStore::Mark mark_;
};

}  // namespace dimsat::internal
