#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "dim_memo.h"
#include "dimsat/report/inference.h"
#include "dimsat/report/table.h"
#include "dimsat/report/text.h"
#include "dimsat/report/verdicts.h"
#include "long_formulas.h"

namespace dimsat::report {
namespace {

// A formula that is longer than the first has its repeated parts named. If it is still longer than
// the second, it is left to the JSON.
constexpr size_t kLongFormula = 100;
constexpr size_t kUnreadableFormula = 300;

// Calls `visit` with each extent and length in `value`; with one that is not ok() for a gap.
template <typename Visit>
void ForEachExtent(const Symbolic& value, const Visit& visit) {
  if (value.is_list()) {
    visit(value.length());
    for (const Symbolic& item : value.items()) ForEachExtent(item, visit);
    if (value.typical() != nullptr) ForEachExtent(*value.typical(), visit);
  } else if (value.ranked()) {
    for (const Dim& dim : value.shape()) visit(dim);
  } else if (value.kind() != Symbolic::Kind::kAbsent) {
    visit(NoDim());
  }
}

std::string SymbolMeaning(const SymbolInfo& symbol) {
  if (symbol.origin == Origin::kInput)
    return absl::StrCat("the input dimension '", symbol.label, "'");
  if (symbol.value) {
    const std::string value = symbol.value->ToString();
    return value.size() > kUnreadableFormula
               ? absl::StrCat("computed at ", symbol.node, "; --json has how")
               : absl::StrCat(value, ", computed at ", symbol.node);
  }
  std::string text = absl::StrCat(symbol.origin == Origin::kData ? "depends on data" : "unknown",
                                  " at ", symbol.node);
  if (symbol.min) absl::StrAppend(&text, ", at least ", symbol.min->ToString());
  if (symbol.max) absl::StrAppend(&text, ", at most ", symbol.max->ToString());
  return text;
}

class InferencePrinter {
 public:
  InferencePrinter(const Graph& graph, const Inference& inference)
      : graph_(graph), inference_(inference) {
    for (const SymbolInfo& symbol : inference.symbols) {
      origins_[symbol.symbol] = symbol.value ? Origin::kInput : symbol.origin;
    }
  }

  std::string Print(bool all) {
    std::string text = Baked();
    text += Values("Inputs", RequiredInputs(graph_));
    if (all) text += Values("Values", NamedValues(graph_));
    if (!inference_.conflict) text += Values("Outputs", graph_.main.results);
    for (const Predicate& fact : inference_.assumes) MentionComputed(fact);
    for (const Requirement& need : inference_.requirements) MentionComputed(need.claim);
    text += Symbols(all) + Assumptions();
    if (!inference_.conflict) return text + Requirements() + Summary() + Hint();
    return text + Table("Conflict", {{inference_.conflict->message}});
  }

 private:
  std::string Baked() const {
    std::vector<Row> rows;
    for (const BakedSize& baked : BakedSizes(inference_)) {
      rows.push_back({absl::StrFormat(
          "%s works only at %d%s: that size was baked in at export, at %s (%s)", baked.symbol,
          baked.size, baked.or_one ? ", or by accident at 1" : "", baked.node, baked.op)});
    }
    return Table("Not dynamic", std::move(rows));
  }

  std::string Hint() const {
    const Suggestion suggestion = SuggestOptions(graph_, inference_);
    if (suggestion.gain <= 0) return "";
    const auto quote = [](std::string* out, const std::string& word) {
      *out +=
          word.starts_with("--") ? word : "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
    };
    const std::string flags = absl::StrJoin(FlagsOf(suggestion), " ", quote);
    return Folded(Printable("What the inputs hold keeps some shapes open. To follow it, pass " +
                            flags)) +
           "\n";
  }

  // Rewrites the last row, which is that of `value`.
  void ShortenShape(const Symbolic& value, std::vector<Row>& rows) const {
    if (!value.ranked()) return;
    Shortener shortener(inference_);
    const auto append = [&](std::string* out, const Dim& dim) { *out += shortener.Shorten(dim); };
    rows.back()[1] =
        absl::StrFormat("%s[%s]", Name(value.dtype()), absl::StrJoin(value.shape(), ", ", append));
    for (const std::string& definition : shortener.definitions())
      rows.push_back({"", "where " + definition});
  }

  void MentionComputed(const Predicate& claim) {
    for (const Dim& symbol : claim.Symbols()) {
      const auto is_it = [&](const SymbolInfo& info) {
        return info.value && info.symbol.SameAs(symbol);
      };
      if (std::ranges::any_of(inference_.symbols, is_it)) Mention(symbol);
    }
  }

  std::string Values(std::string_view title, std::span<const ValueId> ids) {
    std::vector<Row> rows;
    for (const ValueId id : ids) {
      if (id == kAbsent) continue;
      const Value& value = graph_.values[id];
      rows.push_back({value.alias.empty() ? std::string(value.name)
                                          : absl::StrFormat("%s (%s)", value.alias, value.name),
                      inference_.values[id].ToString()});
      if (rows.back()[1].size() > 2 * kLongFormula) ShortenShape(inference_.values[id], rows);
      ForEachExtent(inference_.values[id], [this](const Dim& dim) { Mention(dim); });
    }
    return Table(title, std::move(rows));
  }

