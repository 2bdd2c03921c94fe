#include "infer/c_computation.h"

#include "absl/strings/str_format.h"

namespace dimsat::internal {
namespace {

// Results pass through a volatile, or the compiler could fuse a product with the next sum.
constexpr char kFloatHelpers[] = R"(#ifndef DIMSAT_FLOATS_DEFINED
#define DIMSAT_FLOATS_DEFINED
static inline double dimsat_float_f64(double x) { volatile double kept = x; return kept; }
static inline double dimsat_float_f32(double x) { volatile float kept = (float)x; return kept; }
static inline double dimsat_float_min(double a, double b) { return b < a ? b : a; }
static inline double dimsat_float_max(double a, double b) { return a < b ? b : a; }
static inline double dimsat_float_divide(double a, double b) { return b != 0 ? a / b : 0; }
static inline int64_t dimsat_float_to_int(double x) { return x > -9e18 && x < 9e18 ? (int64_t)x : 0; }
static inline double dimsat_float_trunc(double x) { return (double)dimsat_float_to_int(x); }
static inline double dimsat_float_floor(double x) { double t = dimsat_float_trunc(x); return t - (t > x); }
static inline double dimsat_float_ceil(double x) { double t = dimsat_float_trunc(x); return t + (t < x); }
static inline double dimsat_float_round(double x) {
  double t = dimsat_float_floor(x);
  return t + (x - t > 0.5 || (x - t == 0.5 && dimsat_float_to_int(t) % 2 != 0));
}
static inline double dimsat_float_f16(double x) {
  double unit = 1.0 / 16777216;
  while (unit < 64 && (x >= 2048 * unit || x <= -2048 * unit)) unit *= 2;
  return dimsat_float_round(x / unit) * unit;
}
/* One bit at a time, and one more than a double has, to round by. */
static inline double dimsat_float_sqrt(double x) {
  double scale = 1.0 / 4503599627370496.0;
  uint64_t rest, root = 0, bit;
  if (!(x > 0 && x < 1e308)) return 0;
  for (; x >= 4; x /= 4) scale *= 2;
  for (; x < 1; x *= 4) scale /= 2;
  rest = (uint64_t)(x * 9007199254740992.0);
  for (bit = (uint64_t)1 << 53; bit != 0; bit >>= 1, rest <<= 1) {
    if (2 * root + bit <= rest) { rest -= 2 * root + bit; root += bit; }
  }
  return (double)((root + 1) >> 1) * scale;
}
#endif
)";

}  // namespace

std::string ComputationInC(const Computation& value,
                           absl::FunctionRef<std::string(const Dim&)> integer,
                           std::map<std::string, std::string>& helpers) {
  using Step = Computation::Step;
  helpers["dimsat_float"] = kFloatHelpers;
  const auto apply = [](Step step, std::span<const std::string> x) {
    const std::string_view name = step == Step::kDivide ? "divide" : Computation::NameOf(step);
    if (x.size() == 1) return absl::StrFormat("dimsat_float_%s(%s)", name, x[0]);
    if (step >= Step::kDivide) return absl::StrFormat("dimsat_float_%s(%s, %s)", name, x[0], x[1]);
    return absl::StrFormat("dimsat_float_f64(%s %s %s)", x[0], name, x[1]);
  };
  const auto text = value.Fold<std::string>(
      [&](const Dim& dim) { return "(double)(" + integer(dim) + ")"; },
      [](double number) { return absl::StrFormat("%#.17g", number); }, apply);
  return "dimsat_float_to_int(" + text + ")";
}

}  // namespace dimsat::internal
