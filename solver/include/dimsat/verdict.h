// What the solver answers, and how much work it may spend on an answer.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dimsat {

// A value for each symbol, by name, and for calls of functions, under keys such as `offset(3)`.
using Binding = std::map<std::string, int64_t, std::less<>>;

enum class Outcome : uint8_t { kProved, kRefuted, kUnknown, kInconsistent };

// The steps of the solver's ladder. A claim stops at the first one that decides it.
enum class Rung : uint8_t { kNormalForm, kEGraph, kSampling, kLinear, kSmt };
inline constexpr int kRungCount = 5;

// "proved", "refuted", "unknown" or "inconsistent".
std::string_view Name(Outcome outcome);
// "normal-form", "e-graph", "sampling", "linear" or "smt".
std::string_view Name(Rung rung);

// The values that a counterexample may have. `n <= 9223372036854775807` needs the wider ones.
enum class Witnesses : uint8_t { k64Bits, k120Bits };

struct Verdict {
  Outcome outcome = Outcome::kUnknown;
  // The rung that decided. Meaningless for kUnknown.
  Rung by = Rung::kNormalForm;
  // For kRefuted: a value for every declared symbol, and for the calls that matter of functions
  // without an evaluator, at which the assumptions hold and the claim is defined and false.
  Binding witness;
  // For kUnknown: the budgets that ran out, by their names in Budgets, or the limit that was hit.
  std::string reason;
  // Under Witnesses::k120Bits: the symbols that `witness` lacks, as they pass 64 bits, in decimal.
  std::map<std::string, std::string> wide_witness;

  bool proved() const { return outcome == Outcome::kProved; }
  bool refuted() const { return outcome == Outcome::kRefuted; }
  // Both parts of the witness, in decimal.
  std::map<std::string, std::string> WholeWitness() const;
};

// Work allowed for one query. All but the time-out are counts, so answers are repeatable.
// Zero turns a step off.
struct Budgets {
  int64_t rewrites = 400;         // Rule matches tried in equality saturation.
  int64_t samples = 256;          // Bindings tried in search of a counterexample.
  int64_t linear_steps = 400000;  // Rows derived by linear reasoning.
  int64_t smt_rlimit = 200000;    // Z3's resource count.
  int64_t smt_timeout_ms = 100;   // The backstop for searches that Z3 does not count.
};

// What a run of quick queries may spend on Z3, all together. A question that survives the samples
// costs a point, and 32 more if Z3 does not prove it.
struct SmtAllowance {
  int64_t points = 256;
};

// Inclusive. An absent end is unbounded, unknown or beyond 64 bits.
struct Range {
  std::optional<int64_t> min;
  std::optional<int64_t> max;
};

struct Explanation {
  struct Step {
    std::string name;  // A rewrite rule or a procedure.
    std::string text;  // What it established.
  };
  struct Value {
    std::string expression;
    int64_t value = 0;
  };

  // A witness is made as small as a short search can.
  Verdict verdict;
  // For kProved, assumptions that suffice; for kInconsistent, ones that conflict. The solver finds
  // no proof with any one of them left out.
  std::vector<std::string> assumptions;
  // For kProved.
  std::vector<Step> steps;
  // For kRefuted: both sides of each comparison that fails at the witness.
  std::vector<Value> values;
  // For kProved and kInconsistent: the rules that it rests on and that were trusted, not proved.
  std::vector<std::string> trusted;

  // Several lines for a person, the first of which is the outcome.
  std::string ToString() const;
};

// Counted since the solver was made.
struct Statistics {
  std::array<int64_t, kRungCount> decided_by = {};
  int64_t undecided = 0;
  // Every rewrite rule, with the number of merges that it made.
  std::map<std::string, int64_t> rule_firings;
  // Expressions held now.
  int64_t terms = 0;
};

}  // namespace dimsat
