#include "ops/inferred.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "dimsat/sketch.h"
#include "graph/support.h"

namespace dimsat {

Inferred::Inferred(const std::string& sketch, const InferOptions& options, Dialect dialect)
    : graph(Must(ParseSketch(dialect, sketch))) {
  Inference::operator=(Must(Infer(graph, options)));
}

ValueId Inferred::Id(const std::string& name) const {
  for (auto id = static_cast<ValueId>(graph.values.size()); id-- > 0;) {
    if (graph.values[id].name == name) return id;
  }
  throw std::runtime_error("no value is called " + name);
}

const Symbolic& Inferred::operator[](const std::string& name) const { return values[Id(name)]; }

::testing::AssertionResult Inferred::Has(const std::string& name, const std::string& shape) {
  if (conflict) return ::testing::AssertionFailure() << conflict->message;
  const Symbolic& value = (*this)[name];
  const std::vector<Dim> expected = Must(solver.ParseShape(shape));
  const auto equal = [&](const Dim& a, const Dim& b) { return solver.Prove(a == b).proved(); };
  if (value.ranked() && std::equal(expected.begin(), expected.end(), value.shape().begin(),
                                   value.shape().end(), equal)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << name << " is " << value.ToString() << ", not " << shape;
}

::testing::AssertionResult Inferred::Accepts(const std::string& claim) {
  if (conflict) return ::testing::AssertionFailure() << conflict->message;
  const Predicate expected = Must(solver.ParsePredicate(claim));
  std::vector<Binding> all = {{}};
  for (const SymbolInfo& info : symbols) {
    if (info.origin != Origin::kInput) break;
    for (Binding sizes : std::exchange(all, {})) {
      for (sizes[info.name] = 1; sizes[info.name] <= 12; ++sizes[info.name]) all.push_back(sizes);
    }
  }
  for (const Binding& sizes : all) {
    if (IsAccepted(*this, sizes) == Must(Solver::Evaluate(expected, sizes))) continue;
    return ::testing::AssertionFailure() << ::testing::PrintToString(Claims()) << " differ from "
                                         << claim << " at " << ::testing::PrintToString(sizes);
  }
  return ::testing::AssertionSuccess();
}

std::vector<std::string> Inferred::Claims() const {
  std::vector<std::string> claims;
  claims.reserve(requirements.size());
  for (const Requirement& requirement : requirements)
    claims.push_back(requirement.claim.ToString());
  return claims;
}

const SymbolInfo& Inferred::SymbolAt(const std::string& name, int64_t axis) const {
  for (const SymbolInfo& info : symbols) {
    if (info.symbol.SameAs((*this)[name].shape()[axis])) return info;
  }
  throw std::runtime_error(name + " is " + (*this)[name].ToString());
}

bool IsAccepted(const Inference& inference, const Binding& sizes) {
  return !inference.conflict &&
         std::all_of(inference.requirements.begin(), inference.requirements.end(),
                     [&](const Requirement& r) {
                       return Solver::Evaluate(r.claim, sizes).value_or(false);
                     });
}

std::string ProblemWith(const std::string& sketch, const InferOptions& options, Dialect dialect) {
  const absl::StatusOr<Inference> inference = Infer(Must(ParseSketch(dialect, sketch)), options);
  if (!inference.ok()) return MessageOf(inference);
  return inference->conflict ? inference->conflict->message : "";
}

}  // namespace dimsat
