// Walks back from an extent. Where an operand of its node has the same formula, the node only
// passed it on. Otherwise the node made it, from those sizes of its operands that share a symbol
// with it.
#include "dimsat/why.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "dimsat/infer_again.h"
#include "dimsat/op_rules.h"
#include "dimsat/status_macros.h"
#include "lookup.h"

namespace dimsat {
namespace analysis {
namespace {

struct Place {
  enum class Part : uint8_t { kAxis, kElement, kWhole };

  ValueId value;
  Part part = Part::kAxis;
  int64_t index = 0;

  auto operator<=>(const Place&) const = default;
};
using Part = Place::Part;

class Tracer {
 public:
  Tracer(const Graph& graph, const Inference& inference)
      : graph_(graph), inference_(inference), producers_(ProducersOf(graph)) {
    NoteOwners(graph.main);
  }

  Dim At(const Place& place) const {
    const Symbolic& value = inference_.values[place.value];
    if (place.part == Part::kWhole) return NoDim();
    return place.part == Part::kAxis ? value.shape()[place.index]
                                     : value.elements()[place.index].AsDim();
  }

  void AddEnd(const Place& place) {
    const size_t step = StepOf(place);
    trace_.ends.push_back({absl::StrFormat("%s is %s", Text(place), Formula(place)), step});
  }

  // The sizes that `node` is given: first the extents of its operands, and then their elements.
  std::vector<Place> Given(const Node& node, bool with_results = true) const {
    std::vector<ValueId> operands(node.inputs.begin(), node.inputs.end());
    for (const Region& region :
         with_results&& node.inputs.size() == 1 ? node.regions : std::span<const Region>()) {
      operands.insert(operands.begin(), region.results.begin(), region.results.end());
    }
    std::erase(operands, kAbsent);
    std::vector<Place> places;
    for (const ValueId id : operands) AppendPlaces(id, places);
    std::ranges::stable_sort(places, {}, &Place::part);
    return places;
  }

  Trace Finish() && { return std::move(trace_); }

 private:
  void NoteOwners(const Region& region) {
    for (const Node& node : region.nodes) {
      for (const Region& inner : node.regions) {
        for (const ValueId id : inner.arguments) owners_[id] = &node;
        NoteOwners(inner);
      }
    }
  }

  const Node* MakerOf(ValueId id) const {
    const auto owner = owners_.find(id);
    return owner != owners_.end() ? owner->second : producers_[id];
  }

  void AppendPlaces(ValueId id, std::vector<Place>& places) const {
    const Symbolic& value = inference_.values[id];
    if (!value.ranked()) places.push_back({id, Part::kWhole});
    for (int64_t i = 0; i < value.shape().rank(); ++i) places.push_back({id, Part::kAxis, i});
    for (int64_t i = 0; i < std::ssize(value.elements()); ++i)
      places.push_back({id, Part::kElement, i});
  }

  std::string Text(const Place& place) const {
    const std::string_view name = NameOfValue(graph_, place.value);
    if (place.part == Part::kWhole) return std::string(name);
    return place.part == Part::kAxis ? absl::StrFormat("%s:%d", name, place.index)
                                     : absl::StrFormat("%s[%d]", name, place.index);
  }

  std::string Formula(const Place& place) const {
    const Symbolic& value = inference_.values[place.value];
    if (place.part == Part::kWhole) return value.ToString();
    return place.part == Part::kAxis ? At(place).ToString()
                                     : value.elements()[place.index].ToString();
  }

  // The input symbols behind a size, and the others in it; for a list or a float too.
  std::vector<std::string> SymbolsOf(const Place& place) const {
    std::vector<Dim> dims = {At(place)};
    if (place.part == Part::kWhole) {
      ForEachPart(inference_.values[place.value], [&](const Symbolic& part) {
        dims.push_back(part.length());
        dims.insert(dims.end(), part.shape().begin(), part.shape().end());
      });
    }
    std::vector<std::string> names;
    for (const Dim& dim : dims) {
      for (const Dim& symbol : dim.Symbols()) names.push_back(symbol.ToString());
      for (const size_t input : InputsBehind(inference_, dim))
        names.push_back(inference_.symbols[input].name);
    }
    return names;
  }

  // An operand's size that is the same. A number may be so by chance, so its place must fit too.
  std::optional<Place> PassedFrom(const Place& place, const Node& node) const {
    const Dim size = At(place);
    std::optional<Place> best;
    int best_fit = 0;
    const int64_t rank = inference_.values[place.value].shape().rank();
    for (const Place& given : Given(node, !owners_.contains(place.value))) {
      if (!size.ok() || !At(given).SameAs(size)) continue;
      const int64_t own_rank = inference_.values[given.value].shape().rank();
      const bool is_aligned =
          given.part == place.part &&
          (given.index == place.index || given.index - own_rank == place.index - rank);
      const bool is_chance =
          size.AsConstant() <= 1 && size.AsConstant() && given.part != Part::kElement;
      const int fit = is_aligned ? 2 : is_chance ? 0 : 1;
      if (fit > best_fit) std::tie(best, best_fit) = std::pair(given, fit);
    }
    return best;
  }

