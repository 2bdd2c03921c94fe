#include "absl/strings/str_join.h"
#include "dimsat/report/analyses.h"
#include "dimsat/report/table.h"
#include "dimsat/report/text.h"
#include "dimsat/report/verdicts.h"

namespace dimsat::report {
namespace {

std::vector<std::string> RangeTexts(const std::vector<SizeRange>& ranges) {
  std::vector<std::string> texts;
  texts.reserve(ranges.size());
  for (const SizeRange& range : ranges) texts.push_back(range.ToString());
  return texts;
}

}  // namespace

std::string JudgementsText(std::span<const Judgement> judgements) {
  std::string text;
  const auto add_line = [&](const std::string& line) { text += Folded(Printable(line)) + "\n"; };
  for (const Judgement& judgement : judgements) {
    add_line(std::string(Name(judgement.outcome)) + ": " + judgement.question);
    if (!judgement.counterexample.empty())
      add_line("  at " + BindingText(judgement.counterexample));
    if (!judgement.reason.empty()) add_line("  " + judgement.reason);
    if (!judgement.working.empty())
      add_line("  the largest range inside that meets the requirements: " +
               absl::StrJoin(RangeTexts(judgement.working), ", "));
  }
  return text;
}

std::string JudgementsJson(std::span<const Judgement> judgements) {
  std::string out;
  JsonWriter json(out);
  json.BeginObject().Key("verdict").String(Name(Overall(judgements))).Key("checks").BeginArray();
  for (const Judgement& judgement : judgements) {
    json.BeginObject()
        .Key("verdict")
        .String(Name(judgement.outcome))
        .Key("question")
        .String(judgement.question);
    if (!judgement.reason.empty()) json.Key("reason").String(judgement.reason);
    if (judgement.outcome == Outcome::kRefuted)
      WriteBinding(json.Key("counterexample"), judgement.counterexample);
    if (!judgement.node.empty()) json.Key("node").String(judgement.node);
    if (!judgement.working.empty()) json.Key("working").Strings(RangeTexts(judgement.working));
    json.EndObject();
  }
  json.EndArray().EndObject();
  return out + "\n";
}

}  // namespace dimsat::report
