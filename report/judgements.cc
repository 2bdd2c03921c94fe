#include "absl/strings/str_split.h"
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
  for (const Judgement& judgement : judgements) {
    const std::vector<std::string> lines = absl::StrSplit(judgement.ToString(), '\n');
    for (const std::string& line : lines) text += Folded(Printable(line)) + "\n";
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
