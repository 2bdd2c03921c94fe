// Holds what inference says of each value against what one run gives.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "dimsat/executor.h"
#include "dimsat/infer.h"
#include "dimsat/validate.h"

namespace dimsat::validator {

// A symbol that is not an input size takes its value from the first place where it is seen. It
// must lie within its bounds there, and from then on it predicts like any other.
class Comparison {
 public:
  Comparison(const Inference& inference, Binding sizes);

  // The first difference, with its kind, formula, binding, expected and actual. What
  // `actual` lacks, be that elements, their type or the whole value, is not compared.
  std::optional<Mismatch> Compare(const Symbolic& inferred, const Data& actual, bool count_dims);

  // A symbol of a loop body is forgotten when the region in which it was seen ends.
  void EnterRegion() { transient_.emplace_back(); }
  void LeaveRegion();

  // Nothing if it mentions a symbol that has not been seen.
  std::optional<bool> Holds(const Predicate& claim) const;
  bool AreInputs(const std::vector<Dim>& symbols) const;
  // The input sizes, and those of `symbols` that have been seen.
  Binding BindingFor(const std::vector<Dim>& symbols) const;

  int64_t dims_seen() const { return dims_seen_; }
  int64_t dims_exact() const { return dims_exact_; }

 private:
  bool CompareShape(const Symbolic& inferred, const Data& actual, bool count_dims);
  bool CompareElements(const Symbolic& inferred, const Data& actual);
  bool CompareList(const Symbolic& inferred, const Data& actual, bool count_dims);
  // False if `dim` cannot be `actual`.
  bool Match(const Dim& dim, int64_t actual);
  bool Learn(const Dim& dim, const Dim& symbol, int64_t actual);
  bool Differ(Mismatch::Kind kind, const std::vector<Dim>& dims, std::string formula,
              std::string expected, std::string actual);
  std::string Evaluated(const Dim& dim) const;

  std::map<std::string, const SymbolInfo*> infos_;
  Binding sizes_;
  Binding seen_;
  std::vector<std::vector<std::string>> transient_;
  std::optional<Mismatch> found_;
  int64_t dims_seen_ = 0;
  int64_t dims_exact_ = 0;
};

}  // namespace dimsat::validator
