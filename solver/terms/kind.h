// The kinds of term. Each is described once, by a KindInfo in kinds/, which the normal form, the
// evaluator, the e-graph, the searches, the parser and the printers all read.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace dimsat::internal {

enum class Kind : uint8_t {
  kSum,      // constant + coefficients * operands, which are monomials; a constant has none.
  kProduct,  // Two or more atoms. A monomial is a product or an atom.
  // Atoms.
  kSymbol,
  kDiv,
  kRemainder,
  kMin,
  kMax,
  kBroadcast,
  kSelect,
  kScale32,
  kCall,
  // Predicates, with negation pushed into the comparisons.
  kNonNegative,
  kZero,
  kNonZero,
  kAnd,
  kOr,
};
inline constexpr size_t kKindCount = static_cast<size_t>(Kind::kOr) + 1;

struct KindInfo;
extern const KindInfo kSumKind, kProductKind, kSymbolKind, kDivKind, kRemainderKind, kMinKind,
    kMaxKind, kBroadcastKind, kSelectKind, kScale32Kind, kCallKind, kNonNegativeKind, kZeroKind,
    kNonZeroKind, kAndKind, kOrKind;

// In the order of Kind.
inline constexpr std::array kKinds = {
    &kSumKind,  &kProductKind,   &kSymbolKind, &kDivKind,     &kRemainderKind, &kMinKind,
    &kMaxKind,  &kBroadcastKind, &kSelectKind, &kScale32Kind, &kCallKind,      &kNonNegativeKind,
    &kZeroKind, &kNonZeroKind,   &kAndKind,    &kOrKind};
static_assert(kKinds.size() == kKindCount);

inline const KindInfo& InfoOf(Kind kind) { return *kKinds[static_cast<size_t>(kind)]; }

}  // namespace dimsat::internal