  Place Earliest(Place place) const {
    while (const Node* node = MakerOf(place.value)) {
      const std::optional<Place> earlier = PassedFrom(place, *node);
      if (!earlier) break;
      place = *earlier;
    }
    return place;
  }

  std::vector<Place> SourcesOf(const Place& place, const Node& node) const {
    const std::vector<std::string> symbols = SymbolsOf(place);
    const bool is_float = place.part == Part::kElement && !At(place).ok();
    const bool is_unranked = place.part == Part::kWhole && symbols.empty();
    std::vector<Place> sources;
    for (const Place& given : Given(node, !owners_.contains(place.value))) {
      const std::vector<std::string> own = SymbolsOf(given);
      const bool shares = std::ranges::find_first_of(own, symbols) != own.end();
      const bool is_repeated = std::ranges::any_of(sources, [&](const Place& other) {
        return At(other).SameAs(At(given)) && At(given).ok();
      });
      const bool is_float_operand =
          given.part == Part::kElement &&
          inference_.values[given.value].elements()[given.index].real() != nullptr &&
          (given.index == place.index || inference_.values[given.value].elements().size() == 1);
      const bool feeds_float =
          is_float && given.part == Part::kElement && !own.empty() && given.index == place.index;
      if ((shares && !is_repeated) || is_float_operand || feeds_float ||
          (is_unranked && given.part == Part::kWhole))
        sources.push_back(Earliest(given));
    }
    // One of several operands is unranked enough to follow.
    if (is_unranked && sources.size() > 1) sources.erase(sources.begin() + 1, sources.end());
    return sources;
  }

  std::string NoteOn(const Place& place, const Node* node, bool has_sources) const {
    if (node == nullptr)
      return std::ranges::count(graph_.main.arguments, place.value) > 0 ? "an input" : "a constant";
    if (std::ranges::binary_search(inference_.unsupported, RuleName(*node)))
      return "there is no rule for this op";
    for (const Dim& symbol : At(place).Symbols()) {
      const SymbolInfo* info = InfoOf(inference_, symbol);
      if (info == nullptr || info->origin == Origin::kInput || info->node != graph_.NameOf(*node))
        continue;
      if (info->value) return info->name + " is " + info->value->ToString();
      return info->name +
             (info->origin == Origin::kData ? " depends on data" : " is unknown from here on") +
             (info->max ? ", and is at most " + info->max->ToString() : "");
    }
    const bool is_lost =
        place.part == Part::kWhole && !inference_.values[place.value].is_list() && !has_sources;
    return is_lost ? "its rank is unknown from here on" : "";
  }

  // Depth first, without recursion: a path may be as long as the model.
  size_t StepOf(const Place& start) {
    std::vector<Place> open = {Earliest(start)};
    const Place goal = open[0];
    while (!open.empty()) {
      const Place place = open.back();
      if (steps_.contains(place)) {
        open.pop_back();
        continue;
      }
      const Node* node = MakerOf(place.value);
      const auto [entry, is_new] = sources_.try_emplace(place);
      if (is_new && node != nullptr) {
        entry->second = SourcesOf(place, *node);
        open.insert(open.end(), entry->second.rbegin(), entry->second.rend());
        continue;
      }
      Trace::Step step = {Text(place), Formula(place),
                          std::string(node != nullptr ? graph_.NameOf(*node) : ""),
                          std::string(node != nullptr ? node->op : ""),
                          NoteOn(place, node, !entry->second.empty())};
      for (const Place& source : entry->second) {
        const auto found = steps_.find(source);
        if (found != steps_.end() && std::ranges::count(step.sources, found->second) == 0)
          step.sources.push_back(found->second);
      }
      steps_[place] = trace_.steps.size();
      trace_.steps.push_back(std::move(step));
    }
    return steps_.at(goal);
  }

