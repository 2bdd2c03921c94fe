#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/report/analyses.h"
#include "dimsat/report/json_writer.h"
#include "dimsat/report/table.h"
#include "dimsat/report/text.h"
#include "symbols.h"

namespace dimsat::report {
namespace {

// Factored, if that is shorter.
std::string ShortText(Solver& solver, const Dim& formula) {
  constexpr size_t kMaxFactored = 400;
  std::string plain = formula.ToString();
  if (formula.AsConstant() || formula.NodeCount() > kMaxFactored) return plain;
  std::string factored = solver.Cheapest(formula).ToString();
  return factored.size() < plain.size() ? factored : plain;
}

std::string PeakText(Solver& solver, const ModelCost& cost) {
  std::string whole = cost.peak_bytes.formula.ToString();
  if (cost.peaks.size() < 2) return ShortText(solver, cost.peak_bytes.formula);
  const auto append = [&](std::string* out, const NodeCost& peak) {
    *out += ShortText(solver, peak.amount);
  };
  std::string parts = "max(" + absl::StrJoin(cost.peaks, ", ", append) + ")";
  return parts.size() < whole.size() ? parts : whole;
}

std::string WithUnit(int64_t bytes) {
  auto amount = static_cast<double>(bytes);
  for (const char* unit : {"KiB", "MiB", "GiB", "TiB"}) {
    if (amount < 1024) break;
    if ((amount /= 1024) < 1024) return absl::StrFormat("%d (%.1f %s)", bytes, amount, unit);
  }
  return absl::StrCat(bytes);
}

std::string Qualified(const Quantity& quantity, const std::string& text) {
  if (!quantity.uncounted.empty()) return (quantity.is_bound ? "about " : "at least ") + text;
  return quantity.is_bound ? "at most " + text : text;
}

std::string Caveats(const ModelCost& cost) {
  constexpr size_t kMaxNamed = 3;
  std::string text;
  if (cost.macs.is_bound || cost.peak_bytes.is_bound)
    text += "A bound takes branches, loops and sizes that depend on data at their greatest.\n";
  for (const Quantity* quantity : {&cost.macs, &cost.peak_bytes}) {
    const std::span<const std::string> nodes = quantity->uncounted;
    if (nodes.empty()) continue;
    std::string line =
        absl::StrCat(quantity == &cost.macs ? "The multiply-accumulates leave" : "The peak leaves",
                     " out what is unknown at ",
                     absl::StrJoin(nodes.first(std::min(nodes.size(), kMaxNamed)), ", "));
    if (nodes.size() > kMaxNamed)
      absl::StrAppend(&line, " and ", nodes.size() - kMaxNamed, " more");
    text += Folded(Printable(line)) + ".\n";
  }
  return text + "A runtime's scratch space and its fusion of nodes are not counted.\n";
}

std::string FitText(const Fit& fit) {
  if (!fit.size)
    return absl::StrCat(fit.is_proved ? "no size of " : "found no size of ", fit.symbol,
                        fit.is_proved ? " fits" : " that fits");
  return absl::StrFormat("%s = %d is the largest%s that fits; weights and peak then take %s",
                         fit.symbol, *fit.size, fit.is_proved ? "" : " found", WithUnit(fit.bytes));
}

}  // namespace

std::string CostText(Inference& inference, const ModelCost& cost, const std::optional<Fit>& fit) {
  Solver& solver = inference.solver;
  const auto rows_of = [&](const std::vector<NodeCost>& nodes) {
    constexpr size_t kMaxListed = 5;
    std::vector<Row> rows;
    for (const NodeCost& node : std::span(nodes).first(std::min(nodes.size(), kMaxListed))) {
      rows.push_back(
          {absl::StrFormat("%s (%s)", node.node, node.op), ShortText(solver, node.amount)});
    }
    return rows;
  };
  const std::optional<int64_t> peak = cost.peak_bytes.formula.AsConstant();
  std::vector<Row> computed;
  for (const SymbolInfo& info : inference.symbols) {
    if (info.value) computed.push_back({info.name, info.value->ToString()});
  }
  return Table(
             "Cost",
             {{"multiply-accumulates", Qualified(cost.macs, ShortText(solver, cost.macs.formula))},
              {"weight bytes", WithUnit(cost.weight_bytes)},
              {"peak activation bytes",
               Qualified(cost.peak_bytes, peak ? WithUnit(*peak) : PeakText(solver, cost))}}) +
         Table("Symbols", std::move(computed)) +
         Table("Most multiply-accumulates", rows_of(cost.heaviest)) +
         Table("Most bytes alive", rows_of(cost.peaks)) +
         (fit ? Table("Fit", {{FitText(*fit)}}) : "") + Caveats(cost);
}

std::string CostJson(Inference& inference, const ModelCost& cost, const std::optional<Fit>& fit) {
  std::string out;
  JsonWriter json(out);
  const auto write_amount = [&](const Dim& amount, const std::string& text) {
    amount.AsConstant() ? json.Int(*amount.AsConstant()) : json.String(text);
  };
  WriteSymbols(json.BeginObject(), inference);
  json.Key("macs");
  write_amount(cost.macs.formula, ShortText(inference.solver, cost.macs.formula));
  json.Key("weight_bytes").Int(cost.weight_bytes).Key("peak_bytes");
  write_amount(cost.peak_bytes.formula, PeakText(inference.solver, cost));
  json.Key("macs_is_bound")
      .Bool(cost.macs.is_bound)
      .Key("peak_is_bound")
      .Bool(cost.peak_bytes.is_bound);
  json.Key("macs_uncounted")
      .Strings(cost.macs.uncounted)
      .Key("peak_uncounted")
      .Strings(cost.peak_bytes.uncounted);
  for (const std::vector<NodeCost>* nodes : {&cost.heaviest, &cost.peaks}) {
    json.Key(nodes == &cost.peaks ? "peaks" : "heaviest").BeginArray();
    for (const NodeCost& node : *nodes) {
      json.BeginObject().Key("node").String(node.node).Key("op").String(node.op).Key("amount");
      write_amount(node.amount, ShortText(inference.solver, node.amount));
      json.EndObject();
    }
    json.EndArray();
  }
  if (fit) {
    json.Key("fit").BeginObject().Key("symbol").String(fit->symbol).Key("size");
    fit->size ? json.Int(*fit->size) : json.Null();
    json.Key("bytes").Int(fit->bytes).Key("is_proved").Bool(fit->is_proved).EndObject();
  }
  json.EndObject();
  return out + "\n";
}

}  // namespace dimsat::report
