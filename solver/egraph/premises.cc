#include "egraph/premises.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace dimsat::internal {

// Breadth first from a goal's keys.
class Premises::Search {
 public:
  Search(const Premises& owner, Sort sort, size_t limit)
      : owner_(owner), sort_(sort), limit_(limit), stamp_(++owner.searches_) {}

  Selection From(Id goal) && {
    if (limit_ != SIZE_MAX) longest_ = kShortPremise + 4 * owner_.terms_[goal].size;
    Reach(owner_.KeysOf(goal));
    // Should the lookahead run out, the latest symbols are the likeliest to matter.
    std::reverse(reached_.begin(), reached_.end());
    for (const Key key : reached_) {
      if (owner_.lists_[key].live == 1) Gather(owner_.lists_[key].all);
    }
    for (size_t done = 0; done < reached_.size() && !selection_.cut_short;) {
      for (; done < reached_.size(); ++done) Gather(owner_.lists_[reached_[done]].passages);
      selection_.cut_short = !Take();
    }
    if (sort_ == Sort::kRows) return std::move(selection_);
    for (size_t i = 0; i < reached_.size() && selection_.premises.size() < limit_; ++i) {
      if (owner_.lists_[reached_[i]].live > 1) Gather(owner_.lists_[reached_[i]].all);
      Take();
    }
    return std::move(selection_);
  }

 private:
  static constexpr size_t kFewKeys = 3;
  static constexpr size_t kMaxWide = 4;
  static constexpr uint32_t kShortPremise = 256;
  // How many premises are looked at for each that may be taken: of one key, and in all.
  static constexpr size_t kLookahead = 8;
  static constexpr size_t kTotalLookahead = 32;

  struct Candidate {
    bool has_new_key;
    uint32_t size;
    uint32_t entry;
  };

  bool IsNew(Key key) const { return owner_.lists_[key].seen != stamp_; }

  void Reach(const Keys& keys) {
    for (const Key key : keys) {
      if (key >= owner_.lists_.size() || !IsNew(key)) continue;
      owner_.lists_[key].seen = stamp_;
      if (owner_.lists_[key].live > 0) reached_.push_back(key);
    }
  }

  bool IsWideDisjunction(const Entry& entry) const {
    return entry.keys.size() > kFewKeys && owner_.terms_[entry.term].kind == Kind::kOr;
  }

  bool IsOfSort(const Entry& entry) const {
    const Term& term = owner_.terms_[entry.term];
    if (sort_ == Sort::kDirect) return !IsWideDisjunction(entry);
    if (sort_ == Sort::kRows && term.kind != Kind::kNonNegative && term.kind != Kind::kZero)
      return false;
    return sort_ == Sort::kAny || !term.is_nonlinear;
  }

  void Gather(uint32_t link) {
    for (size_t count = 0; link != kEnd && count / kLookahead < limit_; ++count) {
      if (looked_at_++ / kTotalLookahead >= limit_) return;
      const uint32_t index = owner_.links_[link].entry;
      const Entry& entry = owner_.entries_[index];
      link = owner_.links_[link].next;
      if (!entry.live || std::exchange(entry.seen, stamp_) == stamp_) continue;
      if (owner_.terms_[entry.term].size > longest_) continue;
      if (!IsOfSort(entry)) {
        selection_.passed_over = true;
        continue;
      }
      if (IsWideDisjunction(entry) && limit_ != SIZE_MAX && ++wide_ > kMaxWide) continue;
      const bool has_new_key = std::ranges::any_of(entry.keys, [&](Key key) { return IsNew(key); });
      candidates_.push_back({has_new_key, owner_.terms_[entry.term].size, index});
    }
  }

  // False if some found no room. Of two that are alike, the later tends to be the stronger.
  bool Take() {
    const size_t count = std::min(candidates_.size(), limit_ - selection_.premises.size());
    const auto before = [](const Candidate& a, const Candidate& b) {
      return std::tie(a.has_new_key, a.size, b.entry) < std::tie(b.has_new_key, b.size, a.entry);
    };
    std::nth_element(candidates_.begin(), candidates_.begin() + count, candidates_.end(), before);
    std::sort(candidates_.begin(), candidates_.begin() + count, before);
    for (const Candidate& candidate : std::span(candidates_.data(), count)) {
      selection_.premises.push_back(owner_.entries_[candidate.entry].term);
      if (candidate.has_new_key) Reach(owner_.entries_[candidate.entry].keys);
    }
    const bool took_all = count == candidates_.size();
    candidates_.clear();
    return took_all;
  }

  const Premises& owner_;
  const Sort sort_;
  const size_t limit_;
  const uint64_t stamp_;
  absl::InlinedVector<Key, 32> reached_;
  absl::InlinedVector<Candidate, 32> candidates_;
  Selection selection_;
  size_t wide_ = 0;
  uint32_t longest_ = UINT32_MAX;
  size_t looked_at_ = 0;
};

