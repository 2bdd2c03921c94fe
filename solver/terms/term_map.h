// Bottom-up rewriting of a term, with each shared part visited once.
#pragma once

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "terms/normal_form.h"

namespace dimsat::internal {

using TermMap = absl::flat_hash_map<Id, Id>;

// Rewrites `term` to rebuild(term, its rewritten operands). Parts that `affected` rejects are kept,
// and entries already in `memo` are taken as they are.
template <typename Affected, typename Rebuild>
Id MapTerm(const TermStore& terms, Id term, TermMap& memo, const Affected& affected,
           const Rebuild& rebuild) {
  if (!affected(terms[term])) return term;
  if (const auto found = memo.find(term); found != memo.end()) return found->second;
  Ids operands;
  for (const Id operand : terms[term].operands()) {
    operands.push_back(MapTerm(terms, operand, memo, affected, rebuild));
  }
  const Id result = rebuild(term, operands);
  memo.emplace(term, result);
  return result;
}

}  // namespace dimsat::internal
