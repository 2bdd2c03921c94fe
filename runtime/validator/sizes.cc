#include "validator/sizes.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/status_macros.h"

namespace dimsat::validator {
namespace {

// Upper limits beyond this are not visited, since a run there would take too long.
constexpr int64_t kLargestLimit = 4096;
// With this many elements after it, the first axis is taken for a batch.
constexpr int64_t kLargeItem = 256;
constexpr int64_t kLargestSize = (int64_t{1} << 31) - 1;

bool IsPrime(int64_t n) {
  for (int64_t divisor = 2; divisor * divisor <= n; ++divisor) {
    if (n % divisor == 0) return false;
  }
  return n >= 2;
}

bool AllHold(const std::vector<Predicate>& claims, const Binding& binding) {
  return std::all_of(claims.begin(), claims.end(), [&binding](const Predicate& claim) {
    return Solver::Evaluate(claim, binding).value_or(false);
  });
}

void AddNew(std::vector<Binding>& bindings, const std::optional<Binding>& binding) {
  if (binding && std::find(bindings.begin(), bindings.end(), *binding) == bindings.end()) {
    bindings.push_back(*binding);
  }
}

// Wide enough to cross several strides, but narrow for a batch axis or an input with many axes.
std::map<std::string, int64_t> Spreads(const Graph& graph, const Inference& inference) {
  std::map<std::string, int64_t> spreads;
  for (const ValueId input : graph.main.arguments) {
    const Shape& shape = inference.values[input].shape();
    const auto open =
        std::count_if(shape.begin(), shape.end(), [](const Dim& dim) { return !dim.AsConstant(); });
    for (int64_t axis = 0; axis < shape.rank(); ++axis) {
      const bool batch = axis == 0 && shape.rank() > 1 &&
                         shape.From(1).Product().AsConstant().value_or(kLargeItem) >= kLargeItem;
      const int64_t spread = batch ? 2 : (open <= 3 ? 72 : 9);
      for (const Dim& symbol : shape[axis].Symbols()) {
        int64_t& least = spreads.emplace(symbol.ToString(), spread).first->second;
        least = std::min(least, spread);
      }
    }
  }
  return spreads;
}

}  // namespace

std::string ToString(const Binding& binding) {
  return absl::StrJoin(binding, ", ", absl::PairFormatter("="));
}

absl::StatusOr<SizePicker> SizePicker::Create(const Graph& graph, const Inference& inference,
                                              const Binding& fixed) {
  SizePicker picker;
  Solver& solver = picker.solver_;
  const std::map<std::string, int64_t> spreads = Spreads(graph, inference);
  for (const SymbolInfo& info : inference.symbols) {
    if (info.origin != Origin::kInput) continue;
    const auto spread = spreads.find(info.name);
    picker.sizes_.push_back(
        {info.name, solver.Symbol(info.name), spread == spreads.end() ? 9 : spread->second});
  }
  const auto is_over_inputs = [&](const Predicate& claim) {
    return std::ranges::all_of(claim.Symbols(), [&](const Dim& symbol) {
      return solver.FindSymbol(symbol.ToString()).has_value();
    });
  };
  for (const Predicate& fact : inference.assumes) {
    if (is_over_inputs(fact)) picker.premises_.push_back(solver.Import(fact));
  }
  for (const Requirement& need : inference.requirements) {
    picker.requirements_.push_back(is_over_inputs(need.claim) ? solver.Import(need.claim) : true);
  }
  picker.inference_ = &inference;
  if (!ComputedSymbols(inference).empty()) {
    DIMSAT_ASSIGN_OR_RETURN(picker.binder_, Binder::Compile(inference));
  }
  DIMSAT_RETURN_IF_ERROR(picker.Fix(inference, fixed));
  return picker;
}

absl::Status SizePicker::Fix(const Inference& inference, const Binding& fixed) {
  for (const auto& entry : fixed) {
    const auto info =
        std::find_if(inference.symbols.begin(), inference.symbols.end(), [&](const SymbolInfo& s) {
          return s.origin == Origin::kInput && (s.name == entry.first || s.label == entry.first);
        });
    if (info == inference.symbols.end()) {
      return absl::InvalidArgumentError(
          absl::StrFormat("'%s' is not an input dimension of the model", entry.first));
    }
    premises_.push_back(solver_.Symbol(info->name) == entry.second);
  }
  for (const Size& size : sizes_) premises_.push_back(size.symbol <= kLargestSize);
  for (const Predicate& premise : premises_) solver_.Assume(premise);

  const std::string with = fixed.empty() ? "" : " with " + ToString(fixed);
  if (!Find(true)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("found no sizes%s that meet what inference assumes", with));
  }
  const Solver::Scope scope(solver_);
  for (size_t i = 0; i < requirements_.size(); ++i) {
    if (!Find(requirements_[i])) {
      const Requirement& broken = inference.requirements[i];
      return absl::InvalidArgumentError(
          absl::StrFormat("found no sizes%s that meet %s, which node '%s' requires", with,
                          broken.claim.ToString(), broken.node));
    }
    solver_.Assume(requirements_[i]);
  }
  return absl::OkStatus();
}

std::optional<Binding> SizePicker::Find(const Predicate& condition) {
  Verdict verdict = solver_.Prove(!condition);
  return verdict.refuted() ? std::optional(std::move(verdict.witness)) : std::nullopt;
}