  const Graph& graph_;
  const Inference& inference_;
  const std::vector<const Node*> producers_;
  std::map<ValueId, const Node*> owners_;  // Of the arguments of regions.
  std::map<Place, std::vector<Place>> sources_;
  std::map<Place, size_t> steps_;
  Trace trace_;
};

absl::StatusOr<Trace> WhyValue(const Graph& graph, const Inference& inference, ValueId id,
                               std::optional<int64_t> axis) {
  const Symbolic& value = inference.values[id];
  const int64_t rank = value.shape().rank();
  if (axis && value.ranked() && (*axis < -rank || *axis >= rank)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s is %s, and has no axis %d", NameOfValue(graph, id), value.Like().ToString(), *axis));
  }
  Tracer tracer(graph, inference);
  if (!value.ranked()) tracer.AddEnd({id, Part::kWhole});
  for (int64_t i = 0; i < rank; ++i) {
    if (!axis || (*axis + rank) % rank == i) tracer.AddEnd({id, Part::kAxis, i});
  }
  for (int64_t i = 0; !axis && i < std::ssize(value.elements()); ++i)
    tracer.AddEnd({id, Part::kElement, i});
  return std::move(tracer).Finish();
}

bool ShareASymbol(const internal::Handle& a, const internal::Handle& b) {
  const std::vector<Dim> others = b.Symbols();
  return std::ranges::any_of(a.Symbols(), [&](const Dim& symbol) {
    return std::ranges::any_of(
        others, [&](const Dim& other) { return other.ToString() == symbol.ToString(); });
  });
}

// The shapes are those from before the requirement was taken for granted, or the sides would agree.
absl::StatusOr<Trace> WhyRequired(const Graph& graph, const Inference& given,
                                  const Requirement& need) {
  DIMSAT_ASSIGN_OR_RETURN(const Inference inference, InferAsComputed(graph, given));
  const auto check = std::ranges::find_if(inference.checks, [&](const Requirement& own) {
    return own.node == need.node && ShareASymbol(own.claim, need.claim);
  });
  const Requirement& own = check != inference.checks.end() ? *check : need;
  const std::vector<const Node*> producers = ProducersOf(graph);
  // A node inside a function is named after the call.
  const Node* node = nullptr;
  for (const Node* producer : producers) {
    if (producer == nullptr) continue;
    const std::string name(graph.NameOf(*producer));
    if (name == need.node || (producer->function >= 0 && need.node.starts_with(name + "/")))
      node = producer;
  }
  Tracer tracer(graph, inference);
  const std::vector<Place> places =
      node != nullptr ? tracer.Given(*node, /*with_results=*/false) : std::vector<Place>();
  std::vector<Place> ends;
  for (const Dim& side : own.sides) {
    const auto found = std::ranges::find_if(
        places, [&](const Place& place) { return tracer.At(place).SameAs(side); });
    if (found != places.end()) ends.push_back(*found);
  }
  // A side may be a product or a sum of what the node is given.
  for (const Place& place : ends.size() < 2 ? places : std::vector<Place>()) {
    const auto is_same = [&](const Place& end) { return tracer.At(end).SameAs(tracer.At(place)); };
    if (ShareASymbol(tracer.At(place), own.claim) && std::ranges::none_of(ends, is_same))
      ends.push_back(place);
  }
  for (const Place& end : ends) tracer.AddEnd(end);
  Trace trace = std::move(tracer).Finish();
  trace.heading = absl::StrFormat("%s (%s) needs that %s", need.node, need.op, own.what);
  if (own.sides.size() == 2)
    absl::StrAppendFormat(&trace.heading, ", and has %s against %s", own.sides[0].ToString(),
                          own.sides[1].ToString());
  return trace;
}

}  // namespace
}  // namespace analysis

std::vector<size_t> Trace::PathTo(const End& end) const {
  std::vector<bool> is_on(end.step + 1);
  is_on[end.step] = true;
  std::vector<size_t> path;
  for (size_t i = end.step + 1; i-- > 0;) {
    if (!is_on[i]) continue;
    path.push_back(i);
    for (const size_t source : steps[i].sources) is_on[source] = true;
  }
  std::ranges::reverse(path);
  return path;
}

absl::StatusOr<Trace> Why(const Graph& graph, Inference& inference, std::string_view subject) {
  // A name may have a colon in it, as TensorFlow's do.
  if (const ValueId id = analysis::FindValue(graph, subject); id != kAbsent)
    return analysis::WhyValue(graph, inference, id, std::nullopt);
  const size_t colon = subject.rfind(':');
  if (int64_t axis = 0;
      colon != subject.npos && absl::SimpleAtoi(std::string(subject.substr(colon + 1)), &axis)) {
    const ValueId id = analysis::FindValue(graph, subject.substr(0, colon));
    if (id != kAbsent) return analysis::WhyValue(graph, inference, id, axis);
  }
  const Predicate claim = inference.solver.ParsePredicate(subject).value_or(true);
  for (const auto* needs : {&inference.requirements, &inference.checks}) {
    for (const Requirement& need : *needs) {
      if (need.node == subject || need.claim.SameAs(claim))
        return analysis::WhyRequired(graph, inference, need);
    }
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "`%s` is no value, VALUE:AXIS or requirement of the model, nor a node that has a requirement",
      subject));
}

}  // namespace dimsat
