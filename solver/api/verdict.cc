#include "dimsat/verdict.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace dimsat {

std::string_view Name(Outcome outcome) {
  static constexpr std::array<std::string_view, 4> kNames = {"proved", "refuted", "unknown",
                                                             "inconsistent"};
  return kNames.at(static_cast<size_t>(outcome));
}

std::string_view Name(Rung rung) {
  static constexpr std::array<std::string_view, kRungCount> kNames = {"normal-form", "e-graph",
                                                                      "sampling", "linear", "smt"};
  return kNames.at(static_cast<size_t>(rung));
}

std::map<std::string, std::string> Verdict::WholeWitness() const {
  std::map<std::string, std::string> whole = wide_witness;
  for (const auto& [name, value] : witness) whole.emplace(name, std::to_string(value));
  return whole;
}

std::string Explanation::ToString() const {
  std::string text(Name(verdict.outcome));
  if (verdict.outcome == Outcome::kUnknown) text += ": " + verdict.reason;
  if (const auto witness = verdict.WholeWitness(); !witness.empty()) {
    text += " at " + absl::StrJoin(witness, ", ", absl::PairFormatter(" = "));
  }
  for (const std::string& assumption : assumptions) text += "\n  assuming " + assumption;
  for (const std::string& rule : trusted) text += "\n  trusting the unproved rule " + rule;
  for (const Step& step : steps)
    absl::StrAppendFormat(&text, "\n  by %s: %s", step.name, step.text);
  for (const Value& value : values) {
    if (value.expression == std::to_string(value.value)) continue;
    absl::StrAppendFormat(&text, "\n  %s is %d", value.expression, value.value);
  }
  return text;
}

}  // namespace dimsat
