// The greatest size at which a model fits a budget of memory.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/binder.h"
#include "dimsat/cost.h"
#include "dimsat/infer_again.h"
#include "dimsat/status_macros.h"

namespace dimsat {

absl::StatusOr<Fit> LargestFit(Inference& inference, const ModelCost& cost, int64_t bytes) {
  constexpr int64_t kMaxSkipped = 1 << 16;
  const Binding fixed = SizesOf(inference);
  std::vector<Dim> inputs;
  std::vector<int64_t> sizes;
  std::vector<std::string> free;
  size_t place = 0;
  for (const SymbolInfo& info : inference.symbols) {
    if (info.origin != Origin::kInput) continue;
    const auto size = fixed.find(info.name);
    if (size == fixed.end()) {
      free.push_back(info.name);
      place = inputs.size();
    }
    inputs.push_back(info.symbol);
    sizes.push_back(size != fixed.end() ? size->second : 0);
  }
  if (free.size() != 1) {
    return absl::InvalidArgumentError(
        "to fit a model, give a size to every input dimension but one; " +
        (free.empty() ? "none is free" : "these are free: " + absl::StrJoin(free, ", ")));
  }
  const Dim total = cost.peak_bytes.formula + cost.weight_bytes;
  DIMSAT_ASSIGN_OR_RETURN(Formulas formula,
                          Formulas::Compile(inputs, {total}, ComputedSymbols(inference)));
  DIMSAT_ASSIGN_OR_RETURN(Binder binder, Binder::Compile(inference));
  Fit fit = {free[0]};
  const auto fits = [&](int64_t size) {
    sizes[place] = size;
    return formula.Evaluate(sizes, {&fit.bytes, 1}) && fit.bytes <= bytes;
  };
  // The total is taken to grow with the size. The proof at the end does not rest on that.
  const Range range = inference.solver.TightBounds(inputs[place]);
  const int64_t least = range.min.value_or(0);
  int64_t low = least;
  for (int64_t high = range.max.value_or(INT32_MAX); low < high;) {
    const int64_t middle = high - (high - low) / 2;
    fits(middle) ? low = middle : high = middle - 1;
  }
  for (int64_t size = low; !fit.size && size >= std::max(least, low - kMaxSkipped); --size) {
    if (fits(size) && binder.Bind(sizes)) fit.size = size;
  }
  if (!fit.size) fit.bytes = 0;
  fit.is_proved =
      inference.solver.Prove(inputs[place] <= fit.size.value_or(-1) || total > bytes).proved();
  return fit;
}

absl::StatusOr<int64_t> ParseBytes(std::string_view view) {
  const std::string text(absl::StripAsciiWhitespace(std::string(view)));
  double number = -1;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const std::string unit = absl::AsciiStrToLower(absl::StripAsciiWhitespace(end));
  constexpr std::array<std::pair<std::string_view, double>, 10> kUnits = {{{"", 1},
                                                                           {"b", 1},
                                                                           {"kb", 1e3},
                                                                           {"mb", 1e6},
                                                                           {"gb", 1e9},
                                                                           {"tb", 1e12},
                                                                           {"kib", 0x1p10},
                                                                           {"mib", 0x1p20},
                                                                           {"gib", 0x1p30},
                                                                           {"tib", 0x1p40}}};
  for (const auto& [name, factor] : kUnits) {
    if (name == unit && number >= 0 && number * factor < 0x1p62)
      return std::llround(number * factor);
  }
  return absl::InvalidArgumentError(
      absl::StrFormat("`%s` is no number of bytes; write such as 4096, 512MB (powers of 1000) or "
                      "8GiB (powers of 1024)",
                      text));
}

}  // namespace dimsat
