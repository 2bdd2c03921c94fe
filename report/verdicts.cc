#include "dimsat/report/verdicts.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace dimsat::report {

void WriteBinding(JsonWriter& json, const Binding& binding) {
  json.BeginObject();
  for (const auto& [name, value] : binding) json.Key(name).Int(value);
  json.EndObject();
}

void WriteAnswer(JsonWriter& json, const Explanation& answer) {
  const Verdict& verdict = answer.verdict;
  json.Key("verdict").String(Name(verdict.outcome));
  if (verdict.outcome == Outcome::kUnknown) {
    json.Key("reason").String(verdict.reason);
  } else {
    json.Key("by").String(Name(verdict.by));
  }
  if (verdict.refuted()) {
    json.Key("witness").BeginObject();
    for (const auto& [name, value] : verdict.witness) json.Key(name).Int(value);
    for (const auto& [name, digits] : verdict.wide_witness) json.Key(name).Raw(digits);
    json.EndObject();
  }
  if (!answer.assumptions.empty()) json.Key("assumptions").Strings(answer.assumptions);
  if (!answer.trusted.empty()) json.Key("trusted").Strings(answer.trusted);
  if (!answer.steps.empty()) {
    json.Key("steps").BeginArray();
    for (const auto& [name, text] : answer.steps) {
      json.BeginObject().Key("name").String(name).Key("text").String(text).EndObject();
    }
    json.EndArray();
  }
  if (!answer.values.empty()) {
    json.Key("values").BeginArray();
    for (const auto& [expression, value] : answer.values) {
      json.BeginObject().Key("expression").String(expression).Key("value").Int(value).EndObject();
    }
    json.EndArray();
  }
}

std::string BindingText(const Binding& binding) {
  return absl::StrJoin(binding, ", ", absl::PairFormatter(" = "));
}

std::string WitnessText(const Verdict& verdict) {
  return absl::StrJoin(verdict.WholeWitness(), ", ", absl::PairFormatter(" = "));
}

std::string AnswerText(const Explanation& answer) {
  const Verdict& verdict = answer.verdict;
  std::string text = absl::StrCat(std::string(Name(verdict.outcome)), "\n");
  if (const std::string witness = WitnessText(verdict); !witness.empty()) {
    absl::StrAppend(&text, "  counterexample: ", witness, "\n");
  }
  if (!verdict.reason.empty()) absl::StrAppend(&text, "  ", verdict.reason, "\n");
  if (verdict.outcome == Outcome::kInconsistent && !answer.assumptions.empty()) {
    absl::StrAppend(&text, "  conflict: ", absl::StrJoin(answer.assumptions, ", "), "\n");
  }
  return text;
}

}  // namespace dimsat::report