  void Mention(const Dim& dim) {
    if (!dim.ok() || !mentioned_.emplace(dim, true).second) return;
    for (const Dim& symbol : dim.Symbols()) mentioned_.emplace(symbol, true);
  }

  // Those that were shown, or bound one that was, and whose names do not speak for themselves.
  std::string Symbols(bool all) {
    std::vector<Row> rows;
    for (auto it = inference_.symbols.rbegin(); it != inference_.symbols.rend(); ++it) {
      if (it->label == it->name || !(all || mentioned_.contains(it->symbol))) continue;
      if (it->min) Mention(*it->min);
      if (it->max) Mention(*it->max);
      for (const Dim& integer : it->value ? it->value->integers() : std::vector<Dim>())
        Mention(integer);
      rows.push_back({it->name, SymbolMeaning(*it)});
    }
    std::reverse(rows.begin(), rows.end());
    return Table("Symbols", std::move(rows));
  }

  std::string Assumptions() const {
    std::vector<std::string> facts;
    for (const Predicate& fact : inference_.assumes) facts.push_back(fact.ToString());
    return Table("Assumes", Wrapped(facts));
  }

  std::string Requirements() const {
    std::vector<Row> rows;
    bool has_unreadable = false;
    for (const Requirement& need : inference_.requirements) {
      const std::string meaning =
          absl::StrFormat("at %s (%s), so that %s", need.node, need.op, need.what);
      std::string claim = need.claim.ToString();
      Shortener shortener(inference_);
      if (claim.size() > kLongFormula) claim = shortener.Shorten(need.claim);
      const std::string definitions = absl::StrJoin(shortener.definitions(), ", ");
      if (claim.size() + definitions.size() > kUnreadableFormula) {
        const auto append = [](std::string* out, const Dim& symbol) { *out += symbol.ToString(); };
        claim = "a long condition on " + absl::StrJoin(need.claim.Symbols(), ", ", append);
        has_unreadable = true;
      } else if (!definitions.empty()) {
        claim += ", where " + definitions;
      }
      rows.push_back({claim, meaning});
    }
    std::vector<Row> examples;
    for (const Binding& sizes :
         has_unreadable ? ExampleSizes(inference_, 4) : std::vector<Binding>()) {
      examples.push_back({BindingText(sizes)});
    }
    return Table("Requires", std::move(rows)) +
           Table("Some sizes that work (--json has the whole condition)", std::move(examples));
  }

  // The least certain origin of the symbols in `dim`.
  Origin OriginOf(const Dim& dim) {
    if (!dim.ok()) return Origin::kUnknown;
    if (const auto known = origins_.find(dim); known != origins_.end()) return known->second;
    Origin origin = Origin::kInput;
    for (const Dim& symbol : dim.Symbols()) {
      origin = std::max(origin, origins_.emplace(symbol, Origin::kUnknown).first->second);
    }
    return origins_[dim] = origin;
  }

  std::string Summary() {
    std::array<int64_t, 3> counts = {};
    for (const Node& node : graph_.main.nodes) {
      for (const ValueId id : node.outputs) {
        if (id == kAbsent) continue;
        Origin origin = Origin::kInput;
        ForEachExtent(inference_.values[id],
                      [&](const Dim& dim) { origin = std::max(origin, OriginOf(dim)); });
        ++counts[static_cast<size_t>(origin)];
      }
    }
    const auto [exact, from_data, unknown] = counts;
    std::string text =
        absl::StrFormat("Resolved %d of %d shapes exactly", exact, exact + from_data + unknown);
    if (from_data > 0) absl::StrAppend(&text, "; dependent on data: ", from_data);
    if (unknown > 0) absl::StrAppend(&text, "; partly unknown: ", unknown);
    return text + ".\n";
  }

  const Graph& graph_;
  const Inference& inference_;
  DimMemo<Origin> origins_;
  DimMemo<bool> mentioned_;
};

}  // namespace

std::vector<std::string> FlagsOf(const Suggestion& suggestion) {
  std::vector<std::string> words;
  for (const std::string& value : suggestion.values) words.insert(words.end(), {"--value", value});
  if (suggestion.freeze_defaults) words.emplace_back("--freeze-defaults");
  return words;
}

std::string InferenceText(const Graph& graph, const Inference& inference, bool all) {
  return InferencePrinter(graph, inference).Print(all);
}

std::string RejectionText(const Rejection& rejection) {
  std::vector<Row> nearest;
  for (const Binding& binding : rejection.nearest) nearest.push_back({BindingText(binding)});
  return Table("Rejected", {{rejection.message}}) +
         Table("Nearest sizes that work", std::move(nearest));
}

}  // namespace dimsat::report
