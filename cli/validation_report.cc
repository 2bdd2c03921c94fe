#include "validation_report.h"

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/report/json_writer.h"
#include "dimsat/report/table.h"
#include "dimsat/report/verdicts.h"

namespace dimsat::cli {
namespace {

using report::JsonWriter;
using report::Row;
using report::Table;

void WriteMismatches(JsonWriter& json, const std::vector<Mismatch>& mismatches) {
  json.Key("mismatches").BeginArray();
  for (const Mismatch& mismatch : mismatches) {
    json.BeginObject().Key("kind").String(Name(mismatch.kind));
    json.Key("node").String(mismatch.node).Key("op").String(mismatch.op);
    json.Key("value").String(mismatch.value).Key("formula").String(mismatch.formula);
    report::WriteBinding(json.Key("binding"), mismatch.binding);
    json.Key("expected").String(mismatch.expected).Key("actual").String(mismatch.actual);
    json.EndObject();
  }
  json.EndArray();
}

std::string MismatchTable(const std::vector<Mismatch>& mismatches) {
  std::vector<Row> rows;
  for (const Mismatch& mismatch : mismatches) rows.push_back({mismatch.ToString()});
  return Table("Mismatches", std::move(rows));
}

std::string Share(int64_t part, int64_t whole) {
  if (whole == 0) return "-";
  const int64_t thousandths = part * 1000 / whole;  // Rounded down, so that 100% means all.
  return absl::StrFormat("%d.%d%%", thousandths / 10, thousandths % 10);
}

struct DialectTotals {
  int64_t ops = 0;
  int64_t kernels = 0;
  int64_t validated = 0;
  int64_t bindings = 0;
  int64_t dims_seen = 0;
  int64_t dims_exact = 0;
  std::vector<std::string> without_rule;
  std::map<Truth, int64_t> rules;

