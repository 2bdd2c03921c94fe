#include "recordings/witness.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "dimsat/status_macros.h"
#include "runtime/executor/targets.h"
#include "validator/comparison.h"
#include "validator/trial.h"

namespace dimsat::recordings {
namespace {

bool HasEmptyTensor(const RecordedRun& run) {
  const auto is_empty = [](const Seen& seen) { return std::ranges::count(seen.data.dims, 0) > 0; };
  return std::ranges::any_of(run.sizes, [](const auto& entry) { return entry.second == 0; }) ||
         std::ranges::any_of(run.results, is_empty);
}

bool MayBeRefused(const runtime::OpCall& call, const RecordedRun& run) {
  return call.Noted("strict") && !run.refused && HasEmptyTensor(run);
}

// Several of Paddle's kernels give the wrong element type for an empty operand.
RecordedRun WithTrustedTypes(const runtime::OpCall& call, RecordedRun run) {
  if (call.graph.dialect != Dialect::kPaddle || !HasEmptyTensor(run)) return run;
  for (Seen& seen : run.results) seen.data.dtype = DType::kUnknown;
  return run;
}

absl::StatusOr<Inference> InferCall(const runtime::OpCall& call, bool allow_empty,
                                    const OpRules* rules) {
  InferOptions options{.inputs = runtime::InputShapes(call.graph), .rules = rules};
  DIMSAT_ASSIGN_OR_RETURN(Inference usual, Infer(call.graph, options));
  if (!allow_empty) return usual;
  for (const SymbolInfo& info : usual.symbols) {
    if (info.origin == Origin::kInput) options.allow_empty.push_back(info.name);
  }
  return Infer(call.graph, options);
}

std::optional<std::string> BrokenClaim(const Inference& inference,
                                       const validator::Comparison& comparison) {
  for (const auto* list : {&inference.requirements, &inference.checks}) {
    for (const Requirement& need : *list) {
      // Only a check may mention a size that the run does not show.
      if (comparison.Holds(need.claim).value_or(list == &inference.checks)) continue;
      return absl::StrCat(need.claim.ToString(), " (", need.what, ")");
    }
  }
  return std::nullopt;
}

bool MeetsAssumptions(const Inference& inference, const Binding& sizes) {
  return std::ranges::all_of(inference.assumes, [&sizes](const Predicate& fact) {
    return Solver::Evaluate(fact, sizes).value_or(true);
  });
}

// Where a framework mishandles an empty tensor, inference reports the assumption that there is
// none.
bool IsSetAside(const Inference& inference, const RecordedRun& run) {
  return HasEmptyTensor(run) && !MeetsAssumptions(inference, run.sizes);
}

// The comparison leaves a formula alone until it has seen each of its symbols, as in `u // 2`. So
// the solver has to find values for the fresh symbols, within their bounds, that give these shapes.
bool FreshSymbolsFit(Inference& inference, std::span<const ValueId> values,
                     const RecordedRun& run) {
  Predicate same = true;
  for (const SymbolInfo& info : inference.symbols) {
    if (info.origin == Origin::kInput) same = same && info.symbol == run.sizes.at(info.name);
  }
  for (size_t i = 0; i < values.size(); ++i) {
    const Shape& shape = inference.values[values[i]].shape();
    const std::vector<int64_t>& dims = run.results[i].data.dims;
    for (int64_t axis = 0; axis < std::min(shape.rank(), std::ssize(dims)); ++axis) {
      if (dims[axis] >= 0) same = same && shape[axis] == dims[axis];
    }
  }
  return inference.solver.Prove(!same).refuted();
}

Origin OriginOf(const Inference& inference, const Symbolic& value) {
  const bool known = value.is_list() || (value.ranked() && value.dtype() != DType::kUnknown);
  Origin origin = known ? Origin::kInput : Origin::kUnknown;
  for (const Symbolic& item : value.items()) origin = std::max(origin, OriginOf(inference, item));
  for (const Dim& extent : value.shape()) {
    for (const Dim& symbol : extent.Symbols()) {
      const auto info = std::ranges::find(inference.symbols, symbol.ToString(), &SymbolInfo::name);
      if (info != inference.symbols.end() && info->value) continue;
      origin = std::max(origin, info == inference.symbols.end() ? Origin::kUnknown : info->origin);
    }
  }
  return origin;
}

// InferMeta's -1 says that an axis is there, and that the input sizes do not settle it. False if
// the rule says that they do.
bool DropOpenAxes(const Inference& inference, Symbolic& value, Data& seen) {
  if (std::ranges::count(seen.dims, -1) == 0 || value.shape().rank() != std::ssize(seen.dims)) {
    return true;
  }
  Shape kept;
  bool open = true;
  for (int64_t axis = 0; axis < value.shape().rank(); ++axis) {
    const Dim extent = value.shape()[axis];
    if (seen.dims[axis] != -1) {
      kept.Append(extent);
    } else if (OriginOf(inference, Symbolic::Tensor(DType::kBool, {extent})) == Origin::kInput) {
      open = false;
    }
  }
  value = Symbolic::Tensor(value.dtype(), kept);
  std::erase(seen.dims, -1);
  return open;
}

// Empty if the kernel's value is the recorded one.
std::string Difference(const Data& actual, const Seen& seen) {
  if (seen.data.kind == Data::Kind::kAbsent) return "";
  const bool typed = seen.data.dtype != DType::kUnknown;
  if (actual.kind != seen.data.kind || actual.dims != seen.data.dims ||
      (typed && actual.dtype != seen.data.dtype) || actual.members.size() != seen.members.size()) {
    return absl::StrCat(actual.ToString(), " is really ", seen.data.ToString());
  }
  for (size_t i = 0; i < seen.members.size(); ++i) {
    if (std::string found = Difference(actual.members[i], seen.members[i]); !found.empty()) {
      return found;
    }
  }
  const std::vector<double> elements = actual.Floats();
  const double tolerance = actual.dtype == DType::kFloat16 ? 1e-3 : 2e-5;
  for (size_t i = 0; i < seen.shown.size(); ++i) {
    const size_t at = i * elements.size() / seen.shown.size();
    if (runtime::Near(elements[at], seen.shown[i], tolerance, tolerance)) continue;
    return absl::StrFormat("element %d is %g, but really %g", at, elements[at], seen.shown[i]);
  }
  double checksum = 0;
  double squares = 0;
  for (size_t i = 0; i < elements.size(); ++i) {
    checksum += elements[i] * std::cos(static_cast<double>(i));
    squares += 1 + elements[i] * elements[i];
  }
  if (!seen.checksum ||
      runtime::Near(checksum, *seen.checksum, tolerance * std::sqrt(squares), tolerance)) {
    return "";
  }
  return absl::StrFormat("the checksum is %g, but really %g", checksum, *seen.checksum);
}

}  // namespace

Faults RunFaults(Inference& inference, std::span<const ValueId> values, const RecordedRun& run) {
  validator::Comparison comparison(inference, run.sizes);
  comparison.EnterRegion();
  if (run.refused) {
    return BrokenClaim(inference, comparison) ? Faults() : Faults{"no requirement refuses it"};
  }
  if (values.empty() || values.size() != run.results.size()) return {"the results do not pair up"};
  if (!MeetsAssumptions(inference, run.sizes)) return {"it breaks an assumption"};
  if (const auto claim = BrokenClaim(inference, comparison)) return {"it ran without " + *claim};
  Faults faults;
  for (size_t i = 0; i < values.size(); ++i) {
    Symbolic value = inference.values[values[i]];
    Data seen = run.results[i].data;
    if (!DropOpenAxes(inference, value, seen)) faults.emplace_back("it has a formula for a -1");
    const auto mismatch = comparison.Compare(value, seen, true);
    if (!mismatch) continue;
    faults.push_back(absl::StrFormat("%s %s gives %s, but is really %s", Name(mismatch->kind),
                                     mismatch->formula, mismatch->expected, mismatch->actual));
  }
  if (!faults.empty()) return faults;
  if (const auto claim = BrokenClaim(inference, comparison)) return {"it ran without " + *claim};
  if (OriginOf(inference, values) != Origin::kInput && !FreshSymbolsFit(inference, values, run)) {
    return {"no values of the fresh symbols give these shapes"};
  }
  return {};
}

Origin OriginOf(const Inference& inference, std::span<const ValueId> values) {
  Origin origin = Origin::kInput;
  for (const ValueId id : values)
    origin = std::max(origin, OriginOf(inference, inference.values[id]));
  return origin;
}

Faults RuleFaults(const runtime::OpCall& call, const std::vector<RecordedRun>& runs,
                  const OpRules* rules) {
  Faults faults;
  Origin origin = Origin::kInput;
  std::set<std::string> needed;
  int compared = 0;
  // The formulas differ once any size may be 0.
  for (const bool allow_empty : {false, true}) {
    absl::StatusOr<Inference> inference = InferCall(call, allow_empty, rules);
    if (!inference.ok()) return {inference.status().ToString()};
    if (inference->conflict) return {inference->conflict->message};
    if (!inference->unsupported.empty()) return {inference->unsupported[0] + " has no rule"};
    origin = std::max(origin, OriginOf(*inference, call.graph.main.results));
    for (const RecordedRun& run : runs) {
      if (IsSetAside(*inference, run)) continue;
      const bool refused = BrokenClaim(*inference, {*inference, run.sizes}).has_value();
      const bool is_lax = call.Noted("lax") && allow_empty && run.refused && !refused;
      if (is_lax || (refused && MayBeRefused(call, run))) {
        needed.insert(is_lax ? "lax" : "strict");
        continue;
      }
      compared += run.refused ? 0 : 1;
      for (const std::string& fault :
           RunFaults(*inference, call.graph.main.results, WithTrustedTypes(call, run))) {
        faults.push_back(absl::StrCat(run.text, allow_empty ? ", none assumed: " : ": ", fault));
      }
    }
  }
  const Origin noted = call.Noted("unknown") ? Origin::kUnknown
                       : call.Noted("data")  ? Origin::kData
                                             : Origin::kInput;
  if (origin != noted) {
    faults.push_back(
        absl::StrFormat("its sizes are of origin %s, not %s", Name(origin), Name(noted)));
  }
  for (const std::string note : {"lax", "strict"}) {
    if (call.Noted(note) && !needed.contains(note)) faults.push_back("it needs no note " + note);
  }
  if (compared == 0) faults.emplace_back("no run was compared");
  return faults;
}

Faults KernelFaults(const runtime::OpCall& call, const std::vector<RecordedRun>& runs,
                    const Kernels& kernels) {
  Faults faults;
  bool unsupported = false;
  const absl::StatusOr<Inference> inference = InferCall(call, /*allow_empty=*/true, nullptr);
  for (const RecordedRun& recorded : runs) {
    if (inference.ok() && IsSetAside(*inference, recorded)) continue;
    const RecordedRun run = WithTrustedTypes(call, recorded);
    const auto fault = [&](const std::string& what) { faults.push_back(run.text + ": " + what); };
    const absl::StatusOr<std::vector<Data>> results =
        kernels(call.graph, InputsOf(call, run.sizes));
    if (absl::IsUnimplemented(results.status()) && call.Noted("unsupported")) {
      unsupported = true;
    } else if (!results.ok()) {
      const bool may_refuse = run.refused || MayBeRefused(call, run);
      if (!may_refuse || !validator::IsRefusal(results.status()))
        fault(results.status().ToString());
    } else if (run.refused || results->size() != run.results.size()) {
      fault(run.refused ? "the kernel does not refuse it" : "the results do not pair up");
    } else {
      for (size_t i = 0; i < results->size(); ++i) {
        if (const std::string found = Difference((*results)[i], run.results[i]); !found.empty()) {
          fault(found);
        }
      }
    }
  }
  if (unsupported != call.Noted("unsupported")) {
    faults.emplace_back("it needs no note unsupported");
  }
  if (std::ranges::all_of(runs, &RecordedRun::refused)) faults.emplace_back("no run was compared");
  return faults;
}

}  // namespace dimsat::recordings