std::optional<int64_t> SizePicker::Least(const Size& size, int64_t floor, const Predicate& also) {
  const auto value_within = [&](int64_t low, int64_t high) -> std::optional<int64_t> {
    auto found = Find(also && size.symbol >= low && size.symbol <= high);
    return found ? std::optional((*found)[size.name]) : std::nullopt;
  };
  // Most often it is the floor itself, or close above it.
  std::optional<int64_t> best;
  for (int64_t width = 1; !best && floor <= kLargestSize; width *= 8) {
    best = value_within(floor, floor + width - 1);
    if (!best) floor += width;
  }
  while (best && floor < *best) {
    const int64_t middle = floor + (*best - floor - 1) / 2;
    if (const std::optional<int64_t> better = value_within(floor, middle)) {
      best = better;
    } else {
      floor = middle + 1;
    }
  }
  return best;
}

// `position` keeps different symbols at different values, which exposes swapped axes.
std::optional<int64_t> SizePicker::Choose(const Size& size, Style style, int64_t position,
                                          Random& random) {
  const std::optional<int64_t> least = Least(size, 0);
  if (!least || style == Style::kSmallest) return least;
  const int64_t spread = std::max(size.spread, *least);
  std::optional<int64_t> chosen;
  if (style == Style::kOdd) {
    chosen = Least(size, *least + std::min(2 * position + 1, spread), Mod(size.symbol, 2) == 1);
  } else if (style == Style::kPrime) {
    Predicate prime = false;
    for (int64_t n = *least + (spread / 3 + 5 * position) % spread, found = 0; found < 8; ++n) {
      if (!IsPrime(n)) continue;
      prime = prime || size.symbol == n;
      ++found;
    }
    chosen = Least(size, *least, prime);
  }
  for (int64_t above = random.UpTo(spread); !chosen && above > 0; above /= 2) {
    chosen = Least(size, *least + above);
  }
  return chosen ? chosen : least;
}

std::optional<Binding> SizePicker::Pick(Style style, Random& random) {
  const Solver::Scope scope(solver_);
  int64_t position = 0;
  for (const Size& size : sizes_) {
    const std::optional<int64_t> value = Choose(size, style, position++, random);
    if (value) solver_.Assume(size.symbol == *value);
  }
  return Find(true);
}

std::optional<Binding> SizePicker::Smallest(const Predicate& condition) {
  if (!Find(condition)) return std::nullopt;
  const Solver::Scope scope(solver_);
  solver_.Assume(condition);
  Random unused(0);
  return Pick(Style::kSmallest, unused);
}

std::optional<Binding> SizePicker::AtUpperLimit(const Size& size) {
  if (!solver_.Prove(size.symbol <= kLargestLimit).proved()) return std::nullopt;
  int64_t low = 0;
  for (int64_t step = kLargestLimit; step > 0; step /= 2) {
    if (Find(size.symbol >= low + step)) low += step;
  }
  return Smallest(size.symbol == low);
}

std::optional<Binding> SizePicker::Mended(std::optional<Binding> sizes) {
  if (!sizes || !binder_) return sizes;
  const std::optional<Rejection> rejection =
      binder_->Explain(binder_->Order(*sizes).value_or(std::vector<int64_t>()));
  if (!rejection) return sizes;
  for (Binding near : rejection->nearest) {
    near.insert(sizes->begin(), sizes->end());
    if (AllHold(premises_, near)) return near;
  }
  return std::nullopt;
}

std::vector<Binding> SizePicker::OutsideComputed(size_t index,
                                                 const std::vector<Binding>& accepted) const {
  constexpr int64_t kFarthest = 256;
  std::vector<Binding> bindings;
  for (const Size& size : accepted.empty() ? std::vector<Size>() : sizes_) {
    Binding moved = accepted[0];
    for (int64_t step = 0; step < kFarthest; ++step) {
      ++moved[size.name];
      const Binding all = WithComputed(*inference_, moved);
      if (!AllHold(premises_, all) || !AllHold(inference_->assumes, all) ||
          !AllHold({!inference_->requirements[index].claim}, all)) {
        continue;
      }
      bindings.push_back(moved);
      break;
    }
  }
  return bindings;
}

std::vector<Binding> SizePicker::Accepted(int count, Random& random) {
  const Solver::Scope scope(solver_);
  for (const Predicate& requirement : requirements_) solver_.Assume(requirement);
  std::vector<Binding> bindings;
  const auto wanting = [&] { return std::ssize(bindings) < count; };
  for (const Style style : {Style::kSmallest, Style::kOdd, Style::kPrime}) {
    if (wanting()) AddNew(bindings, Mended(Pick(style, random)));
  }
  for (const Size& size : sizes_) {
    if (wanting()) AddNew(bindings, Mended(AtUpperLimit(size)));
  }
  for (int repeats = 0; wanting() && repeats < 8;) {
    const size_t before = bindings.size();
    AddNew(bindings, Mended(Pick(Style::kRandom, random)));
    repeats = bindings.size() == before ? repeats + 1 : 0;
  }
  return bindings;
}

std::vector<Binding> SizePicker::Outside(size_t index, const std::vector<Binding>& accepted) {
  if (requirements_[index].IsTrue()) return OutsideComputed(index, accepted);
  const Predicate broken = !requirements_[index];
  std::vector<Predicate> wanted = requirements_;
  wanted[index] = broken;
  // For each symbol, one step down and one step up from the first binding where that breaks it.
  std::vector<Binding> bindings;
  for (const Dim& symbol : broken.Symbols()) {
    for (const int64_t step : {-1, 1}) {
      for (Binding neighbour : accepted) {
        const int64_t value = neighbour[symbol.ToString()] += step;
        if (value < 0 || !AllHold(premises_, neighbour) || !AllHold(wanted, neighbour)) continue;
        AddNew(bindings, neighbour);
        break;
      }
    }
  }
  Predicate all = true;
  for (const Predicate& claim : wanted) all = all && claim;
  if (bindings.empty()) AddNew(bindings, Smallest(all));
  if (bindings.empty()) AddNew(bindings, Smallest(broken));
  return bindings;
}

}  // namespace dimsat::validator