  void Add(const OpCoverage& op) {
    ++ops;
    kernels += op.kernel ? 1 : 0;
    validated += op.bindings > 0 ? 1 : 0;
    bindings += op.bindings;
    dims_seen += op.dims_seen;
    dims_exact += op.dims_exact;
    if (op.rule) {
      ++rules[op.truth];
    } else {
      without_rule.push_back(op.op);
    }
  }
};

std::string OpTable(const std::vector<OpCoverage>& ops) {
  std::vector<Row> rows = {
      {"dialect", "op", "rule", "kernel", "bindings", "exact", "microseconds", "truth"}};
  for (const OpCoverage& op : ops) {
    rows.push_back({op.dialect, op.op, op.rule ? "yes" : "no", op.kernel ? "yes" : "no",
                    absl::StrCat(op.bindings), Share(op.dims_exact, op.dims_seen),
                    op.bindings > 0 ? absl::StrFormat("%.1f", op.rule_microseconds) : "-",
                    std::string(op.rule ? Name(op.truth) : "-")});
  }
  return Table("Ops", std::move(rows));
}

std::string TruthTable(const std::map<std::string, DialectTotals>& dialects) {
  constexpr std::array kTruths = {Truth::kRuns, Truth::kReference, Truth::kInferred, Truth::kNone};
  std::vector<Row> rows = {{"dialect"}};
  for (const Truth truth : kTruths) rows[0].emplace_back(Name(truth));
  for (const auto& [dialect, totals] : dialects) {
    rows.push_back({dialect});
    for (const Truth truth : kTruths) {
      rows.back().push_back(
          absl::StrCat(totals.rules.contains(truth) ? totals.rules.at(truth) : 0));
    }
  }
  return Table("Rules checked against", std::move(rows));
}

}  // namespace

std::string ValidationJson(const Validation& validation) {
  std::string out;
  JsonWriter json(out);
  json.BeginObject().Key("device").String(Name(validation.device));
  json.Key("runs").Int(std::ssize(validation.runs));
  json.Key("ops_run").Int(validation.ops_run).Key("ops_skipped").Int(validation.ops_skipped);
  WriteMismatches(json, validation.mismatches);
  json.Key("bindings").BeginArray();
  for (const Binding& binding : validation.runs) report::WriteBinding(json, binding);
  json.EndArray().Key("refusals").Int(validation.refusals);
  json.Key("dims_seen").Int(validation.dims_seen).Key("dims_exact").Int(validation.dims_exact);
  json.Key("missing_kernels").Strings(validation.missing_kernels);
  json.Key("notes").Strings(validation.notes).EndObject();
  return out + "\n";
}

std::string ValidationText(const Validation& validation) {
  std::vector<Row> runs;
  for (const Binding& binding : validation.runs) {
    runs.push_back({binding.empty() ? "the model's constant sizes" : report::BindingText(binding)});
  }
  std::vector<Row> notes;
  for (const std::string& note : validation.notes) notes.push_back({note});
  return absl::StrCat(
      Table(absl::StrFormat("Runs on %s", Name(validation.device)), std::move(runs)),
      Table("Skipped for want of a kernel", report::Wrapped(validation.missing_kernels)),
      Table("Notes", std::move(notes)), MismatchTable(validation.mismatches),
      absl::StrFormat("Ops run: %d (%s), skipped: %d. Exact dimensions: %s. Bad sizes refused: %d. "
                      "Mismatches: %d.\n",
                      validation.ops_run,
                      Share(validation.ops_run, validation.ops_run + validation.ops_skipped),
                      validation.ops_skipped, Share(validation.dims_exact, validation.dims_seen),
                      validation.refusals, validation.mismatches.size()));
}

std::string CoverageJson(const std::vector<OpCoverage>& ops) {
  std::string out;
  JsonWriter json(out);
  json.BeginObject().Key("ops").BeginArray();
  for (const OpCoverage& op : ops) {
    json.BeginObject().Key("dialect").String(op.dialect).Key("op").String(op.op);
    json.Key("rule").Bool(op.rule).Key("kernel").Bool(op.kernel).Key("bindings").Int(op.bindings);
    if (op.rule) json.Key("truth").String(Name(op.truth));
    if (op.bindings > 0 || !op.mismatches.empty()) {
      json.Key("dims_seen").Int(op.dims_seen).Key("dims_exact").Int(op.dims_exact);
      json.Key("rule_microseconds").Double(op.rule_microseconds);
      WriteMismatches(json, op.mismatches);
    }
    if (!op.failures.empty()) json.Key("failures").Strings(op.failures);
    json.EndObject();
  }
  json.EndArray().EndObject();
  return out + "\n";
}

std::string CoverageText(const std::vector<OpCoverage>& ops, bool all) {
  std::map<std::string, DialectTotals> dialects;
  std::vector<Mismatch> mismatches;
  std::vector<Row> failures;
  for (const OpCoverage& op : ops) {
    for (const std::string& failure : op.failures) failures.push_back({failure});
    dialects[op.dialect].Add(op);
    mismatches.insert(mismatches.end(), op.mismatches.begin(), op.mismatches.end());
  }
  std::string text = all ? OpTable(ops) : "";
  std::vector<Row> rows = {
      {"dialect", "ops", "rules", "kernels", "validated", "bindings", "exact"}};
  for (const auto& [dialect, totals] : dialects) {
    text += Table("No rule in " + dialect, report::Wrapped(totals.without_rule));
    rows.push_back({dialect, absl::StrCat(totals.ops),
                    absl::StrCat(totals.ops - std::ssize(totals.without_rule)),
                    absl::StrCat(totals.kernels), absl::StrCat(totals.validated),
                    absl::StrCat(totals.bindings), Share(totals.dims_exact, totals.dims_seen)});
  }
  return text + Table("Not validated", std::move(failures)) + MismatchTable(mismatches) +
         TruthTable(dialects) + Table("Coverage", std::move(rows));
}

}  // namespace dimsat::cli