// Symbols have the even keys, and functions the odd ones.
Premises::Keys Premises::KeysOf(Id term) const {
  Keys keys = terms_.SymbolsOf({&term, 1});
  for (Key& key : keys) key = KeyOf(key);
  if (terms_.functions().empty()) return keys;
  for (const Id part : terms_.PartsOf({&term, 1})) {
    if (terms_[part].kind != Kind::kCall) continue;
    const Key key = 2 * static_cast<Key>(terms_[terms_[part].operand(0)].constant) + 1;
    if (std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
  }
  return keys;
}

Premises::Lists& Premises::Edit(Key key) {
  if (lists_.size() <= key) lists_.resize(2 * size_t{key} + 16);
  trail_.push_back({key, lists_[key]});
  return lists_[key];
}

void Premises::Prepend(uint32_t& list, uint32_t entry) {
  links_.push_back({entry, list});
  list = static_cast<uint32_t>(links_.size() - 1);
}

void Premises::OpenIfPassage(uint32_t index) {
  Entry& entry = entries_[index];
  if (!entry.dead_end) return;
  const auto shared =
      std::ranges::count_if(entry.keys, [&](Key key) { return lists_[key].live > 1; });
  if (shared < std::min<ptrdiff_t>(2, std::ssize(entry.keys))) return;
  entry.dead_end = false;
  changes_.push_back({index, false});
  for (const Key key : entry.keys) Prepend(Edit(key).passages, index);
}

size_t Premises::Add(Id premise) {
  Keys keys = KeysOf(premise);
  // A repeat is found through its rarest key.
  const auto uses = [&](Key key) { return key < lists_.size() ? lists_[key].live : 0; };
  const auto* const rarest = std::ranges::min_element(keys, {}, uses);
  if (rarest != keys.end() && uses(*rarest) > 0) {
    constexpr int kMaxCompared = 64;
    uint32_t link = lists_[*rarest].all;
    for (int count = 0; link != kEnd && count < kMaxCompared; ++count, link = links_[link].next) {
      if ((*this)[links_[link].entry] == premise) return links_[link].entry;
    }
  }

  const auto index = static_cast<uint32_t>(entries_.size());
  absl::InlinedVector<uint32_t, 6> affected;
  for (const Key key : keys) {
    Lists& lists = Edit(key);
    if (++lists.live == 2) affected.push_back(links_[lists.all].entry);
    Prepend(lists.all, index);
  }
  entries_.push_back({premise, std::move(keys)});
  affected.push_back(index);
  for (const uint32_t entry : affected) OpenIfPassage(entry);
  return index;
}

// No list starts with a retired premise.
void Premises::Retire(size_t index) {
  entries_[index].live = false;
  changes_.push_back({static_cast<uint32_t>(index), true});
  for (const Key key : entries_[index].keys) {
    Lists& lists = Edit(key);
    --lists.live;
    for (uint32_t* list : {&lists.all, &lists.passages}) {
      while (*list != kEnd && !entries_[links_[*list].entry].live) *list = links_[*list].next;
    }
  }
}

std::vector<size_t> Premises::Mentioning(Id symbol) const {
  const Key key = KeyOf(symbol);
  std::vector<size_t> found;
  if (key >= lists_.size()) return found;
  for (uint32_t link = lists_[key].all; link != kEnd; link = links_[link].next) {
    if (entries_[links_[link].entry].live) found.push_back(links_[link].entry);
  }
  std::reverse(found.begin(), found.end());
  return found;
}

Id Premises::OnlyOneMentioning(Id symbol) const {
  const Key key = KeyOf(symbol);
  if (key >= lists_.size() || lists_[key].live != 1) return kTrue;
  return entries_[links_[lists_[key].all].entry].term;
}

Premises::Selection Premises::Near(Id goal, Sort sort, size_t limit) const {
  return entries_.empty() ? Selection() : Search(*this, sort, limit).From(goal);
}

std::vector<Id> Premises::All() const {
  std::vector<Id> all;
  for (const Entry& entry : entries_) {
    if (entry.live) all.push_back(entry.term);
  }
  return all;
}

std::vector<size_t> Premises::Components(std::span<const Id> terms) const {
  std::vector<size_t> leader(terms.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](size_t i) {
    while (leader[i] != i) i = leader[i] = leader[leader[i]];
    return i;
  };
  absl::flat_hash_map<Key, size_t> first_with;
  for (size_t i = 0; i < terms.size(); ++i) {
    for (const Key key : KeysOf(terms[i])) {
      const size_t own = find(i);
      const size_t other = find(first_with.try_emplace(key, i).first->second);
      leader[std::max(own, other)] = std::min(own, other);
    }
  }
  for (size_t i = 0; i < terms.size(); ++i) leader[i] = find(i);
  return leader;
}

std::vector<std::vector<Id>> Premises::Groups() const {
  const std::vector<Id> all = All();
  std::vector<size_t> places = Components(all);
  std::vector<std::vector<Id>> groups;
  for (size_t i = 0; i < all.size(); ++i) {
    if (places[i] == i) {
      places[i] = groups.size();
      groups.emplace_back();
    } else {
      places[i] = places[places[i]];
    }
    groups[places[i]].push_back(all[i]);
  }
  return groups;
}

void Premises::Rewind(const Mark& mark) {
  for (; changes_.size() > mark.changes; changes_.pop_back()) {
    Entry& entry = entries_[changes_.back().entry];
    (changes_.back().retired ? entry.live : entry.dead_end) = true;
  }
  for (; trail_.size() > mark.trail; trail_.pop_back())
    lists_[trail_.back().key] = trail_.back().lists;
  links_.resize(mark.links);
  entries_.resize(mark.entries);
}

}  // namespace dimsat::internal
