// What is left of the assumptions for the rungs that search, indexed by what each mentions.
//
// A premise's keys are its symbols and its functions, and premises that share a key are connected.
// One that shares a single key and has others of its own is a dead end: no chain of reasoning
// passes through it, unless the question is about those others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "terms/term_store.h"

namespace dimsat::internal {

class Premises {
 public:
  struct Mark {
    size_t entries;
    size_t links;
    size_t trail;
    size_t changes;
  };

  enum class Sort : uint8_t {
    kAny,
    kLinear,
    kRows,    // A single linear `>=` or `==`, and no dead end unless it starts at the goal.
    kDirect,  // All but disjunctions over many keys, which say next to nothing of any two.
  };

  struct Selection {
    std::vector<Id> premises;
    bool cut_short = false;    // The limit kept out one that is no dead end.
    bool passed_over = false;  // One was of another sort.

    // Puts `goal` in front, where a search expects it.
    std::vector<Id>& After(Id goal) {
      premises.insert(premises.begin(), goal);
      return premises;
    }
  };

  explicit Premises(const TermStore& terms) : terms_(terms) {}

  // Returns its index.
  size_t Add(Id premise);
  void Retire(size_t index);
  // True once it is retired.
  Id operator[](size_t index) const { return entries_[index].live ? entries_[index].term : kTrue; }
  // Indices, oldest first.
  std::vector<size_t> Mentioning(Id symbol) const;
  // True unless exactly one premise has the symbol.
  Id OnlyOneMentioning(Id symbol) const;

  // Up to `limit` premises that are connected to `goal`: the nearest first, of those the simplest,
  // and dead ends last. A limit admits only a few wide disjunctions, and nothing that dwarfs the
  // goal. The work does not grow with the number of other premises.
  Selection Near(Id goal, Sort sort, size_t limit = SIZE_MAX) const;
  std::vector<Id> All() const;
  // For each of `terms`, the place of the first that shared keys connect it to.
  std::vector<size_t> Components(std::span<const Id> terms) const;
  // All the premises, in groups that share no key.
  std::vector<std::vector<Id>> Groups() const;

  Mark mark() const { return {entries_.size(), links_.size(), trail_.size(), changes_.size()}; }
  void Rewind(const Mark& mark);

 private:
  using Key = uint32_t;
  using Keys = absl::InlinedVector<Key, 6>;
  static constexpr uint32_t kEnd = UINT32_MAX;

  struct Entry {
    Id term;
    Keys keys;
    bool live = true;
    bool dead_end = true;
    mutable uint64_t seen = 0;
  };
  // The lists of one key, newest first. They may hold retired premises.
  struct Lists {
    uint32_t all = kEnd;
    uint32_t passages = kEnd;  // Those that are no dead ends.
    uint32_t live = 0;
    mutable uint64_t seen = 0;
  };
  struct Link {
    uint32_t entry;
    uint32_t next;
  };
  struct SavedLists {
    Key key;
    Lists lists;
  };
  struct Change {
    uint32_t entry;
    bool retired;  // Otherwise it stopped being a dead end.
  };
  class Search;

  Key KeyOf(Id symbol) const { return 2 * static_cast<Key>(terms_[symbol].constant); }
  Keys KeysOf(Id term) const;
  Lists& Edit(Key key);
  void Prepend(uint32_t& list, uint32_t entry);
  void OpenIfPassage(uint32_t entry);

  const TermStore& terms_;
  std::vector<Entry> entries_;
  std::vector<Lists> lists_;
  std::vector<Link> links_;
  std::vector<SavedLists> trail_;
  std::vector<Change> changes_;
  mutable uint64_t searches_ = 0;
};

}  // namespace dimsat::internal
