// A guess at a loop-carried value as a function of the iteration, to be proved by induction.
//
// The first iteration suggests it. The loop then infers its body on At(i) for a symbolic i, and
// Confirm checks that the outcome is At(i + 1), or else falls back on a weaker guess.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "dimsat/op.h"

namespace dimsat {

// One extent, element or list length of a carried value.
class Trend {
 public:
  // Only the first `outer_symbols` symbols are the same in every iteration.
  Trend(Op& op, const Dim& first, const Dim& second, size_t outer_symbols);

  // NoDim() unless there is a closed form.
  Dim FormulaAt(Op& op, const Dim& iteration) const;
  // The same, or else a fresh symbol with the bounds that are known.
  Dim ExtentAt(Op& op, const Dim& iteration) const;
  // `given` went into the iteration and `next` came out. False if the guess had to change.
  bool Confirm(Op& op, const Dim& iteration, const Dim& given, const Dim& next);
  bool has_formula() const { return law_ <= Law::kSettles; }

 private:
  // From the strongest to the weakest.
  enum class Law : uint8_t { kLinear, kSettles, kGrows, kShrinks, kFree };

  Dim first_;
  Dim second_;
  Law law_ = Law::kLinear;
};

class Carried {
 public:
  // From the value before the loop and after one iteration.
  Carried(Op& op, const Symbolic& first, const Symbolic& second, size_t outer_symbols);

  Symbolic At(Op& op, const Dim& iteration) const;
  bool Confirm(Op& op, const Dim& iteration, const Symbolic& given, const Symbolic& next);
  // The guess that needs no proof.
  void Abandon();
  // Whether every extent and every known integer has a closed form.
  bool IsExact() const;

 private:
  enum class Form : uint8_t { kTensor, kTuple, kList, kOpaque };

  bool Fits(const Symbolic& next) const;
  void Reform(Op& op, const Symbolic& next);
  bool ConfirmItems(Op& op, const Symbolic& next);

  Symbolic first_;
  size_t outer_symbols_;
  Form form_ = Form::kOpaque;
  std::vector<Trend> extents_;   // For kTensor; for kList, the length alone.
  std::vector<Trend> elements_;  // For kTensor.
  std::vector<Carried> items_;   // For kTuple.
  // For kList, its typical item, unless it is always empty. For kOpaque, the value.
  std::optional<Symbolic> summary_;
};

}  // namespace dimsat
