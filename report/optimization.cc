#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "dimsat/report/analyses.h"
#include "dimsat/report/json_writer.h"
#include "dimsat/report/table.h"

namespace dimsat::report {

std::string OptimizationText(const Optimization& result) {
  std::vector<Row> rewrites;
  rewrites.reserve(result.rewrites.size());
  for (const Rewrite& rewrite : result.rewrites) {
    rewrites.push_back({absl::StrFormat("%s (%s)", rewrite.node, rewrite.op),
                        rewrite.action + ": " + rewrite.fact});
  }
  std::map<std::string, std::pair<int64_t, int64_t>> counts;
  for (const auto& [op, count] : result.before) counts[op].first = count;
  for (const auto& [op, count] : result.after) counts[op].second = count;
  std::vector<Row> rows;
  std::pair<int64_t, int64_t> all;
  std::pair<int64_t, int64_t> unchanged;
  const auto add_row = [&](const std::string& op, std::pair<int64_t, int64_t> count) {
    rows.push_back({op, absl::StrFormat("%6d", count.first), absl::StrFormat("%6d", count.second)});
  };
  rows.push_back({"", "before", " after"});
  for (const auto& [op, count] : counts) {
    all = {all.first + count.first, all.second + count.second};
    if (count.first != count.second) add_row(op, count);
    if (count.first == count.second)
      unchanged = {unchanged.first + count.first, unchanged.second + count.second};
  }
  add_row("other ops", unchanged);
  add_row("all", all);
  std::vector<Row> conditions;
  conditions.reserve(result.conditions.size());
  for (const std::string& condition : result.conditions) conditions.push_back({condition});
  return Table("Rewrites", std::move(rewrites)) + Table("Nodes", std::move(rows)) +
         Table("The result holds only under these, as its metadata says", std::move(conditions));
}

std::string OptimizationJson(const Optimization& result) {
  std::string out;
  JsonWriter json(out);
  json.BeginObject();
  for (const OpCounts* counts : {&result.before, &result.after}) {
    json.Key(counts == &result.before ? "before" : "after").BeginObject();
    for (const auto& [op, count] : *counts) json.Key(op).Int(count);
    json.EndObject();
  }
  json.Key("conditions").Strings(result.conditions).Key("rewrites").BeginArray();
  for (const Rewrite& rewrite : result.rewrites) {
    json.BeginObject().Key("node").String(rewrite.node).Key("op").String(rewrite.op);
    json.Key("action").String(rewrite.action).Key("fact").String(rewrite.fact).EndObject();
  }
  json.EndArray().EndObject();
  return out + "\n";
}

}  // namespace dimsat::report
